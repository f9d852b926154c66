"""Findings from the segment search, and on the bias of all rows."""

import math
from collections.abc import Iterator

import numpy as np

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binned_errors import (
    Estimate,
    bias_yardstick,
    notable_coverage_gap,
    overall,
    shown_bias,
)
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.diagnostics.training_rows import FLATTERED, is_flattered
from errorexplorer.engine.findings.finding import Finding, finder
from errorexplorer.engine.findings.of_baseline import loses_to_baseline
from errorexplorer.engine.metrics.registry import metric, share_of_loss
from errorexplorer.engine.segments.segment import Segment
from errorexplorer.engine.stats.clusters import count_clusters
from errorexplorer.engine.stats.groups import group_codes
from errorexplorer.engine.stats.verdict_thresholds import (
    CLEAR_BIAS_T,
    CLEAR_BIAS_T_OF_GROUPS,
    CLEAR_P,
    CLEAR_T,
    FEW_CLUSTERS,
    FEWEST_ROWS_TO_JUDGE,
    LARGE_BIAS,
    NOTABLE_BIAS,
)
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.tasks.recalibration import recalibrated
from errorexplorer.tasks.score_pairs import baseline_name


def of_no_segment(within: Selection) -> Finding:
    advice = "Try columns that the model has not seen, as extra=."
    if len(within.rows) < FEWEST_ROWS_TO_JUDGE:
        advice = "A few hundred rows would settle it: predict more, by cross-validation if need be."
        if within.record.folds:
            advice = "A few hundred rows would settle it."
    elif _has_few_clusters(within):
        advice = "More groups, or a longer stretch of time, would settle it."
    return Finding(no_segment(within), advice)


def _has_few_clusters(within: Selection) -> bool:
    return count_clusters(within.rows) < min(FEW_CLUSTERS, len(within.rows) / 2)


def no_segment(within: Selection) -> str:
    if is_flattered(within.record):
        return FLATTERED
    if len(within.rows) < FEWEST_ROWS_TO_JUDGE:
        rows = text.count(len(within.rows), "row")
        return f"Cannot tell whether a segment stands out: {rows} would be too few to show most."
    if _has_few_clusters(within):
        return (
            "Cannot tell whether a segment stands out: none does beyond chance, but the rows hang "
            f"together in only {count_clusters(within.rows):,} units."
        )
    return "No segment stands out beyond chance."


def bias_words(rows: Subset, bias: Estimate, *, with_interval: bool = True) -> str:
    """Such as "predictions are too low by 3.2 (2.9 to 3.5)"."""
    shown, *ends = (shown_bias(rows, value) for value in (bias.value, bias.low, bias.high))
    evidence = rows.task.bias_evidence(shown, ends if with_interval else [])
    return rows.task.bias_claim(is_low=bias.value > 0) + evidence


def coverage_words(rows: Subset) -> str:
    """Such as "covers 72% (68% to 76%) of the rows"."""
    interval = rows.task.stated_interval
    assert interval
    gap = overall(rows, "coverage")
    covered, low, high = (
        text.percent(float(np.clip(round(interval.level + value, 12), 0, 1)), 3)
        for value in (gap.value, gap.low, gap.high)
    )
    return f"covers {covered} ({low} to {high}) of the rows"


def has_direction(segment: Segment) -> bool:
    """A classifier's probabilities can also be wrong both ways at once, by being too sure."""
    return (
        segment.kind == "biased"
        and abs(segment.bias.t) >= CLEAR_T
        and segment.bias.low * segment.bias.high > 0
    )


def _size(segment: Segment) -> str:
    rows = len(segment.rows)
    clusters = count_clusters(segment.rows)
    counted = text.count(rows, "row") + (
        f" in {clusters:,} independent units" if clusters < rows else ""
    )
    size = f"{counted}, {text.percent(share_of_loss(segment.rows))} of the error."
    if loses_to_baseline(segment.rows, CLEAR_T) and not loses_to_baseline(
        all_rows(segment.rows.record), CLEAR_T
    ):
        size += f" There the model does worse than {baseline_name(segment.rows.errors)}."
    return size


