"""The metrics of a model that predicts an amount."""

import math
from functools import partial

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import ratio
from errorexplorer._utils.quantiles import quantile
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.sums import Term, mean_of
from errorexplorer.engine.metrics.curves import curve_of, event_of
from errorexplorer.engine.metrics.metric import Metric, quotient
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.count import ACTUAL_OVER_EXPECTED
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


def _totals(errors: Errors) -> list[Term]:
    return [Term(errors.actual), Term(errors.predicted)]


def _is_covered(errors: Errors) -> list[Term]:
    interval = errors.task.stated_interval
    return [Term(interval.covers(errors.actual) if interval else errors.residual <= 0)]


def _widths(errors: Errors) -> list[Term]:
    interval = errors.task.stated_interval
    return [Term(interval.width)] if interval else []


_metric = partial(Metric, family="amounts")

RATIO = _metric(
    "ratio",
    "Actual/expected",
    ACTUAL_OVER_EXPECTED,
    terms=_totals,
    formula=quotient,
    write=partial(text.fixed, decimals=3),
    is_by_bin=True,
)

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
    _metric(
        "wape",
        "WAPE",
        "The sum of the absolute errors over that of the actual values.",
        terms=lambda errors: [*_sizes(errors), Term(errors.actual, np.abs)],
        formula=quotient,
        is_share=True,
    ),
    RATIO,
    Metric(
        "gini",
        "Gini",
        "How well the predictions rank the rows: twice the area between the Lorenz curve and the "
        "diagonal.",
        "counts",
        direct=lambda rows: curve_of(rows, event_of(rows.record)).gini,
    ),
    Metric(
        "coverage",
        "Coverage",
        "The share of actual values at or below the prediction.",
        "quantiles",
        _is_covered,
        is_share=True,
        is_by_bin=True,
    ),
    Metric(
        "coverage",
        "Coverage",
        "The share of actual values inside the interval.",
        "intervals",
        _is_covered,
        is_share=True,
        is_by_bin=True,
    ),
    Metric("width", "Width", "The interval's mean width.", "intervals", _widths, is_by_bin=True),
]
