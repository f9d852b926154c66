"""Means with 95% intervals for the bins of several columns, in one pass over the rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from errorexplorer.arrays import Array, Floats, Mask, ratio
from errorexplorer.engine.binning import Binning
from errorexplorer.engine.expected import expected_loss
from errorexplorer.engine.significance import ALPHA
from errorexplorer.engine.subset import Subset
from errorexplorer.engine.units import Units, cells_of, units_of
from errorexplorer.inputs.errors import MISTAKE, Errors
from errorexplorer.memo import remember

Measure = Literal["loss", "bias"]
_FEWEST_TO_JUDGE = 10
_NOTABLE_EXCESS = 1.1
_NOTABLE_BIAS = 0.1
# Joint tables up to this size stay in the processor's cache.
_MOST_JOINT_CELLS = 20_000


@dataclass(frozen=True)
class Means:
    """One entry for each bin; NaN where a figure is undefined."""

    rows: Array
    units: Array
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
            z, rate = -ndtri(alpha / 2), self.mean.clip(0, 1)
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


@dataclass(frozen=True)
class BinErrors:
    observed: Means
    expected: Floats
    """The mean that the prediction's level alone implies: for bias, 0."""
    spread: Floats | None = None
    """For bias: the root mean square of the residuals, against which its size is judged."""
    missed: Floats | None = None
    """For a binary error rate: the part of it that is false negatives."""

    def stands_out(self, comparisons: int) -> Mask:
        """Bins that depart from the expected by enough to matter, beyond chance among all bins."""
        low, high = self.observed.interval(ALPHA / comparisons)
        judged = self.observed.freedom >= _FEWEST_TO_JUDGE - 1
        if self.spread is None:
            sizeable = self.observed.mean > _NOTABLE_EXCESS * self.expected
            return judged & sizeable & (low > self.expected)
        sizeable = np.abs(self.observed.mean) > _NOTABLE_BIAS * self.spread
        return judged & sizeable & ((low > 0) | (high < 0))


class Tally:
    """Sums by bin. Several columns share one joint code, so the rows are read once for all."""

    def __init__(self, rows: Subset, packs: Sequence["Pack"]) -> None:
        self.subset = rows
        self._members = [member for pack in packs for member in pack.members]
        self._packs = [
            (None if pack.shape == (1,) else rows.take(pack.codes).astype(np.intp), pack.shape)
            for pack in packs
        ]
        self.rows = self._sums(None)
        if rows.weights is None:
            self.weight = self._effective = [counts.astype(np.float64) for counts in self.rows]
        else:
            self.weight = self._sums(rows.weights)
            squares = self._sums(rows.weights**2)
            self._effective = [ratio(w**2, s) for w, s in zip(self.weight, squares, strict=True)]

    @classmethod
    def of(cls, rows: Subset, binnings: Sequence[Binning]) -> "Tally":
        return cls(rows, _pack(rows.record.origin.errors, tuple(binnings)))

    def _sums(self, values: Floats | None) -> list[Array]:
        sums: list[Array] = []
        for codes, shape in self._packs:
            if codes is None:
                sums.append(np.array([len(self.subset) if values is None else values.sum()]))
                continue
            joint = np.bincount(codes, values, math.prod(shape)).reshape(shape)
            axes = range(len(shape))
            sums += [joint.sum(axis=tuple(set(axes) - {axis})) for axis in axes]
        return sums

    def averages(self, values: Array) -> list[Floats]:
        sums = self._sums(self.subset.weigh(values))
        return [ratio(total, weight) for total, weight in zip(sums, self.weight, strict=True)]

    def means(
        self, values: Floats, floor: float = -math.inf, *, is_rate: bool = False
    ) -> list[Means]:
        """Kish's effective sample size stands in for the count where rows have weights."""
        means = self.averages(values)
        if self.subset.on_outcome:
            variances = [np.full(len(mean), np.nan) for mean in means]
        elif is_rate:
            variances = [mean * (1 - mean) for mean in means]
        else:
            # Centred first, or a large mean would cancel the digits of a small spread.
            centre = self.subset.mean(values)
            squares = self.averages((values - centre) ** 2)
            variances = [s - (m - centre) ** 2 for s, m in zip(squares, means, strict=True)]
        results = []
        for at, (mean, variance) in enumerate(zip(means, variances, strict=True)):
            freedom = np.where(self._effective[at] > 1 + 1e-9, self._effective[at] - 1, np.nan)
            freedom[np.isnan(variance)] = np.nan
            error = np.sqrt(np.maximum(variance, 0) / freedom)
            deviation = np.sqrt(np.maximum(variance, 0))
            result = Means(
                self.rows[at],
                self.rows[at],
                self.weight[at],
                mean,
                deviation,
                error,
                freedom,
                floor,
                is_rate,
            )
            for units in units_of(self.subset.record):
                result = self._widened(result, values, self._members[at], units)
            results.append(result)
        return results

    def _widened(self, means: Means, values: Floats, codes: Array, units: Units) -> Means:
        """To the cluster-robust standard error, with as many degrees of freedom as units."""
        rows, size = self.subset, len(means.mean)
        bins = rows.take(codes)
        cells, bin_of = cells_of(rows.take(units.codes), bins, size, in_full=units.reach > 0)
        weight = np.bincount(cells, rows.weights, len(bin_of))
        touched = np.minimum(np.bincount(bin_of, weight > 0, size).astype(np.intp), means.units)
        if rows.on_outcome:
            return replace(means, units=touched)
        sums = np.bincount(cells, rows.weigh(values), len(bin_of)) - weight * means.mean[bin_of]
        effective = ratio(means.weight**2, np.bincount(bin_of, weight**2, size))
        freedom = np.where(effective > 1 + 1e-9, effective - 1, np.nan)
        if units.reach:
            total = units.variance_of_sum(np.nan_to_num(sums).reshape(-1, size))
            # A long window leaves as few independent sums as it fits into the whole.
            windows = np.minimum(effective, units.count / (1 + units.reach))
            freedom = np.where(effective > 1 + 1e-9, np.maximum(windows - 1, 1), np.nan)
        else:
            total = np.bincount(bin_of, sums**2, size)
        variance = ratio(total, means.weight**2) * (freedom + 1) / freedom
        return replace(
            means,
            units=touched,
            standard_error=np.maximum(means.standard_error, np.sqrt(variance)),
            freedom=np.minimum(means.freedom, freedom),
        )


