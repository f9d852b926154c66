"""Charts as Plotly figures that need no widget: with a title, a legend and every row."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from errorexplorer import text
from errorexplorer.arrays import Array, Floats
from errorexplorer.charts import cloud as clouds
from errorexplorer.charts import palette
from errorexplorer.charts.axis import NumberAxis
from errorexplorer.charts.bar_series import Series
from errorexplorer.charts.colouring import Colouring
from errorexplorer.charts.figure import Figure, Trace, framed, numbers, plain
from errorexplorer.charts.layers import Drawing, Layers, Mark
from errorexplorer.inputs.values import Numbers

_LINE_CHARACTERS, _LINE_PIXELS = 110, 17
_CHARTS_ACROSS, _CHART_PIXELS = 3, 250
_SHADES = 12


def titled(figure: Figure, title: str, notes: Sequence[str]) -> Figure:
    lines = [
        plain(line)
        for note in notes
        for line in textwrap.wrap(note, _LINE_CHARACTERS, max_lines=3, placeholder="…")
    ]
    top = 52 + _LINE_PIXELS * len(lines)
    heading = {"text": plain(title), "subtitle": {"text": "<br>".join(lines)}}
    layout = {
        **figure["layout"],
        "title": {**heading, "x": 0.02, "y": 1, "yanchor": "top", "pad": {"t": 16}},
        "template": "plotly_white",
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "height": figure["layout"].get("height", 440) + top,
        "margin": {"l": 70, "r": 30, "t": top, "b": 60},
        "showlegend": True,
        "legend": {"itemsizing": "constant"},
    }
    return {"data": _listed_once(figure["data"]), "layout": layout}


def _listed_once(traces: list[Trace]) -> list[Trace]:
    """Traces of one name share one entry of the legend, and nameless ones have none."""
    seen: set[str | None] = {None}
    listed = []
    for trace in traces:
        name = trace.get("name")
        listed.append({"showlegend": name not in seen, "legendgroup": name, **trace})
        seen.add(name)
    return listed


def plot_figure(
    layers: Layers, drawing: Drawing, titles: tuple[str, str], colouring: Colouring | None
) -> Figure:
    overlay = [{**trace, "hoverinfo": "skip"} for trace in drawing.traces]
    marks = [_hover_marks(drawing.marks)] if drawing.marks else []
    figure = framed(layers.cloud, titles, [*_rows(layers, colouring, titles), *overlay, *marks])
    for name, axis in (("xaxis", layers.cloud.x), ("yaxis", layers.cloud.y)):
        values = axis.values if isinstance(axis, NumberAxis) and axis.strip is None else None
        if type(values) is Numbers and values.style == "plain":
            # Plotly's own ticks follow a zoom.
            del figure["layout"][name]["tickvals"], figure["layout"][name]["ticktext"]
    return figure


def _rows(layers: Layers, colouring: Colouring | None, titles: tuple[str, str]) -> Iterator[Trace]:
    """Each row is a point, or is counted in one cell of one heatmap."""
    cloud, selected = layers.cloud, layers.selected
    if not cloud.has_rows:
        return
    is_chosen, counts = selected.as_mask()[cloud.points], clouds.cell_counts(selected, cloud)
    groups = []
    if selected.mask is not None:
        others = clouds.cell_counts(layers.everything, cloud) - counts
        groups.append(("not selected", palette.FADED, ~is_chosen, others))
    if colouring is None:
        name = "rows" if selected.mask is None else "selected"
        groups.append((name, palette.ACCENT, is_chosen, counts))
    else:
        of_cells, of_points = (
            clouds.cell_colours(selected, cloud, colouring),
            colouring.codes[cloud.points],
        )
        groups += [
            (plain(name), colour, is_chosen & (of_points == at), counts * (of_cells == at))
            for at, (name, colour) in enumerate(
                zip(colouring.labels, colouring.colours, strict=True)
            )
        ]
    place = f"{plain(titles[0])} %{{x:.4~g}}<br>{plain(titles[1])} %{{y:.4~g}}"
    for name, colour, _, own in groups:
        if own.any():
            yield _density(cloud, own, colour) | {
                "name": name,
                "showlegend": False,
                "hovertemplate": f"%{{z:,}} rows near<br>{place}<extra></extra>",
            }
    for name, colour, is_own, _ in groups:
        # With no point, a trace would have no entry in the legend.
        x, y = (numbers(axis.places[cloud.points[is_own]]) or [None] for axis in (cloud.x, cloud.y))
        size = 3 if cloud.cells is not None or len(cloud.points) > 1_000 else 6
        yield {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "showlegend": True,
            "x": x,
            "y": y,
            "marker": {"color": colour, "size": size, "opacity": 0.7},
            "hovertemplate": f"{place}<extra></extra>",
        }


def _density(cloud: clouds.Cloud, counts: Array, colour: str) -> Trace:
    """True counts, on a colour scale whose stops make it logarithmic."""
    (left, right), (foot, top) = cloud.viewport.x, cloud.viewport.y
    across, up = (right - left) / clouds.WIDTH, (top - foot) / clouds.HEIGHT
    shades, most = np.linspace(0, 1, _SHADES), max(cloud.densest, 2)
    stops = ((most**shades - 1) / (most - 1)).clip(0, 1)
    return {
        "type": "heatmap",
        "z": np.where(counts, counts, np.nan).astype(np.float32).reshape(clouds.HEIGHT, -1),
        "x0": left + across / 2,
        "dx": across,
        "y0": foot + up / 2,
        "dy": up,
        "zmin": 1,
        "zmax": most,
        "colorscale": [
            [stop, palette.shaded(colour, shade)] for stop, shade in zip(stops, shades, strict=True)
        ],
        "showscale": False,
        "hoverongaps": False,
    }


def card_text(title: str, details: Sequence[tuple[str, str]]) -> str:
    return "<br>".join([f"<b>{plain(title)}</b>", *(plain(f"{a}: {b}") for a, b in details)])


def _hover_marks(marks: Sequence[Mark]) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [mark.x for mark in marks],
        "y": [mark.y or 0 for mark in marks],
        "marker": {"opacity": 0, "color": palette.ACCENT},
        "hovertext": [card_text(mark.title, mark.details) for mark in marks],
        "hoverinfo": "text",
    }


def bars_figure(charts: Sequence[tuple[str, Series]]) -> Figure:
    across = min(len(charts), _CHARTS_ACROSS)
    down = -(-len(charts) // across)
    grid = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.2, "ygap": 0.45}
    layout: dict[str, Any] = {
        "grid": grid,
        "barmode": "overlay",
        "height": _CHART_PIXELS * down + 60,
    }
    traces = []
    for at, (title, series) in enumerate(charts):
        suffix, labels = str(at + 1) if at else "", [each.label for each in series.binning.bins]
        traces += [{**each, "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for each in _bars(series)]
        layout[f"xaxis{suffix}"] = {
            "title": {"text": plain(text.shorten(title, 40)), "standoff": 4},
            "tickvals": list(range(len(labels))),
            "ticktext": [plain(text.shorten(each, 16)) for each in labels],
            "tickfont": {"size": 9},
            "automargin": True,
        }
        layout[f"yaxis{suffix}"] = {
            "title": {"text": series.name, "standoff": 4},
            "tickformat": ".1~%" if series.is_share else None,
            "rangemode": "tozero",
        }
    return {"data": traces, "layout": layout}


def _bars(series: Series) -> Iterator[Trace]:
    places, bins = list(range(len(series.value))), series.binning.bins

    def bar(name: str, heights: Floats, colour: str) -> Trace:
        width = 0.56 if series.is_filtered and heights is not series.population else 0.84
        shape = {"type": "bar", "width": width, "marker": {"color": colour}, "hoverinfo": "skip"}
        return {**shape, "name": name, "x": places, "y": numbers(heights)}

    def marks(name: str, heights: Floats, marker: dict[str, Any]) -> Trace:
        shape = {"type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "skip"}
        return {**shape, "name": name, "x": places, "y": numbers(heights)}

    is_split = not np.isnan(series.part).all()
    if series.is_filtered:
        yield bar("all rows", series.population, palette.BEHIND)
    name, colour = (
        ("false positives", palette.RESULTS[1]) if is_split else (series.name, palette.BAR)
    )
    yield bar(name, series.value, colour) | {
        "hoverinfo": "text",
        "hovertext": [card_text(bins[at].label, series.details(at)) for at in places],
    }
    if is_split:
        yield bar("false negatives", series.part, palette.RESULTS[2])
    elif series.stands_out.any():
        name = "above expected" if series.measure == "loss" else "biased"
        yield bar(name, np.where(series.stands_out, series.value, np.nan), palette.ERROR_BAR)
    if not np.isnan(series.low).all():
        ends = {"array": series.high - series.value, "arrayminus": series.value - series.low}
        upright = {"symbol": "line-ns", "size": 1, "line": {"width": 1, "color": palette.INK}}
        whisker = {"symmetric": False, "width": 0, "thickness": 1, "color": palette.INK}
        yield marks("95% interval", series.value, upright) | {
            "error_y": whisker | {side: numbers(each) for side, each in ends.items()}
        }
    if not np.isnan(series.expected).all():
        dash = {"symbol": "line-ew", "size": 9, "line": {"width": 1.5, "color": palette.INK}}
        yield marks("expected", series.expected, dash)
    if series.other_name:
        yield marks(series.other_name, series.other, {"color": palette.OTHER})
