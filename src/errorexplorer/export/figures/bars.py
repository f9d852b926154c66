"""Bar charts as one figure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.charts import palette
from errorexplorer.charts.bar_series import Series
from errorexplorer.charts.figure import Figure, Trace, numbers, plain
from errorexplorer.export.figures.layout import card_text, name_in_title

_CHARTS_ACROSS = 3
_CHART_PIXELS = 250
# Two dates and the word between them.
_LONGEST_LABEL = 24


def bars_figure(charts: Sequence[tuple[str, Series]]) -> Figure:
    across = min(len(charts), _CHARTS_ACROSS)
    down = -(-len(charts) // across)
    grid = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.25, "ygap": 0.45}
    layout: dict[str, Any] = {
        "grid": grid,
        "barmode": "overlay",
        "height": _CHART_PIXELS * down + 60,
    }
    traces = []
    for at, (title, series) in enumerate(charts):
        suffix = str(at + 1) if at else ""
        labels = [bar.label for bar in series.binning.bins]
        traces += [
            {**trace, "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in _bars(series)
        ]
        layout[f"xaxis{suffix}"] = {
            "title": {"text": plain(name_in_title(title)), "standoff": 4},
            "tickvals": list(range(len(labels))),
            "ticktext": [plain(text.shorten(name, _LONGEST_LABEL)) for name in labels],
            "tickfont": {"size": 9},
            "automargin": True,
        }
        layout[f"yaxis{suffix}"] = {
            "title": {"text": "" if at % across else series.name, "standoff": 4},
            "tickformat": ".1~%" if series.is_share else None,
            "rangemode": "normal" if series.origin else "tozero",
        }
    return {"data": traces, "layout": layout}


def _bars(series: Series) -> Iterator[Trace]:
    places = list(range(len(series.value)))
    bins = series.binning.bins

    def bar(name: str, heights: Floats, colour: str) -> Trace:
        width = 0.56 if series.is_filtered and heights is not series.population else 0.84
        shape = {"type": "bar", "width": width, "marker": {"color": colour}, "hoverinfo": "skip"}
        return {**shape, "name": name, "x": places, "y": numbers(heights)} | (
            {"base": series.origin} if series.origin else {}
        )

    def marks(name: str, heights: Floats, marker: dict[str, Any]) -> Trace:
        shape = {"type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "skip"}
        return {**shape, "name": name, "x": places, "y": numbers(series.origin + heights)}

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
        yield bar(
            series.highlight, np.where(series.stands_out, series.value, np.nan), palette.ERROR_BAR
        )
    if not np.isnan(series.low).all():
        ends = {"array": series.high - series.value, "arrayminus": series.value - series.low}
        upright = {"symbol": "line-ns", "size": 1, "line": {"width": 1, "color": palette.INK}}
        whisker = {"symmetric": False, "width": 0, "thickness": 1, "color": palette.INK}
        yield marks("95% interval", series.value, upright) | {
            "error_y": whisker | {side: numbers(reach) for side, reach in ends.items()}
        }
    if not np.isnan(series.expected).all():
        dash = {"symbol": "line-ew", "size": 9, "line": {"width": 1.5, "color": palette.INK}}
        yield marks("expected", series.expected, dash)
    if series.other_name:
        yield marks(series.other_name, series.other, {"color": palette.OTHER})
