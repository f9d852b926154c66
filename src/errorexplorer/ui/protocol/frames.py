"""What the kernel sends: every figure as finished text or as geometry.

js/protocol.ts is generated from these types, the requests and the report's, by
`python js/write_protocol.py`.
"""

from typing import Any, Literal, TypedDict

from errorexplorer.charts.bar_series import BarMeasure
from errorexplorer.charts.bars import BarChart
from errorexplorer.tables.result_table import Tone
from errorexplorer.ui.protocol.requests import Channel, Point, Span

CardKind = Literal["plot", "deciles", "rows", "listing", "grid"]
ControlKind = Literal["slider", "number", "switch", "menu", "button"]


# Answers to questions.


class RowCard(TypedDict):
    at: Point
    title: str
    details: list[tuple[str, str]]


class CsvPart(TypedDict):
    """The bytes travel as the message's buffer."""

    download: str
    progress: float


class Failure(TypedDict):
    message: str
    traceback: str


class Reply(TypedDict):
    id: str
    answer: RowCard | CsvPart | str | None
    failure: Failure | None


# What to paint.


class HeaderMetric(TypedDict):
    name: str
    help: str
    all: str
    selected: str | None


class Choice(TypedDict):
    column: int
    title: str


class Picker(TypedDict):
    channel: Channel
    chosen: int | None
    choices: list[Choice]


class Swatch(TypedDict):
    colour: str
    label: str


class Raster(TypedDict):
    width: int
    height: int
    shades: int
    all: bytes


class PlotBackdrop(TypedDict):
    """What a brush cannot change."""

    title: str
    help: str | None
    selects: Literal["areas", "ranges", "nothing"]
    x: Span
    y: Span
    drawn: tuple[Span, Span]
    """What the points and the raster cover. A saved report zooms without drawing them again."""
    bulk: tuple[Span, Span] | None
    """Where a few far rows squeeze the others, the view that leaves them out."""
    zoomed: bool
    pickers: list[Picker]
    points: bytes
    raster: Raster | None
    legend: list[Swatch]
    point_colours: bytes | None


class Plot(TypedDict):
    figure: dict[str, Any]
    description: str
    caption: str
    outline: list[Point] | None
    is_box: bool
    point_states: bytes
    """For each point: 0 filtered out by other views, 1 outside this brush, 2 selected."""
    context: bytes | None
    selected: bytes | None
    colours: bytes | None


class Decile(TypedDict):
    column: int
    title: str
    chart: BarChart
    chosen: list[int] | None


class Pager(TypedDict):
    page: int
    pages: int
    label: str


class Deciles(TypedDict):
    measure: BarMeasure
    measures: list[tuple[BarMeasure, str, str]]
    """Each with its name and its meaning."""
    highlight: str
    """What a marked bar is."""
    is_split: bool
    beside: str | None
    """What the second mark on each bar stands for."""
    search: str
    pager: Pager
    charts: list[Decile]
    has_intervals: bool
    note: str | None


class Heading(TypedDict):
    key: str
    title: str
    help: str | None
    numeric: bool
    sorted: Literal["ascending", "descending"] | None


class Row(TypedDict):
    position: int
    cells: list[str | None]
    """Null where missing."""
    bar: float | None
    at: Point | None


class Rows(TypedDict):
    headings: list[Heading]
    rows: list[Row]
    pager: Pager
    column_pager: Pager
    note: str | None


class Cell(TypedDict):
    text: str
    note: str | None
    meter: float | None
    tone: Tone | None
    help: str | None
    spark: list[list[float]] | None


class Line(TypedDict):
    key: str
    cells: list[Cell]
    section: str | None
    selects: bool
    current: bool
    removable: bool


class Listing(TypedDict):
    headings: list[Heading]
    lines: list[Line]
    message: str | None
    caption: str | None


class GridCell(TypedDict):
    text: str
    note: str
    value: float
    heat: float
    is_error: bool
    faint: bool
    chosen: bool
    details: list[tuple[str, str]]


class Grid(TypedDict):
    down: str
    across: str
    rows: list[str]
    columns: list[str]
    cells: list[list[GridCell | None]]
    pickers: list[Picker]
    caption: str


class Tab(TypedDict):
    key: str
    title: str
    help: str | None
    alarm: bool


class ControlState(TypedDict):
    kind: ControlKind
    key: str
    label: str
    value: float
    limits: tuple[float, float, float]
    readout: str
    options: list[str]
    mark: float | None
    enabled: bool


class CardState(TypedDict):
    kind: CardKind
    view: str
    title: str
    help: str | None
    controls: list[ControlState]


class Header(TypedDict):
    title: str
    facts: list[str]
    metrics: list[HeaderMetric]
    summary: str
    actions: list[ControlState]
    chips: list[str]


class JobState(TypedDict):
    name: str
    progress: float


class Verdict(TypedDict):
    badge: str | None
    is_alarm: bool
    text: str
    advice: str


class Answered(TypedDict):
    id: str
    milliseconds: int
    """The kernel's time, by which the browser paces a drag."""
    revision: int
    """How many times a gesture has changed the selection."""


class Frame(TypedDict):
    answers: Answered | None
    """The request that led to this frame."""
    selected_rows: int
    is_partial: bool
    header: Header
    can_undo: bool
    can_redo: bool
    page: str
    pages: list[Tab]
    topic: str | None
    topics: list[Tab]
    verdict: Verdict | None
    controls: list[ControlState]
    cards: list[CardState]
    placeholder: str | None
    job: JobState | None
    panel: CardState
    panels: list[Tab]
    plots: dict[str, Plot]
    deciles: Deciles | None
    rows: Rows | None
    listings: dict[str, Listing]
    grids: dict[str, Grid]


class Backdrop(TypedDict):
    plots: dict[str, PlotBackdrop]
