"""Probabilities that are off everywhere are one fault. What is left is judged after it."""

from collections.abc import Callable

import numpy as np

from errorexplorer._utils.arrays import Floats, ratio
from errorexplorer._utils.parallel import by_row
from errorexplorer._utils.results import remember
from errorexplorer.tasks.row_errors import Errors

_SAMPLE = 200_000
_FEWEST_ROWS = 100
_NEAREST = 1e-6
_BINS = 256
# With enough of the rarer outcome, the curve may bend at these shares of it.
_KNOTS = (0.15, 0.5, 0.85)
_RARE_ROWS_A_KNOT = 100
# A recalibration must remove this share of the log loss, and be beyond chance at p = 0.002.
_NOTABLE_GAIN = 0.01
_CLEAR_DEVIANCE = {2: 12.4, 5: 18.9}
_NEWTON_STEPS = 25
_DRAWN_TOGETHER = 0.7


@remember()
def recalibrated(errors: Errors) -> Floats | None:
    """The event's chance by a curve through the model's log-odds; None where those are right."""
    if not errors.task.has_probabilities or len(errors) < _FEWEST_ROWS:
        return None
    every = slice(None, None, len(errors) // _SAMPLE + 1)
    happened = errors.actual[every]
    weights = np.ones(len(happened)) if errors.weights is None else errors.weights[every]
    odds = _log_odds(errors.predicted[every])
    if not 0 < happened @ weights < weights.sum():
        return None
    rarer = odds[happened == (happened.mean() < 0.5)]
    knots = (
        np.quantile(rarer, _KNOTS) if len(rarer) >= _RARE_ROWS_A_KNOT * len(_KNOTS) else np.empty(0)
    )
    curve = _fitted_curve(odds, happened, weights, knots)
    before, after = (
        weights @ (np.logaddexp(0, fitted) - happened * fitted) for fitted in (odds, curve(odds))
    )
    cases = errors.cases_a_row or weights.sum() / (weights @ weights)
    is_clear = 2 * (before - after) * cases > _CLEAR_DEVIANCE[2 + len(knots)]
    if not (is_clear and before - after > _NOTABLE_GAIN * before):
        return None
    return by_row(lambda chance: _chance(curve(_log_odds(chance))), errors.predicted)


@remember()
def signed_after_recalibration(errors: Errors) -> Floats:
    chance = recalibrated(errors)
    return errors.task.signed if chance is None else errors.actual - chance


def _log_odds(chance: Floats) -> Floats:
    clipped = chance.clip(_NEAREST, 1 - _NEAREST)
    return np.asarray(np.log(clipped / (1 - clipped)))


def _chance(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def _fitted_curve(
    odds: Floats, happened: Floats, weights: Floats, knots: Floats
) -> Callable[[Floats], Floats]:
    """A logistic regression on narrow bins. A slight penalty keeps a separated fit finite."""
    codes = ((odds - odds.min()) * (_BINS / (np.ptp(odds) or 1))).astype(np.intp)
    totals, summed, events = (np.bincount(codes, weights * term) for term in (1, odds, happened))
    places = ratio(summed, totals, 0)

    def design(values: Floats) -> Floats:
        return np.column_stack(
            [np.ones(len(values)), values, np.maximum(values[:, None] - knots, 0)]
        )

    terms = design(places)
    penalty = np.diag([1e-6, 1e-3, *np.ones(len(knots))])
    slopes = np.zeros(terms.shape[1])
    slopes[0] = _log_odds(np.array(events.sum() / totals.sum()))
    for _ in range(_NEWTON_STEPS):
        chance = _chance(terms @ slopes)
        curvature = terms.T * (totals * chance * (1 - chance)) @ terms + penalty
        step = np.linalg.solve(curvature, terms.T @ (events - totals * chance) - penalty @ slopes)
        # A full step overshoots where the event is rare.
        slopes += step / max(float(np.abs(terms[totals > 0] @ step).max()) / 4, 1)
    corners = np.r_[_log_odds(np.zeros(1)), knots, _log_odds(np.ones(1))]
    heights = design(corners) @ slopes
    return lambda values: np.interp(values, corners, heights)


def is_too_sure(errors: Errors) -> bool:
    """Whether a recalibration draws the log-odds together, and does not merely shift them."""
    if (chance := recalibrated(errors)) is None:
        return False
    every = slice(None, None, len(errors) // _SAMPLE + 1)
    after, before = (_log_odds(values[every]).std() for values in (chance, errors.predicted))
    return bool(after < _DRAWN_TOGETHER * before)
