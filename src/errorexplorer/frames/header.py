"""The header: the model's metrics, the selection's beside them, and a chip for each clause."""

import math

from errorexplorer import text
from errorexplorer.engine.means import overall
from errorexplorer.engine.metrics import metric, share_of_loss
from errorexplorer.engine.selection import Clause, Selection, all_rows
from errorexplorer.engine.subset import Subset
from errorexplorer.frames.protocol import Header, Metric
from errorexplorer.inputs.errors import ABSOLUTE
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

_METRICS = {
    "mae": ("MAE", "Mean absolute error."),
    "rmse": ("RMSE", "Root mean squared error: large errors weigh more."),
    "r2": ("R²", "The share of the target's variance, within these rows, that the model explains."),
    "bias": ("Bias", "Mean of actual minus predicted. Above 0, the model predicts too low."),
}


def chip(clause: Clause) -> str:
    return text.shorten(clause.text, 200)


def header(selection: Selection) -> Header:
    record = selection.record
    everything = _figures(all_rows(record))
    chosen = _figures(selection.rows) if selection.clauses else None
    metrics: list[Metric] = []
    for at, (name, meaning, value, interval) in enumerate(everything):
        if interval := chosen[at][3] if chosen else interval:
            meaning += f" 95% interval: {interval}."
        metrics.append(
            {
                "name": name,
                "help": meaning,
                "all": value,
                "selected": (chosen and chosen[at][2]) or None,
            }
        )
    return {
        "title": record.model_name or "Predictions",
        "facts": _facts(record),
        "metrics": metrics,
        "summary": _summary(selection.rows) if selection.clauses else None,
        "chips": [chip(clause) for clause in selection.clauses],
    }


def _facts(record: Record) -> list[str]:
    facts = [text.count(len(record), "row")]
    if record.errors.weights is not None:
        facts.append("weighted")
    if record.left_out:
        facts.append(f"{record.left_out:,} left out (no finite target or prediction)")
    return facts


@remember()
def _figures(rows: Subset) -> list[tuple[str, str, str, str | None]]:
    """Each metric's name, meaning, value and interval."""
    kind = rows.errors.loss_kind
    meaning = _METRICS["mae"][1] if kind is ABSOLUTE else f"Mean {kind.name}."
    shown = {"loss": (kind.mean_name, meaning)} | _METRICS
    if kind is ABSOLUTE:
        del shown["mae"]
    figures = []
    for key, (name, meaning) in shown.items():
        describe = kind.describe if key == "loss" else text.number
        interval = None
        if key in ("loss", "bias") and not rows.on_outcome:
            mean = overall(rows, "loss" if key == "loss" else "bias")
            if not math.isnan(mean.low):
                interval = f"{describe(mean.low)} to {describe(mean.high)}"
        figures.append((name, meaning, describe(_without_dust(rows, key)), interval))
    return figures


def _without_dust(rows: Subset, key: str) -> float:
    """Least squares leaves a bias such as 3e-15, which is 0."""
    value = metric(rows, key)
    return 0 if key == "bias" and abs(value) < 1e-9 * metric(rows, "rmse") else value


def _summary(rows: Subset) -> str:
    if not len(rows):
        return "No rows match"
    size = f"{text.count(len(rows), 'row')} ({text.percent(len(rows) / len(rows.errors))})"
    if math.isnan(share := share_of_loss(rows)):
        return size
    return f"{size} {'holds' if len(rows) == 1 else 'hold'} {text.percent(share)} of the error"
