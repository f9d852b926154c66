"""What a box, a lasso, a zoom and a change of axis do to the screen."""

import math
import operator
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Mask
from errorexplorer.charts.axis import Axis, FixedAxis, NumberAxis, Span
from errorexplorer.charts.cloud import Viewport, within
from errorexplorer.data.values import Dates
from errorexplorer.selection.polygon import MOST_VERTICES, inside
from errorexplorer.selection.row_set import store_rows
from errorexplorer.ui.plots.plot_frames import corners, nearest_mark
from errorexplorer.ui.plots.shown_plot import ShownPlot, resolve
from errorexplorer.ui.protocol.requests import Brush, Encode, Lasso, Point, Tap, Zoom
from errorexplorer.ui.state.history import Outline
from errorexplorer.ui.state.screen import Screen

# Past this, neighbouring pixels would be the same floating-point number.
_NARROWEST_VIEW = 1e-11


def _with_settings(screen: Screen, shown: ShownPlot, **changes: Any) -> Screen:
    return replace(screen, plots={**screen.plots, shown.view: replace(shown.settings, **changes)})


def _inside_span(span: Span, limits: Span) -> Span:
    low, high = (min(max(end, limits[0]), limits[1]) for end in sorted(span))
    return low, high


def _as_rows(
    screen: Screen, shown: ShownPlot, caught: Mask, outline: list[Point], *, is_box: bool
) -> Screen:
    """For axes that no stored clause can name."""
    cloud = shown.cloud
    label = f"{text.count(int(caught.sum()), 'row')} from {shown.kind.title or 'a lasso'}"
    outcome = any(screen.record.is_outcome(axis.column) for axis in (cloud.x, cloud.y))
    stored = store_rows(screen.record, caught, label, outcome=outcome)
    screen = screen.filtering(shown.view, [stored])
    clause = next(filter(shown.owns, screen.selection.clauses))
    drawn = Outline(clause.stored, shown.axes, tuple(outline), is_box)
    return replace(screen, outlines={**screen.outlines, shown.view: drawn})


def brush(screen: Screen, gesture: Brush) -> Screen:
    shown = resolve(screen, gesture["view"])
    cloud = shown.cloud
    across = _inside_span(gesture["x"], cloud.x.span)
    up = _inside_span(gesture["y"], cloud.y.span) if cloud.has_rows else cloud.y.span
    sides = [(cloud.x, across, cloud.viewport.x), (cloud.y, up, cloud.viewport.y)]
    sides = [side for side in sides if not isinstance(side[0], FixedAxis)]
    if all(axis.column.reference is not None for axis, _, _ in sides):
        clauses = [axis.clause(span, view) for axis, span, view in sides]
        return screen.filtering(shown.view, [clause for clause in clauses if clause])
    caught = reduce(operator.and_, (within(axis.places, span) for axis, span, _ in sides))
    return _as_rows(screen, shown, caught, corners(across, up), is_box=True)


def lasso(screen: Screen, gesture: Lasso) -> Screen:
    shown = resolve(screen, gesture["view"])
    x = shown.cloud.x
    y = shown.cloud.y
    viewport = shown.cloud.viewport
    if not 3 <= len(gesture["points"]) <= MOST_VERTICES or not shown.cloud.has_rows:
        raise ValueError(f"A lasso needs a plot of rows, and 3 to {MOST_VERTICES:,} points.")
    points = [
        (_round(across, viewport.x), _round(up, viewport.y)) for across, up in gesture["points"]
    ]
    vertices = np.array(points)
    if _holds_values(x, vertices[:, 0].max()) and _holds_values(y, vertices[:, 1].max()):
        return screen.filtering(
            shown.view, [{"x": x.column.stored_name, "y": y.column.stored_name, "polygon": points}]
        )
    return _as_rows(screen, shown, inside(x.places, y.places, vertices), points, is_box=False)


def tap(screen: Screen, gesture: Tap) -> Screen:
    shown = resolve(screen, gesture["view"])
    mark = nearest_mark(shown.draw(screen.selection).marks, gesture["at"], gesture["reach"])
    return screen.toggling(shown.view, mark.selection() if mark and mark.selection else [])


def _holds_values(axis: Axis, reach: float) -> bool:
    """Whether places on the axis, up to `reach`, are the column's own numbers."""
    if (
        not isinstance(axis, NumberAxis)
        or isinstance(axis.values, Dates)
        or axis.column.reference is None
    ):
        return False
    has_infinity = not axis.values.is_all_finite and np.isinf(axis.values.data).any()
    return (axis.strip is None or reach < axis.strip[0]) and not has_infinity


def _round(place: float, view: Span) -> float:
    """To a tenth of a pixel or so, which keeps the stored clause short."""
    return round(float(place), 4 - math.floor(math.log10(view[1] - view[0])))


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
    shown = resolve(screen, gesture["view"])
    channel = gesture["channel"]
    place = gesture["column"]
    if place is not None and screen.column(place) not in shown.kind.choices.get(channel, []):
        raise ValueError(f"{screen.column(place).title!r} cannot be this plot's {channel}.")
    if channel == "colour":
        return _with_settings(screen, shown, colour=place)
    return _with_settings(screen, shown, viewport=None, **{channel: place})
