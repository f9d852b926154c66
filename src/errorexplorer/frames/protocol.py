"""Every message between the kernel and the browser.

js/protocol.ts is generated from this file: `python js/write_protocol.py`. Columns travel as
their place in `Record.columns`, and every figure as finished text or as geometry.
"""

from typing import Any, Literal, NotRequired, TypedDict

from errorexplorer.charts.bar_series import BarMeasure
from errorexplorer.charts.bars import BarChart

Span = tuple[float, float]
Point = tuple[float, float]
Channel = Literal["x", "y", "colour"]
CardKind = Literal["plot", "deciles", "rows", "listing", "grid"]
ControlKind = Literal["slider", "number", "switch", "menu", "button"]
Tone = Literal["accent", "alert", "badge"]


# From the browser: gestures, which change the screen.


class Brush(TypedDict):
    type: Literal["brush"]
    view: str
    x: Span
    y: Span


class Lasso(TypedDict):
    type: Literal["lasso"]
    view: str
    points: list[Point]


class Zoom(TypedDict):
    type: Literal["zoom"]
    view: str
    to: tuple[Span, Span] | None


class Encode(TypedDict):
    type: Literal["encode"]
    view: str
    channel: Channel
    column: int | None


class ChooseBars(TypedDict):
    type: Literal["bars"]
    column: int
    first: int
    last: int
    mode: Literal["click", "drag", "toggle"]


class ArrangeBars(TypedDict):
    type: Literal["arrange_bars"]
    measure: BarMeasure | None
    search: str | None
    page: int | None


class ArrangeRows(TypedDict):
    type: Literal["arrange_rows"]
    sort: str | None
    page: int | None
    column_page: int | None


class Pick(TypedDict):
    type: Literal["pick"]
    rows: list[int]
    leave_out: bool


class Remove(TypedDict):
    """By its words, not its place: the list may have changed while the click waited."""

    type: Literal["remove"]
    chip: str


class Clear(TypedDict):
    type: Literal["clear"]


class Undo(TypedDict):
    type: Literal["undo"]
    again: bool
    """True to redo."""


class Open(TypedDict):
    type: Literal["open"]
    slot: Literal["page", "topic", "panel"]
    key: str


class Complete(TypedDict):
    """Asks for what the first paint left out."""

    type: Literal["complete"]


class Work(TypedDict):
    type: Literal["work"]
    goes_on: bool


class SortListing(TypedDict):
    type: Literal["sort"]
    view: str
    key: str


class ChooseLine(TypedDict):
    type: Literal["line"]
    view: str
    key: str


class ChooseCells(TypedDict):
    type: Literal["cells"]
    view: str
    rows: tuple[int, int]
    columns: tuple[int, int]


class Keep(TypedDict):
    type: Literal["keep"]
    name: str


class Forget(TypedDict):
    type: Literal["forget"]
    name: str


class SetControl(TypedDict):
    type: Literal["set"]
    key: str
    value: float


class Tap(TypedDict):
    """A click: on a mark it selects, and elsewhere it clears the plot's brush."""

    type: Literal["tap"]
    view: str
    at: Point
    reach: Point


Gesture = (
    Brush
    | Lasso
    | Zoom
    | Encode
    | ChooseBars
    | ArrangeBars
    | ArrangeRows
    | Pick
    | Remove
    | Clear
    | Undo
    | Open
    | Complete
    | Work
    | SortListing
    | ChooseLine
    | ChooseCells
    | Tap
    | Keep
    | Forget
    | SetControl
)


# From the browser: questions, which change nothing.


class Hover(TypedDict):
    type: Literal["hover"]
    view: str
    at: Point
    reach: Point


class AskCode(TypedDict):
    type: Literal["code"]


class AskCsv(TypedDict):
    """`download` is null for the first part, which fixes the rows of all the later ones."""

    type: Literal["csv"]
    download: str | None


class AskPlotly(TypedDict):
    """For a page that cannot reach the widget which brings plotly.js."""

    type: Literal["plotly"]


Question = Hover | AskCode | AskCsv | AskPlotly


class Request(TypedDict):
    id: str
    body: Gesture | Question
    continues: NotRequired[bool]
    """Whether the last gesture was an earlier step of the same drag."""


# From the kernel: answers.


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


# From the kernel: what to paint.


class Metric(TypedDict):
    name: str
    help: str
    all: str
    selected: str | None


class Header(TypedDict):
    title: str
    facts: list[str]
    metrics: list[Metric]
    summary: str
    chips: list[str]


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


# In a saved report: all that the kernel would have answered.


class Order(TypedDict):
    """The lines' places after a first click on a heading, and after a second."""

    first: list[int]
    second: list[int]
    starts_high: bool


class SavedListing(TypedDict):
    listing: Listing
    leads_to: list[int | None]
    """For each line, the view that a click on it opens."""
    orders: dict[str, Order]


class SavedRows(TypedDict):
    headings: list[Heading]
    rows: list[Row]
    orders: dict[str, Order]
    per_page: int
    note: str


class SavedView(TypedDict):
    """The page under one selection."""

    frame: Frame
    deciles: dict[str, list[Deciles]]
    """The pages of each measure."""
    listings: dict[str, SavedListing]
    has_row: list[bool]
    """For each of the saved rows, whether it is selected."""
    row_pagers: list[Pager]


class Report(TypedDict):
    backdrop: Backdrop
    views: list[SavedView]
    """The first is of all rows."""
    start: int
    rows: SavedRows | None
    cards: list[RowCard]
    is_banded: list[bool]
    """Whether each of the scatter's axes has a band for each level."""
