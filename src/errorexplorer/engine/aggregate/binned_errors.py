"""The mean loss, bias, coverage and skill, in bins or overall, and whether they stand out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask, ratio
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_stats import BinnedStats, Means
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.engine.aggregate.sums import COUNT, SQUARED_WEIGHT, WEIGHT, Term, mean_of
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.stats.verdict_thresholds import (
    ALPHA,
    FEWEST_ROWS_IN_A_BIN,
    NOTABLE_BIAS,
    NOTABLE_COVERAGE_GAP,
    NOTABLE_EXCESS,
    NOTABLE_SKILL,
    notable_for,
)
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import expected_loss
from errorexplorer.tasks.losses import COST, MISTAKE
from errorexplorer.tasks.recalibration import signed_after_recalibration
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.score_pairs import against_baseline

Measure = Literal["loss", "bias", "coverage", "skill"]


@dataclass(frozen=True)
class BinErrors:
    observed: Means
    expected: Floats | None = None
    """For the loss: the mean that the prediction's level alone implies."""
    missed: Floats | None = None
    """For a binary error rate: the part of it that is false negatives."""
    notable: Floats | float = 0
    """For the other measures, which are 0 for a right model: the size from which they matter."""
    unit: Floats | float = 1
    """They are shown over this."""
    is_worse_below: bool = False
    """Whether only a departure below 0 is a fault."""

    def stands_out(self, comparisons: int) -> Mask:
        """Bins that depart from the expected by enough to matter, beyond chance among all bins."""
        low, high = self.observed.interval(ALPHA / comparisons)
        judged = self.observed.freedom >= FEWEST_ROWS_IN_A_BIN - 1
        if self.expected is not None:
            sizeable = self.observed.mean > NOTABLE_EXCESS * self.expected
            return judged & sizeable & (low > self.expected)
        is_clear = high < 0 if self.is_worse_below else (low > 0) | (high < 0)
        return judged & is_clear & (np.abs(self.observed.mean) > self.notable)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    t: float
    """The value in standard errors; infinite where the rows agree exactly."""

    @classmethod
    def of(cls, whole: Means) -> "Estimate":
        (low,), (high,) = whole.interval()
        with np.errstate(divide="ignore", invalid="ignore"):
            t = whole.mean[0] / whole.standard_error[0]
        return cls(float(whole.mean[0]), float(low), float(high), float(t))


def estimate(rows: Subset, values: Floats) -> Estimate:
    """The mean among `rows` of values that cover the whole record."""
    return Estimate.of(BinnedStats.whole(rows).means(values)[0])


@remember(last=4)
def overall(rows: Subset, measure: Measure) -> Estimate:
    stats = BinnedStats.whole(rows)
    if measure == "loss":
        return Estimate.of(
            stats.means(rows.errors.loss, 0, is_rate=rows.errors.loss_kind.is_rate)[0]
        )
    return Estimate.of(errors_in_bins(stats, measure)[0].observed)


def bias_left(rows: Subset) -> Estimate:
    """After any recalibration."""
    signed = signed_after_recalibration(rows.errors)
    return overall(rows, "bias") if signed is rows.task.signed else estimate(rows, signed)


def bias_yardstick(rows: Subset) -> float:
    return float(rows.task.bias_yardstick(metric(rows, "rmse"), _mean_predicted(rows)))


def shown_bias(rows: Subset, bias: float) -> float:
    """In the unit of `Task.describe_bias`."""
    return bias / (rows.task.bias_unit(_mean_predicted(rows)) or math.nan)


def _mean_predicted(rows: Subset) -> float:
    return mean_of(rows, rows.errors.predicted) if rows.task.leads_with_bias else math.nan


def splits_errors(errors: Errors) -> bool:
    """Whether the loss is made of false positives and false negatives."""
    return errors.loss_kind in (MISTAKE, COST) and errors.task.has_base_rate


def bin_errors(rows: Subset, binnings: Sequence[Binning], measure: Measure) -> list[BinErrors]:
    return errors_in_bins(BinnedStats.of(rows, binnings), measure)


