"""Plotly figures as plain dicts."""

import html
import math
from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer.charts import palette
from errorexplorer.charts.axis import Axis, Span
from errorexplorer.charts.cloud import Cloud

Trace = dict[str, Any]
Figure = dict[str, Any]


def plain(words: str) -> str:
    """Plotly reads tags, `%{...}` templates and `$...$` maths in labels; users' text is none."""
    return html.escape(words, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def numbers(values: Floats) -> list[float | None]:
    """JSON has no NaN."""
    return [value if math.isfinite(value) else None for value in np.asarray(values, float).tolist()]


def line(x: Floats, y: Floats, colour: str = palette.GUIDE, **style: Any) -> Trace:
    stroke = {"color": colour, "width": 1, **style}
    return {"type": "scatter", "mode": "lines", "x": numbers(x), "y": numbers(y), "line": stroke}


def named(name: str, trace: Trace) -> Trace:
    """For the legend of a figure that stands alone."""
    return {**trace, "name": plain(name)}


def dots(x: Floats, y: Floats, colour: str = palette.ACCENT) -> Trace:
    return {**line(x, y), "mode": "markers", "marker": {"color": colour, "size": 7}}


def label(x: float, y: float, words: str, position: str = "top left") -> Trace:
    point = line(np.array([x]), np.array([y]))
    return {**point, "mode": "text", "text": [plain(words)], "textposition": position}


def band(x: Floats, low: Floats, high: Floats, colour: str = palette.ERROR_BAND) -> Trace:
    known = np.isfinite(low) & np.isfinite(high)
    around = np.concatenate([x[known], x[known][::-1]])
    outline = line(around, np.concatenate([low[known], high[known][::-1]]), width=0)
    return {**outline, "fill": "toself", "fillcolor": colour}


def framed(cloud: Cloud, titles: tuple[str, str], traces: list[Trace]) -> Figure:
    """Transparent axes and `traces`, to lie over the cloud."""
    layout = {
        "xaxis": _axis(cloud.x, cloud.viewport.x, titles[0]),
        "yaxis": _axis(cloud.y, cloud.viewport.y, titles[1]),
        "shapes": _strip(cloud.x, "x", "y") + _strip(cloud.y, "y", "x"),
        "margin": {"l": 52, "r": 10, "t": 6, "b": 38},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
    }
    return {"data": traces, "layout": layout}


def _axis(axis: Axis, view: Span, title: str) -> dict[str, Any]:
    ticks = axis.ticks(view)
    return {
        "type": "linear",
        "range": list(view),
        "title": {"text": plain(title), "standoff": 6},
        "tickvals": [place for place, _ in ticks],
        "ticktext": [plain(label) for _, label in ticks],
        "ticklabelstandoff": 3,
        "gridcolor": palette.GRID,
        "zeroline": False,
        "automargin": True,
    }


def _strip(axis: Axis, along: str, across: str) -> list[dict[str, Any]]:
    if axis.strip is None:
        return []
    return [
        {
            "type": "rect",
            f"{along}0": axis.strip[0],
            f"{along}1": axis.strip[1],
            f"{across}ref": "paper",
            f"{across}0": 0,
            f"{across}1": 1,
            "fillcolor": palette.STRIP,
            "line": {"width": 0},
        }
    ]
