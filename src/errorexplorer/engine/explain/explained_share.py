"""How much of a per-row score one column's bins explain, out of sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Positions, ratio
from errorexplorer._utils.parallel import by_row
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.engine.aggregate.joint_codes import joint_codes_of
from errorexplorer.engine.aggregate.sums import WEIGHT, Term, mean_of, sums
from errorexplorer.engine.stats.clusters import clusters_of
from errorexplorer.engine.stats.design_effect import DesignEffect
from errorexplorer.engine.stats.significance import chi_squared_tail
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import (
    bias_scores,
    expected_loss,
    expected_size,
    prediction_bins,
)

_FOLDS = 5
# A bin's mean leans towards 0 by this many rows' worth.
_PRIOR_ROWS = 10
# One catastrophic row would otherwise decide the order.
_MOST_EXCESS = 8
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
    """Values for the whole record, standardised on `rows`."""

    def __init__(self, rows: Subset, values: Floats) -> None:
        # A copy, since `rows` remembers this, and the cycle would keep a column in memory.
        self.rows = replace(rows, is_incremental=False)
        stats = BinnedStats.whole(rows)
        ((variance,),) = stats.variances(values)
        ((mean,),) = stats.averages(values)
        is_flat = not np.sqrt(variance) > 1e-9 * abs(mean)
        scale = 0 if is_flat else 1 / np.sqrt(variance)
        self.values: Floats = by_row(lambda part: (part - mean) * scale, values)

    def explained_by(self, binning: Binning) -> Explained:
        return self.explained_by_each([binning])[0]

    def explained_by_each(self, binnings: Sequence[Binning]) -> list[Explained]:
        rows = self.rows
        found = []
        columns = ((binning.codes, len(binning)) for binning in binnings)
        for joint in joint_codes_of(columns, (_folds(rows.record), _FOLDS)):
            for by_fold in zip(*sums(rows, [joint], [WEIGHT, Term(self.values)]), strict=True):
                weight, totals = (by_bin.reshape(_FOLDS, -1) for by_bin in by_fold)
                in_all = weight.sum(axis=0).astype(np.float64)
                total = totals.sum(axis=0)
                fitted = (total - totals) / (in_all - weight + _PRIOR_ROWS)
                share = float((2 * fitted * totals - fitted**2 * weight).sum()) / rows.weight
                found.append(Explained(share, total / (in_all + _PRIOR_ROWS), in_all, self))
        return found

    def p_value(self, binning: Binning, explained: Explained) -> float:
        """Chi-squared between bins. Shrinkage keeps a bin of two odd rows from deciding it."""
        statistic = float(explained.means**2 @ (explained.weight + _PRIOR_ROWS))
        inflation = self.design_effect(binning) * self.rows.weighting_effect
        return chi_squared_tail(statistic / inflation, int((explained.weight > 0).sum()) - 1)

    def design_effect(self, binning: Binning) -> float:
        if not self._dependence:
            return 1
        # Thinning leaves fewer companions in each unit, so what it finds is scaled back up.
        thinning = len(self.rows) // _ROWS_FOR_DEPENDENCE + 1
        return 1 + (self._dependence.design_effect(binning.codes[self._thinned]) - 1) * thinning

    @cached_property
    def _thinned(self) -> Positions:
        return self.rows.spaced(_ROWS_FOR_DEPENDENCE)

    @cached_property
    def _dependence(self) -> DesignEffect | None:
        if not clusters_of(self.rows.record):
            return None
        return DesignEffect(self.rows.record, self._thinned, self.values[self._thinned])


@depends_on("columns")
def _folds(record: Record) -> Array:
    """Random folds that keep each unit whole."""
    rng = np.random.default_rng(record.data.random_state)
    if not (all_clusters := clusters_of(record)):
        return rng.integers(_FOLDS, size=len(record), dtype=np.uint8)
    clusters = min(all_clusters, key=lambda clusters: clusters.count)
    runs = np.arange(clusters.count) // max(clusters.reach, 1)
    return (rng.permutation(clusters.count) % _FOLDS).astype(np.uint8)[runs][clusters.codes]


def loss_score(rows: Subset) -> Score:
    loss = rows.errors.loss
    if rows.errors.loss_kind.is_rate:
        return Score(rows, loss)
    return _capped(rows, loss, np.broadcast_to(mean_of(rows, loss), len(loss)))


def excess_score(rows: Subset) -> Score:
    """The loss beyond what the prediction's level implies.

    A calibrated classifier has none, and its user wants to know where the mistakes fall.
    """
    if not rows.task.has_spread:
        return loss_score(rows)
    return _capped(rows, rows.errors.loss, expected_loss(rows.errors))


def spread_score(rows: Subset, biased_along: list[Binning]) -> Score:
    """The size of the residuals, once the bias along these columns is taken out."""
    sizes = rows.errors.residual
    expected = expected_size(rows.errors)
    for binning in biased_along:
        sizes = _centred(rows, sizes, binning.codes, len(binning))
    sizes = np.abs(sizes)
    sizes = sizes * ((mean_of(rows, expected) or 1) / (mean_of(rows, sizes) or 1))
    return _capped(rows, sizes, expected)


def _centred(rows: Subset, values: Floats, codes: Array, bins: int) -> Floats:
    means = np.nan_to_num(BinnedStats.by(rows, codes, bins).averages(values)[0])
    return by_row(lambda part, own: part - means.take(own), values, codes)


def _capped(rows: Subset, sizes: Floats, expected: Floats) -> Score:
    capped = by_row(lambda size, due: ratio(size, due, 1).clip(max=_MOST_EXCESS), sizes, expected)
    # The cap bites harder at some levels of the prediction, which is no feature's doing.
    if np.ptp(expected[rows.spaced(_ROWS_FOR_DEPENDENCE)]):
        levels = prediction_bins(rows.errors)
        capped = _centred(rows, capped, levels.codes, levels.count)
    return Score(rows, capped)


@remember()
def signed_score(rows: Subset) -> Score:
    return Score(rows, bias_scores(rows.errors, slice(None)))
