"""The model in a few words and figures: the header's, and those of a printed Analysis."""

import math
import textwrap
from dataclasses import dataclass

from errorexplorer import text
from errorexplorer.engine.findings import find_findings
from errorexplorer.engine.means import overall
from errorexplorer.engine.metrics import metric
from errorexplorer.engine.selection import everything
from errorexplorer.engine.subset import Subset, all_rows
from errorexplorer.engine.units import units_of
from errorexplorer.inputs.errors import Errors, LossKind
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

_METRICS = {
    "mae": ("MAE", "Mean absolute error."),
    "rmse": ("RMSE", "Root mean squared error: large errors weigh more."),
    "r2": ("R²", "The share of the target's variance, within these rows, that the model explains."),
    "bias": ("Bias", "Mean of actual minus predicted. Above 0, the model predicts too low."),
}
_CLASS_METRICS = {
    "accuracy": ("Accuracy", "The share of rows that get the right label."),
    "precision": ("Precision", "Of the rows predicted positive, the share that are."),
    "recall": ("Recall", "Of the positive rows, the share that are predicted so."),
    "f1": (
        "F1",
        "The harmonic mean of precision and recall; beyond two classes, the classes' mean.",
    ),
    "auc": ("AUC", "The chance that a positive row gets a higher probability than a negative one."),
    "log_loss": ("Log loss", "Minus the mean log of the probability given to the actual class."),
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
    if labels := record.errors.labels:
        is_binary = labels.positive is not None
        facts.append(
            f"positive: {labels.name(labels.positive or 0)}"
            if is_binary
            else f"{len(labels.classes):,} classes"
        )
        if labels.threshold is not None:
            facts.append(f"threshold {text.exact(labels.threshold)}")
        if labels.unseen:
            facts.append(f"never seen by the model: {text.listing(labels.unseen)}")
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
    shown = _shown(rows.errors)
    figures = []
    for key, (name, meaning) in shown.items():
        describe = kind_of(rows.errors, key).describe
        interval = None
        if key in ("loss", "bias") and not rows.on_outcome:
            mean = overall(rows, "loss" if key == "loss" else "bias")
            if not math.isnan(mean.low):
                interval = f"{describe(mean.low)} to {describe(mean.high)}"
        value = without_dust(rows, key, metric(rows, key))
        figures.append(Figure(name, meaning, describe(value), interval))
    return figures


def kind_of(errors: Errors, key: str) -> LossKind:
    """How a metric is written."""
    is_share = key in ("accuracy", "precision", "recall")
    return errors.loss_kind if key == "loss" else LossKind(key, key, is_share)


def _shown(errors: Errors) -> dict[str, tuple[str, str]]:
    kind, labels = errors.loss_kind, errors.labels
    others = _METRICS
    if labels:
        keys = (
            ["accuracy", "f1", "log_loss"]
            if labels.positive is None
            else ["precision", "recall", "auc"]
        )
        if not errors.has_probabilities:
            keys[-1] = "recall" if labels.positive is None else "f1"
        others = {key: _CLASS_METRICS[key] for key in keys}
    meanings = dict(others.values()) | {"Error rate": "The share of rows that get the wrong label."}
    own = kind.mean_name, meanings.get(kind.mean_name, f"Mean {kind.name}.")
    return {"loss": own} | {key: each for key, each in others.items() if each[0] != kind.mean_name}


def expected_meaning(errors: Errors) -> str:
    if errors.implied_loss is None:
        return "that of all rows with similar predictions"
    return "what the model's own probabilities imply"


def metric_names(errors: Errors) -> dict[str, str]:
    """The header's metrics, by their keys."""
    return {key: name for key, (name, _) in _shown(errors).items()}


def bias_name(errors: Errors) -> str:
    return "Gap" if errors.labels else "Bias"


def bias_meaning(errors: Errors) -> str:
    if errors.labels is None:
        return _METRICS["bias"][1]
    if errors.labels.positive is None:
        return "Accuracy minus the mean confidence. Below 0, the model is too sure."
    source = "mean probability" if errors.has_probabilities else "predicted rate"
    return f"The observed rate minus the {source}. Above 0, the model expects too few."


def without_dust(rows: Subset, key: str, value: float) -> float:
    """Least squares leaves a bias such as 3e-15, which is 0. `rows` give the scale."""
    return 0 if key == "bias" and abs(value) < 1e-9 * metric(rows, "rmse") else value
