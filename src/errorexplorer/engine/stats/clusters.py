"""Units of evidence: rows that are not independent count together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Positions
from errorexplorer._utils.ordering import run_starts
from errorexplorer._utils.results import ResultOwner, remember
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Numbers
from errorexplorer.engine.aggregate.sums import sums_by
from errorexplorer.engine.stats.autocorrelation import FEWEST_BLOCKS
from errorexplorer.engine.stats.groups import group_codes, groups_of
from errorexplorer.engine.stats.intraclass import distinct_codes
from errorexplorer.engine.stats.timeline import serial_dependence, time_of
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import Subset

_SAMPLE = 30_000
# Repeats that widen no interval by more than 1% are not worth tracking.
_NOTABLE_REPEATS = 0.02
# Repeats are copies only if columns shuffled apart give at most this share of them.
_CHANCE_REPEATS = 0.1
# Longer dependence is met by `reach`, which keeps enough units to judge a rule by.
_AMPLE_BLOCKS = 200
_BLOCK_IN_SCALES = 8


@dataclass(frozen=True, eq=False)
class Clusters(ResultOwner):
    codes: Positions
    count: int
    noun: str
    reach: int = 0
    """For units in time order: how many in a row may still share a drift. Otherwise 0."""
    column: Column | None = None
    """The groups or the time that they are made from."""

    @cached_property
    def values(self) -> int:
        """How many groups or moments the column has, as far as a sample shows."""
        if not (self.column and self.reach):
            return self.count
        return (
            int(
                distinct_codes(self.column, slice(None, None, len(self.codes) // _SAMPLE + 1)).max()
            )
            + 1
        )

    def scales(self, at: Positions) -> list[Positions]:
        """These rows' units, then ever longer runs of units, up to the reach."""
        codes = self.codes[at]
        runs = [4**power for power in range(1, 12) if 4**power < self.reach] + [self.reach]
        return [codes, *(codes // run for run in runs if run > 1)]

    def variance_of_sum(self, sums: Array) -> Array:
        """From each unit's sum, down the first axis. In time, by Bartlett's kernel."""
        variance = (sums**2).sum(axis=0)
        if not self.reach:
            return np.asarray(variance)
        window = 2 * self.reach + 1
        running = np.cumsum(np.pad(sums, [(window, window)] + [(0, 0)] * (sums.ndim - 1)), axis=0)
        smoothed = ((running[window:] - running[:-window]) ** 2).sum(axis=0) / window
        return np.asarray(np.maximum(variance, smoothed))


@depends_on("columns")
def clusters_of(record: Record) -> tuple[Clusters, ...]:
    """Each way in which the rows hang together; empty if they are independent.

    Where there are several, a figure takes the most cautious.
    """
    found = (_groups(record), _copies(record), _blocks(record))
    return tuple(clusters for clusters in found if clusters and clusters.count < len(record))


@remember()
def count_clusters(rows: Subset) -> int:
    counts = (
        np.count_nonzero(sums_by(rows, clusters.codes, clusters.count))
        for clusters in clusters_of(rows.record)
    )
    return int(min(counts, default=len(rows)))


def _groups(record: Record) -> Clusters | None:
    codes = group_codes(record)
    if codes is None or (column := groups_of(record)) is None:
        return None
    noun = "groups" if record.data.groups else f"groups of {column.title}"
    return Clusters(codes, int(codes.max()) + 1, noun, column=column)


def _copies(record: Record) -> Clusters | None:
    """Repeated records. Chance repeats, as in a table of few coarse columns, are evidence."""
    at = Subset(record).sample(_SAMPLE)
    columns = [record.derived["actual"], *record.explanatory]
    thinning = (len(record) - 1) / max(len(at) - 1, 1)
    for column in columns:
        # One fine-grained column settles the usual case.
        if isinstance(values := column.values, Numbers) and not values.has_missing:
            ordered = np.sort(values.data[at])
            ties = np.count_nonzero(ordered[1:] == ordered[:-1]) / len(at)
            if 2 * ties * thinning < _NOTABLE_REPEATS / 2:
                return None
    sampled = [distinct_codes(column, at) for column in columns]
    repeats = _repeats(sampled)
    rng = np.random.default_rng(record.data.random_state)
    by_chance = _repeats([rng.permutation(codes) for codes in sampled])
    if repeats * thinning < _NOTABLE_REPEATS or by_chance > _CHANCE_REPEATS * repeats:
        return None
    codes = combine([distinct_codes(column) for column in columns])
    return Clusters(codes, int(codes.max()) + 1, "distinct records")


def combine(columns: list[Positions]) -> Positions:
    combined = np.zeros(len(columns[0]), dtype=np.intp)
    for codes in columns:
        combined = pd.factorize(combined * (int(codes.max()) + 2) + codes + 1)[0]
    return combined


def _repeats(columns: list[Positions]) -> float:
    """The mean number of other rows that equal a row."""
    sizes = np.bincount(combine(columns))
    return float(sizes @ (sizes - 1) / sizes.sum())


def _blocks(record: Record) -> Clusters | None:
    """Runs of neighbours, long enough that one run says little about the next."""
    if (serial := serial_dependence(record)) is None:
        return None
    ranks = np.arange(len(record))
    longest = max(len(record) // FEWEST_BLOCKS, 2)
    reach = min(_BLOCK_IN_SCALES * serial.scale, longest)
    length = min(reach, max(len(record) // _AMPLE_BLOCKS, _BLOCK_IN_SCALES))
    time = None if serial.order is None else time_of(record)
    if serial.order is None or time is None:
        codes = ranks // length
        noun = "runs of rows"
    else:
        # Rows of one moment stay together.
        codes = np.empty_like(ranks)
        noun = "periods"
        codes[serial.order] = pd.factorize(moment_ranks(time, serial.order) // length)[0]
    count = int(codes.max()) + 1
    return Clusters(codes, count, noun, max(round(reach * count / len(record)), 1), time)


def moment_ranks(time: Column, order: Positions) -> Positions:
    """For the rows in `order`: the rank of the first row of the same moment."""
    return run_starts(distinct_codes(time)[order])
