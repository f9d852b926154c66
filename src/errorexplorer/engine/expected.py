"""Expected loss: the smoothed mean loss at a row's predicted value."""

import numpy as np

from errorexplorer.arrays import Floats
from errorexplorer.inputs.errors import Errors
from errorexplorer.memo import remember

_MOST_KNOTS = 20
# A knot on fewer rows follows those rows' own noise.
_FEWEST_ROWS = 25


@remember()
def expected_loss(errors: Errors) -> Floats:
    """A line through the mean loss of bins of the prediction, scaled to the total loss."""
    order = np.argsort(errors.predicted)
    predicted = errors.predicted[order]
    ranks = _knot_ranks(len(errors))
    starts = np.unique(predicted.searchsorted(predicted[ranks]))
    weights = np.ones(len(errors)) if errors.weights is None else errors.weights[order]
    weight = np.add.reduceat(weights, starts)
    knots, heights = (
        np.add.reduceat(sums, starts)[weight > 0] / weight[weight > 0]
        for sums in (predicted * weights, errors.weighted_loss[order])
    )
    line = np.interp(predicted, knots, heights)
    total = float((line * weights).sum())
    expected = np.empty_like(line)
    expected[order] = line * (errors.total_loss / total) if total else 0
    return expected


def _knot_ranks(rows: int) -> list[int]:
    """Equal counts, halved again and again towards both ends, where the loss changes fastest."""
    bins = int(np.clip(round((rows / _FEWEST_ROWS) ** 0.6), 1, _MOST_KNOTS))
    ranks = {rows * at // bins for at in range(bins)}
    tail = rows // bins // 2
    while tail >= _FEWEST_ROWS:
        ranks |= {tail, rows - tail}
        tail //= 2
    return sorted(ranks)
