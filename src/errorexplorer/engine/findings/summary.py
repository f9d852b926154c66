"""The model in a few words and figures: the header's, and those of a printed Analysis."""

import math
import textwrap
from dataclasses import dataclass

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import estimate, overall
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.engine.findings.gather import find_findings
from errorexplorer.engine.metrics.registry import headline_metrics, metric, snap_to_zero
from errorexplorer.engine.stats.clusters import clusters_of
from errorexplorer.engine.stats.timeline import time_of
from errorexplorer.record.record import Record
from errorexplorer.selection.selection import everything
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.tasks.recalibration import recalibrated
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.score_pairs import baseline_name

_PRINTED_FINDINGS = 5
_FEWEST_ROWS_A_FOLD = 10


@dataclass(frozen=True)
class HeadlineFigure:
    name: str
    meaning: str
    value: str
    interval: str | None


def summary(record: Record) -> str:
    figures = "   ".join(
        f"{figure.name} {figure.value}" for figure in headline_figures(all_rows(record))
    )
    findings = find_findings(everything(record))[:_PRINTED_FINDINGS]
    bullets = (
        textwrap.fill(finding.text, 100, initial_indent="- ", subsequent_indent="  ")
        for finding in findings
    )
    return "\n".join([" · ".join([record.model_name, *facts(record)]), figures, *bullets])


def _skill(record: Record) -> list[str]:
    if math.isnan(skill := metric(all_rows(record.as_scored), "skill")):
        return []
    name = text.shorten(baseline_name(record.as_scored.errors), 40)
    if skill < -1:
        return [f"{text.times(1 - skill)} as bad as {name}"]
    return [
        f"no better than {name}"
        if abs(skill) < 0.0005
        else f"{text.percent(abs(skill))} {'better' if skill > 0 else 'worse'} than {name}"
    ]


@remember()
def _folds(record: Record) -> list[str]:
    """With the spread of the loss across them, where they are large enough to have one."""
    if not (folds := record.folds):
        return []
    name = f"{len(folds):,}-fold {folds.manner}".strip()
    if len(folds) < 2 or len(record) < _FEWEST_ROWS_A_FOLD * len(folds):
        return [name]
    errors = record.errors
    numbers = folds.of_row[record.data.kept]
    weights = np.bincount(numbers, errors.weights)
    losses = (
        np.bincount(numbers, all_rows(record).weigh(errors.loss))[weights > 0]
        / weights[weights > 0]
    )
    kind = errors.loss_kind
    return [
        f"{name}: {kind.in_a_sentence} {kind.describe(losses.min())} to "
        f"{kind.describe(losses.max())}"
    ]


def facts(record: Record, *, with_skill: bool = True) -> list[str]:
    facts = [
        text.count(len(record), "row"),
        *_folds(record),
        *(fact for fact in record.task.facts if fact not in record.model_name),
        *(_skill(record) if with_skill and not is_flattered(record) else []),
    ]
    if record.errors.weights is not None:
        cases = (record.errors.cases_a_row or 0) * len(record)
        facts.append(f"weighted to {cases:,.0f} cases" if cases else "weighted")
    if time := time_of(record):
        facts.append(f"time: {time.title}")
    if clusters := [f"{clusters.count:,} {clusters.noun}" for clusters in clusters_of(record)]:
        facts.append(f"judged as {' and '.join(clusters)}")
    if record.data.left_out:
        is_skipped = record.folds and record.data.target[record.folds.of_row < 0].notna().any()
        reason = "in no fold" if is_skipped else "no finite target or prediction"
        facts.append(f"{record.data.left_out:,} left out ({reason})")
    return facts


@remember()
def headline_figures(rows: Subset) -> list[HeadlineFigure]:
    figures = []
    for found in headline_metrics(rows.errors):
        interval = None
        if found.key in ("loss", "bias") and not rows.on_outcome:
            mean = (
                overall(rows, "loss")
                if found.key == "loss"
                else estimate(rows, rows.errors.residual)
            )
            if not math.isnan(mean.low):
                interval = f"{found.describe(mean.low)} to {found.describe(mean.high)}"
        value = snap_to_zero(rows, found.key, metric(rows, found.key))
        figures.append(HeadlineFigure(found.label, found.help, found.describe(value), interval))
    return figures


def expected_meaning(errors: Errors) -> str:
    if errors.losses.implied is None:
        return "that of all rows with similar predictions"
    ending = "" if recalibrated(errors) is None else " once recalibrated"
    return f"what the model's own probabilities imply{ending}"
