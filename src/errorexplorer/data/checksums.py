"""Notices writes into memory that an analysis shares with the user's table."""

import zlib
from collections.abc import Collection

import numpy as np

from errorexplorer._utils.arrays import Array
from errorexplorer._utils.parallel import parallel_map

# Neighbouring columns of a row-major array share cache lines, so they are read together.
_COLUMNS_A_PASS = 4
_ROWS_A_PASS = 1 << 16
# Odd, so that flipping every sign bit does not cancel out.
_WORDS_A_LINE = 511


class Checksums:
    """Of every cell of some columns, which are known by their places in the table."""

    def __init__(self, columns: dict[int, Array]) -> None:
        self._columns = columns
        self._before = self._now(list(columns))

    def edited(self, places: Collection[int] | None = None) -> list[int]:
        watched = [
            at for at in (self._columns if places is None else places) if at in self._columns
        ]
        return [at for at, checksum in self._now(watched).items() if checksum != self._before[at]]

    def _now(self, places: list[int]) -> dict[int, int]:
        if not places:
            return {}
        rows = len(self._columns[places[0]])

        def of_batch(batch: list[int]) -> dict[int, int]:
            checksums = dict.fromkeys(batch, 0)
            for start in range(0, rows, _ROWS_A_PASS):
                for at in batch:
                    cells = np.ascontiguousarray(self._columns[at][start : start + _ROWS_A_PASS])
                    checksums[at] = _checksum(cells, checksums[at])
            return checksums

        starts = range(0, len(places), _COLUMNS_A_PASS)
        batches = [places[start : start + _COLUMNS_A_PASS] for start in starts]
        found = parallel_map(of_batch, batches, rows * _COLUMNS_A_PASS)
        return {at: checksum for batch in found for at, checksum in batch.items()}


def _checksum(cells: Array, running: int) -> int:
    """Of the sums across and down a grid of the cells, at a third of the cost of the cells' own."""
    data = cells.view(np.uint8)
    whole = len(data) - len(data) % (8 * _WORDS_A_LINE)
    grid = data[:whole].view(np.uint64).reshape(-1, _WORDS_A_LINE)
    for part in (grid.sum(axis=0), grid.sum(axis=1), data[whole:]):
        running = zlib.crc32(part.data, running)
    return running