@dataclass(frozen=True, eq=False)
class Pack:
    codes: Array
    shape: tuple[int, ...]
    members: tuple[Array, ...]

    @classmethod
    def single(cls, codes: Array, bins: int) -> "Pack":
        return cls(codes, (bins,), (codes,))


@remember(last=4)
def _pack(errors: Errors, binnings: tuple[Binning, ...]) -> list[Pack]:
    most = min(_MOST_JOINT_CELLS, len(errors) // 8)
    packs: list[Pack] = []
    for binning in binnings:
        if packs and math.prod(packs[-1].shape) * len(binning) <= most:
            last = packs.pop()
            joint = last.codes * np.uint16(len(binning)) + binning.codes
            packs.append(Pack(joint, (*last.shape, len(binning)), (*last.members, binning.codes)))
        else:
            packs.append(Pack.single(binning.codes, len(binning)))
    return packs


def _is_rate(rows: Subset) -> bool:
    return rows.errors.loss_kind is MISTAKE


def bin_errors(rows: Subset, binnings: Sequence[Binning], measure: Measure) -> list[BinErrors]:
    return tally_errors(Tally.of(rows, binnings), measure)


def tally_errors(tally: Tally, measure: Measure) -> list[BinErrors]:
    rows = tally.subset
    if measure == "bias":
        return [
            BinErrors(each, each.mean * 0, np.hypot(each.mean, each.deviation))
            for each in tally.means(rows.residual)
        ]
    expected = tally.averages(rows.take(expected_loss(rows.errors)))
    found = list(map(BinErrors, tally.means(rows.loss, floor=0, is_rate=_is_rate(rows)), expected))
    if _is_rate(rows) and rows.errors.labels and rows.errors.labels.positive is not None:
        missed = tally.averages(rows.loss * rows.take(rows.errors.actual))
        found = [replace(each, missed=part) for each, part in zip(found, missed, strict=True)]
    return found


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    t: float
    """The value in standard errors; infinite where the rows agree exactly."""


def estimate(
    rows: Subset, values: Floats, floor: float = -math.inf, *, is_rate: bool = False
) -> Estimate:
    """The mean of `values`, one for each of `rows`."""
    everything = Pack.single(np.zeros(len(rows.errors), dtype=np.uint8), 1)
    (means,) = Tally(rows, [everything]).means(values, floor, is_rate=is_rate)
    (low,), (high,) = means.interval()
    with np.errstate(divide="ignore", invalid="ignore"):
        t = means.mean[0] / means.standard_error[0]
    return Estimate(float(means.mean[0]), float(low), float(high), float(t))


@remember(last=2)
def overall(rows: Subset, measure: Measure) -> Estimate:
    return (
        estimate(rows, rows.loss, floor=0, is_rate=_is_rate(rows))
        if measure == "loss"
        else estimate(rows, rows.residual)
    )
