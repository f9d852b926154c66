"""Findings on single columns: drivers, suspect values, and the prediction's level."""

import math
from collections.abc import Iterator

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binned_errors import bin_errors
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.explain.drivers import Cause, Driver, find_drivers
from errorexplorer.engine.explain.explained_share import loss_score
from errorexplorer.engine.explain.patterns import pattern_of
from errorexplorer.engine.explain.suspects import find_suspects
from errorexplorer.engine.findings.finding import Finding, finder
from errorexplorer.engine.segments.segment import Segment
from errorexplorer.engine.stats.verdict_thresholds import (
    DRIVER_SHARE_TO_TELL,
    FINDING_ALPHA,
    NOTABLE_GROWTH,
)
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.selection import Selection

_MOST_DRIVERS = 3
_MOST_SUSPECTS = 2

_DRIVER_ADVICE: dict[Cause | None, str] = {
    "missing values": "Check how {} is imputed, and give the model a flag for its being missing.",
    "a non-linear effect": "Let the model bend in {}: add a square or a spline, or use trees.",
    "an effect that the model misses": "Give the model {}, or let it weigh it more freely.",
    "rare levels": "Gather more rows of the rare levels of {}, or pool them with similar ones.",
    "spread that grows": "Let prediction intervals widen with {}, or weight the rows by it.",
    "spread that shrinks": "Let prediction intervals narrow with {}, or weight the rows by it.",
    None: "Look at its decile chart, and at the rows behind the highest bars of {}.",
}


def suspect_values(within: Selection) -> Iterator[Finding]:
    for suspect in find_suspects(within.rows)[:_MOST_SUSPECTS]:
        first, *others = suspect.columns
        value = text.exact(suspect.value)
        also = (
            f" ({text.listing([other.title for other in others])} too, in some)" if others else ""
        )
        yield Finding(
            f"Suspect value: {first.title} is {value} in "
            f"{text.count(len(suspect.rows), 'row')}{also}, "
            f"far from all its other values, and the error there is {text.times(suspect.excess)} "
            "the expected.",
            f"If {value} is a slip or a code for unknown, set it to missing before fitting.",
            [*within.stored, {"column": first.stored_name, "levels": [suspect.value]}],
        )


def drivers_of(within: Selection, told: list[Segment]) -> Iterator[Finding]:
    # A rule on one column has already said what its driver would, unless that names a cause.
    alone = [
        segment.selection.clauses[-1]
        for segment in told
        if len(segment.selection.clauses) == len(within.clauses) + 1
    ]
    covered = {clause.column for clause in alone if isinstance(clause, ColumnClause)}
    drivers = find_drivers(within.rows)
    strong = [
        driver
        for driver in drivers
        if driver.leader is driver.column
        and driver.p_value < FINDING_ALPHA
        and driver.explained > DRIVER_SHARE_TO_TELL
        and (driver.cause or (driver.column not in covered and within.record.task.has_spread))
    ]
    for driver in strong[:_MOST_DRIVERS]:
        yield _of_driver(
            within, driver, [other for other in drivers if other.leader is driver.column][1:]
        )


def _of_driver(within: Selection, driver: Driver, alike: list[Driver]) -> Finding:
    name = driver.column.title
    words = driver.pattern.words + driver.pattern.where if driver.pattern else ""
    verb = "" if words.startswith(("rises", "falls")) else "is "
    sentence = (
        f"{name} explains {text.percent(driver.explained)} of the variation in the error, which "
        f"{verb}{words}."
    )
    if driver.cause:
        sentence += f" Likely cause: {driver.cause}."
    if alike:
        sentence += f" The same shows in {text.listing([driver.column.title for driver in alike])}."
    return Finding(
        sentence, _DRIVER_ADVICE[driver.cause].format(name), [*within.stored, *driver.selection]
    )


@finder("means")
def growth(within: Selection) -> Iterator[Finding]:
    rows = within.rows
    kind = within.record.errors.loss_kind
    binning = bin_column(within.record.derived["predicted"])
    explained = loss_score(rows).explained_by(binning)
    # A model of the log, or one with an interval, knows how its errors grow.
    is_known = rows.task.stated_interval or rows.task.check_residual is not rows.errors.residual
    if is_known or not explained.score.p_value(binning, explained) < FINDING_ALPHA:
        return
    (errors,) = bin_errors(rows, [binning], "loss")
    means = {
        at: mean for at, mean in enumerate(errors.observed.mean.tolist()) if not math.isnan(mean)
    }
    least, most = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    if means[most] < NOTABLE_GROWTH * means[least]:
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
        if how == "grows" and not kind.is_share and rows.task.may_take_logs
        else "Let prediction intervals follow the prediction's level.",
        [*within.stored, binning.whole_bins({most})],
    )
