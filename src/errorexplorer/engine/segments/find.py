"""Which rules are worth reporting, and in which order."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.parallel import one_blas_thread
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import (
    bias_yardstick,
    coverage_gaps,
    overall,
    shown_bias,
)
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.segments.search import FoundRule, Search
from errorexplorer.engine.segments.segment import Segment, describe, is_biased, is_too_narrow
from errorexplorer.engine.segments.space import FEWEST_ROWS
from errorexplorer.engine.segments.targets import excess_targets, level_target
from errorexplorer.engine.stats.verdict_thresholds import (
    NOTABLE_BIAS,
    NOTABLE_EXCESS,
    NOTABLE_GAP,
    NOTABLE_LIFT,
)
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import expected_loss
from errorexplorer.tasks.recalibration import recalibrated, signed_after_recalibration

# Rows that propose rules and rows that judge them. The second stage runs if the first finds little.
STAGES = ((25_000, 100_000), (300_000, 600_000))
_DECISIVE_MARGIN = 100
_MOST_CONFIRMED = 8
_MOST_LEADS = 3
_MOST_EXPECTED = 3
_MOST_TRIES = 14
_MOSTLY_TAKEN = 0.85
_LOW_LIFT = 0.75
_FEW_ROWS_SHARE = 0.25
_TRIFLE = 0.003
# As shared rows over all the rows of both. A bold lead is meant to sharpen another rule.
_NEAR_DUPLICATE = 0.5
_SAME_RULE = 0.75


@remember()
@one_blas_thread()
def find_segments(within: Selection) -> list[Segment]:
    """Confirmed failures, then where the error merely sits, then leads."""
    rows = within.rows
    if not rows.weight:
        return []
    if within.record.task.threshold is not None:
        return _at_threshold(within)
    if not metric(rows, "loss"):
        return []
    for proposing, judging in STAGES:
        search = Search(rows, proposing, judging, partial(excess_targets, rows.errors))
        failures = list(_failures(within, search))
        if len(rows) <= 2 * proposing or any(margin > _DECISIVE_MARGIN for margin, _ in failures):
            break
    segments = [segment for _, segment in failures]
    confirmed = sorted(
        (segment for segment in segments if segment.confirmed), key=_severity, reverse=True
    )
    leads = [segment for segment in segments if not segment.confirmed]
    bold = [_segment(within, found) for found in islice(search.bold_leads(), _MOST_LEADS)]
    bold = [
        segment
        for segment in bold
        if segment.excess >= NOTABLE_EXCESS and not _repeats(segment, segments, _SAME_RULE)
    ]
    hard = _hard_rows(within, search, confirmed)
    leads = [
        segment
        for segment in bold + leads
        if len(segment.rows) >= FEWEST_ROWS / 2 and not _repeats(segment, hard, _SAME_RULE)
    ]
    return confirmed + hard + leads[: _MOST_LEADS + 1]


def _at_threshold(within: Selection) -> list[Segment]:
    """The same rules with new figures, so that the table holds still while the threshold moves."""
    record = within.record
    found = []
    for segment in find_segments(Selection.from_any(record.unthresholded, within.stored)):
        selection = Selection.from_stored(record, segment.selection.stored)
        # The rules name features alone, but `within` may name the predicted label.
        same = (
            None
            if within.clauses
            else Subset(record, segment.rows.mask, unthresholded=segment.rows)
        )
        moved = describe(
            selection, segment.rule, within.rows, confirmed=segment.confirmed, rows=same
        )
        found.append(replace(moved, kind=segment.kind))
    return found


def _severity(segment: Segment) -> float:
    """The excess that the interval vouches for, so that a small segment leads only if far worse."""
    rows = segment.rows
    if segment.kind == "narrow" and (interval := rows.task.stated_interval):
        return 1 - overall(rows, "coverage").high / (1 - interval.level)
    if segment.kind == "biased" and rows.task.leads_with_bias:
        return 1 + max(segment.bias.low, -segment.bias.high) / bias_yardstick(rows)
    if rows.task.has_probabilities:
        beyond = (
            (segment.loss.low - segment.expected_loss) / (segment.loss.value or 1) * NOTABLE_BIAS
        )
        return max(segment.bias.low, -segment.bias.high, beyond)
    return segment.loss.low / segment.expected_loss if segment.loss.low > 0 else 0


def _segment(within: Selection, found: FoundRule) -> Segment:
    rule = Selection.from_stored(within.record, found.clauses)
    confirmed = found.margin >= 0 and not (within.rows.on_outcome or is_flattered(within.record))
    return describe(within.narrowed(rule), rule.text, within.rows, confirmed=confirmed)


def _failures(within: Selection, search: Search) -> Iterator[tuple[float, Segment]]:
    kept: list[Segment] = []
    leads = 0
    for found in islice(search.run(search.targets), _MOST_TRIES):
        segment = _segment(within, found)
        if found.target == "bias":
            segment = replace(segment, kind="biased")
        is_real = _is_real(segment, found, within.rows) and not _is_a_side_effect(segment, kept)
        if is_real and not _repeats(segment, kept):
            kept.append(segment)
            yield found.margin, segment
        leads += found.margin < 0
        if leads == _MOST_LEADS or len(kept) - leads >= _MOST_CONFIRMED:
            return


def _is_real(segment: Segment, found: FoundRule, population: Subset) -> bool:
    """The search ran on a bounded score. The claim must hold in the target's own units too."""
    rows = segment.rows
    errors = rows.errors
    task = errors.task

    def total(values: Floats) -> float:
        """Among the rows that no earlier rule has taken."""
        new = found.new_rows
        return float(
            np.sum(values[new] if errors.weights is None else values[new] * errors.weights[new])
        )

    if found.target == "coverage":
        return is_too_narrow(rows) and total(coverage_gaps(errors)[0]) < 0
    least = NOTABLE_GAP if task.is_about_events else NOTABLE_BIAS
    if task.has_rates and segment.kind == "biased" and _is_as_all_rows(segment, population):
        return False
    if found.target != "bias":
        return segment.excess >= NOTABLE_EXCESS and total(errors.loss) > total(
            expected_loss(errors)
        )
    is_new = total(signed_after_recalibration(errors)) * segment.bias.value > 0
    is_trifling = not (task.is_about_events or task.leads_with_bias) and _is_trifling(
        segment, population
    )
    return is_biased(rows, segment.bias, least) and is_new and not is_trifling


