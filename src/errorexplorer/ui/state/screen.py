"""Everything that decides what is on screen. Immutable, so a failed gesture changes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from errorexplorer.charts.bar_series import BarMeasure
from errorexplorer.charts.cloud import Viewport
from errorexplorer.data.columns import Column
from errorexplorer.engine.compare.other_model import OtherModel
from errorexplorer.engine.diagnostics.refit import Refit
from errorexplorer.record.record import Record
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.stored import Clauses, tagged_with
from errorexplorer.selection.subset import Subset
from errorexplorer.ui.protocol.frames import Pager, Picker
from errorexplorer.ui.protocol.requests import Channel
from errorexplorer.ui.state.history import History, Outline, Step
from errorexplorer.ui.state.job import Job


@dataclass(frozen=True)
class PlotSettings:
    """Columns by their place in `Record.columns`; None for the plot's default."""

    x: int | None = None
    y: int | None = None
    colour: int | None = None
    viewport: Viewport | None = None


@dataclass(frozen=True)
class BarSettings:
    measure: BarMeasure | None = None
    """None for the one that the task leads with."""
    search: str = ""
    page: int = 0


@dataclass(frozen=True)
class RowSettings:
    sort: str = "loss"
    descending: bool = True
    page: int = 0
    column_page: int = 0


@dataclass(frozen=True)
class Screen:
    selection: Selection
    record: Record = field(init=False)
    """Held here, since a selection does not keep its record alive."""
    plots: Mapping[str, PlotSettings] = field(default_factory=dict)
    outlines: Mapping[str, Outline] = field(default_factory=dict)
    bars: BarSettings = BarSettings()
    rows: RowSettings = RowSettings()
    panel: str = "segments"
    sorts: Mapping[str, tuple[str, bool]] = field(default_factory=dict)
    searched: Selection | None = None
    """The rows that the Segments table was asked to search, if not all."""
    kept: Mapping[str, Selection] = field(default_factory=dict)
    page: str = "explore"
    topic: str | None = None
    settings: Mapping[str, float] = field(default_factory=dict)
    refit: tuple[str, Refit] | None = None
    """The rows left out, in words, and the result."""
    other_model: OtherModel | None = None
    job: Job | None = None
    before_folds: "Screen | None" = None
    """The screen of training errors that a cross-validation has replaced."""
    history: History = field(default_factory=History)
    is_first_paint: bool = False
    """On a large table the charts are painted before the search has run."""
    audience: Literal["user", "saved notebook", "report"] = "user"

    def __post_init__(self) -> None:
        object.__setattr__(self, "record", self.selection.record)

    @property
    def is_shared(self) -> bool:
        """For a file, which names no value that few people have."""
        return self.audience != "user"

    @property
    def is_report(self) -> bool:
        return self.audience == "report"

    def clauses_of(self, view: str) -> list[Clause]:
        return [clause for clause in self.selection.clauses if clause.view == view]

    def rows_for(self, *views: str) -> Subset:
        """A view obeys every clause but its own."""
        return self.selection.without(lambda clause: clause.view in views).rows

    def selecting(self, selection: Selection) -> "Screen":
        return replace(self, selection=selection, rows=replace(self.rows, page=0))

    def filtering(self, view: str, clauses: Clauses) -> "Screen":
        """With these as the view's clauses."""
        tagged = tagged_with(view, clauses)
        return self.selecting(self.selection.replacing(lambda clause: clause.view == view, tagged))

    def toggling(self, view: str, clauses: Clauses) -> "Screen":
        """As `filtering`, but the same choice a second time clears it."""
        own = [clause.stored for clause in self.clauses_of(view)]
        return self.filtering(view, [] if own == tagged_with(view, clauses) else clauses)

    def undone(self, *, again: bool = False) -> "Screen":
        """With the selection before this one or, `again`, the one that was undone."""
        move = self.history.redone if again else self.history.undone
        history, step = move(self._step, self.record)
        selection = Selection.from_stored(self.record, step.clauses)
        return replace(self.selecting(selection), history=history, outlines=step.outlines)

    @property
    def _step(self) -> Step:
        return Step([clause.stored for clause in self.selection.clauses], self.outlines)

    def following(self, before: "Screen", *, continues: bool = False) -> "Screen":
        """With the change of selection since `before`, if any, as a step to undo."""
        if self.history is not before.history:
            return self
        history = self.history.noting(before._step, self._step, continues=continues)
        return replace(self, history=history)

    def with_threshold(self, threshold: float | None) -> "Screen":
        return self.moved_to(self.record.with_threshold(threshold))

    def moved_to(self, record: Record) -> "Screen":
        """The same selection and settings, on a record with the same rows."""

        def moved(selection: Selection) -> Selection:
            return Selection.from_any(record, selection.stored)

        kept = {name: moved(selection) for name, selection in self.kept.items()}
        searched = self.searched and moved(self.searched)
        return replace(self, selection=moved(self.selection), kept=kept, searched=searched)

    def column(self, place: int) -> Column:
        if not 0 <= place < len(self.record.columns.all):
            raise ValueError(f"There is no column number {place}.")
        return self.record.columns.all[place]


def between(ends: tuple[int, int], count: int) -> list[int]:
    """The places from one end to the other, among `count`."""
    return list(range(max(min(ends), 0), min(max(ends) + 1, count)))


def picker(
    record: Record, channel: Channel, chosen: Column | None, choices: Sequence[Column]
) -> Picker:
    place = {column: at for at, column in enumerate(record.columns.all)}
    return {
        "channel": channel,
        "chosen": None if chosen is None else place[chosen],
        "choices": [
            {"column": place[column], "title": record.columns.title(column)} for column in choices
        ],
    }


def paged(total: int, size: int, page: int) -> tuple[slice, Pager]:
    """The nearest page that exists."""
    pages = max(-(-total // size), 1)
    page = min(max(page, 0), pages - 1)
    start, stop = page * size, min((page + 1) * size, total)
    label = f"{start + 1:,}–{stop:,} of {total:,}" if total else "0 of 0"
    return slice(start, stop), {"page": page, "pages": pages, "label": label}
