"""Any chart of a screen, as a Plotly figure that stands alone."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from errorexplorer import text
from errorexplorer.charts import palette, standalone
from errorexplorer.charts.colouring import colouring_of
from errorexplorer.charts.figure import Figure, plain
from errorexplorer.engine.loop.learning import learning_curve
from errorexplorer.engine.ranking import rank_columns
from errorexplorer.engine.selection import Selection
from errorexplorer.frames import deciles, pages
from errorexplorer.frames.grids import GRIDS
from errorexplorer.frames.heatmap import has_heatmap
from errorexplorer.frames.plots import resolve
from errorexplorer.frames.protocol import Grid
from errorexplorer.frames.screen import PlotSettings, Screen

_MOST_CHARTS, _MOST_CLASSES, _MOST_LABELLED_CELLS = 12, 200, 300


def names(screen: Screen) -> list[str]:
    record, diagnostics = screen.record, replace(screen, page="diagnostics")
    shown = [
        pages.page(replace(screen, page="explore")),
        *(topic.page(diagnostics) for topic in pages.topics(diagnostics).values()),
    ]
    plots = [card.view for page in shown for card in page.cards if card.kind == "plot"]
    others = {
        "deciles": rank_columns(record).columns,
        "heatmap": has_heatmap(screen),
        "confusion": record.errors.labels and len(record.errors.labels.classes) <= _MOST_CLASSES,
        "versus": screen.rival,
        "learning": learning_curve(record).result,
    }
    return [*dict.fromkeys(plots), *(name for name, is_there in others.items() if is_there)]


def figure(screen: Screen, name: str, columns: Sequence[Hashable] | None) -> Any:
    from plotly import graph_objects

    if name not in (known := names(screen)):
        raise ValueError(f"There is no figure {name!r} to draw. Use one of: {', '.join(known)}.")
    if columns is not None and (name != "deciles" or isinstance(columns, str) or not len(columns)):
        raise ValueError("columns is a list of one or more names, and is for 'deciles' alone.")
    if name == "deciles":
        drawn, title, note = _deciles(screen, columns)
    else:
        drawn, title, note = (_grid if name in GRIDS else _plot)(screen, name)
    scope = _scope(screen.selection)
    return graph_objects.Figure(
        standalone.titled(drawn, title[:1].upper() + title[1:], [scope, note])
    )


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
    titles = record.title(cloud.x.column), record.title(cloud.y.column)
    colouring = colouring_of(shown.colour) if shown.colour else None
    title = f"{titles[1]} against {titles[0]}" if shown.kind.choices else shown.kind.title
    if shown.colour:
        title += f", coloured by {record.title(shown.colour)}"
    return standalone.plot_figure(layers, drawing, titles, colouring), title, drawing.caption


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
    titled = [(record.title(each.binning.column), each) for each in charts]
    return standalone.bars_figure(titled), f"{charts[0].name} by decile or level", note


def _grid(screen: Screen, view: str) -> tuple[Figure, str, str]:
    grid = GRIDS[view][0](screen)
    if view == "confusion":
        return _grid_figure(grid, "rows"), "Confusion matrix", grid["caption"]
    name = screen.record.errors.loss_kind.mean_name
    return _grid_figure(grid, name), f"{name} by {grid['down']} and {grid['across']}", ""


def _grid_figure(grid: Grid, name: str) -> Figure:
    def axis(title: str, labels: list[str]) -> dict[str, Any]:
        ticks = {"tickvals": list(range(len(labels))), "ticktext": list(map(plain, labels))}
        return {"title": {"text": plain(title)}, "showgrid": False, "zeroline": False, **ticks}

    cells = grid["cells"]
    values = np.array([[cell["value"] if cell else np.nan for cell in row] for row in cells])
    heatmap = {
        "type": "heatmap",
        "z": values,
        "zmin": 0,
        "zmax": np.nan_to_num(values).max() or 1,
        "colorscale": ["white", palette.BAR if name == "rows" else palette.ERROR_BAR],
        "colorbar": {"title": {"text": name}},
        "text": [[cell["text"] if cell else "" for cell in row] for row in cells],
        "texttemplate": "%{text}" if values.size <= _MOST_LABELLED_CELLS else None,
        "hovertext": [
            [
                standalone.card_text(f"{down}; {across}", cell["details"] if cell else [])
                for across, cell in zip(grid["columns"], row, strict=True)
            ]
            for down, row in zip(grid["rows"], cells, strict=True)
        ],
        "hoverinfo": "text",
        "xgap": 2,
        "ygap": 2,
    }
    down = axis(grid["down"], grid["rows"]) | {"autorange": "reversed"}
    return {
        "data": [heatmap],
        "layout": {"xaxis": axis(grid["across"], grid["columns"]), "yaxis": down},
    }
