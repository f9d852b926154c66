"""Undo and redo, for the selection."""

from dataclasses import dataclass

from errorexplorer.engine.selection import Selection
from errorexplorer.engine.selection.stored import StoredClause

_MOST_STEPS = 50

_Stored = list[StoredClause]


@dataclass(frozen=True)
class History:
    """Selections as stored, which hold no rows in memory. The nearest comes last in each."""

    earlier: tuple[_Stored, ...] = ()
    later: tuple[_Stored, ...] = ()
    is_open: bool = False
    """Whether the drag under way has already left its step."""

    def noting(self, before: Selection, after: Selection, *, continues: bool) -> "History":
        """All the steps of one drag are one step back."""
        is_open = continues and self.is_open
        if _as_stored(before) == _as_stored(after):
            return History(self.earlier, self.later, is_open)
        earlier = self.earlier if is_open else (*self.earlier, _as_stored(before))
        return History(earlier[-_MOST_STEPS:], (), is_open=True)

    def undone(self, now: Selection) -> tuple["History", Selection]:
        if not self.earlier:
            return self, now
        restored = Selection.from_stored(now.record, self.earlier[-1])
        return History(self.earlier[:-1], (*self.later, _as_stored(now))), restored

    def redone(self, now: Selection) -> tuple["History", Selection]:
        mirrored, restored = History(self.later, self.earlier).undone(now)
        return History(mirrored.later, mirrored.earlier), restored


def _as_stored(selection: Selection) -> _Stored:
    return [clause.stored for clause in selection.clauses]
