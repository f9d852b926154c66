"""Findings from the segment search, and on the bias of all rows."""

from collections.abc import Iterator

from errorexplorer import text
from errorexplorer.engine.findings.finding import FEWEST_TO_JUDGE, Finding
from errorexplorer.engine.means import Estimate, overall
from errorexplorer.engine.metrics import metric, share_of_loss
from errorexplorer.engine.segments.table import Segment
from errorexplorer.engine.selection import Selection
from errorexplorer.engine.units import count_units
from errorexplorer.inputs.errors import Errors

_CLEAR_T, _NOTABLE_BIAS = 3.3, 0.1
_FEW_UNITS = 100


def of_no_segment(within: Selection) -> Finding:
    if len(within.rows) < FEWEST_TO_JUDGE:
        advice = (
            "Read the worst rows one by one, or predict more rows, by cross-validation if need be."
        )
        return Finding(no_segment(within), advice)
    return Finding(no_segment(within), "Try columns that the model has not seen, as extra=.")


def no_segment(within: Selection) -> str:
    if len(within.rows) < FEWEST_TO_JUDGE:
        return (
            f"No segment stands out beyond chance, though {text.count(len(within.rows), 'row')} "
            "would be too few to show most."
        )
    if (units := count_units(within.rows)) < min(_FEW_UNITS, len(within.rows) / 2):
        return (
            "No segment stands out beyond chance, though the rows hang together in only "
            f"{units:,} units."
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


def _off_by(errors: Errors, bias: Estimate) -> str:
    scale, unit = (100, " points") if errors.labels else (1, "")
    low, high = sorted(scale * abs(end) for end in (bias.low, bias.high))
    return (
        f"{is_off(errors, bias)} by {text.number(scale * abs(bias.value))}{unit} "
        f"({text.number(low)} to {text.number(high)})"
    )


def has_direction(segment: Segment) -> bool:
    """A classifier's probabilities can also be wrong both ways at once, by being too sure."""
    return (
        segment.kind == "biased"
        and abs(segment.bias.t) >= 3
        and segment.bias.low * segment.bias.high > 0
    )


def _size(segment: Segment) -> str:
    rows, units = len(segment.rows), count_units(segment.rows)
    counted = text.count(rows, "row") + f" in {units:,} independent units" * (units < rows)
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


def overall_bias(within: Selection) -> Iterator[Finding]:
    rows, errors = within.rows, within.record.errors
    if len(rows) < FEWEST_TO_JUDGE / 2 or (errors.labels and not errors.has_probabilities):
        return
    bias = overall(rows, "bias")
    if (
        abs(bias.t) > _CLEAR_T
        and bias.low * bias.high > 0
        and abs(bias.value) > _NOTABLE_BIAS * metric(rows, "rmse")
    ):
        cause = (
            "class weights or resampling; then recalibrate"
            if errors.labels
            else "a transformed target or an offset that the predictions leave out"
        )
        yield Finding(
            f"On average {_off_by(errors, bias)}.",
            f"Look for a shift since training, or for {cause}.",
            within.stored,
        )
