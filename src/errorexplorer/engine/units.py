"""Units of evidence: rows that are not independent count together."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from errorexplorer.arrays import Array, Floats, Positions
from errorexplorer.engine.autocorrelation import FEWEST_BLOCKS, FEWEST_TO_TEST, dependent_scales
from errorexplorer.engine.expected import scaled_errors
from errorexplorer.engine.ordering import run_starts
from errorexplorer.engine.presorted import order_by, sorted_by
from errorexplorer.engine.subset import Subset
from errorexplorer.engine.sums import sums_by
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.record import Record
from errorexplorer.inputs.values import Levels, Numbers
from errorexplorer.memo import remember
from errorexplorer.passes import by_row, side_by_side

_SAMPLE = 30_000
# Repeats that widen no interval by more than 1% are not worth tracking.
_NOTABLE_REPEATS = 0.02
# Repeats are copies only if columns shuffled apart give at most this share of them.
_CHANCE_REPEATS = 0.1
# Longer dependence is met by `reach`, which keeps enough units to judge a rule by.
_AMPLE_BLOCKS = 200
_BLOCK_IN_SCALES = 8
_NOTABLE_SHARING, _CLEAR_SHARING_Z = 0.02, 4


@dataclass(frozen=True, eq=False)
class Units:
    codes: Positions
    count: int
    noun: str
    reach: int = 0
    """For units in time order: how many in a row may still share a drift. Otherwise 0."""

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


@remember()
def units_of(record: Record) -> tuple[Units, ...]:
    """Each way in which the rows hang together; empty if they are independent.

    Where there are several, a figure takes the most cautious.
    """
    if record.unthresholded:
        return units_of(record.origin)
    found = (_groups(record), _copies(record), _blocks(record))
    return tuple(units for units in found if units and units.count < len(record))


def count_units(rows: Subset) -> int:
    counts = (
        np.count_nonzero(sums_by(rows, each.codes, each.count)) for each in units_of(rows.record)
    )
    return int(min(counts, default=len(rows)))


def correlation_within(units: Positions, centred: Floats) -> float:
    """The intraclass correlation, from 0 to 1."""
    sizes, squares = np.bincount(units), float(centred @ centred)
    pairs = float(sizes @ (sizes - 1))
    if not pairs or not squares:
        return 0
    products = float((np.bincount(units, centred) ** 2).sum()) - squares
    return float(np.clip(products / pairs / (squares / len(centred)), 0, 1))


def distinct_codes(column: Column, at: Positions | slice = slice(None)) -> Positions:
    """Equal codes for equal cells; -1 where missing."""
    values = column.values
    if isinstance(values, Levels):
        return values.codes[at].astype(np.intp)
    return np.where(values.missing[at], -1, pd.factorize(values.data[at])[0])


@remember()
def group_codes(record: Record) -> Positions | None:
    """From 0 up, with no gap."""
    if record.groups is None:
        return None
    codes = distinct_codes(record.groups)
    # A row with no group is a group of its own.
    alone = codes < 0
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return pd.factorize(codes)[0]


def _groups(record: Record) -> Units | None:
    codes = group_codes(record)
    return None if codes is None else Units(codes, int(codes.max()) + 1, "groups")


def _copies(record: Record) -> Units | None:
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
    rng = np.random.default_rng(record.random_state)
    by_chance = _repeats([rng.permutation(codes) for codes in sampled])
    if repeats * thinning < _NOTABLE_REPEATS or by_chance > _CHANCE_REPEATS * repeats:
        return None
    codes = combine([distinct_codes(column) for column in columns])
    return Units(codes, int(codes.max()) + 1, "distinct records")


def combine(columns: list[Positions]) -> Positions:
    combined = np.zeros(len(columns[0]), dtype=np.intp)
    for codes in columns:
        combined = pd.factorize(combined * (int(codes.max()) + 2) + codes + 1)[0]
    return combined


def _repeats(columns: list[Positions]) -> float:
    """The mean number of other rows that equal a row."""
    sizes = np.bincount(combine(columns))
    return float(sizes @ (sizes - 1) / sizes.sum())


def time_order(record: Record) -> Positions | None:
    """Rows from first to last, those without a time at the end; None for row order."""
    if record.time is None or not isinstance(values := record.time.values, Numbers):
        return None
    return order_by(record, values.as_floats() if values.has_missing else values.data)


def _blocks(record: Record) -> Units | None:
    """Runs of neighbours, long enough that one run says little about the next."""
    signed, order = scaled_errors(record.errors), time_order(record)
    # A date column that was only guessed at may not be the order that matters.
    for sequence in (order, None) if order is not None and not record.declared_time else (order,):
        if sequence is None and sorted_by(record):
            continue
        series = signed if sequence is None else by_row(signed.take, sequence, dtype=np.float32)
        # Among a dozen days, a shift cannot be told from the ups and downs of single days.
        may_shift = sequence is None or not record.time or _has_many_moments(record.time)
        test = partial(dependent_scales, may_shift=may_shift)
        scales = list(chain(*side_by_side(test, [series, np.abs(series)], len(series))))
        if record.time and not may_shift and not scales:
            scales = _shared_by_moment(distinct_codes(record.time) + 1, signed)
        if scales:
            longest = max(len(series) // FEWEST_BLOCKS, 2)
            reach = min(_BLOCK_IN_SCALES * max(scales), longest)
            return _cut(
                record,
                sequence,
                min(reach, max(len(series) // _AMPLE_BLOCKS, _BLOCK_IN_SCALES), longest),
                reach,
            )
    return None


def _shared_by_moment(moments: Positions, signed: Array) -> list[int]:
    """Long days hide from a test of neighbours, since the further rows are of the same day."""
    sizes = np.bincount(moments)
    needed = max(
        _NOTABLE_SHARING, _CLEAR_SHARING_Z * np.sqrt(2 / max(float(sizes @ (sizes - 1)), 1))
    )
    return (
        [int(sizes.mean()) + 1]
        if correlation_within(moments, signed - signed.mean()) > needed
        else []
    )


def moment_ranks(time: Column, order: Positions) -> Positions:
    """For the rows in `order`: the rank of the first row of the same moment."""
    return run_starts(distinct_codes(time)[order])


def _cut(record: Record, order: Positions | None, length: int, reach: int) -> Units:
    ranks = np.arange(len(record))
    if order is None or record.time is None:
        codes, noun = ranks // length, "runs of rows"
    else:
        # Rows of one moment stay together.
        codes, noun = np.empty_like(ranks), "periods"
        codes[order] = pd.factorize(moment_ranks(record.time, order) // length)[0]
    count = int(codes.max()) + 1
    return Units(codes, count, noun, max(round(reach * count / len(record)), 1))


def _has_many_moments(time: Column) -> bool:
    return (
        int(distinct_codes(time, slice(_SAMPLE)).max()) >= FEWEST_TO_TEST
        or len(time.values.missing) > _SAMPLE
    )
