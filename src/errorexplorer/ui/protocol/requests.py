"""What the browser sends. Columns travel as their place in `Record.columns`."""

from typing import Literal, NotRequired, TypedDict

from errorexplorer.charts.bar_series import BarMeasure

Span = tuple[float, float]
Point = tuple[float, float]
Channel = Literal["x", "y", "colour"]


# Gestures, which change the screen.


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


class AdvanceJob(TypedDict):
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
    | AdvanceJob
    | SortListing
    | ChooseLine
    | ChooseCells
    | Tap
    | Keep
    | Forget
    | SetControl
)


# Questions, which change nothing.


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
