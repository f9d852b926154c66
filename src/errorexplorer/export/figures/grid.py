"""A heatmap or a confusion matrix as a figure."""

from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer.charts import palette
from errorexplorer.charts.figure import Figure, Trace, plain
from errorexplorer.export.figures.layout import card_text, name_in_title
from errorexplorer.ui.protocol.frames import Grid

_MOST_LABELLED_CELLS = 300


def grid_figure(grid: Grid, name: str, colour: str, *, greys_thin: bool = False) -> Figure:
    """With `greys_thin`, cells of too few rows are grey, and do not set the scale."""
    values = np.array(
        [[cell["value"] if cell else np.nan for cell in row] for row in grid["cells"]]
    )
    is_thin = np.array([[bool(cell and cell["faint"]) for cell in row] for row in grid["cells"]])
    is_thin &= greys_thin
    solid = np.where(is_thin, np.nan, values)
    scale = {"zmin": 0, "zmax": np.nan_to_num(solid).max() or 1, "colorscale": ["white", colour]}
    traces = [_cells(grid, solid) | scale | {"colorbar": {"title": {"text": name}}}]
    if is_thin.any():
        grey = {"colorscale": [palette.STRIP] * 2, "showscale": False}
        traces.append(_cells(grid, np.where(is_thin, values, np.nan)) | grey)
    down = _axis(grid["down"], grid["rows"]) | {"autorange": "reversed"}
    return {
        "data": traces,
        "layout": {"xaxis": _axis(grid["across"], grid["columns"]), "yaxis": down},
    }


def _axis(title: str, labels: list[str]) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(map(plain, labels))}
    heading = {"text": plain(name_in_title(title))}
    return {"title": heading, "showgrid": False, "zeroline": False, **ticks}


def _cells(grid: Grid, values: Floats) -> Trace:
    words = np.array([[cell["text"] if cell else "" for cell in row] for row in grid["cells"]])
    return {
        "type": "heatmap",
        "z": values,
        "text": np.where(np.isnan(values), "", words).tolist(),
        "texttemplate": "%{text}" if values.size <= _MOST_LABELLED_CELLS else None,
        "textfont": {"color": palette.INK},
        "hovertext": [
            [
                card_text(f"{down}; {across}", cell["details"] if cell else [])
                for across, cell in zip(grid["columns"], row, strict=True)
            ]
            for down, row in zip(grid["rows"], grid["cells"], strict=True)
        ],
        "hoverinfo": "text",
        "hoverongaps": False,
        "xgap": 2,
        "ygap": 2,
    }
