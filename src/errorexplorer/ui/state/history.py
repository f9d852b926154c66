"""Undo and redo, for the selection."""

from collections.abc import Mapping
from dataclasses import dataclass

from errorexplorer.record.record import Record
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.stored import StoredClause
from errorexplorer.ui.protocol.requests import Point

_MOST_STEPS = 50


@dataclass(frozen=True)
class Outline:
    """The shape that made a clause which lists rows."""

    clause: StoredClause
    axes: tuple[str, str]
    points: tuple[Point, ...]
    is_box: bool


@dataclass(frozen=True)
class Step:
    """A selection as stored, which holds no column in memory."""

    clauses: list[StoredClause]
    outlines: Mapping[str, Outline]

    def applies_to(self, record: Record) -> bool:
        """Not if it names an added column that has since become one of another kind."""
        try:
            Selection.from_stored(record, self.clauses)
        except ValueError:
            return False
        return True


@dataclass(frozen=True)
class History:
    """The nearest step comes last in each."""

    earlier: tuple[Step, ...] = ()
    later: tuple[Step, ...] = ()
    is_open: bool = False
    """Whether the drag under way has already left its step."""

    def noting(self, before: Step, after: Step, *, continues: bool) -> "History":
        """All the steps of one drag are one step back."""
        is_open = continues and self.is_open
        if before.clauses == after.clauses:
            return History(self.earlier, self.later, is_open)
        earlier = self.earlier if is_open else (*self.earlier, before)
        return History(earlier[-_MOST_STEPS:], (), is_open=True)

    def undone(self, now: Step, record: Record) -> tuple["History", Step]:
        earlier = list(self.earlier)
        while earlier:
            if (step := earlier.pop()).applies_to(record):
                return History(tuple(earlier), (*self.later, now)), step
        return History((), self.later), now

    def redone(self, now: Step, record: Record) -> tuple["History", Step]:
        mirrored, step = History(self.later, self.earlier).undone(now, record)
        return History(mirrored.later, mirrored.earlier), step
