"""The scatters that can be shown: their axes, what may replace those, and what lies over them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from errorexplorer.charts.axis import axis_of
from errorexplorer.charts.cloud import Cloud, Viewport, cloud_of
from errorexplorer.charts.figure import Trace
from errorexplorer.charts.scatter import diagonal, mean_traces, zero_line
from errorexplorer.engine.ranking import why_no_chart
from errorexplorer.engine.selection import Clause
from errorexplorer.engine.subset import Subset
from errorexplorer.frames.protocol import Channel
from errorexplorer.frames.screen import PlotSettings, Screen
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

SCATTER = "scatter"


@dataclass(frozen=True, eq=False)
class PlotKind:
    x: Column
    y: Column
    overlay: Callable[[Subset, Cloud], tuple[list[Trace], str]]
    """Traces and a caption, given the rows that the other views select."""
    choices: dict[Channel, list[Column]] = field(default_factory=dict)


@dataclass(frozen=True)
class ShownPlot:
    view: str
    kind: PlotKind
    settings: PlotSettings
    cloud: Cloud
    colour: Column | None

    def owns(self, clause: Clause) -> bool:
        return clause.view == self.view


def resolve(screen: Screen, view: str) -> ShownPlot:
    kind = _kinds(screen.record).get(view)
    if kind is None:
        raise ValueError(f"There is no plot {view!r}.")
    settings = screen.plots.get(view, PlotSettings())
    x = axis_of(kind.x if settings.x is None else screen.column(settings.x))
    y = axis_of(kind.y if settings.y is None else screen.column(settings.y))
    colour = None if settings.colour is None else screen.column(settings.colour)
    cloud = cloud_of(x, y, settings.viewport or Viewport(x.span, y.span))
    return ShownPlot(view, kind, settings, cloud, colour)


@remember()
def _kinds(record: Record) -> dict[str, PlotKind]:
    derived = record.derived
    features = [column for column in record.features if not why_no_chart(column)]
    choices: dict[Channel, list[Column]] = {
        "y": [derived[key] for key in ("residual", "absolute_error", "percent_error", "actual")],
        "x": [derived["predicted"], derived["actual"], derived["row"], *features],
        "colour": [*features, derived["loss"], derived["actual"], derived["row"]],
    }

    def overlay(rows: Subset, cloud: Cloud) -> tuple[list[Trace], str]:
        x, y = cloud.x.column, cloud.y.column
        guides = [] if y is derived["actual"] else [zero_line(cloud)]
        if y is derived["actual"] and x is derived["predicted"]:
            guides = [diagonal(cloud)]
        caption = "Line: binned mean" + " with its 95% interval" * (not rows.on_outcome)
        if x is derived["actual"]:
            caption = "Against the actual value, even a correct model's residuals slope upwards"
        return guides + mean_traces(rows, cloud), caption

    return {SCATTER: PlotKind(derived["predicted"], derived["residual"], overlay, choices)}
