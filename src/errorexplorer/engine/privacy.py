"""What leaves the kernel for a file names a value only where several people share it.

A person is a group, where the rows have groups, and otherwise a row.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Mask, Positions
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column, is_named_like_an_id
from errorexplorer.data.values import Dates, Levels, Numbers
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.stats.groups import group_codes, groups_of
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.ranges import Range
from errorexplorer.selection.row_set import RowSetClause, store_rows
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.stored import StoredRows

# The fewest rows that the segment search names a level for.
FEWEST_PEOPLE = 4
# Most values show that they are common within this many rows.
_GLANCE = 5_000
_MANY_LEVELS = 31
_PERSONAL_NAME = re.compile(
    r"e-?mail|address|phone|patient|customer|client|user|person|member|employee|subject|name",
    re.IGNORECASE,
)
_PERSON = re.compile(
    r"(patient|customer|client|user|person|member|employee|subject|first|last|full)[\W_]?(id|name)$",
    re.IGNORECASE,
)
_EMAIL = re.compile(r"\S+@\S+\.\w+")


@depends_on("columns")
def _people(record: Record) -> Positions | None:
    """The rows with no group may all be one person's."""
    codes = group_codes(record)
    column = groups_of(record)
    return codes if codes is None or column is None else np.where(column.values.missing, -1, codes)


def _is_common(record: Record, matches: Callable[[slice], Mask]) -> bool:
    """Whether enough people have a row that matches."""
    groups = _people(record)
    for rows in (slice(None, None, len(record) // _GLANCE + 1), slice(None)):
        mask = matches(rows)
        people = np.count_nonzero(mask) if groups is None else len(np.unique(groups[rows][mask]))
        if people >= FEWEST_PEOPLE:
            return True
    return False


def names_people(record: Record, column: Column) -> bool:
    """The groups, and a column that looks like the ids of people who were not declared as such."""
    return column is groups_of(record) or (column.cells is not None and _looks_personal(column))


@remember()
def _looks_personal(column: Column) -> bool:
    values = column.values
    if isinstance(values, Dates):
        return False
    if isinstance(values, Numbers):
        return (
            is_named_like_an_id(column.title)
            and len(np.unique(values.data[:_GLANCE])) > _MANY_LEVELS
        )
    if any(_EMAIL.fullmatch(str(level).strip()) for level in values.levels[:_MANY_LEVELS]):
        return True
    is_personal = is_named_like_an_id(column.title) or bool(_PERSONAL_NAME.search(column.title))
    is_person = bool(_PERSON.search(column.title))
    return is_person or (is_personal and len(values.levels) > _MANY_LEVELS)


def names_a_rare_value(clause: Clause) -> bool:
    if not isinstance(clause, ColumnClause) or clause.column.cells is None:
        return False
    record = clause.record
    values = clause.values
    if names_people(record, clause.column):
        return True
    if isinstance(values, Levels):
        # A level that no row has may be an id from another table.
        codes = [values.code_of.get(level) for level in clause.levels]
        return not all(
            code is not None and _is_common_code(record, values.codes, code) for code in codes
        )
    ends = {end for extent in clause.ranges for _, end in extent.comparisons()}
    return not all(_is_common_range(record, values, extent) for extent in clause.ranges) or any(
        _is_outermost(record, values, end) for end in ends
    )


def _is_common_code(record: Record, codes: Any, code: int) -> bool:
    return _is_common(record, lambda rows: codes[rows] == code)


def _is_common_range(record: Record, values: Numbers, extent: Range) -> bool:
    return _is_common(
        record,
        lambda rows: extent.matches(
            replace(values, data=values.data[rows], missing=values.missing[rows])
        ),
    )


def _is_outermost(record: Record, values: Numbers, end: float) -> bool:
    """Whether it is the value of one of the few lowest or highest people."""
    sides = Range(low=end), Range(high=end)
    is_inner = all(_is_common_range(record, values, side) for side in sides)
    return not is_inner and bool(Range(end, end).matches(values).any())


def singles_out(selection: Selection) -> bool:
    """Its clauses, and the bars under it, would spell out the features of a person or two."""
    if not selection.clauses or not len(selection.rows):
        return False
    return not _is_common(selection.record, selection.rows.as_mask().__getitem__)


@remember()
def is_private(rule: Selection) -> bool:
    """Whether its words must stay in the kernel."""
    return any(map(names_a_rare_value, rule.clauses)) or singles_out(rule)


def is_shareable(record: Record, finding: Finding) -> bool:
    clauses = [clause for clause in finding.selection if "column" in clause]
    return not (finding.quotes_cells or is_private(Selection.from_stored(record, clauses)))


def may_quote(clause: Clause) -> bool:
    """A query's text, like a clause on an id, may quote a cell."""
    return isinstance(clause, RowSetClause) or names_a_rare_value(clause)


def chosen_rows(count: int) -> str:
    """Stands for the words of a clause."""
    return text.count(count, "chosen row")


def anonymous(selection: Selection) -> Selection:
    """The same rows, in clauses that quote no cell."""
    record = selection.record

    def listed(mask: Mask, on_outcome: bool) -> StoredRows:
        label = chosen_rows(int(np.count_nonzero(mask)))
        return store_rows(record, mask, label, outcome=on_outcome)

    if singles_out(selection):
        rows = selection.rows
        return Selection.from_stored(record, [listed(rows.as_mask(), rows.on_outcome)])
    clauses = [
        listed(clause.mask, clause.on_outcome) if may_quote(clause) else clause.stored
        for clause in selection.clauses
    ]
    return Selection.from_stored(record, clauses)


@depends_on("columns", last=24)
def redact_bins(record: Record, binning: Binning) -> Binning:
    """With no label for a rare bar, and none for the column's least and greatest value."""
    if binning.column.cells is None:
        return binning
    bins = (
        bar
        if bar.is_missing or _is_common_code(record, binning.codes, at)
        else replace(bar, label="rare")
        for at, bar in enumerate(binning.bins)
    )
    return replace(binning, bins=tuple(bins), hides_ends=True)
