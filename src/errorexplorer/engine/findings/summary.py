"""The model in a few words and figures: the header's, and those of a printed Analysis."""

import math
import textwrap
from dataclasses import dataclass

from errorexplorer._utils import text
from errorexplorer._utils.glossary import TERMS
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import overall
from errorexplorer.engine.findings import find_findings
from errorexplorer.engine.metrics.metric import metric
from errorexplorer.engine.stats.clusters import clusters_of
from errorexplorer.engine.stats.timeline import time_of
from errorexplorer.record.record import Record
from errorexplorer.selection import everything
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.tasks.errors import Errors, Loss

_NAMES = {
    "mae": "MAE",
    "rmse": "RMSE",
    "r2": "R²",
    "bias": "Bias",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
    "log_loss": "Log loss",
}
_PRINTED_FINDINGS = 5


@dataclass(frozen=True)
class HeadlineMetric:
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
        cases = (record.errors.cases_a_row or 0) * len(record)
        facts.append(f"weighted to {cases:,.0f} cases" if cases else "weighted")
    if time := time_of(record):
        facts.append(f"time: {time.title}")
    if clusters := [f"{each.count:,} {each.noun}" for each in clusters_of(record)]:
        facts.append(f"judged as {' and '.join(clusters)}")
    if record.left_out:
        facts.append(f"{record.left_out:,} left out (no finite target or prediction)")
    return facts


@remember()
def headline_figures(rows: Subset) -> list[HeadlineMetric]:
    figures = []
    for key, name in metric_names(rows.errors).items():
        describe = kind_of(rows.errors, key).describe
        interval = None
        if key in ("loss", "bias") and not rows.on_outcome:
            mean = overall(rows, "loss" if key == "loss" else "bias")
            if not math.isnan(mean.low):
                interval = f"{describe(mean.low)} to {describe(mean.high)}"
        value = snap_to_zero(rows, key, metric(rows, key))
        figures.append(HeadlineMetric(name, TERMS[name.casefold()], describe(value), interval))
    return figures


def kind_of(errors: Errors, key: str) -> Loss:
    """How a metric is written."""
    is_share = key in ("accuracy", "precision", "recall")
    return errors.loss_kind if key == "loss" else Loss(key, key, is_share)


def metric_names(errors: Errors) -> dict[str, str]:
    """The header's metrics, by their keys."""
    labels, own, keys = errors.labels, errors.loss_kind.mean_name, ["mae", "rmse", "r2", "bias"]
    if labels and labels.positive is None:
        keys = ["accuracy", "f1", "log_loss" if errors.has_probabilities else "recall"]
    elif labels:
        keys = ["precision", "recall", "auc" if errors.has_ranking else "f1"]
    return {"loss": own} | {key: _NAMES[key] for key in keys if _NAMES[key] != own}


def expected_meaning(errors: Errors) -> str:
    if errors.implied_loss is None:
        return "that of all rows with similar predictions"
    return "what the model's own probabilities imply"


def bias_name(errors: Errors) -> str:
    return "Gap" if errors.labels else "Bias"


def bias_meaning(errors: Errors) -> str:
    if errors.labels is None:
        return TERMS["bias"]
    if errors.labels.positive is None:
        return "Accuracy minus the mean confidence. Below 0, the model is too sure."
    source = "mean probability" if errors.has_probabilities else "predicted rate"
    return f"The observed rate minus the {source}. Above 0, the model expects too few."


def snap_to_zero(rows: Subset, key: str, value: float) -> float:
    """Least squares leaves a bias such as 3e-15, which is 0. `rows` give the scale."""
    return 0 if key == "bias" and abs(value) < 1e-9 * metric(rows, "rmse") else value
