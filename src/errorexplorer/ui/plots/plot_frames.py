"""A scatter as the browser paints it."""

import math
from collections.abc import Sequence

import numpy as np

from errorexplorer._utils import text
from errorexplorer.charts import cloud as clouds
from errorexplorer.charts.axis import Axis, FixedAxis, Span, bulk_of
from errorexplorer.charts.colouring import colouring_of
from errorexplorer.charts.figure import framed
from errorexplorer.charts.layers import Mark
from errorexplorer.engine.explain.ranking import rank_columns
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.polygon import PolygonClause
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.cells import cells, index_labels
from errorexplorer.ui.components.glossary import meaning_of
from errorexplorer.ui.plots.shown_plot import ShownPlot, resolve
from errorexplorer.ui.protocol.frames import Plot, PlotBackdrop, RowCard
from errorexplorer.ui.protocol.requests import Hover, Point
from errorexplorer.ui.state.screen import Screen, picker

_FEATURES_ON_A_CARD = 8
# Marks are few, so the pointer may be further from one than from a row.
_MARK_REACH = 2


def plot_backdrop(screen: Screen, shown: ShownPlot) -> PlotBackdrop:
    record = screen.record
    cloud = shown.cloud
    colour = shown.colour
    bulk = bulk_of(cloud.x), bulk_of(cloud.y)
    chosen = {"x": cloud.x.column, "y": cloud.y.column, "colour": colour}
    choices = shown.kind.choices
    if screen.is_report:
        choices = {channel: [column] for channel in choices if (column := chosen[channel])}
    backdrop: PlotBackdrop = {
        "title": shown.kind.title,
        "help": meaning_of(shown.kind.title or cloud.y.column.title),
        "selects": "areas"
        if cloud.has_rows
        else "nothing"
        if isinstance(cloud.x, FixedAxis)
        else "ranges",
        "x": cloud.viewport.x,
        "y": cloud.viewport.y,
        "drawn": (cloud.viewport.x, cloud.viewport.y),
        "bulk": None if bulk == (cloud.x.span, cloud.y.span) else bulk,
        "zoomed": shown.settings.viewport is not None,
        "pickers": [
            picker(record, channel, chosen[channel], columns)
            for channel, columns in choices.items()
        ],
        "points": cloud.point_places(),
        "raster": None,
        "legend": [],
        "point_colours": None,
    }
    if everything := clouds.raster(all_rows(record.unthresholded), cloud):
        backdrop["raster"] = {
            "width": clouds.WIDTH,
            "height": clouds.HEIGHT,
            "shades": clouds.SHADES,
            "all": everything,
        }
    if colour:
        colouring = colouring_of(colour)
        swatches = zip(colouring.colours, colouring.labels, strict=True)
        backdrop["legend"] = [{"colour": colour, "label": label} for colour, label in swatches]
        backdrop["point_colours"] = clouds.deflate(colouring.codes[cloud.points])
    return backdrop


def plot(selection: Selection, shown: ShownPlot) -> Plot:
    record = selection.record
    cloud = shown.cloud
    layers = shown.layers(selection)
    selected = layers.selected
    context = layers.context
    drawing = shown.kind.overlay(layers)
    titles = record.columns.title(cloud.x.column), record.columns.title(cloud.y.column)
    states = np.zeros(len(cloud.points), np.uint8)
    for rows in (context, selected):
        states += True if rows.mask is None else rows.mask[cloud.points]
    outline, is_box = _outline(
        shown, [clause for clause in selection.clauses if shown.owns(clause)]
    )
    colours = shown.colour and clouds.colour_raster(selected, cloud, colouring_of(shown.colour))
    has_context = context.mask is not None and context is not selected
    return {
        "figure": framed(cloud, titles, drawing.traces),
        "description": f"{titles[1]} against {titles[0]}, {text.count(len(record), 'row')}",
        "caption": drawing.caption,
        "outline": outline,
        "is_box": is_box,
        "point_states": clouds.deflate(states),
        "context": clouds.raster(context, cloud) if has_context else None,
        "selected": None if selected.mask is None else clouds.raster(selected, cloud),
        "colours": colours or None,
    }


def corners(across: Span, up: Span) -> list[Point]:
    (left, right) = across
    (foot, top) = up
    return [(left, foot), (right, foot), (right, top), (left, top)]


def _outline(shown: ShownPlot, own: list[Clause]) -> tuple[list[Point] | None, bool]:
    """The brush on the present axes, and whether it is a box."""
    x = shown.cloud.x
    y = shown.cloud.y
    drawn = shown.outline
    for clause in own:
        if drawn and (drawn.clause, drawn.axes) == (clause.stored, shown.axes):
            return list(drawn.points), drawn.is_box
        if isinstance(clause, PolygonClause) and (clause.x, clause.y) == (x.column, y.column):
            return [(across, up) for across, up in clause.vertices.tolist()], False
    across, up = _extent(x, own), _extent(y, own)
    return (corners(across or x.span, up or y.span), True) if across or up else (None, False)


def nearest_mark(marks: Sequence[Mark], at: Point, reach: Point) -> Mark | None:
    if min(reach) <= 0:
        raise ValueError("A pointer's reach must be above 0.")

    def distance(mark: Mark) -> float:
        return math.hypot(
            (mark.x - at[0]) / reach[0], 0 if mark.y is None else (mark.y - at[1]) / reach[1]
        )

    nearest = min(marks, key=distance, default=None)
    return nearest if nearest and distance(nearest) <= _MARK_REACH else None


def _extent(axis: Axis, own: list[Clause]) -> Span | None:
    for clause in own:
        if isinstance(clause, ColumnClause) and clause.column is axis.column:
            return axis.extent_of(clause)
    return None


def hover(screen: Screen, question: Hover) -> RowCard | None:
    record = screen.record
    shown = resolve(screen, question["view"])
    cloud = shown.cloud
    at = question["at"]
    reach = question["reach"]
    if mark := nearest_mark(
        () if cloud.has_rows else shown.draw(screen.selection).marks, at, reach
    ):
        place = float(mark.x), float(at[1] if mark.y is None else mark.y)
        return {"at": place, "title": mark.title, "details": mark.details}
    row = cloud.nearest(*at, *reach) if cloud.has_rows else None
    if row is None:
        return None
    telling = [column for column in rank_columns(record).columns if column.cells is not None]
    names = [column for column in record.data.features if column.is_identifier][:1]
    columns = [
        *names,
        *(record.derived[key] for key in record.columns.export_names if key != "loss"),
        cloud.y.column,
        cloud.x.column,
        *filter(None, [shown.colour]),
        *telling[:_FEATURES_ON_A_CARD],
    ]
    position = np.array([row])
    return {
        "at": (float(cloud.x.places[row]), float(cloud.y.places[row])),
        "title": f"Row {index_labels(record.data, position)[0]}",
        "details": [
            (record.columns.title(column), cells(column, position)[0] or "missing")
            for column in dict.fromkeys(columns)
        ],
    }
