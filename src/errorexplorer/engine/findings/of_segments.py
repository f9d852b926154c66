"""Findings from the segment search, and on the bias of all rows."""

import math
from collections.abc import Iterator

import numpy as np

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binned_errors import Estimate, overall
from errorexplorer.engine.findings.finding import FEWEST_TO_JUDGE, Finding
from errorexplorer.engine.metrics.metric import metric, share_of_loss
from errorexplorer.engine.segments.find import Segment
from errorexplorer.engine.stats.clusters import count_clusters
from errorexplorer.engine.stats.groups import group_codes
from errorexplorer.selection import Selection
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.errors import Errors

_CLEAR_T, _NOTABLE_BIAS = 3.3, 0.1
_FEW_UNITS = 30
# Among groups, for a bias that the rows alone make clear.
_CLEAR_T_OF_GROUPS, _LARGE_BIAS = 2.5, 0.4
_CLEAR_P = 0.001


def of_no_segment(within: Selection) -> Finding:
    advice = "Try columns that the model has not seen, as extra=."
    if len(within.rows) < FEWEST_TO_JUDGE:
        advice = "A few hundred rows would settle it: predict more, by cross-validation if need be."
    elif _has_few_clusters(within):
        advice = "More groups, or a longer stretch of time, would settle it."
    return Finding(no_segment(within), advice)


def _has_few_clusters(within: Selection) -> bool:
    return count_clusters(within.rows) < min(_FEW_UNITS, len(within.rows) / 2)


def no_segment(within: Selection) -> str:
    if len(within.rows) < FEWEST_TO_JUDGE:
        rows = text.count(len(within.rows), "row")
        return f"Cannot tell whether a segment stands out: {rows} would be too few to show most."
    if _has_few_clusters(within):
        return (
            "Cannot tell whether a segment stands out: none does beyond chance, but the rows hang "
            f"together in only {count_clusters(within.rows):,} units."
        )
    return "No segment stands out beyond chance."


def is_off(errors: Errors, bias: Estimate) -> str:
    """Such as "predictions are too low"."""
    labels, is_low = errors.labels, bias.value > 0
    if labels is None:
        return f"predictions are too {'low' if is_low else 'high'}"
    if labels.positive is None:
        return f"the model is too {'unsure' if is_low else 'sure'}"
    name = labels.name(labels.positive)
    subject = f"P({name})" if errors.has_probabilities else f"the predicted rate of {name}"
    return f"{subject} is too {'low' if is_low else 'high'}"


def _off(errors: Errors, bias: Estimate) -> str:
    size = (
        f"{text.number(100 * abs(bias.value))} points"
        if errors.labels
        else text.number(abs(bias.value))
    )
    return f"{is_off(errors, bias)} by {size}"


def _off_by(errors: Errors, bias: Estimate) -> str:
    low, high = sorted(abs(end) * (100 if errors.labels else 1) for end in (bias.low, bias.high))
    return f"{_off(errors, bias)} ({text.number(low)} to {text.number(high)})"


def has_direction(segment: Segment) -> bool:
    """A classifier's probabilities can also be wrong both ways at once, by being too sure."""
    return (
        segment.kind == "biased"
        and abs(segment.bias.t) >= 3
        and segment.bias.low * segment.bias.high > 0
    )


def _size(segment: Segment) -> str:
    rows, clusters = len(segment.rows), count_clusters(segment.rows)
    counted = text.count(rows, "row") + f" in {clusters:,} independent units" * (clusters < rows)
    return f"{counted}, {text.percent(share_of_loss(segment.rows))} of the error"


def of_segment(segment: Segment) -> Finding:
    errors, loss, selection = segment.rows.errors, segment.loss, segment.selection.stored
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
    rows, errors = within.rows, within.record.errors
    if len(rows) < FEWEST_TO_JUDGE / 2 or not metric(rows, "loss"):
        return None
    if errors.labels and not errors.has_probabilities:
        return None
    bias, size = overall(rows, "bias"), metric(rows, "rmse")
    count = (
        len(rows) * errors.cases_a_row
        if errors.cases_a_row
        else rows.weight / rows.weighting_effect
    )
    by_rows = abs(bias.value) * math.sqrt(count - 1) > _CLEAR_T * math.sqrt(
        max(size**2 - bias.value**2, 0)
    )
    is_clear = by_rows or abs(bias.t) > _CLEAR_T
    return bias if is_clear and abs(bias.value) > _NOTABLE_BIAS * size else None


def _agreeing_groups(rows: Subset, bias: Estimate) -> str | None:
    """A few large groups can make the mean uncertain while nearly all groups err the same way."""
    from scipy.special import bdtrc

    if (groups := group_codes(rows.record.origin)) is None:
        return None
    totals = np.bincount(rows.take(groups), rows.weigh(rows.residual))
    agreeing, count = int((totals * bias.value > 0).sum()), int(np.count_nonzero(totals))
    is_clear = agreeing > count * 2 / 3 and 2 * bdtrc(agreeing - 1, count, 0.5) < _CLEAR_P
    return f"{agreeing:,} of {count:,} groups" if is_clear else None


def overall_bias(within: Selection) -> Iterator[Finding]:
    errors = within.record.errors
    if (bias := _notable_bias(within)) is None:
        return
    needed = _CLEAR_T_OF_GROUPS if within.record.groups else _CLEAR_T
    if abs(bias.t) > needed and bias.low * bias.high > 0:
        claim = f"On average {_off_by(errors, bias)}."
    elif groups := _agreeing_groups(within.rows, bias):
        claim = f"On average {_off(errors, bias)}, as in {groups}."
    else:
        return
    cause = "a transformed target or an offset that the predictions leave out"
    if errors.labels:
        cause = "class weights or resampling; then recalibrate"
    advice = f"Look for a shift since training, or for {cause}."
    yield Finding(claim, advice, within.stored, headline=f"On average {_off(errors, bias)}")


def unclear_bias(within: Selection) -> Iterator[Finding]:
    """So that declaring groups hides no bias that the rows show."""
    errors, bias = within.record.errors, _notable_bias(within)
    if bias is None or not within.record.groups or any(overall_bias(within)):
        return
    if abs(bias.value) < _LARGE_BIAS * metric(within.rows, "rmse"):
        return
    yield Finding(
        f"On average {_off(errors, bias)} in these rows. Cannot tell whether that holds "
        f"beyond these {count_clusters(within.rows):,} groups or periods.",
        "More groups, or a longer stretch of time, would settle it.",
        within.stored,
    )
