"""Which rules are worth reporting, of what kind they are, and their figures on all rows."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any, Literal

import numpy as np
import pandas as pd

from errorexplorer._utils.parallel import one_blas_thread
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import Estimate, overall
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.metrics.confusion import base_rate
from errorexplorer.engine.metrics.metric import metric, share_of_loss
from errorexplorer.engine.segments.scores import names_its_clusters
from errorexplorer.engine.segments.search import FoundRule, Search
from errorexplorer.engine.segments.space import FEWEST_ROWS
from errorexplorer.engine.segments.targets import excess_targets, level_target
from errorexplorer.engine.stats.clusters import clusters_of, count_clusters
from errorexplorer.record.record import Record
from errorexplorer.selection import Selection
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected import expected_loss

Kind = Literal["biased", "noisy", "expected"]
# Rows that propose rules and rows that judge them. The second stage runs if the first finds little.
STAGES = ((25_000, 100_000), (300_000, 600_000))
_DECISIVE_MARGIN = 100
_MOST_CONFIRMED, _MOST_LEADS, _MOST_EXPECTED, _MOST_TRIES = 8, 3, 3, 14
_MOSTLY_TAKEN = 0.85
NOTABLE_EXCESS = 1.1
_NOTABLE_LIFT = 1.25
# Bias is judged against the root mean square of the segment's own residuals.
_NOTABLE_BIAS, _MAINLY_BIAS = 0.1, 0.25
# An outcome of 0 or 1 always leaves large residuals: this is a gap of at most 2 points.
_NOTABLE_GAP = 0.04
_LOW_LIFT, _TRIFLE = 0.75, 0.003
_CLEAR_T = 3
# As shared rows over all the rows of both. A bold lead is meant to sharpen another rule.
_NEAR_DUPLICATE, _SAME_RULE = 0.5, 0.75


@dataclass(frozen=True, eq=False)
class Segment:
    rule: str
    selection: Selection
    rows: Subset
    kind: Kind
    confirmed: bool
    loss: Estimate
    bias: Estimate
    expected_loss: float
    lift: float

    @property
    def excess(self) -> float:
        return self.loss.value / self.expected_loss if self.expected_loss else math.nan


def describe(
    selection: Selection,
    rule: str,
    population: Subset,
    *,
    confirmed: bool = False,
    rows: Subset | None = None,
) -> Segment:
    """Any rows as a segment of `population`."""
    rows = replace(selection.rows) if rows is None else rows
    columns = [column.reference for clause in selection.clauses for column in clause.columns]
    if clusters_of(rows.record) and names_its_clusters(rows.record, columns, count_clusters(rows)):
        rows = replace(rows, is_within_clusters=True)
    loss, bias = overall(rows, "loss"), overall(rows, "bias")
    expected = mean_of(rows, expected_loss(rows.errors))
    kind: Kind = "expected"
    if _is_biased(rows, bias, _MAINLY_BIAS):
        kind = "biased"
    elif loss.value >= NOTABLE_EXCESS * expected:
        # A classifier that errs more than its own probabilities imply has those wrong.
        kind = "biased" if rows.errors.has_probabilities else "noisy"
    lift = loss.value / everywhere if (everywhere := metric(population, "loss")) else math.nan
    return Segment(rule, selection, rows, kind, confirmed, loss, bias, expected, lift)


def _is_biased(rows: Subset, bias: Estimate, least_share: float) -> bool:
    is_clear = rows.on_outcome or abs(bias.t) >= _CLEAR_T
    return (
        is_clear and rows.errors.has_bias and abs(bias.value) >= least_share * metric(rows, "rmse")
    )


@remember()
@one_blas_thread()
def find_segments(within: Selection) -> list[Segment]:
    """Confirmed failures, then where the error merely sits, then leads."""
    rows = within.rows
    if not rows.weight:
        return []
    if within.record.unthresholded:
        return _at_threshold(within)
    if not metric(rows, "loss"):
        return []
    for proposing, judging in STAGES:
        search = Search(rows, proposing, judging, partial(excess_targets, rows.errors))
        failures = list(_failures(within, search))
        if len(rows) <= 2 * proposing or any(margin > _DECISIVE_MARGIN for margin, _ in failures):
            break
    segments = [segment for _, segment in failures]
    confirmed = sorted((each for each in segments if each.confirmed), key=_severity, reverse=True)
    leads = [each for each in segments if not each.confirmed]
    bold = [_segment(within, found) for found in islice(search.bold_leads(), _MOST_LEADS)]
    bold = [
        each
        for each in bold
        if each.excess >= NOTABLE_EXCESS and not _repeats(each, segments, _SAME_RULE)
    ]
    hard = _hard_rows(within, search, confirmed)
    leads = [
        each
        for each in bold + leads
        if len(each.rows) >= FEWEST_ROWS / 2 and not _repeats(each, hard, _SAME_RULE)
    ]
    return confirmed + hard + leads[: _MOST_LEADS + 1]


def _at_threshold(within: Selection) -> list[Segment]:
    """The same rules with new figures, so that the table holds still while the threshold moves."""
    record, found = within.record, []
    for each in find_segments(Selection.from_stored(record.origin, within.stored)):
        selection = Selection.from_stored(record, each.selection.stored)
        # The rules name features alone, but `within` may name the predicted label.
        same = None if within.clauses else Subset(record, each.rows.mask, unthresholded=each.rows)
        moved = describe(selection, each.rule, within.rows, confirmed=each.confirmed, rows=same)
        found.append(replace(moved, kind=each.kind))
    return found


def _severity(segment: Segment) -> float:
    """The excess that the interval vouches for, so that a small segment leads only if far worse."""
    if segment.rows.errors.has_probabilities:
        beyond = (
            (segment.loss.low - segment.expected_loss) / (segment.loss.value or 1) * _NOTABLE_BIAS
        )
        return max(segment.bias.low, -segment.bias.high, beyond)
    return segment.loss.low / segment.expected_loss if segment.loss.low > 0 else 0


def _segment(within: Selection, found: FoundRule) -> Segment:
    rule = Selection.from_stored(within.record, found.clauses)
    confirmed = found.margin >= 0 and not within.rows.on_outcome
    return describe(within.narrowed(rule), rule.text, within.rows, confirmed=confirmed)


def _failures(within: Selection, search: Search) -> Iterator[tuple[float, Segment]]:
    errors = within.record.errors
    kept: list[Segment] = []
    leads = 0
    for found in islice(search.run(search.targets), _MOST_TRIES):
        segment = _segment(within, found)
        # The search ran on a bounded score. The claim must hold in the target's own units too.
        if found.target == "bias":
            is_real = _is_biased(
                segment.rows, segment.bias, _NOTABLE_GAP if errors.labels else _NOTABLE_BIAS
            )
            is_real &= errors.residual[found.new_rows].sum() * segment.bias.value > 0
            is_real &= bool(errors.labels) or not _is_trifling(segment, within.rows)
            segment = replace(segment, kind="biased")
        else:
            is_real = segment.excess >= NOTABLE_EXCESS
            is_real &= (
                errors.loss[found.new_rows].sum() > expected_loss(errors)[found.new_rows].sum()
            )
        if is_real and not _repeats(segment, kept):
            kept.append(segment)
            yield found.margin, segment
        leads += found.margin < 0
        if leads == _MOST_LEADS or len(kept) - leads >= _MOST_CONFIRMED:
            return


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
    if np.quantile(expected, 0.95) <= _NOTABLE_LIFT * expected.mean():
        return []
    kept: list[Segment] = []
    target, high = level_target(errors, search.at), _NOTABLE_LIFT * metric(within.rows, "loss")
    for found in chain(islice(search.run([target]), 1), search.single_conditions(target)):
        # Judged on the sample first: most candidates are the same rows by another name.
        taken = (each.rows.as_mask()[found.new_rows].mean() for each in kept)
        if (
            found.margin < 0
            or errors.loss[found.new_rows].mean() < high
            or any(share > _MOSTLY_TAKEN for share in taken)
        ):
            continue
        segment = _segment(within, found)
        is_failure = segment.loss.low > _NOTABLE_LIFT * segment.expected_loss
        is_hard = segment.expected_loss >= high and (
            errors.has_probabilities or segment.excess < _NOTABLE_LIFT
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


def _metric_of(key: str, segment: Segment) -> float:
    return metric(segment.rows, key)


def segment_table(record: Record, segments: list[Segment]) -> pd.DataFrame:
    fields: dict[str, tuple[Callable[[Segment], object], Any]] = {
        "rule": (lambda each: each.rule, str),
        "rows": (lambda each: len(each.rows), int),
        "units": (lambda each: count_clusters(each.rows), int),
        "share_of_loss": (lambda each: share_of_loss(each.rows), float),
        "loss": (lambda each: each.loss.value, float),
        "loss_low": (lambda each: each.loss.low, float),
        "loss_high": (lambda each: each.loss.high, float),
        "median_error": (lambda each: metric(each.rows, "median_error"), float),
        "expected_loss": (lambda each: each.expected_loss, float),
        "lift": (lambda each: each.lift, float),
        "excess": (lambda each: each.excess, float),
        "bias": (lambda each: each.bias.value, float),
        "kind": (lambda each: each.kind, str),
        "confirmed": (lambda each: each.confirmed, bool),
        "selection": (lambda each: each.selection.stored, object),
    }
    if record.errors.labels:
        del fields["median_error"]
        fields["base_rate"] = (lambda each: base_rate(each.rows), float)
        for key in ("precision", "recall", "auc"):
            fields[key] = (partial(_metric_of, key), float)
    return pd.DataFrame(
        {
            name: pd.Series(list(map(read, segments)), dtype=dtype)
            for name, (read, dtype) in fields.items()
        }
    )
