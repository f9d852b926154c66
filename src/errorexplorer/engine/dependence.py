"""How far rows that share a unit inflate the chance differences between bins."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from errorexplorer.arrays import Array, Floats, Positions, ratio
from errorexplorer.engine.sharing import chance_correlation, correlation_within
from errorexplorer.engine.units import Units, units_of
from errorexplorer.inputs.record import Record
from errorexplorer.memo import Identity, remember

_MOST_CELLS_A_ROW = 8
# With fewer, the bins' means would take out the units' own errors too.
_UNITS_A_BIN = 4
_LIKELY_Z = 2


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


@dataclass(frozen=True)
class Inflation:
    design_effect: float
    dependent: set[Units]
    """Those that still share an error."""


class Dependence:
    """How far a score's correlation within units inflates the chance differences between bins.

    The bins' own effect is taken out first: it makes their rows alike, but is the thing judged.
    """

    def __init__(self, record: Record, at: Positions, centred: Floats) -> None:
        self._centred = centred
        self._scales = [
            (units, codes, np.bincount(codes))
            for units in units_of(record)
            for codes in units.scales(at)
        ]

    def design_effect(self, bins: Array) -> float:
        return self.inflation(bins).design_effect

    def inflation(self, bins: Array, ignored: Collection[Units] = ()) -> Inflation:
        """1 where every unit is spread evenly over the bins, since its effect then cancels."""
        bins = bins.astype(np.intp)
        counts = np.bincount(bins)
        shares, filled = counts / max(len(bins), 1), int(np.count_nonzero(counts))
        left = self._centred - ratio(np.bincount(bins, self._centred), counts, 0)[bins]
        effect, unlike, dependent = 1.0, max(1 - float(shares @ shares), 1e-9), set()
        for units, codes, sizes in self._scales:
            if units in ignored:
                continue
            count = int(np.count_nonzero(sizes))
            is_removable = filled * _UNITS_A_BIN <= count or filled == 2
            correlation = correlation_within(codes, left if is_removable else self._centred)
            correlation *= (count - 1) / max(count - filled, 1) if is_removable else 1
            if correlation > _LIKELY_Z * chance_correlation(sizes):
                dependent.add(units)
            if not correlation:
                continue
            cell_sizes = np.bincount(cells_of(codes, bins, len(shares))[0])
            crossed = float(sizes[codes] @ shares[bins])
            unevenness = cell_sizes @ cell_sizes - 2 * crossed + (1 - unlike) * (sizes @ sizes)
            # Blocks in time are cut anywhere, so some of their correlation spills over the cut.
            spill = 1.5 if units.reach else 1
            effect = max(effect, 1 + spill * correlation * (unevenness / len(bins) / unlike - 1))
        return Inflation(effect, dependent)
