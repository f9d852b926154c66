"""A plot as it now stands: its kind, with the user's axes, colour and zoom."""

from collections.abc import Callable
from dataclasses import dataclass

from errorexplorer.charts.axis import Axis, FixedAxis, axis_of
from errorexplorer.charts.cloud import Cloud, Viewport, cloud_of
from errorexplorer.charts.layers import Drawing, Layers
from errorexplorer.data.columns import Column
from errorexplorer.selection import Clause, Selection
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.plot_kind import SCATTER, PlotKind
from errorexplorer.ui.state.history import Outline
from errorexplorer.ui.state.screen import PlotSettings, Screen
from errorexplorer.ui.views.diagnostics import class_plots, residual_plots
from errorexplorer.ui.views.model import model_plots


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


def _kinds(screen: Screen) -> dict[str, Callable[[Screen], PlotKind]]:
    errors = screen.record.errors
    shared = {"versus": model_plots.versus, "learning": model_plots.learning}
    if errors.labels is None:
        return residual_plots.KINDS | shared
    return shared | residual_plots.FOR_ANY_MODEL | (class_plots.KINDS if errors.has_ranking else {})


def has_scatter(screen: Screen) -> bool:
    return SCATTER in _kinds(screen)


def resolve(screen: Screen, view: str) -> ShownPlot:
    if view not in _kinds(screen):
        raise ValueError(f"There is no plot {view!r}.")
    kind, settings = _kinds(screen)[view](screen), screen.plots.get(view, PlotSettings())

    def axis(default: Column | FixedAxis, place: int | None) -> Axis:
        chosen = default if place is None else screen.column(place)
        return chosen if isinstance(chosen, FixedAxis) else axis_of(chosen)

    x, y = axis(kind.x, settings.x), axis(kind.y, settings.y)
    colour = kind.colour if settings.colour is None else screen.column(settings.colour)
    cloud = cloud_of(x, y, settings.viewport or Viewport(x.span, y.span))
    return ShownPlot(view, kind, settings, cloud, colour, screen.outlines.get(view))
