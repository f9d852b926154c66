"""The plainest faults: a few rows, one value or one level that hold much of the error."""

from collections.abc import Iterator

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Mask
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Level, Levels
from errorexplorer.engine.aggregate.binning import MOST_BARS
from errorexplorer.engine.aggregate.sums import Term, mean_of, sums_by
from errorexplorer.engine.explain.suspects import codes_at_the_ends
from errorexplorer.engine.findings.finding import Finding, finder
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.segments.segment import Segment
from errorexplorer.engine.stats.groups import groups_of
from errorexplorer.engine.stats.verdict_thresholds import FINDING_ALPHA
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.stored import StoredClause
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import expected_loss

_FEWEST_ROWS = 20
_MOST = 0.5
# How many times the next error the last of a few must be. Under Student's t with 3 degrees of
# freedom, chance gives either in under 0.3% of tables.
_LONE_GAP = 7
_SHARED_GAP = 3
_FEW_SHARE = 0.02
_MOST_FEW = 1_000
_CODE_EXCESS = 3
# The worst of many levels: its share of the loss, and that over the expected.
_LEVEL_SHARE = 0.05
_LEVEL_EXCESS = 3
_FEWEST_OF_A_LEVEL = 4


@finder("amounts")
def plain_faults(within: Selection) -> list[Finding]:
    """Each on rows that no earlier one has named."""
    rows = within.rows
    if len(rows) < _FEWEST_ROWS or not metric(rows, "rmse"):
        return []
    found: list[Finding] = []
    named: Mask | None = None
    for finding in (*_coded_targets(within), *_wild_predictions(within), *_few_rows(within)):
        mask = Selection.from_stored(within.record, finding.selection).rows.as_mask()
        if named is None or np.mean(named[mask]) < _MOST:
            found.append(finding)
            named = mask if named is None else named | mask
    return found


def _share_of_squares(some: Subset, rows: Subset) -> float:
    return (
        metric(some, "mse") * some.weight / (metric(rows, "mse") * rows.weight)
        if some.weight
        else 0
    )


def _holding(some: Subset, rows: Subset) -> str:
    return f"{text.percent(_share_of_squares(some, rows))} of the squared error"


def _coded_targets(within: Selection) -> Iterator[Finding]:
    record = within.record
    rows = within.rows
    for value in codes_at_the_ends(record.derived["actual"].numbers, rows):
        clause = {"column": {"derived": "actual"}, "ranges": [{"low": value, "high": value}]}
        selection = within.narrowed(Selection.from_stored(record, [clause]))
        coded = selection.rows
        shown = text.exact(value)
        others = rows.narrowed(~coded.as_mask())
        claim = f"The target is {shown} in {text.count(len(coded), 'row')}"
        if metric(coded, "mae") > _CODE_EXCESS * metric(others, "mae"):
            yield Finding(
                f"{claim}, far from all its other "
                f"values, which looks like a code for unknown. That is {_holding(coded, rows)}.",
                f"If {shown} is no real value, leave these rows out, here and in training.",
                selection.stored,
                headline=f"{claim}: a code for unknown?",
            )


def _wild_predictions(within: Selection) -> Iterator[Finding]:
    """Further outside the actual values than those span."""
    record = within.record
    rows = within.rows
    low, high = record.derived["actual"].numbers.extent
    predicted = record.derived["predicted"].numbers
    floor, ceiling = low - (high - low), high + (high - low)
    if low == high or (floor <= predicted.extent[0] and predicted.extent[1] <= ceiling):
        return
    wild = rows.narrowed((predicted.data < floor) | (predicted.data > ceiling))
    if not 0 < len(wild) < _MOST * len(rows):
        return
    furthest = max(wild.take(predicted.data).tolist(), key=lambda value: abs(value - low))
    count = text.count(len(wild), "prediction")
    yield Finding(
        f"{count} {'lies' if len(wild) == 1 else 'lie'} far beyond any actual value, as far as "
        f"{text.number(furthest)}. That is {_holding(wild, rows)}.",
        "Look for an extreme feature in these rows, which the model extrapolates from.",
        [store_rows(record, wild.as_mask(), "far-out predictions", outcome=False)],
        headline=f"{count} far beyond any actual value: {_holding(wild, rows)}",
    )