def of_segment(segment: Segment) -> Finding:
    errors = segment.rows.errors
    loss = segment.loss
    selection = segment.selection.stored
    kind = errors.loss_kind
    mend = "A better model can mend this: add a feature or an interaction that marks these rows."
    is_recalibrated = recalibrated(errors) is not None
    if has_direction(segment):
        claim = bias_words(segment.rows, segment.bias)
        if not errors.task.leads_with_bias:
            claim += " on average, even after recalibrating" if is_recalibrated else " on average"
        return Finding(f"Where {segment.rule}, {claim}; {_size(segment)}", mend, selection)
    if segment.kind == "narrow" and (interval := errors.task.stated_interval):
        return Finding(
            f"Where {segment.rule}, the {interval.name} {coverage_words(segment.rows)}; "
            f"{_size(segment)}",
            "Widen it for these rows: let its width depend on these columns, or calibrate it on "
            "them apart.",
            selection,
        )
    figure = (
        f"{kind.mean_name} {kind.describe(loss.value)} ({kind.describe(loss.low)} to "
        f"{kind.describe(loss.high)})"
    )
    if segment.kind == "expected":
        return Finding(
            f"Where {segment.rule}, rows are hard and the model knows it. {figure}, as its own "
            f"probabilities imply{' once recalibrated' if is_recalibrated else ''}; "
            f"{_size(segment)}",
            "Only new information will help here. Send these rows to a second look.",
            selection,
        )
    return Finding(
        f"Where {segment.rule}, the error is {text.times(segment.excess)} the expected: {figure} "
        f"against {kind.describe(segment.expected_loss)}; {_size(segment)}",
        mend
        if segment.kind == "biased"
        else "Look for what the features miss about these rows, or trust their predictions less.",
        selection,
    )


def _notable_bias(within: Selection) -> Estimate | None:
    """One of some size, which would be clear if the rows were independent."""
    rows = within.rows
    errors = within.record.errors
    if len(rows) < FEWEST_ROWS_TO_JUDGE / 2 or not metric(rows, "loss"):
        return None
    if not (errors.task.is_amount or errors.task.has_probabilities):
        return None
    bias = overall(rows, "bias")
    spread = mean_of(rows, rows.task.signed, np.square) - bias.value**2
    count = (
        len(rows) * errors.cases_a_row
        if errors.cases_a_row
        else rows.weight / rows.weighting_effect
    )
    by_rows = abs(bias.value) * math.sqrt(count - 1) > CLEAR_BIAS_T * math.sqrt(max(spread, 0))
    is_clear = by_rows or abs(bias.t) > CLEAR_BIAS_T
    return bias if is_clear and abs(bias.value) > NOTABLE_BIAS * bias_yardstick(rows) else None


def _agreeing_groups(rows: Subset, bias: Estimate) -> str | None:
    """A few large groups can make the mean uncertain while nearly all groups err the same way."""
    from scipy.special import bdtrc

    if (groups := group_codes(rows.record)) is None:
        return None
    totals = np.bincount(rows.take(groups), rows.weigh(rows.take(rows.task.signed)))
    agreeing = int((totals * bias.value > 0).sum())
    count = int(np.count_nonzero(totals))
    is_clear = agreeing > count * 2 / 3 and 2 * bdtrc(agreeing - 1, count, 0.5) < CLEAR_P
    return f"{agreeing:,} of {count:,} groups" if is_clear else None


@finder("any")
def overall_bias(within: Selection) -> Iterator[Finding]:
    errors = within.record.errors
    if (bias := _notable_bias(within)) is None:
        return
    brief = f"On average {bias_words(within.rows, bias, with_interval=False)}"
    needed = CLEAR_BIAS_T_OF_GROUPS if within.record.data.groups else CLEAR_BIAS_T
    if abs(bias.t) > needed and bias.low * bias.high > 0:
        claim = f"On average {bias_words(within.rows, bias)}."
    elif groups := _agreeing_groups(within.rows, bias):
        claim = f"{brief}, as in {groups}."
    else:
        return
    advice = f"Look for a shift since training, or for {errors.task.bias_cause}."
    yield Finding(claim, advice, within.stored, headline=brief)


def unclear_bias(within: Selection) -> Iterator[Finding]:
    """So that declaring groups hides no bias that the rows show."""
    bias = _notable_bias(within)
    if bias is None or not within.record.data.groups or overall_bias(within):
        return
    if abs(bias.value) < LARGE_BIAS * bias_yardstick(within.rows):
        return
    yield Finding(
        f"In these rows {bias_words(within.rows, bias, with_interval=False)}. Cannot tell "
        "whether that holds "
        f"beyond these {count_clusters(within.rows):,} groups or periods.",
        "More groups, or a longer stretch of time, would settle it.",
        within.stored,
    )


@finder("intervals")
def overall_coverage(within: Selection) -> Iterator[Finding]:
    rows = within.rows
    interval = rows.task.stated_interval
    gap = overall(rows, "coverage")
    if not (
        interval
        and abs(gap.t) > CLEAR_BIAS_T
        and abs(gap.value) > notable_coverage_gap(rows.errors)
    ):
        return
    actual = rows.errors.actual
    # An interval for whole numbers cannot help covering more than it says.
    if (
        gap.value > 0
        and mean_of(rows, (interval.low < actual) & (actual < interval.high)) <= interval.level
    ):
        return
    side = "wide" if gap.value > 0 else "narrow"
    yield Finding(
        f"The {interval.name} is too {side}: it {coverage_words(rows)}.",
        "Rescale it on held-out rows, as conformal prediction does.",
        within.stored,
        headline=(
            f"The {interval.name} covers {text.percent(interval.level + gap.value, 3)} of the rows"
        ),
    )
