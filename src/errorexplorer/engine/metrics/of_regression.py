"""The metrics of a model that predicts an amount."""

import math
from functools import partial

import numpy as np

from errorexplorer._utils.arrays import ratio
from errorexplorer._utils.quantiles import quantile
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.sums import Term, mean_of
from errorexplorer.engine.metrics.metric import Metric
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.losses import ABSOLUTE, PERCENT, SQUARED
from errorexplorer.tasks.row_errors import Errors

# Equal values can leave a spread this small against their mean.
_ROUNDING = 1e-9


def _sizes(errors: Errors) -> list[Term]:
    is_loss = errors.loss_kind == ABSOLUTE
    return [Term(errors.loss) if is_loss else Term(errors.residual, np.abs)]


def _squares(errors: Errors) -> list[Term]:
    """The bias is wanted too, and costs nothing in the same pass."""
    return [Term(errors.residual, np.square), Term(errors.residual)]


def _relative_sizes(errors: Errors) -> list[Term]:
    return [Term(ratio(errors.residual, np.abs(errors.actual)), np.abs)]


def _error_quantile(share: float, rows: Subset) -> float:
    return quantile(np.abs(rows.residual), rows.weights, share)


def _r2_terms(errors: Errors) -> list[Term]:
    centre = float(errors.actual.mean())
    moments = [Term(errors.actual, form, centre) for form in (np.positive, np.square)]
    return [Term(errors.residual, np.square), *moments]


def _r2(rows: Subset) -> float:
    actual = rows.errors.actual
    ((variance,),) = BinnedStats.whole(rows).variances(actual)
    if variance <= (_ROUNDING * mean_of(rows, actual)) ** 2:
        counted = rows.take(actual) if rows.weights is None else rows.take(actual)[rows.weights > 0]
        if not variance or counted.min() == counted.max():
            return math.nan
    return float(1 - mean_of(rows, rows.errors.residual, np.square) / variance)


_metric = partial(Metric, family="amounts")

AMOUNT_METRICS = [
    _metric("mae", "MAE", ABSOLUTE.help, terms=_sizes),
    _metric(
        "median_error", "Median", "The median absolute error.", direct=partial(_error_quantile, 0.5)
    ),
    _metric(
        "p90_error",
        "P90",
        "The size that 90% of errors stay under.",
        direct=partial(_error_quantile, 0.9),
    ),
    _metric(
        "mse",
        "MSE",
        SQUARED.help,
        terms=_squares,
        formula=lambda squares, _: squares,
        is_listed=False,
    ),
    _metric(
        "rmse",
        "RMSE",
        "Root mean squared error: large errors weigh more.",
        terms=_squares,
        formula=lambda squares, _: np.sqrt(squares),
    ),
    _metric(
        "r2",
        "R²",
        "The share of the target's variance, within these rows, that the model explains.",
        terms=_r2_terms,
        formula=lambda squares, first, second: 1 - squares / (second - first**2),
        direct=_r2,
    ),
    _metric(
        "bias",
        "Bias",
        "Mean of actual minus predicted. Above 0, the model predicts too low.",
        terms=lambda errors: [Term(errors.residual)],
    ),
    _metric("mape", "MAPE", PERCENT.help, terms=_relative_sizes, is_share=True),
]
