"""A plot as a figure in which each row is a point, or is counted in one cell of one heatmap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Array, Positions
from errorexplorer.charts import cloud as clouds
from errorexplorer.charts import palette
from errorexplorer.charts.axis import Axis, NumberAxis
from errorexplorer.charts.colouring import Colouring
from errorexplorer.charts.figure import Figure, Trace, framed, numbers, plain
from errorexplorer.charts.layers import Drawing, Layers, Mark
from errorexplorer.data.values import Numbers
from errorexplorer.export.figures.layout import card_text
from errorexplorer.ui.components.cells import cells

_SHADES = 12
_FORMATS = {"plain": ".4~g", "percent": ".3~%"}


@dataclass(frozen=True)
class _Group:
    """One entry of the legend."""

    name: str
    colour: str
    points: Positions
    counts: Array
    """In each cell of the raster."""
    is_on_top: Array | bool = True
    """The cells in which it outnumbers the other colours."""


def plot_figure(
    layers: Layers, drawing: Drawing, titles: tuple[str, str], colouring: Colouring | None
) -> Figure:
    cloud = layers.cloud
    rows = _rows(cloud, list(_groups(layers, colouring)), titles) if cloud.has_rows else ()
    overlay = [{**trace, "hoverinfo": "skip"} for trace in drawing.traces]
    marks = [_hover_marks(drawing.marks)] if drawing.marks else []
    figure = framed(cloud, titles, [*rows, *overlay, *marks])
    for name, axis in (("xaxis", cloud.x), ("yaxis", cloud.y)):
        if _style(axis) == "plain":
            # Plotly's own ticks follow a zoom.
            del figure["layout"][name]["tickvals"], figure["layout"][name]["ticktext"]
    return figure


def _style(axis: Axis) -> str | None:
    """None where a place on the axis is not a number to read: a date, a band or a missing value."""
    if isinstance(axis, NumberAxis) and axis.strip is None and type(axis.values) is Numbers:
        return axis.values.style
    return None


def _groups(layers: Layers, colouring: Colouring | None) -> Iterator[_Group]:
    cloud = layers.cloud
    selected = layers.selected
    is_chosen = selected.as_mask()[cloud.points]
    counts = clouds.cell_counts(selected, cloud)
    chosen = cloud.points[is_chosen]
    if selected.mask is not None:
        others = clouds.cell_counts(layers.everything, cloud) - counts
        yield _Group("not selected", palette.FADED, cloud.points[~is_chosen], others, False)
    if colouring is None:
        yield _Group(
            "rows" if selected.mask is None else "selected", palette.ACCENT, chosen, counts
        )
        return
    by_colour = clouds.colour_counts(selected, cloud, colouring)
    shown = clouds.cell_colours(selected, cloud, colouring)
    for at, (name, colour) in enumerate(zip(colouring.labels, colouring.colours, strict=True)):
        points = chosen[colouring.codes[chosen] == at]
        yield _Group(plain(name), colour, points, by_colour[at], shown == at)


def _rows(cloud: clouds.Cloud, groups: list[_Group], titles: tuple[str, str]) -> Iterator[Trace]:
    axes = list(zip("xy", (cloud.x, cloud.y), titles, strict=True))
    near = "".join(
        f"<br>{plain(title)}: about %{{{letter}:{pattern}}}"
        for letter, axis, title in axes
        if (pattern := _FORMATS.get(_style(axis) or ""))
    )
    for layer in (False, True):
        for group in groups:
            if (counts := group.counts * (group.is_on_top == layer)).any():
                yield _density(cloud, counts, group.colour) | {
                    "name": group.name,
                    "showlegend": False,
                    "hovertemplate": f"<b>{group.name}</b>: %{{z:,}}{near}<extra></extra>",
                }
    size = 3 if cloud.cells is not None or len(cloud.points) > 1_000 else 6
    for group in groups:
        # With no point, a trace would have no entry in the legend.
        x, y = (numbers(axis.places[group.points]) or [None] for _, axis, _ in axes)
        lines = (
            [plain(f"{title}: {word or 'missing'}") for word in cells(axis.column, group.points)]
            for _, axis, title in axes
        )
        yield {
            "type": "scatter",
            "mode": "markers",
            "name": group.name,
            "showlegend": True,
            "x": x,
            "y": y,
            "marker": {"color": group.colour, "size": size, "opacity": 0.7},
            "hovertext": list(map("<br>".join, zip(*lines, strict=True))),
            "hoverinfo": "text",
        }


def _density(cloud: clouds.Cloud, counts: Array, colour: str) -> Trace:
    """True counts, on a colour scale whose stops make it logarithmic."""
    (left, right) = cloud.viewport.x
    (foot, top) = cloud.viewport.y
    across, up = (right - left) / clouds.WIDTH, (top - foot) / clouds.HEIGHT
    shades = np.linspace(0, 1, _SHADES)
    most = max(cloud.densest, 2)
    stops = ((most**shades - 1) / (most - 1)).clip(0, 1)
    counts = counts.reshape(clouds.HEIGHT, -1)
    filled = np.argwhere(counts)
    first, last = filled.min(axis=0).tolist(), filled.max(axis=0).tolist()
    counts = counts[first[0] : last[0] + 1, first[1] : last[1] + 1]
    return {
        "type": "heatmap",
        "z": np.where(counts, counts, np.nan).astype(np.float32),
        "x0": left + across * (first[1] + 0.5),
        "dx": across,
        "y0": foot + up * (first[0] + 0.5),
        "dy": up,
        "zmin": 1,
        "zmax": most,
        "colorscale": [
            [stop, palette.shaded(colour, shade)] for stop, shade in zip(stops, shades, strict=True)
        ],
        "showscale": False,
        "hoverongaps": False,
    }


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
