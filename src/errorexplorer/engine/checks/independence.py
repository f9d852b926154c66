"""Durbin-Watson, in a named order."""

import math

import numpy as np

from errorexplorer import text
from errorexplorer.arrays import Positions
from errorexplorer.engine.checks.result import Outcome
from errorexplorer.engine.influence.fit import training_fit
from errorexplorer.engine.residuals import pearson_residual
from errorexplorer.engine.subset import Subset
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.values import Levels

_NOTABLE_CORRELATION = 0.15
# Beyond this, the fit's pull on the statistic's mean is far inside its standard error.
_MOST_CELLS_FOR_THE_MEAN = 2_000_000


def in_order(rows: Subset, order: Column) -> Positions:
    values = order.values
    keys = values.codes if isinstance(values, Levels) else values.data
    at = rows.positions[~rows.take(values.missing)]
    return at[np.argsort(keys[at], kind="stable")]


def independence(rows: Subset, order: Column) -> Outcome:
    at, fit = in_order(rows, order), training_fit(rows.record)
    residual, mean = pearson_residual(rows.record)[at], 2.0
    if fit is None or len(at) < len(rows.record):
        # Else a biased model would look autocorrelated.
        residual = residual - residual.mean()
    elif math.prod(fit.linear.design.shape) <= _MOST_CELLS_FOR_THE_MEAN:
        rotated = fit.factor.rotated(fit.linear.design.weighted(at))
        mean = (2 * (len(at) - 1) - float((np.diff(rotated, axis=0) ** 2).sum())) / (
            len(at) - float((rotated**2).sum())
        )
    steps = np.diff(residual)
    statistic = float(steps @ steps / (residual @ residual or np.nan))
    correlation = (mean - statistic) / 2
    # The standard error of a lag-one correlation, widened where large residuals keep together.
    error = max(
        len(at) ** -0.5,
        float(np.linalg.norm(residual[1:] * residual[:-1]) / (residual @ residual or np.nan)),
    )
    name = "row order" if order is rows.record.derived["row"] else f"the order of {order.title}"
    return Outcome(
        f"Durbin-Watson, in {name}",
        statistic,
        math.erfc(abs(correlation) / error / math.sqrt(2)),
        correlation,
        abs(correlation) > _NOTABLE_CORRELATION,
        f"In {name}, each residual correlates {text.fixed(correlation, 2)} with the next.",
        "Add lagged or seasonal terms, and use Newey-West or clustered standard errors.",
    )