def errors_in_bins(stats: BinnedStats, measure: Measure) -> list[BinErrors]:
    return {"loss": _loss, "bias": _bias, "coverage": _coverage, "skill": _skill}[measure](stats)


def _loss(stats: BinnedStats) -> list[BinErrors]:
    rows = stats.subset
    errors = rows.errors
    is_rate = errors.loss_kind.is_rate
    beside = [expected_loss(errors), *([_false_negatives(errors)] if splits_errors(errors) else [])]
    squares = [] if rows.on_outcome or is_rate else [Term(errors.loss, np.square)]
    if errors.weights is not None and not rows.on_outcome:
        squares.append(Term(errors.loss, weighting=2))
    # All in one pass: the calls below find their sums ready.
    stats.sums(COUNT, WEIGHT, SQUARED_WEIGHT, *squares, *map(Term, [errors.loss, *beside]))
    observed = stats.means(errors.loss, floor=0, is_rate=is_rate)
    return [BinErrors(*parts) for parts in zip(observed, *map(stats.averages, beside), strict=True)]


@remember()
def _false_negatives(errors: Errors) -> Array:
    is_missed = (errors.loss > 0) & (errors.actual == 1)
    return np.asarray(is_missed if errors.loss_kind.is_rate else is_missed * errors.loss)


def _bias(stats: BinnedStats) -> list[BinErrors]:
    task = stats.subset.task
    found = _no_surer_than(stats, stats.means(task.signed), task.signed_variance)
    if task.ties:
        # Tied rows count on whichever side speaks for the model.
        found = [
            replace(means, mean=means.mean - means.mean.clip(-up, down))
            for means, down, up in zip(found, *map(stats.averages, task.ties), strict=True)
        ]
    predicted = stats.averages(task.predicted) if task.leads_with_bias else [None] * len(found)
    return [
        BinErrors(
            means,
            notable=NOTABLE_BIAS
            * task.bias_yardstick(np.hypot(means.mean, means.deviation), level),
            unit=task.bias_unit(level),
        )
        for means, level in zip(found, predicted, strict=True)
    ]


def _no_surer_than(stats: BinnedStats, found: list[Means], variance: Floats | None) -> list[Means]:
    """With at least the standard error that rows of this variance would give."""
    if variance is None:
        return found
    cases = stats.subset.errors.cases_a_row
    (totals,) = stats.sums(Term(variance, weighting=1 if cases else 2))
    return [
        replace(
            means,
            standard_error=np.maximum(
                means.standard_error, ratio(np.sqrt(total / (cases or 1)), means.weight)
            ),
        )
        for means, total in zip(found, totals, strict=True)
    ]


@remember()
def coverage_gaps(errors: Errors) -> tuple[Floats, Floats]:
    """Whether the interval covers each row, less its level; and the variance of that."""
    interval = errors.task.stated_interval
    assert interval
    variance = np.broadcast_to(interval.level * (1 - interval.level), len(errors))
    return np.asarray(interval.covers(errors.actual) - interval.level), variance


def notable_coverage_gap(errors: Errors) -> float:
    interval = errors.task.stated_interval
    return NOTABLE_COVERAGE_GAP * (1 - interval.level) if interval else math.inf


def _coverage(stats: BinnedStats) -> list[BinErrors]:
    errors = stats.subset.errors
    gaps, variance = coverage_gaps(errors)
    found = _no_surer_than(stats, stats.means(gaps), variance)
    return [
        BinErrors(means, notable=notable_coverage_gap(errors), is_worse_below=True)
        for means in found
    ]


def _skill(stats: BinnedStats) -> list[BinErrors]:
    pair = against_baseline(stats.subset.errors)
    notable = notable_for(pair.kind, NOTABLE_SKILL)
    return [
        BinErrors(means, notable=notable * theirs, unit=theirs, is_worse_below=True)
        for means, theirs in zip(
            stats.means(pair.difference), stats.averages(pair.theirs), strict=True
        )
    ]
