"""Findings from the segment search, and on the bias of all rows."""

import math
from collections.abc import Iterator

import numpy as np

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binned_errors import Estimate, overall
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.metrics.registry import metric, share_of_loss
from errorexplorer.engine.segments.find import Segment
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
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.row_errors import Errors


def of_no_segment(within: Selection) -> Finding:
    advice = "Try columns that the model has not seen, as extra=."
    if len(within.rows) < FEWEST_ROWS_TO_JUDGE:
        advice = "A few hundred rows would settle it: predict more, by cross-validation if need be."
    elif _has_few_clusters(within):
        advice = "More groups, or a longer stretch of time, would settle it."
    return Finding(no_segment(within), advice)


def _has_few_clusters(within: Selection) -> bool:
    return count_clusters(within.rows) < min(FEW_CLUSTERS, len(within.rows) / 2)


def no_segment(within: Selection) -> str:
    if len(within.rows) < FEWEST_ROWS_TO_JUDGE:
        rows = text.count(len(within.rows), "row")
        return f"Cannot tell whether a segment stands out: {rows} would be too few to show most."
    if _has_few_clusters(within):
        return (
            "Cannot tell whether a segment stands out: none does beyond chance, but the rows hang "
            f"together in only {count_clusters(within.rows):,} units."
        )
    return "No segment stands out beyond chance."


def _off(errors: Errors, bias: Estimate) -> str:
    size = (
        f"{text.number(100 * abs(bias.value))} points"
        if errors.task.is_about_events
        else text.number(abs(bias.value))
    )
    return f"{errors.task.bias_claim(is_low=bias.value > 0)} by {size}"


def _off_by(errors: Errors, bias: Estimate) -> str:
    low, high = sorted(
        abs(end) * (100 if errors.task.is_about_events else 1) for end in (bias.low, bias.high)
    )
    return f"{_off(errors, bias)} ({text.number(low)} to {text.number(high)})"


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
    return f"{counted}, {text.percent(share_of_loss(segment.rows))} of the error"


def of_segment(segment: Segment) -> Finding:
    errors = segment.rows.errors
    loss = segment.loss
    selection = segment.selection.stored
    kind = errors.loss_kind
    mend = "A better model can mend this: add a feature or an interaction that marks these rows."
    if has_direction(segment):
        return Finding(
            f"Where {segment.rule}, {_off_by(errors, segment.bias)} on average; {_size(segment)}.",
            mend,
            selection,
        )
    figure = (
        f"{kind.mean_name} {kind.describe(loss.value)} ({kind.describe(loss.low)} to "
        f"{kind.describe(loss.high)})"
    )
    if segment.kind == "expected":
        return Finding(
            f"Where {segment.rule}, rows are hard and the model knows it. {figure}, as its own "
            f"probabilities imply; {_size(segment)}.",
            "Only new information will help here. Send these rows to a second look.",
            selection,
        )
    return Finding(
        f"Where {segment.rule}, the error is {text.times(segment.excess)} the expected: {figure} "
        f"against {kind.describe(segment.expected_loss)}; {_size(segment)}.",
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
    if not (errors.task.has_spread or errors.task.has_probabilities):
        return None
    bias = overall(rows, "bias")
    size = metric(rows, "rmse")
    count = (
        len(rows) * errors.cases_a_row
        if errors.cases_a_row
        else rows.weight / rows.weighting_effect
    )
    by_rows = abs(bias.value) * math.sqrt(count - 1) > CLEAR_BIAS_T * math.sqrt(
        max(size**2 - bias.value**2, 0)
    )
    is_clear = by_rows or abs(bias.t) > CLEAR_BIAS_T
    return bias if is_clear and abs(bias.value) > NOTABLE_BIAS * size else None


def _agreeing_groups(rows: Subset, bias: Estimate) -> str | None:
    """A few large groups can make the mean uncertain while nearly all groups err the same way."""
    from scipy.special import bdtrc

    if (groups := group_codes(rows.record)) is None:
        return None
    totals = np.bincount(rows.take(groups), rows.weigh(rows.residual))
    agreeing = int((totals * bias.value > 0).sum())
    count = int(np.count_nonzero(totals))
    is_clear = agreeing > count * 2 / 3 and 2 * bdtrc(agreeing - 1, count, 0.5) < CLEAR_P
    return f"{agreeing:,} of {count:,} groups" if is_clear else None


def overall_bias(within: Selection) -> Iterator[Finding]:
    errors = within.record.errors
    if (bias := _notable_bias(within)) is None:
        return
    needed = CLEAR_BIAS_T_OF_GROUPS if within.record.data.groups else CLEAR_BIAS_T
    if abs(bias.t) > needed and bias.low * bias.high > 0:
        claim = f"On average {_off_by(errors, bias)}."
    elif groups := _agreeing_groups(within.rows, bias):
        claim = f"On average {_off(errors, bias)}, as in {groups}."
    else:
        return
    advice = f"Look for a shift since training, or for {errors.task.bias_cause}."
    yield Finding(claim, advice, within.stored, headline=f"On average {_off(errors, bias)}")


def unclear_bias(within: Selection) -> Iterator[Finding]:
    """So that declaring groups hides no bias that the rows show."""
    errors = within.record.errors
    bias = _notable_bias(within)
    if bias is None or not within.record.data.groups or any(overall_bias(within)):
        return
    if abs(bias.value) < LARGE_BIAS * metric(within.rows, "rmse"):
        return
    yield Finding(
        f"On average {_off(errors, bias)} in these rows. Cannot tell whether that holds "
        f"beyond these {count_clusters(within.rows):,} groups or periods.",
        "More groups, or a longer stretch of time, would settle it.",
        within.stored,
    )
