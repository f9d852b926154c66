"""Everything that decides what is on screen. Immutable, so a failed gesture changes nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from errorexplorer.charts.bars import BarMeasure
from errorexplorer.charts.cloud import Viewport
from errorexplorer.engine.selection import Clause, Selection
from errorexplorer.frames.protocol import Pager, Point
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.record import Record


@dataclass(frozen=True)
class PlotSettings:
    """Columns by their place in `Record.columns`; None for the plot's default."""

    x: int | None = None
    y: int | None = None
    colour: int | None = None
    viewport: Viewport | None = None
    lasso: tuple[Clause, tuple[Point, ...]] | None = None
    """The outline of a lasso whose clause lists rows, and so has no shape of its own."""


@dataclass(frozen=True)
class BarSettings:
    measure: BarMeasure = "loss"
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
    plots: Mapping[str, PlotSettings] = field(default_factory=dict)
    bars: BarSettings = BarSettings()
    rows: RowSettings = RowSettings()

    @property
    def record(self) -> Record:
        return self.selection.record

    def selecting(self, selection: Selection) -> "Screen":
        return replace(self, selection=selection, rows=replace(self.rows, page=0))

    def moved_to(self, record: Record) -> "Screen":
        """The same selection and settings, on a record with the same rows."""
        return replace(self, selection=Selection.from_stored(record, self.selection.stored))

    def column(self, place: int) -> Column:
        if not 0 <= place < len(self.record.columns):
            raise ValueError(f"There is no column number {place}.")
        return self.record.columns[place]


def paged(total: int, size: int, page: int) -> tuple[slice, Pager]:
    """The nearest page that exists."""
    pages = max(-(-total // size), 1)
    page = min(max(page, 0), pages - 1)
    start, stop = page * size, min((page + 1) * size, total)
    label = f"{start + 1:,}–{stop:,} of {total:,}" if total else "0 of 0"
    return slice(start, stop), {"page": page, "pages": pages, "label": label}
