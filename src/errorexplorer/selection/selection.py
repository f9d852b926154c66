"""A list of clauses, bound to one Record."""

import copy
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

from errorexplorer._utils.results import remember
from errorexplorer._utils.schema import conform
from errorexplorer.record.record import Record
from errorexplorer.selection import query
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.polygon import PolygonClause
from errorexplorer.selection.row_set import RowSetClause
from errorexplorer.selection.stored import StoredClause
from errorexplorer.selection.subset import Subset, all_rows

Within = Any
"""A stored selection, a boolean mask, a pandas query string, or None for all rows."""


def bind_clause(record: Record, stored: Any) -> Clause:
    if "column" in stored:
        return ColumnClause(record, stored)
    if "polygon" in stored:
        return PolygonClause(record, stored)
    return RowSetClause(record, stored)


@dataclass(frozen=True, eq=False)
class Selection:
    record: Record
    clauses: tuple[Clause, ...] = ()
    is_dragged: bool = False

    @classmethod
    def from_stored(cls, record: Record, stored: object) -> "Selection":
        clauses = conform(stored, list[StoredClause], "selection")
        bound = tuple(bind_clause(record, clause) for clause in clauses)
        return cls(record, bound) if bound else everything(record)

    @classmethod
    def from_any(cls, record: Record, what: Within) -> "Selection":
        if what is None:
            return everything(record)
        if isinstance(what, str):
            return cls.from_stored(record, [query.from_query(record, what)])
        if isinstance(what, dict):
            return cls.from_stored(record, [what])
        if isinstance(what, list | tuple) and (not what or isinstance(what[0], dict)):
            return cls.from_stored(record, what)
        return cls.from_stored(record, [query.from_mask(record, what)])

    def check_unedited(self) -> None:
        self.record.check_unedited(column for clause in self.clauses for column in clause.columns)

    @property
    def stored(self) -> list[StoredClause]:
        return copy.deepcopy([clause.stored for clause in self.clauses])

    @property
    def text(self) -> str:
        return " and ".join(clause.text for clause in self.clauses) or "all rows"

    @property
    def code(self) -> str:
        if len(self.clauses) < 2:
            return "df" + "".join(f"[{clause.code}]" for clause in self.clauses)
        return "df[\n    " + "\n    & ".join(clause.code for clause in self.clauses) + "\n]"

    @cached_property
    def rows(self) -> Subset:
        if not self.clauses:
            return all_rows(self.record)
        return _rows_of(self.record, self.clauses, self.is_dragged)

    def without(self, unwanted: Callable[[Clause], bool]) -> "Selection":
        rest = tuple(clause for clause in self.clauses if not unwanted(clause))
        return self if len(rest) == len(self.clauses) else replace(self, clauses=rest)

    def without_views(self, *views: str) -> "Selection":
        return self.without(lambda clause: clause.view in views)

    @property
    def untagged(self) -> "Selection":
        """A view ignores its own clauses. These belong to none, and so filter every chart."""
        stored = [{key: each[key] for key in each if key != "view"} for each in self.stored]  # type: ignore[literal-required]
        return Selection.from_stored(self.record, stored)

    def narrowed(self, rule: "Selection") -> "Selection":
        return Selection(self.record, self.clauses + rule.clauses)

    def replacing(self, old: Callable[[Clause], bool], new: list[Any]) -> "Selection":
        """With `new` where the `old` clauses stood, so that no chip moves during a drag."""
        at = next((at for at, clause in enumerate(self.clauses) if old(clause)), len(self.clauses))
        rest = self.without(old).clauses
        added = Selection.from_stored(self.record, new).clauses
        return Selection(self.record, (*rest[:at], *added, *rest[at:]), is_dragged=True)


@remember()
def everything(record: Record) -> Selection:
    """Always the same object, so that what is worked out for all rows is worked out once."""
    return Selection(record)


# The clauses that a drag leaves alone keep their rows, and with them whatever was drawn from those.
@remember(last=4)
def _rows_of(record: Record, clauses: tuple[Clause, ...], is_dragged: bool) -> Subset:
    mask = reduce(operator.and_, (clause.mask for clause in clauses))
    on_outcome = any(clause.on_outcome for clause in clauses)
    return Subset(record, mask, on_outcome, is_dragged=is_dragged)
