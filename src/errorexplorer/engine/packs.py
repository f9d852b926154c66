"""Several columns' bins as one joint code, so that one pass over the rows serves them all."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from errorexplorer.arrays import Array

# Joint tables up to this size stay in the processor's cache.
_MOST_CELLS = 20_000
_FEWEST_ROWS_A_CELL = 8


@dataclass(frozen=True, eq=False)
class Pack:
    codes: Array | None
    """One for each row of the record. None puts every row in one bin."""
    shape: tuple[int, ...]
    """Each column's number of bins."""
    parts: int = 1
    """The rows may also be split, as into folds. Each column's bins then repeat for each part."""

    @classmethod
    def single(cls, codes: Array, bins: int) -> "Pack":
        return cls(codes, (bins,))

    @property
    def size(self) -> int:
        return self.parts * math.prod(self.shape)

    def margins(self, joint: Array) -> list[Array]:
        """From a sum for each joint code to one for each bin of each column."""
        if len(self.shape) == 1:
            return [joint]
        table, axes = joint.reshape(self.parts, *self.shape), range(1, len(self.shape) + 1)
        return [table.sum(axis=tuple(set(axes) - {axis})).ravel() for axis in axes]


WHOLE = Pack(None, (1,))


def packs_of(
    columns: Iterable[tuple[Array, int]], split: tuple[Array, int] | None = None
) -> Iterator[Pack]:
    """Each column, and the `split`, is its rows' codes and their number."""
    empty = Pack(split[0], (), split[1]) if split else Pack(None, ())
    pack = empty
    for codes, bins in columns:
        if pack.shape and pack.size * bins > min(_MOST_CELLS, len(codes) // _FEWEST_ROWS_A_CELL):
            yield pack
            pack = empty
        joint = codes if pack.codes is None else pack.codes * np.uint16(bins) + codes
        pack = Pack(joint, (*pack.shape, bins), pack.parts)
    if pack.shape:
        yield pack
