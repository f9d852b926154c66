"""Durbin-Watson, in a named order."""

import math

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer._utils.ordering import stable_order
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Numbers
from errorexplorer.engine.diagnostics.checks.result import CheckResult, not_applicable
from errorexplorer.engine.diagnostics.residuals import pearson_residual
from errorexplorer.engine.diagnostics.training_rows import training_fit
from errorexplorer.engine.stats.groups import group_codes
from errorexplorer.engine.stats.sort_keys import order_by
from errorexplorer.engine.stats.timeline import time_of, why_not_row_order
from errorexplorer.engine.stats.verdict_thresholds import NOTABLE_AUTOCORRELATION
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset

_FEWEST_IN_A_SERIES = 2
_DRIFT = 0.3
_SLOW = 0.9
_SAMPLE = 20_000
# Beyond this, the fit's pull on the statistic's mean is far inside its standard error.
_MOST_CELLS_FOR_THE_MEAN = 2_000_000


def in_order(rows: Subset, order: Column) -> Positions:
    values = order.values
    at = rows.positions[~rows.take(values.missing)] if values.has_missing else rows.positions
    return at[order_by(rows.record, values.sort_keys[at])]


def independence(rows: Subset, order: Column) -> CheckResult:
    is_row_order = order is rows.record.derived["row"]
    reason = why_not_row_order(rows.record) if is_row_order else None
    if rows.record.is_outcome(order):
        reason = f"The order of {order.title} follows the error, and would decide the result."
    if reason:
        return not_applicable(
            "Durbin-Watson", f"{reason} Test in the order of a column that holds the rows' time."
        )
    at = in_order(rows, order)
    fit = training_fit(rows.record)
    series = group_codes(rows.record) if order is time_of(rows.record) else None
    is_panel = series is not None and len(at) >= _FEWEST_IN_A_SERIES * len(np.unique(series[at]))
    if series is not None and is_panel:
        at = at[stable_order(series[at])]
        return _within_series(rows.record, at, series[at], order)
    residual = pearson_residual(rows.record)[at]
    mean = 2.0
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
    drifting = (
        _drifting_with(rows.record, at, residual) if correlation > NOTABLE_AUTOCORRELATION else None
    )
    name = "row order" if is_row_order else f"the order of {order.title}"
    return CheckResult(
        f"Durbin-Watson, in {name}",
        statistic,
        math.erfc(abs(correlation) / error / math.sqrt(2)),
        correlation,
        abs(correlation) > NOTABLE_AUTOCORRELATION,
        f"In {name}, each residual correlates {text.fixed(correlation, 2)} with the next."
        + (f" They drift with {drifting}." if drifting else ""),
        f"Give the model {drifting}, or a trend; then look again."
        if drifting
        else "Add lagged or seasonal terms, and use Newey-West or clustered standard errors.",
    )


def _within_series(record: Record, at: Positions, series: Positions, order: Column) -> CheckResult:
    """A panel: a row's neighbour is the next row of its own group."""
    residual = pearson_residual(record)[at]
    residual = residual - residual.mean()
    is_pair = series[1:] == series[:-1]
    earlier, later = residual[:-1][is_pair], residual[1:][is_pair]
    squares = float(earlier @ earlier + later @ later) / 2 or math.nan
    correlation = float(earlier @ later) / squares
    error = max(len(later) ** -0.5, float(np.linalg.norm(earlier * later)) / squares)
    name = f"the order of {order.title} within each group"
    return CheckResult(
        f"Durbin-Watson, in {name}",
        2 * (1 - correlation),
        math.erfc(abs(correlation) / error / math.sqrt(2)),
        correlation,
        abs(correlation) > NOTABLE_AUTOCORRELATION,
        f"In {name}, each residual correlates {text.fixed(correlation, 2)} with the next.",
        "Give the model each group's own level or its last value, and use clustered errors.",
    )


def _drifting_with(record: Record, at: Positions, residual: Floats) -> str | None:
    """A column that changes slowly in this order and goes with the residuals, such as a year."""
    step = len(at) // _SAMPLE + 1
    likeness = {}
    for column in record.explanatory:
        if isinstance(values := column.values, Numbers) and not values.has_missing:
            cells = values.standardised(at[::step])
            if cells[1:] @ cells[:-1] > _SLOW * len(cells):
                likeness[column.title] = abs(cells @ residual[::step]) / len(cells) / residual.std()
    likest = max(likeness, key=likeness.__getitem__, default=None)
    return likest if likest and likeness[likest] > _DRIFT else None
