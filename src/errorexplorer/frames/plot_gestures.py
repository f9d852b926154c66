"""What a box, a lasso, a zoom and a change of axis do to the screen."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from errorexplorer import text
from errorexplorer.charts.axis import Axis, NumberAxis, Span
from errorexplorer.charts.cloud import Viewport
from errorexplorer.engine.selection.polygon import MOST_VERTICES, inside
from errorexplorer.engine.selection.row_set import store_rows
from errorexplorer.frames.plots import ShownPlot, resolve
from errorexplorer.frames.protocol import Brush, Encode, Lasso, Zoom
from errorexplorer.frames.screen import Screen
from errorexplorer.inputs.values import Dates

# Past this, neighbouring pixels would be the same floating-point number.
_NARROWEST_VIEW = 1e-11


def _with_settings(screen: Screen, shown: ShownPlot, **changes: Any) -> Screen:
    return replace(screen, plots={**screen.plots, shown.view: replace(shown.settings, **changes)})


def _with_clauses(screen: Screen, shown: ShownPlot, clauses: list[Any]) -> Screen:
    tagged = [{**clause, "view": shown.view} for clause in clauses if clause]
    return screen.selecting(screen.selection.replacing(shown.owns, tagged))


def _inside_span(span: Span, limits: Span) -> Span:
    low, high = (min(max(end, limits[0]), limits[1]) for end in sorted(span))
    return low, high


def brush(screen: Screen, gesture: Brush) -> Screen:
    shown = resolve(screen, gesture["view"])
    cloud = shown.cloud
    clauses = [
        cloud.x.clause(_inside_span(gesture["x"], cloud.x.span), cloud.viewport.x),
        cloud.y.clause(_inside_span(gesture["y"], cloud.y.span), cloud.viewport.y),
    ]
    return _with_clauses(screen, shown, clauses)


def lasso(screen: Screen, gesture: Lasso) -> Screen:
    shown = resolve(screen, gesture["view"])
    x, y, viewport = shown.cloud.x, shown.cloud.y, shown.cloud.viewport
    if not 3 <= len(gesture["points"]) <= MOST_VERTICES:
        raise ValueError(f"A lasso needs 3 to {MOST_VERTICES:,} points.")
    points = [
        (_round(across, viewport.x), _round(up, viewport.y)) for across, up in gesture["points"]
    ]
    vertices = np.array(points)
    if _holds_values(x, vertices[:, 0].max()) and _holds_values(y, vertices[:, 1].max()):
        polygon = {"x": x.column.reference, "y": y.column.reference, "polygon": points}
        return _with_clauses(screen, shown, [polygon])

    caught = inside(x.places, y.places, vertices)
    label = f"lasso of {text.count(int(caught.sum()), 'row')}"
    screen = _with_clauses(screen, shown, [{**store_rows(screen.record, caught), "label": label}])
    clause = next(filter(shown.owns, screen.selection.clauses))
    return _with_settings(screen, shown, lasso=(clause, tuple(points)))


def _holds_values(axis: Axis, reach: float) -> bool:
    """Whether places on the axis, up to `reach`, are the column's own numbers."""
    if not isinstance(axis, NumberAxis) or isinstance(axis.values, Dates):
        return False
    return (axis.strip is None or reach < axis.strip[0]) and not np.isinf(axis.values.data).any()


def _round(place: float, view: Span) -> float:
    """To a tenth of a pixel or so, which keeps the stored clause short."""
    return round(place, 4 - math.floor(math.log10(view[1] - view[0])))


def zoom(screen: Screen, gesture: Zoom) -> Screen:
    shown = resolve(screen, gesture["view"])
    whole = Viewport(shown.cloud.x.span, shown.cloud.y.span)
    if gesture["to"] is None:
        return _with_settings(screen, shown, viewport=None)
    viewport = Viewport(_fit(gesture["to"][0], whole.x), _fit(gesture["to"][1], whole.y))
    return _with_settings(screen, shown, viewport=None if viewport == whole else viewport)


def _fit(span: Span, limits: Span) -> Span:
    """Slid back inside the limits, and no narrower than can be drawn."""
    low, high = sorted(span)
    width = max(high - low, _NARROWEST_VIEW * max(map(abs, limits)))
    if width >= (limits[1] - limits[0]) * (1 - 1e-9):
        return limits
    low = min(max(low, limits[0]), limits[1] - width)
    return low, low + width


def encode(screen: Screen, gesture: Encode) -> Screen:
    """The selection stays: brush on one pair of axes, then see those rows on another."""
    shown, channel, place = resolve(screen, gesture["view"]), gesture["channel"], gesture["column"]
    if place is not None and screen.column(place) not in shown.kind.choices.get(channel, []):
        raise ValueError(f"{screen.column(place).title!r} cannot be this plot's {channel}.")
    if channel == "colour":
        return _with_settings(screen, shown, colour=place)
    return _with_settings(screen, shown, viewport=None, lasso=None, **{channel: place})
