"""The metrics that a task has, and their values on any rows."""

import math

import pandas as pd

from errorexplorer._utils.results import remember
from errorexplorer.engine.metrics.metric import Metric
from errorexplorer.engine.metrics.of_classification import CLASS_METRICS
from errorexplorer.engine.metrics.of_options import chosen_metrics, loss_metric, own_key
from errorexplorer.engine.metrics.of_regression import AMOUNT_METRICS
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.row_errors import Errors

_MOST_IN_THE_HEADER = 5
_DEFINED = [*AMOUNT_METRICS, *CLASS_METRICS]


@remember()
def metrics_of(errors: Errors) -> dict[str, Metric]:
    """Of two with one key, the later wins."""
    defined = (loss_metric(errors), *_DEFINED, *chosen_metrics(errors))
    return {found.key: found for found in defined if found.family in errors.task.families}


@remember(last=len(_DEFINED))
def metric(rows: Subset, key: str) -> float:
    """Any task's residuals have those of an amount too, such as "rmse"."""
    own = metrics_of(rows.errors).get(key)
    return (own or next(found for found in AMOUNT_METRICS if found.key == key)).value(rows)


def listed_metrics(errors: Errors) -> dict[str, Metric]:
    """By their names. The user's own take the place of ours."""
    listed = (found for found in metrics_of(errors).values() if found.is_listed)
    return {found.listed_as or found.key: found for found in listed}


def headline_metrics(errors: Errors) -> list[Metric]:
    """What the user has asked for comes first, and takes the place of the last of ours."""
    metrics = metrics_of(errors)
    asked = [*map(own_key, errors.own_metrics), *(key for key in ("total_cost",) if key in metrics)]
    if errors.baseline:
        asked.append("skill")
    keys = dict.fromkeys(["loss", *asked, *errors.task.headline_metrics])
    by_label = {metrics[key].label: metrics[key] for key in reversed(keys)}
    shown = [metrics[key] for key in keys if by_label[metrics[key].label] is metrics[key]]
    has_one_more = len(asked) > 3 or (errors.loss_option and "total_cost" not in metrics)
    return shown[: _MOST_IN_THE_HEADER if has_one_more else _MOST_IN_THE_HEADER - 1]


def metric_series(rows: Subset) -> "pd.Series[float]":
    values = {name: metric(rows, found.key) for name, found in listed_metrics(rows.errors).items()}
    return pd.Series({"rows": len(rows), **values}, dtype=float)


def share_of_loss(rows: Subset) -> float:
    if not rows.errors.total_loss:
        return math.nan
    return metric(rows, "loss") * rows.weight / rows.errors.total_loss if rows.weight else 0.0


def snap_to_zero(rows: Subset, key: str, value: float) -> float:
    """Least squares leaves a bias such as 3e-15, which is 0. `rows` give the scale."""
    return 0 if key == "bias" and abs(value) < 1e-9 * metric(rows, "rmse") else value