def _is_as_all_rows(segment: Segment, population: Subset) -> bool:
    """One factor on every rate is one fault, and no segment's."""
    everywhere = shown_bias(population, overall(population, "bias").value)
    low, high = (shown_bias(segment.rows, end) for end in (segment.bias.low, segment.bias.high))
    return low < everywhere < high


def _is_a_side_effect(segment: Segment, earlier: list[Segment]) -> bool:
    """A fault in other rows bends the recalibration, which then misses rows that were right."""
    rows = segment.rows
    # With no fault before them, a few rows that escape an overall shift are the exception.
    is_exception = not earlier and len(rows) < _FEW_ROWS_SHARE * len(rows.record)
    if recalibrated(rows.errors) is None or is_exception:
        return False
    implied = rows.errors.losses.implied
    own = implied(rows.errors.predicted) if implied else None
    is_worse = own is not None and segment.loss.low > NOTABLE_EXCESS * rows.mean(rows.take(own))
    return not (is_worse or is_biased(rows, overall(rows, "bias"), NOTABLE_GAP))


def _is_trifling(segment: Segment, population: Subset) -> bool:
    """A bias among rows of low error, whose mending would barely move the total."""
    rows = segment.rows
    mendable = rows.weight * segment.bias.value**2 / (metric(rows, "rmse") or math.inf)
    return segment.lift < _LOW_LIFT and mendable < _TRIFLE * population.weight * metric(
        population, "mae"
    )


def _hard_rows(within: Selection, search: Search, failures: list[Segment]) -> list[Segment]:
    errors = within.record.errors
    expected = expected_loss(errors)[search.at]
    if np.quantile(expected, 0.95) <= NOTABLE_LIFT * expected.mean():
        return []
    kept: list[Segment] = []
    target = level_target(errors, search.at)
    high = NOTABLE_LIFT * metric(within.rows, "loss")
    for found in chain(islice(search.run([target]), 1), search.single_conditions(target)):
        # Judged on the sample first: most candidates are the same rows by another name.
        taken = (segment.rows.as_mask()[found.new_rows].mean() for segment in kept)
        if (
            found.margin < 0
            or errors.loss[found.new_rows].mean() < high
            or any(share > _MOSTLY_TAKEN for share in taken)
        ):
            continue
        segment = _segment(within, found)
        is_failure = segment.loss.low > NOTABLE_LIFT * segment.expected_loss
        is_hard = segment.expected_loss >= high and (
            errors.task.has_probabilities or segment.excess < NOTABLE_LIFT
        )
        if is_hard and not _repeats(segment, failures + kept):
            kept.append(segment if is_failure else replace(segment, kind="expected"))
        if len(kept) == _MOST_EXPECTED:
            break
    return kept


def _repeats(segment: Segment, earlier: list[Segment], overlap: float = _NEAR_DUPLICATE) -> bool:
    """Mostly the same rows as an earlier rule, or that rule again with wider thresholds."""
    for other in earlier:
        shared = np.count_nonzero(segment.rows.as_mask() & other.rows.as_mask())
        is_wider = shared == len(other.rows) and _columns(segment) == _columns(other)
        if is_wider or shared >= overlap * (len(segment.rows) + len(other.rows) - shared):
            return True
    return False


def _columns(segment: Segment) -> list[object]:
    return [clause.stored.get("column") for clause in segment.selection.clauses]
