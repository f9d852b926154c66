"""The model in a few words and figures: the header's, and those of a printed Analysis."""

import math
import textwrap
from dataclasses import dataclass

from errorexplorer import text
from errorexplorer.engine.findings import find_findings
from errorexplorer.engine.means import overall
from errorexplorer.engine.metrics import metric
from errorexplorer.engine.selection import all_rows, everything
from errorexplorer.engine.subset import Subset
from errorexplorer.engine.units import units_of
from errorexplorer.inputs.errors import ABSOLUTE
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

_METRICS = {
    "mae": ("MAE", "Mean absolute error."),
    "rmse": ("RMSE", "Root mean squared error: large errors weigh more."),
    "r2": ("R²", "The share of the target's variance, within these rows, that the model explains."),
    "bias": ("Bias", "Mean of actual minus predicted. Above 0, the model predicts too low."),
}
_PRINTED_FINDINGS = 5


@dataclass(frozen=True)
class Figure:
    name: str
    meaning: str
    value: str
    interval: str | None


def summary(record: Record) -> str:
    figures = "   ".join(f"{each.name} {each.value}" for each in headline_figures(all_rows(record)))
    findings = find_findings(everything(record))[:_PRINTED_FINDINGS]
    bullets = (
        textwrap.fill(each.text, 100, initial_indent="- ", subsequent_indent="  ")
        for each in findings
    )
    return "\n".join([" · ".join([record.model_name, *facts(record)]), figures, *bullets])


def facts(record: Record) -> list[str]:
    facts = [text.count(len(record), "row")]
    if record.errors.weights is not None:
        facts.append("weighted")
    if record.time:
        facts.append(f"time: {record.time.title}")
    facts += [f"judged as {units.count:,} {units.noun}" for units in units_of(record)]
    if record.left_out:
        facts.append(f"{record.left_out:,} left out (no finite target or prediction)")
    return facts


@remember()
def headline_figures(rows: Subset) -> list[Figure]:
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
        figures.append(Figure(name, meaning, describe(_without_dust(rows, key)), interval))
    return figures


def _without_dust(rows: Subset, key: str) -> float:
    """Least squares leaves a bias such as 3e-15, which is 0."""
    value = metric(rows, key)
    return 0 if key == "bias" and abs(value) < 1e-9 * metric(rows, "rmse") else value
