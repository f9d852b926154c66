"""How far rows that share a unit inflate the chance differences between bins."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats, Positions, ratio
from errorexplorer._utils.results import Identity, remember
from errorexplorer.engine.stats.clusters import Clusters, clusters_of
from errorexplorer.engine.stats.intraclass import chance_correlation, correlation_within
from errorexplorer.engine.stats.verdict_thresholds import LIKELY_Z
from errorexplorer.record.record import Record

_MOST_CELLS_A_ROW = 8
# With fewer, the bins' means would take out the units' own errors too.
_UNITS_A_BIN = 4


def cells_of(
    clusters: Positions, bins: Array, bin_count: int, *, in_full: bool = False
) -> tuple[Positions, Positions]:
    """Each row's cell of a unit and a bin, and each cell's bin. `in_full` keeps the empty cells."""
    keys = clusters * bin_count + bins
    size = (int(clusters.max(initial=0)) + 1) * bin_count
    if in_full or size <= len(keys):
        return keys, np.arange(size) % bin_count
    if size <= _MOST_CELLS_A_ROW * len(keys):
        # Four times as fast as hashing.
        is_filled = np.zeros(size, dtype=bool)
        is_filled[keys] = True
        filled = np.flatnonzero(is_filled)
        place = np.empty(size, dtype=np.int32)
        place[filled] = np.arange(len(filled), dtype=np.int32)
        return place.take(keys).astype(np.intp), filled % bin_count
    cells, distinct = pd.factorize(keys)
    return cells, distinct % bin_count


def cluster_cells(clusters: Clusters, bins: Array, bin_count: int) -> tuple[Array, Positions]:
    """`cells_of` for all the rows. It is kept for the few columns that are on screen."""
    return _cluster_cells(clusters, Identity(bins), bin_count)


@remember(last=10)
def _cluster_cells(
    clusters: Clusters, bins: Identity[Array], bin_count: int
) -> tuple[Array, Positions]:
    cells, bin_of = cells_of(clusters.codes, bins.value, bin_count, in_full=clusters.reach > 0)
    return cells.astype(np.min_scalar_type(len(bin_of))), bin_of


@dataclass(frozen=True)
class Inflation:
    design_effect: float
    dependent: set[Clusters]
    """Those that still share an error."""


class DesignEffect:
    """How far a score's correlation within units inflates the chance differences between bins.

    The bins' own effect is taken out first: it makes their rows alike, but is the thing judged.
    """

    def __init__(self, record: Record, at: Positions, centred: Floats) -> None:
        self._centred = centred
        self._scales = [
            (clusters, codes, np.bincount(codes))
            for clusters in clusters_of(record)
            for codes in clusters.scales(at)
        ]

    def design_effect(self, bins: Array) -> float:
        return self.inflation(bins).design_effect

    def inflation(self, bins: Array, ignored: Collection[Clusters] = ()) -> Inflation:
        """1 where every unit is spread evenly over the bins, since its effect then cancels."""
        bins = bins.astype(np.intp)
        counts = np.bincount(bins)
        shares = counts / max(len(bins), 1)
        filled = int(np.count_nonzero(counts))
        left = self._centred - ratio(np.bincount(bins, self._centred), counts, 0)[bins]
        effect = 1.0
        unlike = max(1 - float(shares @ shares), 1e-9)
        dependent = set()
        for clusters, codes, sizes in self._scales:
            if clusters in ignored:
                continue
            count = int(np.count_nonzero(sizes))
            is_removable = filled * _UNITS_A_BIN <= count or filled == 2
            correlation = correlation_within(codes, left if is_removable else self._centred)
            correlation *= (count - 1) / max(count - filled, 1) if is_removable else 1
            if correlation > LIKELY_Z * chance_correlation(sizes):
                dependent.add(clusters)
            if not correlation:
                continue
            cell_sizes = np.bincount(cells_of(codes, bins, len(shares))[0])
            crossed = float(sizes[codes] @ shares[bins])
            unevenness = cell_sizes @ cell_sizes - 2 * crossed + (1 - unlike) * (sizes @ sizes)
            # Blocks in time are cut anywhere, so some of their correlation spills over the cut.
            spill = 1.5 if clusters.reach else 1
            effect = max(effect, 1 + spill * correlation * (unevenness / len(bins) / unlike - 1))
        return Inflation(effect, dependent)
