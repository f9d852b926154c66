"""Means with 95% intervals for the bins of several columns, in one pass over the rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, ratio
from errorexplorer._utils.parallel import parallel_map
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.engine.aggregate.joint_codes import WHOLE, JointCodes, joint_codes_of
from errorexplorer.engine.aggregate.sums import (
    COUNT,
    SQUARED_WEIGHT,
    WEIGHT,
    Term,
    mean_of,
    sums,
    sums_by,
)
from errorexplorer.engine.stats.clusters import Clusters, clusters_of
from errorexplorer.engine.stats.design_effect import cluster_cells
from errorexplorer.engine.stats.verdict_thresholds import ALPHA
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import Subset, all_rows

# A variance this far below the mean square has lost its digits to a large mean.
_SWAMPED = 1e-3


@dataclass(frozen=True)
class Means:
    """One entry for each bin; NaN where a figure is undefined."""

    rows: Array
    weight: Floats
    mean: Floats
    deviation: Floats
    standard_error: Floats
    freedom: Floats
    floor: float = -math.inf
    is_rate: bool = False

    def interval(self, alpha: float = ALPHA) -> tuple[Floats, Floats]:
        """Student's t, as R's `t.test` gives it; for a rate, Wilson's, as `prop.test` does."""
        from scipy.special import ndtri, stdtrit

        if self.is_rate:
            z = -ndtri(alpha / 2)
            rate = self.mean.clip(0, 1)
            spread = rate * (1 - rate)
            size = np.where(spread > 1e-12, ratio(spread, self.standard_error**2), self.freedom) + 1
            size = np.where(np.isnan(self.freedom), np.nan, size)
            centre = (rate + z**2 / (2 * size)) / (1 + z**2 / size)
            reach = z * np.sqrt(spread / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
            return np.minimum(centre - reach, rate).clip(0), np.maximum(centre + reach, rate).clip(
                max=1
            )
        margin = stdtrit(self.freedom, 1 - alpha / 2) * self.standard_error
        return np.maximum(self.mean - margin, self.floor), self.mean + margin


class BinnedStats:
    """Figures for each bin of several columns. Values have one for each row of the record."""

    def __init__(
        self, rows: Subset, joints: Sequence[JointCodes], members: Sequence[Array]
    ) -> None:
        self.subset = rows
        self._joint_codes = joints
        self._members = members

    @classmethod
    def of(cls, rows: Subset, binnings: Sequence[Binning]) -> "BinnedStats":
        joints = _joint_codes(rows.record, tuple(binnings))
        return cls(rows, joints, [binning.codes for binning in binnings])

    @classmethod
    def by(cls, rows: Subset, codes: Array, bins: int) -> "BinnedStats":
        return cls(rows, [JointCodes.single(codes, bins)], [codes])

    @classmethod
    def whole(cls, rows: Subset) -> "BinnedStats":
        return cls(rows, [WHOLE], [_one_bin(rows.record)])

    def sums(self, *terms: Term) -> list[list[Array]]:
        """Terms asked for together share one pass."""
        return sums(self.subset, self._joint_codes, terms)

    @property
    def rows(self) -> list[Array]:
        return self.sums(COUNT)[0]

    @property
    def weight(self) -> list[Floats]:
        return [totals.astype(np.float64) for totals in self.sums(WEIGHT)[0]]

    def averages(self, values: Array) -> list[Floats]:
        return list(map(ratio, *self.sums(Term(values), WEIGHT)))

    def variances(self, values: Array) -> list[Floats]:
        def around(centre: float) -> list[Floats]:
            terms = Term(values), Term(values, np.square, centre), WEIGHT
            return [
                np.maximum(ratio(squares, weight) - (ratio(total, weight) - centre) ** 2, 0)
                for total, squares, weight in zip(*self.sums(*terms), strict=True)
            ]

        variances = around(0)
        means = self.averages(values)
        if not any((v < _SWAMPED * m**2).any() for v, m in zip(variances, means, strict=True)):
            return variances
        return around(mean_of(self.subset, values))

    def means(
        self, values: Array, floor: float = -math.inf, *, is_rate: bool = False
    ) -> list[Means]:
        """Weighted rows get the sandwich standard error, and Kish's effective degrees of freedom.

        Where the weights are frequencies, their sum is the count.
        """
        rows = self.subset
        variances = None if rows.on_outcome or is_rate else self.variances(values)
        terms = COUNT, WEIGHT, SQUARED_WEIGHT, Term(values)
        is_weighted = rows.errors.weights is not None and not (
            rows.errors.cases_a_row or rows.on_outcome
        )
        spreads = self._spreads_by_squared_weight(values, is_rate) if is_weighted else None
        results = []
        for at, (count, weight, squares, total) in enumerate(zip(*self.sums(*terms), strict=True)):
            weight = weight.astype(np.float64)
            mean = ratio(total, weight)
            effective = ratio(weight**2, squares)
            if rows.errors.cases_a_row:
                effective = weight * rows.errors.cases_a_row
            variance = variances[at] if variances else np.maximum(mean * (1 - mean), 0)
            if rows.on_outcome:
                variance = np.full(len(mean), np.nan)
            freedom = np.where(effective > 1 + 1e-9, effective - 1, np.nan)
            freedom[np.isnan(variance)] = np.nan
            deviation = np.sqrt(variance)
            error = np.sqrt((spreads[at] if spreads else variance) / freedom)
            results.append(Means(count, weight, mean, deviation, error, freedom, floor, is_rate))
        for clusters in (
            () if rows.on_outcome or rows.is_within_clusters else clusters_of(rows.record)
        ):
            widen = partial(self._widened, values, clusters)
            results = parallel_map(widen, [*zip(results, self._members, strict=True)], len(rows))
        return results

    def _spreads_by_squared_weight(self, values: Array, is_rate: bool) -> list[Floats]:
        """A row of high weight, such as a long exposure, often has little noise."""
        centre = 0 if is_rate else mean_of(all_rows(self.subset.record), values)
        first = Term(values, weighting=2)
        second = first if is_rate else Term(values, np.square, centre, weighting=2)
        spreads = []
        for mean, totals, squares, weight in zip(
            self.averages(values), *self.sums(first, second, SQUARED_WEIGHT), strict=True
        ):
            shift = mean - centre
            spread = (
                ratio(squares, weight) - 2 * shift * (ratio(totals, weight) - centre) + shift**2
            )
            spreads.append(np.maximum(spread, 0))
        return spreads

    def clusters(self) -> list[Array]:
        """How many independent units of evidence each bin holds."""
        counts = self.rows
        for clusters in clusters_of(self.subset.record):
            for at, codes in enumerate(self._members):
                cells, bin_of = cluster_cells(clusters, codes, len(counts[at]))
                weight = sums_by(self.subset, cells, len(bin_of), WEIGHT)
                touched = np.bincount(bin_of[weight > 0], minlength=len(counts[at]))
                counts[at] = np.minimum(counts[at], touched)
        return counts

    def _widened(self, values: Array, clusters: Clusters, column: tuple[Means, Array]) -> Means:
        """To the cluster-robust standard error, with as many degrees of freedom as units."""
        means, codes = column
        size = len(means.mean)
        cells, bin_of = cluster_cells(clusters, codes, size)
        joint = JointCodes.single(cells, len(bin_of))
        (weight,), (totals,) = sums(self.subset, [joint], [WEIGHT, Term(values)])
        excess = totals - weight * np.nan_to_num(means.mean)[bin_of]
        effective = ratio(
            means.weight**2, np.bincount(bin_of, np.square(weight, dtype=np.float64), size)
        )
        freedom = np.where(effective > 1 + 1e-9, effective - 1, np.nan)
        if clusters.reach:
            total = clusters.variance_of_sum(excess.reshape(-1, size))
            # A long window leaves as few independent sums as it fits into the whole.
            windows = np.minimum(effective, clusters.count / (1 + clusters.reach))
            freedom = np.where(effective > 1 + 1e-9, np.maximum(windows - 1, 1), np.nan)
        else:
            total = np.bincount(bin_of, excess**2, size)
        variance = ratio(total, means.weight**2) * (freedom + 1) / freedom
        return replace(
            means,
            standard_error=np.maximum(means.standard_error, np.sqrt(variance)),
            freedom=np.minimum(means.freedom, freedom),
        )


@depends_on("predictions", last=8)
def _joint_codes(record: Record, binnings: tuple[Binning, ...]) -> list[JointCodes]:
    return list(joint_codes_of((binning.codes, len(binning)) for binning in binnings))


@depends_on("predictions")
def _one_bin(record: Record) -> Array:
    return np.broadcast_to(np.uint8(0), len(record))
