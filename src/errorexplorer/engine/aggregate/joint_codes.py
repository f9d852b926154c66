"""Several columns' bins as one joint code, so that one pass over the rows serves them all."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Array

# Joint tables up to this size stay in the processor's cache.
_MOST_CELLS = 20_000
_FEWEST_ROWS_A_CELL = 8


@dataclass(frozen=True, eq=False)
class JointCodes:
    codes: Array | None
    """One for each row of the record. None puts every row in one bin."""
    shape: tuple[int, ...]
    """Each column's number of bins."""
    parts: int = 1
    """The rows may also be split, as into folds. Each column's bins then repeat for each part."""

    @classmethod
    def single(cls, codes: Array, bins: int) -> "JointCodes":
        return cls(codes, (bins,))

    @property
    def size(self) -> int:
        return self.parts * math.prod(self.shape)

    def margins(self, combined: Array) -> list[Array]:
        """From a sum for each joint code to one for each bin of each column."""
        if len(self.shape) == 1:
            return [combined]
        table = combined.reshape(self.parts, *self.shape)
        axes = range(1, len(self.shape) + 1)
        return [table.sum(axis=tuple(set(axes) - {axis})).ravel() for axis in axes]


WHOLE = JointCodes(None, (1,))


def joint_codes_of(
    columns: Iterable[tuple[Array, int]], split: tuple[Array, int] | None = None
) -> Iterator[JointCodes]:
    """Each column, and the `split`, is its rows' codes and their number."""
    empty = JointCodes(split[0], (), split[1]) if split else JointCodes(None, ())
    joint = empty
    for codes, bins in columns:
        if joint.shape and joint.size * bins > min(_MOST_CELLS, len(codes) // _FEWEST_ROWS_A_CELL):
            yield joint
            joint = empty
        combined = codes if joint.codes is None else joint.codes * np.uint16(bins) + codes
        joint = JointCodes(combined, (*joint.shape, bins), joint.parts)
    if joint.shape:
        yield joint
