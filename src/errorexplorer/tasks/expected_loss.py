"""Expected loss: what the model's probabilities imply, else the mean loss at that prediction."""

from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Positions, ratio
from errorexplorer._utils.parallel import by_row, in_blocks
from errorexplorer._utils.quantiles import edges_reached, quantile_edges
from errorexplorer._utils.results import remember
from errorexplorer.tasks.losses import ABSOLUTE
from errorexplorer.tasks.recalibration import recalibrated, signed_after_recalibration
from errorexplorer.tasks.row_errors import Errors

_MOST_SIZES = 4
_MOST_LEVELS = 20
# A level of fewer rows follows those rows' own noise.
_FEWEST_ROWS = 25
# The last level spans no less than this share of the rows: finer ones would cost time only.
_NARROWEST = 1e-4
# The line is flat unless the levels differ this many standard errors more than chance has them.
_BEYOND_CHANCE = 1.5


@dataclass(frozen=True)
class PredictionBins:
    """Bins of the prediction, none of them empty."""

    codes: Array
    count: int


@remember()
def prediction_bins(errors: Errors) -> PredictionBins:
    return _levels(errors.task.level)


def _levels(values: Floats) -> PredictionBins:
    """Equal counts, halved again and again towards both ends, where the loss changes fastest."""
    rows = len(values)
    bins = int(np.clip(round((rows / _FEWEST_ROWS) ** 0.6), 1, _MOST_LEVELS))
    ranks = {rows * at // bins for at in range(bins)}
    tail = rows // bins // 2
    while tail >= max(_FEWEST_ROWS, _NARROWEST * rows):
        ranks |= {tail, rows - tail}
        tail //= 2
    edges = quantile_edges(np.sort(values), sorted(ranks))
    return PredictionBins(edges_reached(values, edges[1:]), len(edges))


@remember()
def expected_loss(errors: Errors) -> Floats:
    implied = None
    if errors.losses.implied:
        chance = recalibrated(errors)
        implied = errors.losses.implied(errors.predicted if chance is None else chance)
    return _expected(errors, errors.loss) if implied is None else implied


@remember()
def expected_size(errors: Errors) -> Floats:
    """The absolute residual to expect, whatever the loss."""
    is_loss = errors.loss_kind == ABSOLUTE
    return expected_loss(errors) if is_loss else _expected(errors, np.abs(errors.residual))


def _expected(errors: Errors, values: Floats) -> Floats:
    """By the prediction and then, where variance weights or an interval say more, by those."""
    task = errors.task
    precisions = errors.precisions
    if (exposure := task.row_exposure) is None:
        line = _smooth(values, task.level, prediction_bins(errors), errors.weights)
    else:
        # It is a row's total, and not its rate, that the level decides.
        line = ratio(
            _smooth(values * exposure, task.level, prediction_bins(errors), None), exposure, 0
        )
        precisions = exposure
    if precisions is None:
        return line
    line = line * _smooth(ratio(values, line, 1), precisions, _levels(precisions), errors.weights)
    totals = [np.average(vector, weights=errors.weights) for vector in (values, line)]
    return np.asarray(line * (totals[0] / (totals[1] or 1)))


def _smooth(
    values: Floats, along: Floats, levels: PredictionBins, weights: Floats | None
) -> Floats:
    """A line through each level's mean, flat where those differ by chance, with the same total."""
    overall = float((values if weights is None else values * weights).mean())
    if levels.count == 1 or overall == 0:
        return np.full(len(values), overall)

    def of_block(at: slice) -> Floats:
        codes = levels.codes[at].astype(np.intp)
        weight = None if weights is None else weights[at]
        terms = [along[at], values[at], values[at] - overall]
        places, totals, deviations = terms if weight is None else [t * weight for t in terms]
        return np.array(
            [np.bincount(codes, t, levels.count) for t in (weight, places, totals, deviations**2)]
        )

    sums = np.sum(in_blocks(len(values), of_block), axis=0)
    weight, places, totals, squares = sums[:, sums[0] > 0]
    knots = places / weight
    heights = totals / weight
    between = float(weight @ (heights - overall) ** 2)
    within = (squares.sum() - between) / len(values)
    freedom = len(weight) - 1
    if between <= within * (freedom + _BEYOND_CHANCE * np.sqrt(2 * freedom)) or not freedom:
        return np.full(len(values), overall)
    line = by_row(lambda at: np.interp(at, knots, heights), along)
    line *= overall / np.average(line, weights=weights)
    return line


def bias_scores(errors: Errors, at: Positions | slice) -> Floats:
    """The signed errors, bounded. Never ranks, which would mistake spread for bias."""
    if (own := errors.task.bias_scores(at)) is not None:
        return own
    if errors.task.is_about_events:
        return signed_after_recalibration(errors)[at]
    sizes = np.nan_to_num(ratio(errors.residual[at], expected_size(errors)[at]))
    return sizes.clip(-_MOST_SIZES, _MOST_SIZES)


@remember()
def scaled_errors(errors: Errors) -> Array:
    """Each residual over its expected size, clipped. Where errors have no direction, the loss."""
    if not errors.task.has_bias:
        return errors.loss.clip(max=3).astype(np.float32)
    return by_row(
        lambda residual, size: ratio(residual, size, 0).clip(-3, 3),
        errors.residual,
        expected_size(errors),
        dtype=np.float32,
    )
