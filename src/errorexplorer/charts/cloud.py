"""Every row of a scatter in bounded space: points where rows are sparse, a raster elsewhere."""

import zlib
from dataclasses import dataclass

import numpy as np

from errorexplorer.arrays import Array, Mask, Positions
from errorexplorer.charts.axis import Axis, FixedAxis, Span
from errorexplorer.charts.colouring import Colouring
from errorexplorer.engine.subset import Subset
from errorexplorer.memo import remember

WIDTH, HEIGHT = 320, 180
"""The raster's cells: about two pixels each, whatever the size of the table."""
_CELLS = WIDTH * HEIGHT
_ALL_AS_POINTS = 6_000
_MOST_OUTER_POINTS = 3_000
# Rows in the 5 × 5 cells around one, from which points would merge into a blot.
_CROWDED = 100
# The eye tells no more shades apart, and fewer of them compress better.
SHADES = 24
_POINT_RESOLUTION = 65_535


@dataclass(frozen=True)
class Viewport:
    x: Span
    y: Span


@dataclass(frozen=True, eq=False)
class Cloud:
    x: Axis
    y: Axis
    viewport: Viewport
    points: Positions
    """The rows drawn one by one."""
    cells: Array | None
    """Each row's raster cell; one past the last cell for points and rows out of view."""
    densest: int

    @property
    def has_rows(self) -> bool:
        return not isinstance(self.y, FixedAxis)

    def point_places(self) -> bytes:
        """Pairs of uint16, as shares of the viewport from its lower left."""
        shares = [
            (axis.places[self.points] - low) / (high - low)
            for axis, (low, high) in ((self.x, self.viewport.x), (self.y, self.viewport.y))
        ]
        return (np.column_stack(shares) * _POINT_RESOLUTION).round().astype("<u2").tobytes()

    def nearest(self, x: float, y: float, reach_x: float, reach_y: float) -> int | None:
        near = np.flatnonzero((self.x.places >= x - reach_x) & (self.x.places <= x + reach_x))
        near = near[np.abs(self.y.places[near] - y) <= reach_y]
        if not len(near):
            return None
        offsets = (self.x.places[near] - x) / reach_x, (self.y.places[near] - y) / reach_y
        return int(near[np.argmin(np.hypot(*offsets))])


def cloud_of(x: Axis, y: Axis, viewport: Viewport) -> Cloud:
    return _rowless(x, y, viewport) if isinstance(y, FixedAxis) else _cloud(x, y, viewport)


@remember(last=2)
def _rowless(x: Axis, y: Axis, viewport: Viewport) -> Cloud:
    return Cloud(x, y, viewport, np.arange(0), None, 0)


@remember(last=4)
def _cloud(x: Axis, y: Axis, viewport: Viewport) -> Cloud:
    visible = _within(x, viewport.x) & _within(y, viewport.y)
    if np.count_nonzero(visible) <= _ALL_AS_POINTS:
        return Cloud(x, y, viewport, np.flatnonzero(visible), None, 0)
    cells = _line(y, viewport.y, HEIGHT) * np.uint16(WIDTH) + _line(x, viewport.x, WIDTH)
    cells[~visible] = _CELLS
    counts = np.bincount(cells, minlength=_CELLS + 1)[:_CELLS]
    sparse = _sparse_cells(counts)
    points = np.flatnonzero(np.append(sparse, False).take(cells, mode="clip"))
    cells[points] = _CELLS
    return Cloud(x, y, viewport, points, cells, int(counts.max()))


def _within(axis: Axis, span: Span) -> Mask:
    return (axis.places >= span[0]) & (axis.places <= span[1])


def _line(axis: Axis, span: Span, lines: int) -> Array:
    scaled = axis.places - span[0]
    scaled *= lines / (span[1] - span[0])
    return scaled.clip(0, lines - 1, out=scaled).astype(np.uint16)


def _sparse_cells(counts: Array) -> Mask:
    """The cells with the emptiest surroundings, as many as the budget of points allows."""
    padded = np.pad(counts.reshape(HEIGHT, WIDTH), 2)
    bands = np.sum([padded[at : at + HEIGHT] for at in range(5)], axis=0)
    around = np.sum([bands[:, at : at + WIDTH] for at in range(5)], axis=0).ravel()
    rows_up_to = np.cumsum(np.bincount(np.minimum(around, _CROWDED), counts))
    return np.asarray(around < rows_up_to[:_CROWDED].searchsorted(_MOST_OUTER_POINTS, side="right"))


@remember(last=8)
def raster(rows: Subset, cloud: Cloud) -> bytes | None:
    """Deflated shades, bottom row first, on a log scale on which one row is never blank."""
    if cloud.cells is None:
        return None
    counts = np.bincount(rows.take(cloud.cells), minlength=_CELLS + 1)[:_CELLS]
    shades = np.log1p(counts, dtype=np.float32) * (SHADES / np.log1p(cloud.densest))
    return deflate(np.ceil(shades).clip(0, SHADES))


@remember(last=2)
def colour_raster(rows: Subset, cloud: Cloud, colouring: Colouring) -> bytes | None:
    """Each cell's commonest colour or, for an ordered column, its median one."""
    if cloud.cells is None:
        return None
    colours = len(colouring.colours)
    joint = rows.take(colouring.codes) * np.intp(_CELLS + 1) + rows.take(cloud.cells)
    counts = np.bincount(joint, minlength=colours * (_CELLS + 1)).reshape(colours, -1)[:, :_CELLS]
    if not colouring.is_ordered:
        return deflate(counts.argmax(axis=0))
    running = counts.cumsum(axis=0)
    return deflate((2 * running < running[-1]).sum(axis=0))


def deflate(small_numbers: Array) -> bytes:
    return zlib.compress(small_numbers.astype(np.uint8).tobytes(), level=1)
