"""The headline figures of a model, on any rows."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.sums import Term, mean_of
from errorexplorer.engine.metrics import confusion
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.errors import ABSOLUTE

# Equal values can leave a spread this small against their mean.
_ROUNDING = 1e-9


def _rmse(rows: Subset) -> float:
    return math.sqrt(metric(rows, "mse"))


def _r2(rows: Subset) -> float:
    actual = rows.errors.actual
    ((variance,),) = BinnedStats.whole(rows).variances(actual)
    if variance <= (_ROUNDING * mean_of(rows, actual)) ** 2:
        counted = rows.take(actual) if rows.weights is None else rows.take(actual)[rows.weights > 0]
        if not variance or counted.min() == counted.max():
            return math.nan
    return float(1 - metric(rows, "mse") / variance)


def _mae(rows: Subset) -> float:
    is_loss = rows.errors.loss_kind is ABSOLUTE
    return metric(rows, "loss") if is_loss else mean_of(rows, rows.errors.residual, np.abs)


def _mse(rows: Subset) -> float:
    # The bias is wanted too, and costs nothing in the same pass.
    residual = rows.errors.residual
    BinnedStats.whole(rows).sums(Term(residual), Term(residual, np.square))
    return mean_of(rows, residual, np.square)


def quantile(values: Floats, weights: Floats | None, share: float) -> float:
    """R's type 7; with weights, the averaged inverse of the weighted distribution (type 2)."""
    if weights is None:
        return float(np.quantile(values, share))
    order = np.argsort(values)
    order = order[weights[order] > 0]
    cumulative = np.cumsum(weights[order])
    # The slack makes an exact tie come out the same however the weights were scaled.
    targets = share * cumulative[-1] * np.array([1 - 1e-12, 1 + 1e-12])
    return float(values[order.take(cumulative.searchsorted(targets), mode="clip")].mean())


_FORMULAS: dict[str, Callable[[Subset], float]] = {
    "loss": lambda rows: mean_of(rows, rows.errors.loss),
    "mae": _mae,
    "median_error": lambda rows: quantile(np.abs(rows.residual), rows.weights, 0.5),
    "p90_error": lambda rows: quantile(np.abs(rows.residual), rows.weights, 0.9),
    "mse": _mse,
    "rmse": _rmse,
    "r2": _r2,
    "bias": lambda rows: mean_of(rows, rows.errors.residual),
    "mape": lambda rows: mean_of(rows, rows.errors.relative_residual, np.abs),
}
_FORMULAS |= confusion.FORMULAS
_OF_REGRESSION = ("loss", "mae", "median_error", "p90_error", "rmse", "r2", "bias", "mape")


@remember(last=len(_FORMULAS))
def metric(rows: Subset, name: str) -> float:
    """NaN where undefined."""
    return _FORMULAS[name](rows) if rows.weight else math.nan


def metric_series(rows: Subset) -> "pd.Series[float]":
    names = ("loss", *confusion.FORMULAS) if rows.errors.labels else _OF_REGRESSION
    return pd.Series(
        {"rows": len(rows), **{name: metric(rows, name) for name in names}}, dtype=float
    )


def share_of_loss(rows: Subset) -> float:
    if not rows.errors.total_loss:
        return math.nan
    return metric(rows, "loss") * rows.weight / rows.errors.total_loss if rows.weight else 0.0
