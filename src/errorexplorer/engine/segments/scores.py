"""A score for each row, and how surprising its sum over some rows is."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer.data.columns import Reference
from errorexplorer.engine.stats.clusters import Clusters, clusters_of
from errorexplorer.engine.stats.design_effect import DesignEffect
from errorexplorer.engine.stats.intraclass import are_few_and_large
from errorexplorer.record.record import Record
from errorexplorer.tasks.expected_loss import scaled_errors

# Below this the Poisson-shaped tail is the normal one, and its formula loses digits.
_LEAST_SKEW = 0.1
# A level's moments lean on those of all rows by this many rows' worth.
_BORROWED_ROWS = 10
# Levels whose variances differ by less than this factor are treated as alike.
_ALIKE = 1.5
_FEWEST_UNITS = 5
# Units' own errors have heavier tails than a normal curve, and their spreads heavier still.
_FREEDOM_OF_A_BIAS = 20
_FREEDOM_OF_A_SPREAD = 6
_FEW_COMPANIONS = 1.5
# Counts move in whole steps, which thickens a tail by up to this many nats.
_LATTICE_MARGIN = 0.7


@dataclass(frozen=True, eq=False)
class Target:
    """What one search looks for: rows whose `values` are high or, if `signed`, far either way."""

    name: str
    values: Floats
    """Bounded, so that no single row can make a segment."""
    levels: Positions | None
    """Rows are compared with others of their level of the prediction; None for all alike."""
    alpha: float
    signed: bool = False
    centred_by_level: bool = True
    largest_share: float = 0.75
    side: int = 0
    """For a signed target: 1 or -1 to look only above or only below, and 0 for both."""
    is_weighted: bool = True
    """False where the values have the weights in them already."""


def surprise(excess: Array, variance: Array, share: Array, skew: float) -> Array:
    """Minus the log of the chance of so large a sum, for a tail as skewed as a Poisson's.

    `share` is the part of the total variance that these rows hold, which the rest must balance.
    """
    relative = np.maximum(excess, 0) * (skew / variance)
    return np.asarray(
        ((1 + relative) * np.log1p(relative) - relative) * variance / (skew**2 * (1 - share))
    )


def _is_named(clusters: Clusters, columns: Collection[Reference | None]) -> bool:
    return clusters.column is not None and clusters.column.reference in columns


def few_large_clusters(record: Record, columns: Collection[Reference | None]) -> list[Clusters]:
    """A rule that names these is judged by the noise within them."""
    named = [clusters for clusters in clusters_of(record) if _is_named(clusters, columns)]
    return [clusters for clusters in named if are_few_and_large(clusters.values, len(record))]


def names_its_clusters(record: Record, columns: Collection[Reference | None], count: int) -> bool:
    """Whether a rule on these columns, with rows in `count` units, says what happened in those."""
    is_named = any(_is_named(clusters, columns) for clusters in clusters_of(record))
    return is_named and (count < _FEWEST_UNITS or bool(few_large_clusters(record, columns)))


class Scores:
    """A target's deviations on the rows still in play, scaled to a mean variance of 1."""

    def __init__(self, target: Target, record: Record, at: Positions, live: Mask) -> None:
        """`target` and `live` cover the rows `at`."""
        self.target = target
        self.live = live
        self._record = record
        self._at = at
        weights = (
            None
            if record.errors.weights is None or not target.is_weighted
            else record.errors.weights[at]
        )
        weight = live.astype(np.float64) if weights is None else weights * live
        self._weights = weights
        mean = float(target.values @ weight / weight.sum())
        centred = target.values - mean
        levels = target.levels
        if levels is not None and target.centred_by_level:
            centred -= (
                np.bincount(levels, centred * weight)
                / np.maximum(np.bincount(levels, weight), 1e-300)
            )[levels]
        self._moments = _moments(centred * live, live, levels)
        second = self._moments[0]
        variance = weight**2 * (second[0] if len(second) == 1 else second[levels])
        if target.signed and len(second) > 1:
            # A shift of all rows moves each by its variance, as on the logit scale of a
            # probability.
            centred = target.values - second[levels] * (
                mean * weight.sum() / (second[levels] @ weight)
            )
        self.count = int(np.count_nonzero(live))
        self.unit = math.sqrt(variance.sum() / self.count)
        self.is_flat = not self.unit > 1e-9
        unit = 1 if self.is_flat else self.unit
        self.deviation: Floats = centred * weight / unit
        self.variance: Floats = variance / unit**2
        self.offset = mean * float(weight.sum()) / self.count / unit
        """What centring took from a typical row."""

    @cached_property
    def skew(self) -> float:
        return self._skew(np.flatnonzero(self.live))

    @cached_property
    def dependence(self) -> DesignEffect:
        return DesignEffect(self._record, self._at[self.live], self.deviation[self.live])

    def _skew(self, at: Positions, direction: float = 0) -> float:
        """Matches the third cumulant, or the fourth where that implies the heavier tail."""
        second, third, fourth = self._moments
        weight = (np.ones(len(at)) if self._weights is None else self._weights[at]) / self.unit
        squared = weight * weight
        levels = self.target.levels
        sums = [
            np.array([power.sum()])
            if levels is None or len(second) == 1
            else np.bincount(levels[at], power, len(second))
            for power in (squared, squared * weight, squared * squared)
        ]
        variance = float(sums[0] @ second)
        by_third = float(sums[1] @ third) / variance
        by_fourth = math.sqrt(max(float(sums[2] @ (fourth - 3 * second**2)), 0) / variance)
        # Rare events have one long tail. The other way, the normal curve is cautious already.
        is_short_side = direction * by_third < 0 and by_fourth <= 1.1 * abs(by_third)
        return _LEAST_SKEW if is_short_side else max(abs(by_third), by_fourth, _LEAST_SKEW)

    def directed(self, excess: Array, variance: Array) -> Array:
        """For a signed target, the departure both from the other rows and from zero."""
        if not self.target.signed:
            return excess
        from_zero = excess + variance * self.offset
        above, below = np.minimum(excess, from_zero), -np.maximum(excess, from_zero)
        if self.target.side:
            return np.asarray(above if self.target.side > 0 else below)
        return np.asarray(np.maximum(above, below))

    def gap(self, first: Mask, second: Mask) -> float:
        """By how many standard errors the first rows score more extremely than the second."""
        variances = np.array([self.variance[rows].sum() for rows in (first, second)])
        if not variances.all():
            return 0
        means = np.array([self.deviation[rows].sum() for rows in (first, second)]) / variances
        return float((means[0] - means[1]) * np.sign(means[1]) / np.sqrt((1 / variances).sum()))

    def evidence(self, inside: Mask, columns: Collection[Reference | None] = ()) -> float:
        """Minus the log of the chance that rows picked blindly would score as high as these.

        `columns` are those that the rule names.
        """
        at = np.flatnonzero(inside & self.live)
        variance = float(self.variance[at].sum())
        share = variance / self.count
        if not 0 < share < 1 - 1e-9:
            return 0
        deviation = self.deviation[at]
        excess = float(self.directed(deviation.sum(), np.array(variance)))
        if self.target.signed:
            # A noisy segment's mean wanders further than the others' do, and is not biased for it.
            variance = max(variance, float(deviation.var()) * len(at))
        nats = float(
            surprise(
                np.array(excess),
                np.array(variance),
                np.array(share),
                self._skew(at, deviation.sum()),
            )
        )
        if clusters_of(self._record):
            nats = self._among_clusters(nats, inside & self.live, excess, columns)
        # A tail is thinner than its exponent alone by the normal density's factor.
        nats += max(math.log(4 * math.pi * nats) / 2 - _LATTICE_MARGIN, 0) if nats > 1 else 0
        return nats - math.log(2) * (self.target.signed and not self.target.side)

    def _among_clusters(
        self, nats: float, inside: Mask, excess: float, columns: Collection[Reference | None]
    ) -> float:
        """Against the dependence that remains once the rule's own effect is out."""
        ignored = few_large_clusters(self._record, columns)
        bins = inside[self.live].view(np.uint8)
        inflation = self.dependence.inflation(bins, ignored)
        nats /= inflation.design_effect
        # A unit's own bias shows in the signed errors more clearly than in any other score.
        dependent = inflation.dependent | self._signed_dependence.inflation(bins, ignored).dependent
        limits = [
            self._agreement(inside, excess, nats, clusters, _is_named(clusters, columns))
            for clusters in dependent
        ]
        # Among few units, a rule that was picked from many can take up most of what they share.
        counts = [
            clusters.count for clusters in clusters_of(self._record) if clusters not in ignored
        ]
        pooled = [_as_student(nats, count - 2) for count in counts if count >= 2 * _FEWEST_UNITS]
        return min([nats, *limits, *pooled])

    @cached_property
    def _signed_dependence(self) -> DesignEffect:
        rows = self._at[self.live]
        signed = scaled_errors(self._record.errors)[rows].astype(np.float64)
        return DesignEffect(self._record, rows, signed - signed.mean())

    def _agreement(
        self, inside: Mask, excess: float, pooled: float, clusters: Clusters, is_named: bool
    ) -> float:
        """The surprise of a cluster-robust t-test of these rows against the rest.

        A few units have no spread of their own. Where the rule names them, `pooled` stands in.
        """
        codes = clusters.codes[self._at]
        sizes = np.bincount(codes[inside])
        clump = float(sizes @ sizes / sizes.sum())
        freedom = sizes.sum() / clump - 1
        others = max(clusters.count - 2, 1)
        if freedom + 1 < _FEWEST_UNITS:
            most = _FREEDOM_OF_A_BIAS if self.target.signed else _FREEDOM_OF_A_SPREAD
            return (
                _as_student(pooled, min(others / max(clusters.reach, 1), most)) if is_named else 0
            )
        if clump < _FEW_COMPANIONS:
            return math.inf
        share = sizes.sum() / self.count
        outside = self.live & ~inside
        residual = (
            self.deviation
            - inside * self.deviation[inside].mean()
            - outside * self.deviation[outside].mean()
        )
        sums = np.bincount(codes, (inside - share) * residual)
        variance = float(clusters.variance_of_sum(sums)) * (freedom + 1) / freedom
        return _as_student(excess**2 / max(variance, 1e-300) / 2, freedom)


def _as_student(nats: float, freedom: float) -> float:
    """A normal tail's surprise, where the variance has been estimated."""
    return freedom / 2 * math.log1p(2 * nats / freedom)


def _moments(centred: Floats, live: Mask, levels: Positions | None) -> list[Floats]:
    """Second to fourth, for each level where the levels differ, else once."""
    squared = centred * centred
    count = np.count_nonzero(live)
    pooled = [
        float(total) / count for total in (squared.sum(), squared @ centred, squared @ squared)
    ]
    if levels is not None:
        rows = np.bincount(levels, live) + _BORROWED_ROWS
        second = (np.bincount(levels, squared) + _BORROWED_ROWS * pooled[0]) / rows
        chance = (pooled[2] - pooled[0] ** 2) * 2 * len(rows)
        if rows @ (second - pooled[0]) ** 2 > chance and second.max() > _ALIKE * second.min():
            higher = zip((squared * centred, squared * squared), pooled[1:], strict=True)
            return [
                second,
                *(
                    (np.bincount(levels, power) + _BORROWED_ROWS * moment) / rows
                    for power, moment in higher
                ),
            ]
    return [np.array([moment]) for moment in pooled]
