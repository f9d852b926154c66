"""Which coefficients some rows cannot determine: a singular design, or separated outcomes."""

from dataclasses import dataclass, replace

import numpy as np

from errorexplorer._utils.arrays import Floats, Mask
from errorexplorer.engine.diagnostics.influence.factor import null_space
from errorexplorer.models.linear import Linear
from errorexplorer.tasks.row_errors import Errors

# A fitted value this near a bound that the outcome sits on, against the outcome's mean distance
# from that bound, tells the fit nothing more.
_AT_THE_BOUND = 1e-3
_NOTABLE_LOADING = 1e-6


@dataclass(frozen=True)
class Unidentified:
    """For each column of the design."""

    singular: Mask
    separated: Mask
    """Its coefficient would go to infinity: it stopped where the solver did."""

    @property
    def either(self) -> Mask:
        return self.singular | self.separated


def unidentified(
    linear: Linear, rows: Mask, errors: Errors, *, is_full_rank: bool = False
) -> Unidentified:
    """`errors` are those of a fit on these rows, for these rows."""
    nothing = np.zeros(linear.design.shape[1], dtype=bool)
    singular = nothing if is_full_rank else _undetermined(linear, rows)
    is_settled = _is_settled(linear, errors.actual, errors.predicted)
    if not is_settled.any():
        return Unidentified(singular, nothing)
    informative = rows.copy()
    informative[rows] = ~is_settled
    return Unidentified(singular, _undetermined(linear, informative) & ~singular)


def _is_settled(linear: Linear, actual: Floats, predicted: Floats) -> Mask:
    if linear.deviance is None:
        return np.zeros(len(actual), dtype=bool)
    is_share = linear.family == "bernoulli"
    room = min(actual.mean(), 1 - actual.mean()) if is_share else actual.mean()
    is_on_bound = (actual == 0) | (is_share & (actual == 1))
    return np.asarray(is_on_bound & (np.abs(actual - predicted) < _AT_THE_BOUND * (room or 1)))


def _undetermined(linear: Linear, rows: Mask) -> Mask:
    weights = linear.design.weights
    counted = rows & (weights > 0) if weights is not None and linear.deviance is None else rows
    free = null_space(replace(linear.design, weights=counted.astype(np.float64)))
    return np.asarray((np.abs(free) > _NOTABLE_LOADING).any(axis=0))
