"""How much of a per-row score one column's bins explain, out of sample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer.arrays import Array, Floats, ratio
from errorexplorer.engine.binning import Binning
from errorexplorer.engine.expected import expected_loss, expected_size, prediction_levels
from errorexplorer.engine.significance import chi_squared_tail
from errorexplorer.engine.subset import Subset
from errorexplorer.engine.units import Dependence, units_of
from errorexplorer.inputs.errors import MISTAKE
from errorexplorer.memo import remember

_FOLDS = 5
# A bin's mean leans towards 0 by this many rows' worth.
_PRIOR_ROWS = 10
# One catastrophic row would otherwise decide the order.
_MOST_EXCESS, _MOST_SIZES = 8, 4
_ROWS_FOR_DEPENDENCE = 100_000


@dataclass(frozen=True)
class Explained:
    share: float
    """Cross-fitted R², which is below 0 for a column that only adds noise."""
    means: Floats
    """Of each bin, shrunken, in standard deviations."""
    weight: Floats
    score: "Score"


class Score:
    """Values for each of `rows`, standardised."""

    def __init__(self, rows: Subset, values: Floats) -> None:
        self.rows = rows
        centred = values - rows.mean(values)
        spread = np.sqrt(rows.mean(centred**2))
        is_flat = not spread > 1e-9 * abs(rows.mean(values))
        self.values: Floats = np.zeros(len(rows)) if is_flat else centred / spread
        self._weighted = rows.weigh(self.values)

    def explained_by(self, binning: Binning) -> Explained:
        rows, shape = self.rows, (_FOLDS, len(binning))
        cells = (folds_of(rows, _FOLDS) * np.uint8(len(binning)) + rows.take(binning.codes)).astype(
            np.intp
        )
        weight, sums = (
            np.bincount(cells, each, shape[0] * shape[1]).reshape(shape)
            for each in (rows.weights, self._weighted)
        )
        fitted = (sums.sum(axis=0) - sums) / (weight.sum(axis=0) - weight + _PRIOR_ROWS)
        share = float((2 * fitted * sums - fitted**2 * weight).sum()) / rows.weight
        total = weight.sum(axis=0).astype(np.float64)
        return Explained(share, sums.sum(axis=0) / (total + _PRIOR_ROWS), total, self)

    def p_value(self, binning: Binning, explained: Explained) -> float:
        """Chi-squared between bins. Shrinkage keeps a bin of two odd rows from deciding it."""
        statistic = float(explained.means**2 @ (explained.weight + _PRIOR_ROWS))
        inflation = self.design_effect(binning) * self.rows.weighting_effect
        return chi_squared_tail(statistic / inflation, int((explained.weight > 0).sum()) - 1)

    def design_effect(self, binning: Binning) -> float:
        # Thinning leaves fewer companions in each unit, so what it finds is scaled back up.
        bins = self.rows.take(binning.codes)[:: self._step]
        return (
            1 + (self._dependence.design_effect(bins) - 1) * self._step if self._dependence else 1
        )

    @property
    def _step(self) -> int:
        return len(self.rows) // _ROWS_FOR_DEPENDENCE + 1

    @cached_property
    def _dependence(self) -> Dependence | None:
        if not units_of(self.rows.record):
            return None
        return Dependence(
            self.rows.record, self.rows.positions[:: self._step], self.values[:: self._step]
        )


@remember()
def folds_of(rows: Subset, count: int) -> Array:
    """Random folds that keep each unit whole."""
    rng = np.random.default_rng(rows.record.random_state)
    if not (all_units := units_of(rows.record)):
        return rng.integers(count, size=len(rows), dtype=np.uint8)
    units = min(all_units, key=lambda each: each.count)
    return (rng.permutation(units.count) % count).astype(np.uint8)[units.scales(rows.positions)[-1]]


@remember()
def loss_score(rows: Subset) -> Score:
    if rows.errors.loss_kind is MISTAKE:
        return Score(rows, rows.loss)
    return _capped(rows, np.full(len(rows), rows.mean(rows.loss)))


@remember()
def excess_score(rows: Subset) -> Score:
    """The loss beyond what the prediction's level implies.

    A calibrated classifier has none, and its user wants to know where the mistakes fall.
    """
    if rows.errors.labels:
        return loss_score(rows)
    return _capped(rows, rows.take(expected_loss(rows.errors)))


def spread_score(rows: Subset, biased_along: list[Binning]) -> Score:
    """The size of the residuals, once the bias along these columns is taken out."""
    residual = rows.residual
    for binning in biased_along:
        codes = rows.take(binning.codes).astype(np.intp)
        means = ratio(np.bincount(codes, rows.weigh(residual)), np.bincount(codes, rows.weights))
        residual = residual - np.nan_to_num(means)[codes]
    sizes, expected = np.abs(residual), rows.take(expected_size(rows.errors))
    return _capped(rows, expected * (rows.mean(sizes) / (rows.mean(expected) or 1)), sizes)


def _capped(rows: Subset, expected: Floats, sizes: Floats | None = None) -> Score:
    excess = np.nan_to_num(ratio(rows.loss if sizes is None else sizes, expected), nan=1)
    capped = np.minimum(excess, _MOST_EXCESS)
    # The cap bites harder at some levels of the prediction, which is no feature's doing.
    if expected.min() < expected.max():
        levels = rows.take(prediction_levels(rows.errors).codes).astype(np.intp)
        capped -= ratio(np.bincount(levels, rows.weigh(capped)), np.bincount(levels, rows.weights))[
            levels
        ]
    return Score(rows, np.nan_to_num(capped))


@remember()
def signed_score(rows: Subset) -> Score:
    if rows.errors.labels:
        return Score(rows, rows.residual)
    sizes = np.nan_to_num(ratio(rows.residual, rows.take(expected_size(rows.errors))))
    return Score(rows, sizes.clip(-_MOST_SIZES, _MOST_SIZES))
