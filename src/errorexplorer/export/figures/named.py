"""Which figures a screen has, and what each is called."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from errorexplorer._utils import text
from errorexplorer.charts import palette
from errorexplorer.charts.colouring import colouring_of
from errorexplorer.charts.figure import Figure
from errorexplorer.engine.explain.ranking import rank_columns
from errorexplorer.export.figures.bars import bars_figure
from errorexplorer.export.figures.grid import grid_figure
from errorexplorer.export.figures.layout import name_in_title, titled
from errorexplorer.export.figures.plot import plot_figure
from errorexplorer.selection.selection import Selection, everything
from errorexplorer.selection.stored import WHOLE_BINS
from errorexplorer.ui.components.plot_kind import SCATTER
from errorexplorer.ui.components.view import DECLARED, BarsView, GridView, PlotView, View
from errorexplorer.ui.plots.shown_plot import resolve
from errorexplorer.ui.state.screen import PlotSettings, Screen
from errorexplorer.ui.views.explore import deciles

if TYPE_CHECKING:
    from plotly import graph_objects

_MOST_CHARTS = 12


def _drawable(screen: Screen) -> dict[str, View]:
    found = {declared.key: declared for declared in DECLARED if declared.has_figure(screen)}
    if not rank_columns(screen.record).columns:
        del found[WHOLE_BINS]
    return dict(sorted(found.items(), key=lambda item: (item[0] != SCATTER, item[0])))


def figure_names(screen: Screen) -> list[str]:
    return list(_drawable(screen))


def named_figure(
    screen: Screen, name: str, columns: Sequence[Hashable] | None
) -> "graph_objects.Figure":
    from plotly import graph_objects

    if name not in (known := _drawable(screen)):
        raise ValueError(f"There is no figure {name!r} to draw. Use one of: {', '.join(known)}.")
    shown = known[name]
    if columns is not None and (
        not isinstance(shown, BarsView) or isinstance(columns, str) or not len(columns)
    ):
        raise ValueError("columns is a list of one or more names, and is for 'deciles' alone.")
    is_of_all_rows = isinstance(shown, PlotView) and not shown.follows_selection
    screen = replace(
        screen, selection=everything(screen.record) if is_of_all_rows else screen.selection.untagged
    )
    if isinstance(shown, BarsView):
        drawn, title, note = _deciles(screen, columns)
    elif isinstance(shown, GridView):
        drawn, title, note = _grid(screen, shown)
    else:
        drawn, title, note = _plot(screen, name)
    scope = _scope(screen.selection)
    return graph_objects.Figure(titled(drawn, title[:1].upper() + title[1:], [scope, note]))


def _scope(selection: Selection) -> str:
    record = selection.record
    rows = text.count(len(record), "row")
    if selection.clauses:
        rows = f"{len(selection.rows):,} of {rows} selected: {selection.text}"
    return f"{record.model_name} · {rows}"


def _plot(screen: Screen, view: str) -> tuple[Figure, str, str]:
    # A zoom would leave rows out.
    settings = replace(screen.plots.get(view, PlotSettings()), viewport=None)
    shown = resolve(replace(screen, plots={view: settings}), view)
    record = screen.record
    layers = shown.layers(screen.selection)
    drawing = shown.kind.overlay(layers)
    cloud = shown.cloud
    across, up = (name_in_title(record.columns.title(axis.column)) for axis in (cloud.x, cloud.y))
    colouring = colouring_of(shown.colour) if shown.colour else None
    title = f"{up} against {across}" if shown.kind.choices else shown.kind.title
    if shown.colour:
        title += f", coloured by {name_in_title(record.columns.title(shown.colour))}"
    note = ". ".join(filter(None, [shown.kind.subject, drawing.caption]))
    return plot_figure(layers, drawing, (across, up), colouring), title, note


def _deciles(screen: Screen, names: Sequence[Hashable] | None) -> tuple[Figure, str, str]:
    record = screen.record
    ranked = rank_columns(screen.record).columns
    columns = (
        ranked[:_MOST_CHARTS] if names is None else [record.columns.find(name) for name in names]
    )
    charts = deciles.series_for(
        screen.selection,
        columns,
        deciles.measure_of(record.errors, screen.bars),
        deciles.beside(screen),
    )
    note = ""
    if names is None:
        note = "The most telling column comes first"
        note += f", of {len(ranked):,} in all" if len(ranked) > len(columns) else ""
    named = [(record.columns.title(series.binning.column), series) for series in charts]
    return bars_figure(named), f"{charts[0].name} by decile or level", note


def _grid(screen: Screen, shown: GridView) -> tuple[Figure, str, str]:
    grid = shown.build(screen)
    if not shown.shows_loss:
        return grid_figure(grid, "rows", palette.BAR), shown.title_on(screen), grid["caption"]
    name = screen.record.errors.loss_kind.mean_name
    title = f"{name} by {name_in_title(grid['down'])} and {name_in_title(grid['across'])}"
    return grid_figure(grid, name, palette.ERROR_BAR, greys_thin=True), title, grid["caption"]
