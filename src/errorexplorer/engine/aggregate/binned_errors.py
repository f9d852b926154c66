"""The mean loss and bias, in bins or overall, and whether they stand out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from errorexplorer._utils.arrays import Floats, Mask
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_stats import BinnedStats, Means
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.engine.aggregate.sums import COUNT, SQUARED_WEIGHT, WEIGHT, Term
from errorexplorer.engine.stats.verdict_thresholds import (
    ALPHA,
    FEWEST_ROWS_IN_A_BIN,
    NOTABLE_BIAS,
    NOTABLE_EXCESS,
)
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import expected_loss
from errorexplorer.tasks.row_errors import Errors

Measure = Literal["loss", "bias"]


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
        judged = self.observed.freedom >= FEWEST_ROWS_IN_A_BIN - 1
        if self.spread is None:
            sizeable = self.observed.mean > NOTABLE_EXCESS * self.expected
            return judged & sizeable & (low > self.expected)
        sizeable = np.abs(self.observed.mean) > NOTABLE_BIAS * self.spread
        return judged & sizeable & ((low > 0) | (high < 0))


@remember()
def _false_negatives(errors: Errors) -> Mask:
    return np.asarray((errors.loss == 1) & (errors.actual == 1))


def splits_errors(errors: Errors) -> bool:
    """Whether the loss is made of false positives and false negatives."""
    return errors.loss_kind.is_rate and errors.task.has_base_rate


def bin_errors(rows: Subset, binnings: Sequence[Binning], measure: Measure) -> list[BinErrors]:
    return errors_in_bins(BinnedStats.of(rows, binnings), measure)


def errors_in_bins(stats: BinnedStats, measure: Measure) -> list[BinErrors]:
    rows = stats.subset
    errors = stats.subset.errors
    if measure == "bias":
        return [
            BinErrors(means, means.mean * 0, np.hypot(means.mean, means.deviation))
            for means in stats.means(errors.residual)
        ]
    beside = [expected_loss(errors), *([_false_negatives(errors)] if splits_errors(errors) else [])]
    squares = (
        [] if rows.on_outcome or rows.errors.loss_kind.is_rate else [Term(errors.loss, np.square)]
    )
    if errors.weights is not None and not rows.on_outcome:
        squares.append(Term(errors.loss, weighting=2))
    # All in one pass: the calls below find their sums ready.
    stats.sums(COUNT, WEIGHT, SQUARED_WEIGHT, *squares, *map(Term, [errors.loss, *beside]))
    observed = stats.means(errors.loss, floor=0, is_rate=rows.errors.loss_kind.is_rate)
    return [
        BinErrors(means, expected, None, *missed)
        for means, expected, *missed in zip(observed, *map(stats.averages, beside), strict=True)
    ]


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
    """The mean among `rows` of values that cover the whole record."""
    (means,) = BinnedStats.whole(rows).means(values, floor, is_rate=is_rate)
    (low,), (high,) = means.interval()
    with np.errstate(divide="ignore", invalid="ignore"):
        t = means.mean[0] / means.standard_error[0]
    return Estimate(float(means.mean[0]), float(low), float(high), float(t))


@remember(last=2)
def overall(rows: Subset, measure: Measure) -> Estimate:
    return (
        estimate(rows, rows.errors.loss, floor=0, is_rate=rows.errors.loss_kind.is_rate)
        if measure == "loss"
        else estimate(rows, rows.errors.residual)
    )
