"""A plot as it now stands: its kind, with the user's axes, colour and zoom."""

from dataclasses import dataclass

from errorexplorer.charts.axis import Axis, FixedAxis, axis_of
from errorexplorer.charts.cloud import Cloud, Viewport, cloud_of
from errorexplorer.charts.layers import Drawing, Layers
from errorexplorer.data.columns import Column
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.plot_kind import SCATTER, PlotKind
from errorexplorer.ui.components.view import DECLARED, PlotView, find_view
from errorexplorer.ui.state.history import Outline
from errorexplorer.ui.state.screen import PlotSettings, Screen


@dataclass(frozen=True)
class ShownPlot:
    view: str
    kind: PlotKind
    settings: PlotSettings
    cloud: Cloud
    colour: Column | None
    outline: Outline | None

    @property
    def axes(self) -> tuple[str, str]:
        return self.cloud.x.column.title, self.cloud.y.column.title

    def owns(self, clause: Clause) -> bool:
        return clause.view == self.view

    def layers(self, selection: Selection) -> Layers:
        context = selection.without(self.owns).rows
        return Layers(self.cloud, all_rows(selection.record), context, selection.rows)

    def draw(self, selection: Selection) -> Drawing:
        return self.kind.overlay(self.layers(selection))


def resolve(screen: Screen, view: str) -> ShownPlot:
    kind = find_view(screen, PlotView, view).build(screen)
    settings = screen.plots.get(view, PlotSettings())

    def axis(default: Column | FixedAxis, place: int | None) -> Axis:
        chosen = default if place is None else screen.column(place)
        return chosen if isinstance(chosen, FixedAxis) else axis_of(screen.record, chosen)

    x, y = axis(kind.x, settings.x), axis(kind.y, settings.y)
    colour = kind.colour if settings.colour is None else screen.column(settings.colour)
    cloud = cloud_of(screen.record, x, y, settings.viewport or Viewport(x.span, y.span))
    return ShownPlot(view, kind, settings, cloud, colour, screen.outlines.get(view))


def scatter_cloud(screen: Screen) -> Cloud | None:
    """Of the first screen's plot, where the model has one."""
    has_scatter = any(declared.key == SCATTER and declared.applies(screen) for declared in DECLARED)
    return resolve(screen, SCATTER).cloud if has_scatter else None
