"""A report names a feature's value only where several rows share it."""

from dataclasses import replace

import numpy as np

from errorexplorer import text
from errorexplorer.engine.binning import Binning
from errorexplorer.engine.selection import Clause, Selection
from errorexplorer.engine.selection.column_clause import ColumnClause
from errorexplorer.engine.selection.row_set import RowSetClause, store_rows
from errorexplorer.engine.subset import all_rows
from errorexplorer.engine.sums import sums_by
from errorexplorer.inputs.record import Record
from errorexplorer.inputs.values import Levels
from errorexplorer.memo import remember

# The fewest that the segment search names a level for.
FEWEST_ROWS = 4


def names_a_rare_value(clause: Clause) -> bool:
    if not isinstance(clause, ColumnClause) or clause.column.cells is None:
        return False
    values = clause.column.values
    if isinstance(values, Levels):
        counts = [
            values.counts[values.code_of[each]] for each in clause.levels if each in values.code_of
        ]
    else:
        counts = [np.count_nonzero(each.matches(values)) for each in clause.ranges]
    return any(count < FEWEST_ROWS for count in counts)


def anonymous(selection: Selection) -> Selection:
    """The same rows. A query's text, like a clause on an id, may quote a cell."""
    record, clauses = selection.record, []
    for clause in selection.clauses:
        stored = clause.stored
        if isinstance(clause, RowSetClause) or names_a_rare_value(clause):
            label = text.count(int(np.count_nonzero(clause.mask)), "chosen row")
            stored = {
                **store_rows(record, clause.mask),
                "label": label,
                "outcome": clause.on_outcome,
            }
        clauses.append(stored)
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