@remember()
def dominant_rows(rows: Subset) -> Subset | None:
    """A few rows whose errors stand far above all the others, and are most of the squared error."""
    sizes = np.abs(rows.residual if rows.weights is None else rows.residual * np.sqrt(rows.weights))
    most = min(max(int(_FEW_SHARE * len(sizes)), 1), _MOST_FEW)
    total = float(sizes @ sizes)
    if len(sizes) < _FEWEST_ROWS or most * sizes.max() ** 2 < _MOST * total or not total:
        return None
    top = np.sort(np.partition(sizes, -most - 1)[-most - 1 :])[::-1]
    gaps = np.r_[_LONE_GAP, np.full(most - 1, _SHARED_GAP)]
    stands_apart = (top[:-1] > gaps * top[1:]) & ((top[:-1] ** 2).cumsum() > _MOST * total)
    # Beside rows with no error at all, any error would stand apart.
    stands_apart &= top[1:] > 0
    if not stands_apart.any():
        return None
    return rows.narrowed(rows.widen(sizes >= top[int(stands_apart.argmax())]))


def largest_errors(few: Subset) -> list[StoredClause]:
    return [store_rows(few.record, few.as_mask(), "the largest errors")]


def _few_rows(within: Selection) -> Iterator[Finding]:
    rows = within.rows
    # A few large claims, or a few rows far above a quantile, are what such a model expects.
    if rows.task.leads_with_bias:
        return
    if (few := dominant_rows(rows)) is None:
        return
    others = rows.narrowed(~few.as_mask())
    verb = "holds" if len(few) == 1 else "hold"
    claim = f"{text.count(len(few), 'row')} {verb} {_holding(few, rows)}"
    yield Finding(
        f"{claim}. Without {'it' if len(few) == 1 else 'them'}, RMSE is "
        f"{text.number(metric(others, 'rmse'))} and not {text.number(metric(rows, 'rmse'))}.",
        "Check these rows' target and features for a slip.",
        largest_errors(few),
        headline=claim,
    )


def worst_levels(within: Selection, told: list[Segment]) -> Iterator[Finding]:
    """Of columns with too many levels for a bar each, unless a rule has named that level alone."""
    record = within.record
    if record.task.leads_with_bias:
        return
    groups = groups_of(within.record)
    columns = dict.fromkeys([*record.explanatory, *filter(None, [groups])])
    named = {
        (clause.column, clause.levels[0])
        for segment in told
        for clause in segment.selection.clauses
        if isinstance(clause, ColumnClause) and len(clause.levels) == 1
    }
    many = [
        column
        for column in columns
        if column.reference
        and isinstance(column.values, Levels)
        and len(column.values.levels) > MOST_BARS
    ]
    for column in many:
        if finding := _worst_level(within, column, named, len(many)):
            yield finding
            return


def _worst_level(
    within: Selection, column: Column, named: set[tuple[Column, Level]], columns: int
) -> Finding | None:
    from scipy.special import bdtrc

    rows = within.rows
    values = column.values
    errors = within.record.errors
    assert isinstance(values, Levels)
    total = metric(rows, "loss") * rows.weight
    shifted = values.codes.astype(np.min_scalar_type(len(values.levels) + 1)) + 1
    losses = sums_by(rows, shifted, len(values.levels) + 1, Term(errors.loss))[1:]
    code = int(losses.argmax())
    if losses[code] < _LEVEL_SHARE * total or (column, values.levels[code]) in named:
        return None
    own = rows.narrowed(values.codes == code)
    expected = mean_of(own, expected_loss(errors))
    if len(own) < _FEWEST_OF_A_LEVEL or not metric(own, "loss") > _LEVEL_EXCESS * expected:
        return None
    # Counted, so that one wild row cannot make its level the worst.
    is_far = errors.loss > _LEVEL_EXCESS * expected_loss(errors)
    chance = bdtrc(int(own.take(is_far).sum()) - 1, len(own), float(rows.take(is_far).mean()))
    if chance * len(values.levels) * columns > FINDING_ALPHA:
        return None
    clause: StoredClause = {"column": column.stored_name, "levels": [values.levels[code]]}
    return Finding(
        f"Of the {np.count_nonzero(values.counts):,} levels of {column.title}, "
        f"{values.describe(values.levels[code])} holds the most error: "
        f"{text.percent(losses[code] / total)} of it in {text.count(len(own), 'row')}, "
        f"{text.times(metric(own, 'loss') / expected)} the expected.",
        "Read its rows, and look for what sets it apart from the other levels.",
        [*within.stored, clause],
    )
