"""Plain sentences about where the model fails: a claim, its evidence, and a next step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from errorexplorer import text
from errorexplorer.engine.binning import bin_column
from errorexplorer.engine.by_feature import bar_clause
from errorexplorer.engine.drivers import Cause, Driver, find_drivers
from errorexplorer.engine.explained import loss_score
from errorexplorer.engine.means import Estimate, bin_errors, overall
from errorexplorer.engine.metrics import metric, share_of_loss
from errorexplorer.engine.patterns import pattern_of
from errorexplorer.engine.segments.table import Segment, find_segments
from errorexplorer.engine.selection import Selection
from errorexplorer.engine.selection.column_clause import ColumnClause
from errorexplorer.engine.suspects import find_suspects
from errorexplorer.engine.units import count_units
from errorexplorer.memo import remember

# The segment search spends 4%. Each other kind of finding gets this much of the last 1%.
_ALPHA = 0.002
_CLEAR_T = 3.3
_FEWEST_TO_JUDGE = 50
_MOST_SEGMENTS, _MOST_DRIVERS, _MOST_SUSPECTS = 4, 3, 2
_NOTABLE_BIAS, _NOTABLE_GROWTH, _NOTABLE_DRIVER = 0.1, 1.5, 0.004

_DRIVER_ADVICE: dict[Cause | None, str] = {
    "missing values": "Check how {} is imputed, and give the model a flag for its being missing.",
    "a non-linear effect": "Let the model bend in {}: add a square or a spline, or use trees.",
    "an effect that the model misses": "Give the model {}, or let it weigh it more freely.",
    "rare levels": "Gather more rows of the rare levels of {}, or pool them with similar ones.",
    "spread that grows": "Let prediction intervals widen with {}, or weight the rows by it.",
    "spread that shrinks": "Let prediction intervals narrow with {}, or weight the rows by it.",
    None: "Look at its decile chart, and at the rows behind the highest bars of {}.",
}


@dataclass(frozen=True)
class Finding:
    text: str
    advice: str
    selection: list[Any] = field(default_factory=list)
    """The rows that it is about; [] for all."""

    def __str__(self) -> str:
        return f"{self.text} {self.advice}"


@remember()
def find_findings(within: Selection) -> list[Finding]:
    """Most important first."""
    rows = within.rows
    if not rows.weight:
        return [Finding("No rows are selected.", "Widen the selection.")]
    if rows.on_outcome:
        reason = "These rows were chosen by their error, so no finding within them would be honest."
        return [Finding(reason, "Read the contrast, or select by features or by the prediction.")]
    failures = [
        each for each in find_segments(within) if each.confirmed and each.kind != "expected"
    ]
    findings = [
        *_overall_bias(within),
        *map(_of_segment, failures[:_MOST_SEGMENTS]),
        *_suspect_values(within),
        *_drivers(within, failures[:_MOST_SEGMENTS]),
    ]
    if not failures:
        findings.append(
            Finding(no_segment(within), _NO_SEGMENT_ADVICE[len(rows) < _FEWEST_TO_JUDGE])
        )
    return [*findings, *_growth(within)]


_NO_SEGMENT_ADVICE = {
    False: "Try columns that the model has not seen, as extra=.",
    True: "Read the worst rows one by one, or predict more rows, by cross-validation if need be.",
}


def no_segment(within: Selection) -> str:
    if len(within.rows) < _FEWEST_TO_JUDGE:
        return (
            f"No segment stands out beyond chance, though {text.count(len(within.rows), 'row')} "
            "would be too few to show most."
        )
    return "No segment stands out beyond chance."


def _too(bias: Estimate) -> str:
    """Such as "too low by 240 (210 to 270)"."""
    low, high = sorted((abs(bias.low), abs(bias.high)))
    ends = f" ({text.number(low)} to {text.number(high)})" if bias.low * bias.high > 0 else ""
    return f"too {'low' if bias.value > 0 else 'high'} by {text.number(abs(bias.value))}{ends}"


def _size(segment: Segment) -> str:
    rows, units = len(segment.rows), count_units(segment.rows)
    counted = text.count(rows, "row") + f" in {units:,} independent units" * (units < rows)
    return f"{counted}, {text.percent(share_of_loss(segment.rows))} of the error"


def _of_segment(segment: Segment) -> Finding:
    kind, loss = segment.rows.errors.loss_kind, segment.loss
    if segment.kind == "biased":
        return Finding(
            f"Where {segment.rule}, the model predicts {_too(segment.bias)} on average; "
            f"{_size(segment)}.",
            "A better model can mend this: add a feature or an interaction that marks these rows.",
            segment.selection.stored,
        )
    interval = f"{kind.describe(loss.low)} to {kind.describe(loss.high)}"
    return Finding(
        f"Where {segment.rule}, the error is {text.times(segment.excess)} the expected: "
        f"{kind.mean_name} {kind.describe(loss.value)} ({interval}) against "
        f"{kind.describe(segment.expected_loss)}; {_size(segment)}.",
        "Look for what the features miss about these rows, or trust their predictions less.",
        segment.selection.stored,
    )


def _overall_bias(within: Selection) -> Iterator[Finding]:
    bias = overall(within.rows, "bias")
    is_clear = (
        abs(bias.t) > _CLEAR_T
        and bias.low * bias.high > 0
        and len(within.rows) >= _FEWEST_TO_JUDGE / 2
    )
    if is_clear and abs(bias.value) > _NOTABLE_BIAS * metric(within.rows, "rmse"):
        yield Finding(
            f"On average the model predicts {_too(bias)}.",
            "Look for a shift since training, or a target that was transformed and not corrected.",
            within.stored,
        )


def _suspect_values(within: Selection) -> Iterator[Finding]:
    for suspect in find_suspects(within.rows)[:_MOST_SUSPECTS]:
        first, *others = suspect.columns
        value = text.exact(suspect.value)
        also = f" ({text.listing([each.title for each in others])} too, in some)" * bool(others)
        yield Finding(
            f"Suspect value: {first.title} is {value} in "
            f"{text.count(len(suspect.rows), 'row')}{also}, "
            f"far from all its other values, and the error there is {text.times(suspect.excess)} "
            "the expected.",
            f"If {value} is a slip or a code for unknown, set it to missing before fitting.",
            [*within.stored, {"column": first.stored_name, "levels": [suspect.value]}],
        )


def _drivers(within: Selection, told: list[Segment]) -> Iterator[Finding]:
    # A rule on one column has already said what its driver would, unless that names a cause.
    alone = [
        each.selection.clauses[-1]
        for each in told
        if len(each.selection.clauses) == len(within.clauses) + 1
    ]
    covered = {clause.column for clause in alone if isinstance(clause, ColumnClause)}
    drivers = find_drivers(within.rows)
    strong = [
        each
        for each in drivers
        if each.leader is each.column
        and each.p_value < _ALPHA
        and each.explained > _NOTABLE_DRIVER
        and (each.cause or each.column not in covered)
    ]
    for driver in strong[:_MOST_DRIVERS]:
        yield _of_driver(
            within, driver, [each for each in drivers if each.leader is driver.column][1:]
        )


def _of_driver(within: Selection, driver: Driver, alike: list[Driver]) -> Finding:
    name, words = driver.column.title, driver.pattern.words if driver.pattern else ""
    verb = "" if words.startswith(("rises", "falls")) else "is "
    sentence = (
        f"{name} explains {text.percent(driver.explained)} of the variation in the error, which "
        f"{verb}{words}."
    )
    if driver.cause:
        sentence += f" Likely cause: {driver.cause}."
    if alike:
        sentence += f" The same shows in {text.listing([each.column.title for each in alike])}."
    return Finding(
        sentence, _DRIVER_ADVICE[driver.cause].format(name), [*within.stored, *driver.selection]
    )


def _growth(within: Selection) -> Iterator[Finding]:
    rows, kind = within.rows, within.record.errors.loss_kind
    binning = bin_column(within.record.derived["predicted"])
    explained = loss_score(rows).explained_by(binning)
    if not loss_score(rows).p_value(binning, explained) < _ALPHA:
        return
    (errors,) = bin_errors(rows, [binning], "loss")
    means = {
        at: mean for at, mean in enumerate(errors.observed.mean.tolist()) if not math.isnan(mean)
    }
    least, most = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    if means[most] < _NOTABLE_GROWTH * means[least]:
        return
    pattern = pattern_of(binning, explained)
    is_steady = pattern.shape in ("rising", "falling", "step") or len(means) == 2
    how = ("grows" if most > least else "shrinks") if is_steady else "varies"
    yield Finding(
        f"The error {how} with the prediction: {kind.mean_name} {kind.describe(means[least])} at "
        f"{binning.bins[least].label}, and {kind.describe(means[most])} at "
        f"{binning.bins[most].label}. "
        "The other findings allow for this.",
        "If relative errors are what matter, model the log of the target or use loss='percent'."
        if how == "grows" and not kind.is_share
        else "Let prediction intervals follow the prediction's level.",
        [*within.stored, bar_clause(binning, {most})],
    )
