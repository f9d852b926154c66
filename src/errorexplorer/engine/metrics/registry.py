"""The metrics that a task has, and their values on any rows."""

import math

import pandas as pd

from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.sums import Term
from errorexplorer.engine.metrics.metric import Metric
from errorexplorer.engine.metrics.of_classification import CLASS_METRICS
from errorexplorer.engine.metrics.of_regression import AMOUNT_METRICS
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.row_errors import Errors

_DEFINED = [*AMOUNT_METRICS, *CLASS_METRICS]


@remember()
def metrics_of(errors: Errors) -> dict[str, Metric]:
    """The mean loss, then those of the task's families."""
    kind = errors.loss_kind
    loss = Metric(
        "loss",
        kind.mean_name,
        kind.help,
        "any",
        lambda errors: [Term(errors.loss)],
        is_share=kind.is_share,
    )
    return {found.key: found for found in (loss, *_DEFINED) if found.family in errors.task.families}


@remember(last=len(_DEFINED))
def metric(rows: Subset, key: str) -> float:
    """Any task's residuals have those of an amount too, such as "rmse"."""
    own = metrics_of(rows.errors).get(key)
    return (own or next(found for found in AMOUNT_METRICS if found.key == key)).value(rows)


def listed_metrics(errors: Errors) -> list[Metric]:
    return [found for found in metrics_of(errors).values() if found.is_listed]


def headline_metrics(errors: Errors) -> list[Metric]:
    metrics = metrics_of(errors)
    others = [metrics[key] for key in errors.task.headline_metrics]
    return [metrics["loss"], *(found for found in others if found.label != metrics["loss"].label)]


def metric_series(rows: Subset) -> "pd.Series[float]":
    values = {found.key: metric(rows, found.key) for found in listed_metrics(rows.errors)}
    return pd.Series({"rows": len(rows), **values}, dtype=float)


def share_of_loss(rows: Subset) -> float:
    if not rows.errors.total_loss:
        return math.nan
    return metric(rows, "loss") * rows.weight / rows.errors.total_loss if rows.weight else 0.0


def snap_to_zero(rows: Subset, key: str, value: float) -> float:
    """Least squares leaves a bias such as 3e-15, which is 0. `rows` give the scale."""
    return 0 if key == "bias" and abs(value) < 1e-9 * metric(rows, "rmse") else value
