"""The header: the model's metrics, the selection's beside them, and a chip for each clause."""

import math

from errorexplorer._utils import text
from errorexplorer.engine.findings.summary import facts, headline_figures
from errorexplorer.engine.metrics.registry import share_of_loss
from errorexplorer.engine.privacy import chosen_rows, may_quote
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.ui.protocol.frames import Header, HeaderMetric
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.explore.cross_validate import cross_validation_buttons


def chip(clause: Clause) -> str:
    return text.shorten(clause.text, 200)


def header(screen: Screen, headline: str) -> Header:
    """`headline` stands in for the summary while all rows are selected."""
    selection = screen.selection
    record = selection.record
    is_selecting = bool(selection.clauses)
    pairs = zip(headline_figures(all_rows(record)), headline_figures(selection.rows), strict=True)
    metrics: list[HeaderMetric] = [
        {
            "name": own.name,
            "help": own.meaning + (f" 95% interval: {own.interval}." if own.interval else ""),
            "all": overall.value,
            "selected": own.value if is_selecting else None,
        }
        for overall, own in pairs
    ]
    return {
        "title": record.model_name,
        "facts": facts(record, with_skill=not screen.is_first_paint),
        "metrics": metrics,
        "summary": _summary(selection.rows) if is_selecting else headline,
        "actions": [control.state() for control in cross_validation_buttons(screen)],
        "chips": _chips(screen),
    }


def _chips(screen: Screen) -> list[str]:
    chips = [
        chosen_rows(int(clause.mask.sum()))
        if screen.is_shared and may_quote(clause)
        else chip(clause)
        for clause in screen.selection.clauses
    ]
    # A report has no frame for a part of the selection.
    return [" and ".join(chips)] if screen.is_report and chips else chips


def _summary(rows: Subset) -> str:
    if not len(rows):
        return "No rows match"
    size = f"{text.count(len(rows), 'row')} ({text.percent(len(rows) / len(rows.errors))})"
    if math.isnan(share := share_of_loss(rows)):
        return size
    return f"{size} {'holds' if len(rows) == 1 else 'hold'} {text.percent(share)} of the error"
