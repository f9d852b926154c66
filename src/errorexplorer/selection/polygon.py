"""A clause for a lasso: the rows inside a polygon on two numeric columns."""

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask
from errorexplorer._utils.parallel import by_row
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Dates, Levels, Numbers
from errorexplorer.record.record import Record
from errorexplorer.selection.clause import Clause, column_code
from errorexplorer.selection.stored import StoredPolygon

MOST_VERTICES = 2_000
_GRID = 256
# Below this many rows, testing each one is faster than laying the grid.
_GRID_FROM = 30_000
_OUTSIDE, _INSIDE, _ON_EDGE = 0, 1, 2


class PolygonClause(Clause):
    def __init__(self, record: Record, stored: StoredPolygon) -> None:
        super().__init__(record, stored)
        self.x, self.y = record.columns.resolve(stored["x"]), record.columns.resolve(stored["y"])
        self.columns = self.x, self.y
        self.vertices = np.array(stored["polygon"], dtype=np.float64)
        if not 3 <= len(self.vertices) <= MOST_VERTICES:
            raise ValueError(
                f"A polygon needs 3 to {MOST_VERTICES:,} vertices, not {len(self.vertices):,}."
            )
        self._axes = _numbers(self.x), _numbers(self.y)

    def _matches(self) -> Mask:
        x, y = (values.as_floats() for values in self._axes)
        return inside(x, y, self.vertices)

    def _code(self) -> str:
        x, y = (
            f"{column_code(self.record, column, values)}.to_numpy('float64', na_value=np.nan)"
            for column, values in zip(self.columns, self._axes, strict=True)
        )
        crossings = (
            "[((y0 > y) != (y1 > y)) & (x < (x1 - x0) / (y1 - y0) * (y - y0) + x0) "
            f"for x0, y0, x1, y1 in {_edges(self.vertices).tolist()}]"
        )
        return f"(np.sum((lambda x, y: [x > x, *{crossings}])({x}, {y}), axis=0) % 2 == 1)"

    @property
    def text(self) -> str:
        names = f"{self.record.columns.title(self.x)} and {self.record.columns.title(self.y)}"
        return f"outside lasso on {names}" if self.negated else f"lasso on {names}"


def _numbers(column: Column) -> Numbers:
    values = column.values.as_numbers if isinstance(column.values, Levels) else column.values
    if values is None or isinstance(values, Dates):
        raise ValueError(f"A polygon needs columns of numbers, and {column.title!r} is not one.")
    return values


def _edges(vertices: Floats) -> Floats:
    """x0, y0, x1, y1 for each edge that a horizontal ray can cross."""
    edges = np.hstack([vertices, np.roll(vertices, -1, axis=0)])
    return np.asarray(edges[edges[:, 1] != edges[:, 3]])


@np.errstate(all="ignore")
def inside(x: Floats, y: Floats, vertices: Floats) -> Mask:
    """The even-odd rule. A grid settles most rows, and only those near an edge are tested."""
    corner = vertices.min(axis=0)
    span = np.ptp(vertices, axis=0)
    cell = span / _GRID
    resolvable = np.isfinite(span) & (cell > 1e-12 * np.abs(vertices).max(axis=0))
    if len(x) < _GRID_FROM or not resolvable.all():
        return inside_exactly(x, y, vertices)
    states = _grid_states(vertices, corner, cell)

    def state_of(across: Floats, up: Floats) -> Array:
        cells = _grid_line(up, corner[1], cell[1]) * (_GRID + 4)
        cells += _grid_line(across, corner[0], cell[0])
        return states.take(cells, mode="clip")

    state = by_row(state_of, x, y, dtype=np.uint8)
    result: Mask = state == _INSIDE
    doubtful = np.flatnonzero(state == _ON_EDGE)
    result[doubtful] = inside_exactly(x[doubtful], y[doubtful], vertices)
    return result


def _grid_line(values: Floats, start: float, size: float) -> Array:
    """Two spare cells a side: the inner may touch an edge, the outer takes far rows and NaN."""
    scaled = values - (start - 2 * size)
    scaled *= 1 / size
    return np.fmin(np.fmax(scaled, 0, out=scaled), _GRID + 3, out=scaled).astype(np.int32)


def _grid_states(vertices: Floats, corner: Floats, cell: Floats) -> Array:
    side = _GRID + 4
    outline = (vertices - corner) / cell + 2
    rows, columns = np.divmod(np.arange(side * side), side)
    states = np.where(inside_exactly(columns + 0.5, rows + 0.5, outline), _INSIDE, _OUTSIDE)
    states = states.astype(np.uint8).reshape(side, side)

    # Walk the outline in half cells, and mark every cell within half a cell of a step.
    closed = np.vstack([outline, outline[:1]])
    walked = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(closed, axis=0).T))])
    steps = np.arange(0, walked[-1] + 0.5, 0.5)
    across, up = (np.interp(steps, walked, closed[:, axis]) for axis in (0, 1))
    for dx, dy in ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)):
        states[(up + dy).astype(int), (across + dx).astype(int)] = _ON_EDGE
    return states.ravel()


def inside_exactly(x: Floats, y: Floats, vertices: Floats) -> Mask:
    order = np.argsort(y)
    x, y = x[order], y[order]
    odd = np.zeros(len(x), dtype=bool)
    for x0, y0, x1, y1 in _edges(vertices):
        beside = slice(*y.searchsorted(sorted((y0, y1))))
        odd[beside] ^= x[beside] < (x1 - x0) / (y1 - y0) * (y[beside] - y0) + x0
    result = np.empty_like(odd)
    result[order] = odd
    return result
