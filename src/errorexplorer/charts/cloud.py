"""Every row of a scatter in bounded space: points where rows are sparse, a raster elsewhere."""

import zlib
from dataclasses import dataclass
from functools import partial

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.parallel import by_row, in_blocks
from errorexplorer._utils.results import ResultOwner, remember
from errorexplorer.charts.axis import Axis, FixedAxis, Span
from errorexplorer.charts.colouring import Colouring
from errorexplorer.engine.aggregate.sums import sums_by
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import Subset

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
class Cloud(ResultOwner):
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
        def is_near(across: Floats, up: Floats) -> Mask:
            return within(across, (x - reach_x, x + reach_x)) & within(
                up, (y - reach_y, y + reach_y)
            )

        near = np.flatnonzero(by_row(is_near, self.x.places, self.y.places, dtype=bool))
        if not len(near):
            return None
        offsets = (self.x.places[near] - x) / reach_x, (self.y.places[near] - y) / reach_y
        return int(near[np.argmin(offsets[0] ** 2 + offsets[1] ** 2)])


@depends_on("predictions", last=6)
def cloud_of(record: Record, x: Axis, y: Axis, viewport: Viewport) -> Cloud:
    if isinstance(y, FixedAxis):
        return Cloud(x, y, viewport, np.arange(0), None, 0)

    def cell(across: Floats, up: Floats) -> Array:
        cells = _line(up, viewport.y, HEIGHT) * np.uint16(WIDTH) + _line(across, viewport.x, WIDTH)
        return np.where(within(across, viewport.x) & within(up, viewport.y), cells, _CELLS)

    cells = by_row(cell, x.places, y.places, dtype=np.uint16)
    blocks = in_blocks(
        len(cells), lambda at: np.bincount(cells[at], minlength=_CELLS + 1), least=8 * _CELLS
    )
    counts = np.sum(blocks, axis=0)[:_CELLS]
    if counts.sum() <= _ALL_AS_POINTS:
        return Cloud(x, y, viewport, np.flatnonzero(cells < _CELLS), None, 0)
    is_sparse = np.append(_sparse_cells(counts), False)
    points = np.flatnonzero(by_row(partial(is_sparse.take, mode="clip"), cells, dtype=bool))
    cells[points] = _CELLS
    return Cloud(x, y, viewport, points, cells, int(counts.max()))


def within(places: Floats, span: Span) -> Mask:
    return (places >= span[0]) & (places <= span[1])


def _line(places: Floats, span: Span, lines: int) -> Array:
    scaled = places - span[0]
    scaled *= lines / (span[1] - span[0])
    return scaled.clip(0, lines - 1, out=scaled).astype(np.uint16)


def _sparse_cells(counts: Array) -> Mask:
    """The cells with the emptiest surroundings, as many as the budget of points allows."""
    padded = np.pad(counts.reshape(HEIGHT, WIDTH), 2)
    bands = np.sum([padded[at : at + HEIGHT] for at in range(5)], axis=0)
    around = np.sum([bands[:, at : at + WIDTH] for at in range(5)], axis=0).ravel()
    rows_up_to = np.cumsum(np.bincount(np.minimum(around, _CROWDED), counts))
    return np.asarray(around < rows_up_to[:_CROWDED].searchsorted(_MOST_OUTER_POINTS, side="right"))


def cell_counts(rows: Subset, cloud: Cloud) -> Array:
    """Bottom row first, without the rows that are drawn as points."""
    if cloud.cells is None:
        return np.zeros(_CELLS, dtype=np.intp)
    return sums_by(rows, cloud.cells, _CELLS + 1)[:_CELLS]


def colour_counts(rows: Subset, cloud: Cloud, colouring: Colouring) -> Array:
    """`cell_counts` for each colour."""
    colours = len(colouring.colours)
    if cloud.cells is None:
        return np.zeros((colours, _CELLS), dtype=np.intp)
    counts = sums_by(rows, _coloured_cells(cloud, colouring), colours * (_CELLS + 1))
    return counts.reshape(colours, -1)[:, :_CELLS]


def cell_colours(rows: Subset, cloud: Cloud, colouring: Colouring) -> Array:
    """Each cell's commonest colour or, for an ordered column, its median one."""
    counts = colour_counts(rows, cloud, colouring)
    if not colouring.is_ordered:
        return np.asarray(counts.argmax(axis=0))
    running = counts.cumsum(axis=0)
    return np.asarray((2 * running < running[-1]).sum(axis=0))


@remember(last=8)
def raster(rows: Subset, cloud: Cloud) -> bytes | None:
    """Deflated shades, on a log scale on which one row is never blank."""
    if cloud.cells is None:
        return None
    shades = np.log1p(cell_counts(rows, cloud), dtype=np.float32)
    return deflate(np.ceil(shades * (SHADES / np.log1p(cloud.densest))).clip(0, SHADES))


@remember(last=2)
def colour_raster(rows: Subset, cloud: Cloud, colouring: Colouring) -> bytes | None:
    return None if cloud.cells is None else deflate(cell_colours(rows, cloud, colouring))


@remember()
def _coloured_cells(cloud: Cloud, colouring: Colouring) -> Array:
    return np.asarray(colouring.codes * np.uint32(_CELLS + 1) + np.asarray(cloud.cells))


def deflate(small_numbers: Array) -> bytes:
    return zlib.compress(small_numbers.astype(np.uint8).tobytes(), level=1)
