"""Expected loss: what the model's probabilities imply, else the mean loss at that prediction."""

from dataclasses import dataclass

import numpy as np

from errorexplorer.arrays import Array, Floats
from errorexplorer.inputs.errors import ABSOLUTE, Errors
from errorexplorer.memo import remember

_MOST_LEVELS = 20
# A level of fewer rows follows those rows' own noise.
_FEWEST_ROWS = 25
# The last level spans no less than this share of the rows: finer ones would cost time only.
_NARROWEST = 1e-4
# The line is flat unless the levels differ this many standard errors more than chance has them.
_BEYOND_CHANCE = 1.5


@dataclass(frozen=True)
class PredictionLevels:
    """Bins of the prediction, none of them empty."""

    codes: Array
    count: int


@remember()
def prediction_levels(errors: Errors) -> PredictionLevels:
    """Equal counts, halved again and again towards both ends, where the loss changes fastest."""
    rows = len(errors)
    bins = int(np.clip(round((rows / _FEWEST_ROWS) ** 0.6), 1, _MOST_LEVELS))
    ranks = {rows * at // bins for at in range(bins)}
    tail = rows // bins // 2
    while tail >= max(_FEWEST_ROWS, _NARROWEST * rows):
        ranks |= {tail, rows - tail}
        tail //= 2
    edges = np.unique(np.sort(errors.predicted)[sorted(ranks)])
    codes = np.zeros(rows, dtype=np.uint8)
    for edge in edges[1:]:
        codes += (errors.predicted >= edge).view(np.uint8)
    return PredictionLevels(codes, len(edges))


@remember()
def expected_loss(errors: Errors) -> Floats:
    return _smooth(errors, errors.loss) if errors.implied_loss is None else errors.implied_loss


@remember()
def expected_size(errors: Errors) -> Floats:
    """The absolute residual to expect, whatever the loss."""
    is_loss = errors.loss_kind is ABSOLUTE
    return expected_loss(errors) if is_loss else _smooth(errors, np.abs(errors.residual))


def _smooth(errors: Errors, values: Floats) -> Floats:
    """A line through each level's mean, flat where those differ by chance, with the same total."""
    levels, weights = prediction_levels(errors), errors.weights
    weighted = values if weights is None else values * weights
    overall = float(weighted.mean())
    if levels.count == 1 or overall == 0:
        return np.full(len(errors), overall)
    codes = levels.codes.astype(np.intp)
    weight = np.bincount(codes, weights)
    filled = weight > 0
    places = errors.predicted if weights is None else errors.predicted * weights
    knots, heights = (
        np.bincount(codes, sums)[filled] / weight[filled] for sums in (places, weighted)
    )

    between = float(weight[filled] @ (heights - overall) ** 2)
    deviations = values - overall
    within = (deviations if weights is None else deviations * weights).std() ** 2 - between / len(
        values
    )
    freedom = filled.sum() - 1
    if between <= within * (freedom + _BEYOND_CHANCE * np.sqrt(2 * freedom)) or not freedom:
        return np.full(len(errors), overall)
    line = np.interp(errors.predicted, knots, heights)
    return np.asarray(line * (overall / np.average(line, weights=weights)))
