"""Which figures a screen has, and what each is called."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from errorexplorer._utils import text
from errorexplorer.charts import palette
from errorexplorer.charts.colouring import colouring_of
from errorexplorer.charts.figure import Figure
from errorexplorer.engine.explain.ranking import rank_columns
from errorexplorer.engine.improve.learning_curve import learning_curve
from errorexplorer.export.figures.bars import bars_figure
from errorexplorer.export.figures.grid import grid_figure
from errorexplorer.export.figures.layout import name_in_title, titled
from errorexplorer.export.figures.plot import plot_figure
from errorexplorer.selection import Selection, everything
from errorexplorer.ui.plots.shown_plot import resolve
from errorexplorer.ui.state.screen import PlotSettings, Screen
from errorexplorer.ui.views import navigation
from errorexplorer.ui.views.explore import deciles
from errorexplorer.ui.views.explore.heatmap import has_heatmap
from errorexplorer.ui.views.grids import GRIDS

_MOST_CHARTS, _MOST_CLASSES = 12, 200


def names(screen: Screen) -> list[str]:
    record, diagnostics = screen.record, replace(screen, page="diagnostics")
    shown = [
        navigation.page(replace(screen, page="explore")),
        *(topic.page(diagnostics) for topic in navigation.topics(diagnostics).values()),
    ]
    plots = [card.view for page in shown for card in page.cards if card.kind == "plot"]
    others = {
        "deciles": rank_columns(record).columns,
        "heatmap": has_heatmap(screen),
        "confusion": record.errors.labels and len(record.errors.labels.classes) <= _MOST_CLASSES,
        "versus": screen.other_model,
        "learning": learning_curve(record).result,
    }
    return [*dict.fromkeys(plots), *(name for name, is_there in others.items() if is_there)]


def figure(screen: Screen, name: str, columns: Sequence[Hashable] | None) -> Any:
    from plotly import graph_objects

    if name not in (known := names(screen)):
        raise ValueError(f"There is no figure {name!r} to draw. Use one of: {', '.join(known)}.")
    if columns is not None and (name != "deciles" or isinstance(columns, str) or not len(columns)):
        raise ValueError("columns is a list of one or more names, and is for 'deciles' alone.")
    # The learning curve's models are fitted and scored on all rows.
    selection = everything(screen.record) if name == "learning" else screen.selection.untagged
    screen = replace(screen, selection=selection)
    if name == "deciles":
        drawn, title, note = _deciles(screen, columns)
    else:
        drawn, title, note = (_grid if name in GRIDS else _plot)(screen, name)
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
    shown, record = resolve(replace(screen, plots={view: settings}), view), screen.record
    layers = shown.layers(screen.selection)
    drawing, cloud = shown.kind.overlay(layers), shown.cloud
    across, up = (name_in_title(record.title(axis.column)) for axis in (cloud.x, cloud.y))
    colouring = colouring_of(shown.colour) if shown.colour else None
    title = f"{up} against {across}" if shown.kind.choices else shown.kind.title
    if shown.colour:
        title += f", coloured by {name_in_title(record.title(shown.colour))}"
    note = ". ".join(filter(None, [shown.kind.subject, drawing.caption]))
    return plot_figure(layers, drawing, (across, up), colouring), title, note


def _deciles(screen: Screen, labels: Sequence[Hashable] | None) -> tuple[Figure, str, str]:
    record, ranked = screen.record, rank_columns(screen.record).columns
    columns = ranked[:_MOST_CHARTS] if labels is None else [record.find(each) for each in labels]
    charts = deciles.series_for(
        screen.selection, columns, screen.bars.measure, deciles.beside(screen)
    )
    note = ""
    if labels is None:
        note = "The most telling column comes first"
        note += f", of {len(ranked):,} in all" * (len(ranked) > len(columns))
    named = [(record.title(each.binning.column), each) for each in charts]
    return bars_figure(named), f"{charts[0].name} by decile or level", note


def _grid(screen: Screen, view: str) -> tuple[Figure, str, str]:
    grid = GRIDS[view][0](screen)
    if view == "confusion":
        return grid_figure(grid, "rows", palette.BAR), "Confusion matrix", grid["caption"]
    name = screen.record.errors.loss_kind.mean_name
    title = f"{name} by {name_in_title(grid['down'])} and {name_in_title(grid['across'])}"
    return grid_figure(grid, name, palette.ERROR_BAR, greys_thin=True), title, grid["caption"]
