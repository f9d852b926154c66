"""Tables that were sorted by their outcome. Their neighbours are alike with no dependence."""

import math
from collections.abc import Callable

import numpy as np

from errorexplorer.arrays import Array, Positions, ratio
from errorexplorer.engine.autocorrelation import FEWEST_TO_TEST, MOST_SHIFTS, dependent_scales
from errorexplorer.engine.expected import scaled_errors
from errorexplorer.engine.ordering import run_starts, stable_order
from errorexplorer.inputs.errors import Errors
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

_GLANCE = 1_000
# Fewer steps of level are shifts, which `dependent_scales` allows for by itself.
_FEWEST_STEPS = MOST_SHIFTS + 1
# Values that were sorted, then saved and read again, may be out of order by this share.
_ROUNDING = 1e-9
_SHORTEST_STRETCH = 20


@remember()
def sorted_by(record: Record) -> str | None:
    """The outcome that accounts for the order of the rows, if there is one."""
    errors = record.origin.errors
    glance = slice(None, None, len(errors) // _GLANCE + 1)
    for name, measure in _measures(errors).items():
        # Nearly every table is settled by the glance.
        if _is_sorted(measure(glance)) and _is_sorted(measure(slice(None)), _FEWEST_STEPS):
            return name
    stretches = _stretches_of_like_target(errors) if len(errors) >= FEWEST_TO_TEST else None
    if stretches is None:
        return None
    # A running total is sorted too, but its errors stay alike within each stretch.
    signed, sizes = scaled_errors(errors), np.bincount(stretches)
    for series in (signed, np.abs(signed)):
        means = ratio(np.bincount(stretches, series), sizes, 0)
        if dependent_scales(series - means[stretches], may_shift=True):
            return None
    return "actual value"


def order_by(record: Record, keys: Array) -> Positions:
    """Ties keep their row order, unless that is a sort by the outcome: then they are shuffled."""
    if not sorted_by(record):
        return stable_order(keys)
    shuffled = np.random.default_rng(record.random_state).permutation(len(keys))
    return shuffled[stable_order(keys[shuffled])]


def _measures(errors: Errors) -> dict[str, Callable[[slice], Array]]:
    def relative(at: slice) -> Array:
        shares = ratio(errors.residual[at], np.abs(errors.actual[at]))
        return shares.compress(np.isfinite(shares))

    measures: dict[str, Callable[[slice], Array]] = {
        "residual": lambda at: errors.residual[at],
        "absolute error": lambda at: np.abs(errors.residual[at]),
        "loss": lambda at: errors.loss[at],
    }
    if errors.labels is None:
        measures["percentage error"] = relative
        measures["absolute percentage error"] = lambda at: np.abs(relative(at))
    return measures


def _is_sorted(values: Array, fewest_steps: int = 0) -> bool:
    steps, slack = np.diff(values), _ROUNDING * np.abs(values[1:])
    ups, downs = np.count_nonzero(steps > slack), np.count_nonzero(steps < -slack)
    return bool(min(ups, downs) == 0 and max(ups, downs) >= fewest_steps)


def _stretches_of_like_target(errors: Errors) -> Positions | None:
    """Each row's stretch, which never parts equal targets. None unless sorted by the target."""
    if labels := errors.labels:
        is_new = labels.actual[1:] != labels.actual[:-1]
        is_sorted = 0 < np.count_nonzero(is_new) < len(labels.classes)
        return np.append(0, is_new.cumsum()) if is_sorted else None
    actual = errors.actual
    if not (_is_sorted(actual[:_GLANCE]) and _is_sorted(actual, 1)):
        return None
    return run_starts(actual) // max(math.isqrt(len(actual)), _SHORTEST_STRETCH)
