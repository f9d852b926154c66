"""A scatter as the browser paints it."""

import uuid

import numpy as np

from errorexplorer import text
from errorexplorer.charts import cloud as clouds
from errorexplorer.charts.axis import Axis, Span
from errorexplorer.charts.colouring import colouring_of
from errorexplorer.charts.figure import framed
from errorexplorer.engine.ranking import rank_columns
from errorexplorer.engine.selection import Clause, Selection, all_rows
from errorexplorer.engine.selection.column_clause import ColumnClause
from errorexplorer.engine.selection.polygon import PolygonClause
from errorexplorer.frames.cells import cells, index_labels
from errorexplorer.frames.plots import PlotKind, ShownPlot, resolve
from errorexplorer.frames.protocol import Hover, Plot, PlotBackdrop, Point, RowCard
from errorexplorer.frames.screen import Screen, picker
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

_FEATURES_ON_A_CARD = 8


def plot_backdrop(record: Record, shown: ShownPlot) -> PlotBackdrop:
    return _backdrop(shown.cloud, record, shown.kind, shown.colour, bool(shown.settings.viewport))


@remember()
def _backdrop(
    cloud: clouds.Cloud, record: Record, kind: PlotKind, colour: Column | None, zoomed: bool
) -> PlotBackdrop:
    chosen = {"x": cloud.x.column, "y": cloud.y.column, "colour": colour}
    pickers = [
        picker(record, channel, chosen[channel], each) for channel, each in kind.choices.items()
    ]
    backdrop: PlotBackdrop = {
        "key": uuid.uuid4().hex,
        "x": cloud.viewport.x,
        "y": cloud.viewport.y,
        "zoomed": zoomed,
        "pickers": pickers,
        "points": cloud.point_places(),
        "raster": None,
        "legend": [],
        "point_colours": None,
    }
    if everything := clouds.raster(all_rows(record), cloud):
        size = {"width": clouds.WIDTH, "height": clouds.HEIGHT, "shades": clouds.SHADES}
        backdrop["raster"] = {**size, "all": everything}  # type: ignore[typeddict-item]
    if colour:
        colouring = colouring_of(colour)
        swatches = zip(colouring.colours, colouring.labels, strict=True)
        backdrop["legend"] = [{"colour": each, "label": label} for each, label in swatches]
        backdrop["point_colours"] = clouds.deflate(colouring.codes[cloud.points])
    return backdrop


def plot(selection: Selection, shown: ShownPlot) -> Plot:
    record, cloud = selection.record, shown.cloud
    selected, context = selection.rows, selection.without(shown.owns).rows
    traces, caption = shown.kind.overlay(context, cloud)
    titles = record.title(cloud.x.column), record.title(cloud.y.column)
    states = sum(
        np.ones(len(cloud.points), np.uint8)
        if rows.mask is None
        else rows.mask[cloud.points].view(np.uint8)
        for rows in (context, selected)
    )
    outline, is_box = _outline(shown, [each for each in selection.clauses if shown.owns(each)])
    colours = shown.colour and clouds.colour_raster(selected, cloud, colouring_of(shown.colour))
    return {
        "figure": framed(cloud, titles, traces),
        "description": f"{titles[1]} against {titles[0]}, {text.count(len(record), 'row')}",
        "caption": caption,
        "outline": outline,
        "is_box": is_box,
        "point_states": clouds.deflate(np.asarray(states)),
        "context": None
        if context.mask is None or context is selected
        else clouds.raster(context, cloud),
        "selected": None if selected.mask is None else clouds.raster(selected, cloud),
        "colours": colours or None,
    }


def _outline(shown: ShownPlot, own: list[Clause]) -> tuple[list[Point] | None, bool]:
    """The brush on the present axes, and whether it is a box."""
    x, y = shown.cloud.x, shown.cloud.y
    for clause in own:
        if shown.settings.lasso and shown.settings.lasso[0] is clause:
            return list(shown.settings.lasso[1]), False
        if isinstance(clause, PolygonClause) and (clause.x, clause.y) == (x.column, y.column):
            return [(across, up) for across, up in clause.vertices.tolist()], False
    across, up = _extent(x, own), _extent(y, own)
    if across is None and up is None:
        return None, False
    (left, right), (foot, top) = across or x.span, up or y.span
    return [(left, foot), (right, foot), (right, top), (left, top)], True


def _extent(axis: Axis, own: list[Clause]) -> Span | None:
    for clause in own:
        if isinstance(clause, ColumnClause) and clause.column is axis.column:
            return axis.extent_of(clause)
    return None


def hover(screen: Screen, question: Hover) -> RowCard | None:
    record, shown = screen.record, resolve(screen, question["view"])
    cloud = shown.cloud
    if min(question["reach"]) <= 0:
        raise ValueError("A hover's reach must be above 0.")
    row = cloud.nearest(*question["at"], *question["reach"])
    if row is None:
        return None
    telling = [each for each in rank_columns(record).columns if each.cells is not None]
    names = [each for each in record.features if each.is_identifier][:1]
    columns = [
        *names,
        *(record.derived[key] for key in ("actual", "predicted", "residual")),
        cloud.y.column,
        cloud.x.column,
        *filter(None, [shown.colour]),
        *telling[:_FEATURES_ON_A_CARD],
    ]
    position = np.array([row])
    return {
        "at": (float(cloud.x.places[row]), float(cloud.y.places[row])),
        "title": f"Row {index_labels(record, position)[0]}",
        "details": [
            (record.title(column), cells(column, position)[0] or "missing")
            for column in dict.fromkeys(columns)
        ],
    }
