"""How far rows that share a unit inflate the chance differences between bins."""

import numpy as np
import pandas as pd

from errorexplorer.arrays import Array, Floats, Positions
from errorexplorer.engine.units import Units, correlation_within, units_of
from errorexplorer.inputs.record import Record
from errorexplorer.memo import Identity, remember

_MOST_CELLS_A_ROW = 8


def cells_of(
    units: Positions, bins: Array, bin_count: int, *, in_full: bool = False
) -> tuple[Positions, Positions]:
    """Each row's cell of a unit and a bin, and each cell's bin. `in_full` keeps the empty cells."""
    keys = units * bin_count + bins
    size = (int(units.max(initial=0)) + 1) * bin_count
    if in_full or size <= len(keys):
        return keys, np.arange(size) % bin_count
    if size <= _MOST_CELLS_A_ROW * len(keys):
        # Four times as fast as hashing.
        is_filled = np.zeros(size, dtype=bool)
        is_filled[keys] = True
        filled, place = np.flatnonzero(is_filled), np.empty(size, dtype=np.int32)
        place[filled] = np.arange(len(filled), dtype=np.int32)
        return place.take(keys).astype(np.intp), filled % bin_count
    cells, distinct = pd.factorize(keys)
    return cells, distinct % bin_count


def unit_cells(units: Units, bins: Array, bin_count: int) -> tuple[Array, Positions]:
    """`cells_of` for all the rows. It is kept for the few columns that are on screen."""
    return _unit_cells(units, Identity(bins), bin_count)


@remember(last=10)
def _unit_cells(units: Units, bins: Identity[Array], bin_count: int) -> tuple[Array, Positions]:
    cells, bin_of = cells_of(units.codes, bins.value, bin_count, in_full=units.reach > 0)
    return cells.astype(np.min_scalar_type(len(bin_of))), bin_of


class Dependence:
    """How far a score's correlation within units inflates the chance differences between bins."""

    def __init__(self, record: Record, at: Positions, centred: Floats) -> None:
        self._scales = [
            (
                codes,
                np.bincount(codes),
                correlation_within(codes, centred),
                1 + (units.reach > 0) / 2,
            )
            for units in units_of(record)
            for codes in units.scales(at)
        ]

    def design_effect(self, bins: Array) -> float:
        """1 where every unit is spread evenly over the bins, since its effect then cancels."""
        shares = np.bincount(bins) / max(len(bins), 1)
        effect, unlike = 1.0, max(1 - float(shares @ shares), 1e-9)
        for codes, sizes, correlation, spill in self._scales:
            cell_sizes = np.bincount(cells_of(codes, bins, len(shares))[0])
            crossed = float(sizes[codes] @ shares[bins])
            unevenness = cell_sizes @ cell_sizes - 2 * crossed + (1 - unlike) * (sizes @ sizes)
            # Blocks in time are cut anywhere, so some of their correlation spills over the cut.
            effect = max(effect, 1 + spill * correlation * (unevenness / len(bins) / unlike - 1))
        return effect
