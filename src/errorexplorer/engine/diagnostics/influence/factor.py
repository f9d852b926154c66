"""One QR factorisation of a weighted, column-scaled design, taken in blocks of rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer.models.linear import Design

MOST_COLUMNS = 2_000
_CELLS_A_BLOCK = 1 << 16
# R's own: a column this close to the span of the earlier ones is aliased.
_ALIASED = 1e-7


@dataclass(frozen=True, eq=False)
class Factor:
    kept: Positions
    """The columns that are not aliased."""
    root: Floats
    """`root @ root.T` is the inverse of the penalised cross-product of those columns."""

    def rotated(self, block: Floats) -> Floats:
        """Rows whose squared lengths are their leverages."""
        return (block if len(self.kept) == block.shape[1] else block[:, self.kept]) @ self.root

    @property
    def unit_errors(self) -> Floats:
        """Each coefficient's standard error at a dispersion of 1."""
        return np.asarray(np.sqrt((self.root**2).sum(axis=1)))


def blocks(design: Design) -> Iterator[slice]:
    rows, columns = design.shape
    step = max(_CELLS_A_BLOCK // columns, 4 * columns)
    return (slice(start, start + step) for start in range(0, rows, step))


def null_space(design: Design) -> Floats:
    """A line for each direction in which the coefficients can move without changing the fit."""
    triangle = _whole_triangle(design, None)
    lengths = np.sqrt((triangle**2).sum(axis=0))
    _, sizes, directions = np.linalg.svd(triangle / np.where(lengths, lengths, 1))
    return np.asarray(directions[sizes < _ALIASED / 10])


def _whole_triangle(design: Design, penalty: Floats | None) -> Floats:
    triangle = np.diag(np.zeros(design.shape[1]) if penalty is None else np.sqrt(penalty))
    for block in blocks(design):
        triangle = _triangle(np.vstack([triangle, design.weighted(block)]))
    return triangle


def factorise(design: Design, penalty: Floats | None = None) -> Factor:
    triangle = _whole_triangle(design, penalty)
    lengths = np.sqrt((triangle**2).sum(axis=0))
    kept = np.flatnonzero(lengths)
    scaled = _triangle(triangle[:, kept] / lengths[kept])
    while len(aliased := np.flatnonzero(np.abs(np.diag(scaled)) < _ALIASED)):
        kept = np.delete(kept, aliased[0])
        scaled = _without_column(scaled, int(aliased[0]))
    return Factor(kept, np.linalg.inv(scaled) / lengths[kept][:, None])


def _triangle(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _without_column(triangle: Floats, column: int) -> Floats:
    from scipy.linalg import qr_delete

    narrower = qr_delete(np.eye(len(triangle)), triangle, column, which="col")[1]
    return np.asarray(narrower[:-1], dtype=np.float64)
