"""A list of clauses, bound to one Record."""

import copy
import json
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

from numpy.typing import ArrayLike

from errorexplorer._utils.results import ResultOwner, refers_back, remember
from errorexplorer._utils.schema import conform
from errorexplorer.record.record import Record
from errorexplorer.selection import query
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.polygon import PolygonClause
from errorexplorer.selection.row_set import RowSetClause
from errorexplorer.selection.stored import Clauses, StoredClause
from errorexplorer.selection.subset import Subset, all_rows

Within = Sequence[Mapping[str, Any]] | Mapping[str, Any] | str | ArrayLike | None
"""A stored selection, a boolean mask, a pandas query string, or None for all rows."""


def bind_clause(record: Record, stored: Any) -> Clause:
    if "column" in stored:
        return ColumnClause(record, stored)
    if "polygon" in stored:
        return PolygonClause(record, stored)
    return RowSetClause(record, stored)


@refers_back("record")
@dataclass(frozen=True, eq=False)
class Selection(ResultOwner):
    record: Record
    clauses: tuple[Clause, ...] = ()
    is_incremental: bool = False

    @classmethod
    def from_stored(cls, record: Record, stored: object) -> "Selection":
        clauses = conform(stored, list[StoredClause], "selection")
        bound = tuple(bind_clause(record, clause) for clause in clauses)
        return cls(record, bound) if bound else everything(record)

    @classmethod
    def from_any(cls, record: Record, what: Within) -> "Selection":
        """The same clauses as a recent call's give the same object, with its finished work."""
        if what is None:
            return everything(record)
        stored: object
        if isinstance(what, str):
            stored = [query.from_query(record, what)]
        elif isinstance(what, dict):
            stored = [what]
        elif isinstance(what, list | tuple) and (not what or isinstance(what[0], dict)):
            stored = what
        else:
            stored = [query.from_mask(record, what)]
        return _recent(record, json.dumps(conform(stored, list[StoredClause], "selection")))

    def check_unedited(self) -> None:
        self.record.data.check_unedited(
            column for clause in self.clauses for column in clause.columns
        )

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
        return _rows_of(self.record, self.clauses, self.is_incremental)

    def without(self, unwanted: Callable[[Clause], bool]) -> "Selection":
        rest = tuple(clause for clause in self.clauses if not unwanted(clause))
        return self if len(rest) == len(self.clauses) else replace(self, clauses=rest)

    @property
    def untagged(self) -> "Selection":
        """A view ignores its own clauses. These belong to none, and so filter every chart."""
        stored = [{key: clause[key] for key in clause if key != "view"} for clause in self.stored]  # type: ignore[literal-required]
        return Selection.from_stored(self.record, stored)

    def narrowed(self, rule: "Selection") -> "Selection":
        return Selection(self.record, self.clauses + rule.clauses)

    def replacing(self, old: Callable[[Clause], bool], new: Clauses) -> "Selection":
        """With `new` where the `old` clauses stood, so that the others keep their places."""
        at = next((at for at, clause in enumerate(self.clauses) if old(clause)), len(self.clauses))
        rest = self.without(old).clauses
        added = Selection.from_stored(self.record, new).clauses
        return Selection(self.record, (*rest[:at], *added, *rest[at:]), is_incremental=True)


@remember()
def everything(record: Record) -> Selection:
    """Always the same object, so that what is worked out for all rows is worked out once."""
    return Selection(record)


@remember(last=4)
def _recent(record: Record, clauses: str) -> Selection:
    return Selection.from_stored(record, json.loads(clauses))


# The clauses that an edit leaves alone keep their rows, and all that was worked out from those.
@remember(last=4)
def _rows_of(record: Record, clauses: tuple[Clause, ...], is_incremental: bool) -> Subset:
    mask = reduce(operator.and_, (clause.mask for clause in clauses))
    on_outcome = any(clause.on_outcome for clause in clauses)
    return Subset(record, mask, on_outcome, is_incremental=is_incremental)
