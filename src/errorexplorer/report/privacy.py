"""A report names a feature's value only where several rows share it."""

from dataclasses import replace
from typing import Any

import numpy as np

from errorexplorer import text
from errorexplorer.arrays import Mask
from errorexplorer.engine.binning import Binning
from errorexplorer.engine.selection import Clause, Selection
from errorexplorer.engine.selection.column_clause import ColumnClause
from errorexplorer.engine.selection.ranges import Range
from errorexplorer.engine.selection.row_set import RowSetClause, store_rows
from errorexplorer.engine.subset import all_rows
from errorexplorer.engine.sums import sums_by
from errorexplorer.inputs.record import Record
from errorexplorer.inputs.values import Levels, Numbers
from errorexplorer.memo import remember

# The fewest that the segment search names a level for.
FEWEST_ROWS = 4


def names_a_rare_value(clause: Clause) -> bool:
    if not isinstance(clause, ColumnClause) or clause.column.cells is None:
        return False
    values = clause.column.values
    if isinstance(values, Levels):
        # A level that no row has may be an id from another table.
        return any(
            each not in values.code_of or values.counts[values.code_of[each]] < FEWEST_ROWS
            for each in clause.levels
        )
    ends = {end for each in clause.ranges for _, end in each.comparisons()}
    return any(_count(each, values) < FEWEST_ROWS for each in clause.ranges) or any(
        _is_outermost(end, values) for end in ends
    )


def _count(extent: Range, values: Numbers) -> int:
    return int(np.count_nonzero(extent.matches(values)))


def _is_outermost(end: float, values: Numbers) -> bool:
    """Whether it is the value of one of the few lowest or highest rows."""
    beyond = min(_count(Range(low=end), values), _count(Range(high=end), values))
    return beyond < FEWEST_ROWS and _count(Range(end, end), values) > 0


def singles_out(selection: Selection) -> bool:
    """Its clauses, and the bars under it, would spell out the features of a row or two."""
    return bool(selection.clauses) and 0 < len(selection.rows) < FEWEST_ROWS


def anonymous(selection: Selection) -> Selection:
    """The same rows. A query's text, like a clause on an id, may quote a cell."""
    record = selection.record

    def listed(mask: Mask, on_outcome: bool) -> dict[str, Any]:
        label = text.count(int(np.count_nonzero(mask)), "chosen row")
        return {**store_rows(record, mask), "label": label, "outcome": on_outcome}

    if singles_out(selection):
        rows = selection.rows
        return Selection.from_stored(record, [listed(rows.as_mask(), rows.on_outcome)])
    clauses = [
        listed(clause.mask, clause.on_outcome)
        if isinstance(clause, RowSetClause) or names_a_rare_value(clause)
        else clause.stored
        for clause in selection.clauses
    ]
    return Selection.from_stored(record, clauses)


@remember()
def discreet(binning: Binning, record: Record) -> Binning:
    """With no label for a rare bar, and none for the column's least and greatest value."""
    if binning.column.cells is None:
        return binning
    counts = sums_by(all_rows(record), binning.codes, len(binning))
    bins = (
        replace(each, label="rare") if count < FEWEST_ROWS and not each.is_missing else each
        for each, count in zip(binning.bins, counts, strict=True)
    )
    return replace(binning, bins=tuple(bins), hides_ends=True)
