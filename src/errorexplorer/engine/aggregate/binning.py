"""Cuts a column into bars: deciles with round edges, or one bar for each value."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Array, Mask
from errorexplorer._utils.parallel import by_row
from errorexplorer._utils.quantiles import edges_reached, first_distinct
from errorexplorer._utils.results import ResultOwner, refers_back, remember
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Level, Levels, Numbers
from errorexplorer.selection.ranges import Range
from errorexplorer.selection.stored import WHOLE_BINS, StoredColumnClause

MOST_BARS = 31
"""The days of a month."""
DECILES = 10
# On a small table, deciles of two or three rows would show nothing but noise.
_FEWEST_ROWS_A_BIN = 5
# A value is dominant, and gets its own bar, when it would fill this many bins.
_DOMINANT_BINS = 2
# An edge may move by this share of the rows to reach a round number.
_EDGE_SLACK = 0.0005


@dataclass(frozen=True)
class Bin:
    """A range, a level, all remaining levels, or (with none of these) the missing values."""

    label: str
    range: Range | None = None
    level: Level | None = None
    is_other: bool = False

    @property
    def is_missing(self) -> bool:
        return self.range is None and self.level is None and not self.is_other


@refers_back("column")
@dataclass(frozen=True, eq=False)
class Binning(ResultOwner):
    column: Column
    bins: tuple[Bin, ...]
    codes: Array
    """Each row's place in `bins`, as uint8."""
    hides_ends: bool = False
    """Whether its chart must not show the least and the greatest value, which single rows hold."""

    def __len__(self) -> int:
        return len(self.bins)

    @property
    def is_discrete(self) -> bool:
        """Whether no bin spans several numbers."""
        ranges = [bar.range for bar in self.bins if bar.range]
        return all(extent.low is not None and extent.low == extent.high for extent in ranges)

    def clause(self, chosen: Collection[int]) -> StoredColumnClause:
        """The clause that selects exactly the rows of these bins."""
        stored: StoredColumnClause = {"column": self.column.stored_name}
        if any(self.bins[at].is_other for at in chosen):
            # Naming the few other bars is shorter than naming thousands of rare levels.
            stored["negate"] = True
            chosen = set(range(len(self))) - set(chosen)
        values = self.column.values
        if isinstance(values, Levels):
            levels = (self.bins[at].level for at in sorted(chosen))
            stored["levels"] = [level for level in levels if level is not None]
        else:
            stored["ranges"] = [run.store(values) for run in self._runs(chosen)]
        if any(self.bins[at].is_missing for at in chosen):
            stored["missing"] = True
        return stored

    def whole_bins(self, chosen: Collection[int]) -> StoredColumnClause:
        return {**self.clause(chosen), "view": WHOLE_BINS}

    def labels(self, chosen: Collection[int]) -> list[str]:
        """With neighbouring ranges joined."""
        values = self.column.values
        runs = (
            [] if isinstance(values, Levels) else [run.label(values) for run in self._runs(chosen)]
        )
        return runs + [self.bins[at].label for at in chosen if not self.bins[at].range]

    def touched_by(self, mask: Mask) -> set[int]:
        """The bins that hold any of these rows."""
        return set(np.flatnonzero(np.bincount(self.codes.compress(mask))).tolist())

    def _runs(self, chosen: Collection[int]) -> list[Range]:
        ranges = [bar.range if at in chosen else None for at, bar in enumerate(self.bins)]
        runs = ([extent for extent in run if extent] for _, run in groupby(ranges, key=bool))
        return [run[0].through(run[-1]) for run in runs if run]


@remember(last=4)
def bin_column(column: Column, most_levels: int = MOST_BARS, quantiles: int = DECILES) -> Binning:
    values = column.values
    if isinstance(values, Levels):
        bins, codes = _bin_levels(values, most_levels)
    else:
        ranges = _ranges(values, most_levels, quantiles)
        bins = [Bin(extent.label(values), extent) for extent in ranges]
        codes = _code_ranges(values, ranges)
    if values.has_missing:
        np.putmask(codes, values.missing, len(bins))
        bins.append(Bin("missing"))
    return Binning(column, tuple(bins), codes)


def _bin_levels(values: Levels, most: int) -> tuple[list[Bin], Array]:
    shown = np.flatnonzero(values.counts)
    pooled = len(shown) - most + 1 if len(shown) > most else 0
    if pooled:
        shown = np.argsort(-values.counts, kind="stable")[: most - 1]
    bins = [Bin(values.describe(values.levels[code]), level=values.levels[code]) for code in shown]
    place = np.full(len(values.levels) + 1, len(bins), dtype=np.uint8)
    place[shown] = np.arange(len(bins))
    if pooled:
        bins.append(Bin(f"other ({pooled:,})", is_other=True))
    return bins, by_row(place.take, values.codes, dtype=np.uint8)


def _code_ranges(values: Numbers, ranges: list[Range]) -> Array:
    """For ascending ranges that hold every value."""
    kind = values.data.dtype.type

    def least(extent: Range) -> Any:
        low = kind(extent.low)
        if extent.with_low:
            return low
        return low + 1 if values.is_integer else np.nextafter(low, kind(np.inf))

    return edges_reached(values.data, map(least, ranges[1:]))


def _ranges(values: Numbers, most_values: int, quantiles: int) -> list[Range]:
    ordered = np.sort(values.present())
    if not len(ordered):
        return []
    distinct = first_distinct(ordered, most_values + 1)
    is_few = len(distinct) <= most_values and np.isfinite(distinct).all()
    if is_few and (len(distinct) <= DECILES or (distinct % 1 == 0).all()):
        return [Range(values.item(value), values.item(value)) for value in distinct]

    # A value that fills two bins holds one of these ranks.
    likely = np.unique(ordered[:: max(len(ordered) // (2 * quantiles), 1)])
    runs = np.column_stack([ordered.searchsorted(likely), ordered.searchsorted(likely, "right")])
    dominant = runs[
        np.ptp(runs, axis=1) >= max(_DOMINANT_BINS * len(ordered) / quantiles, _FEWEST_ROWS_A_BIN)
    ]
    wanted = int(np.clip(len(ordered) // _FEWEST_ROWS_A_BIN, 2, quantiles)) - len(dominant)
    rest = len(ordered) - int(np.ptp(dominant, axis=1).sum())
    # Runs of ordinary values alternate with the dominant ones, and share the remaining bars.
    fences = dominant.ravel().tolist()
    cuts = set(fences)
    slack = int(_EDGE_SLACK * len(ordered))
    for start, stop in np.reshape([0, *fences, len(ordered)], (-1, 2)).tolist():
        parts = round(wanted * (stop - start) / max(rest, 1))
        targets = (start + round((stop - start) * part / parts) for part in range(1, parts))
        cuts |= {round_cut(values, ordered, target, slack) for target in targets}
    return ranges_between(values, ordered, cuts)


def round_cut(values: Numbers, ordered: Array, target: int, slack: int) -> int:
    """The rank near `target` at which the roundest threshold parts two different values."""
    target = min(target, len(ordered) - 1)
    above, up_to = (
        ordered[max(target - 1 - slack, 0)],
        ordered[min(target + slack, len(ordered) - 1)],
    )
    if above < up_to:
        return int(ordered.searchsorted(round_edge(values, above, up_to)))
    first = ordered.searchsorted(up_to)
    after = ordered.searchsorted(up_to, side="right")
    return int(first if target - first <= after - target else after)


def round_edge(values: Numbers, above: np.generic, up_to: np.generic) -> np.generic:
    """In the column's dtype: `searchsorted` would otherwise convert the whole column."""
    edge: np.generic = values.data.dtype.type(
        values.roundest(values.item(above), values.item(up_to))
    )
    return edge if above < edge <= up_to else up_to  # type: ignore[operator]


def ranges_between(values: Numbers, ordered: Array, cuts: Collection[int]) -> list[Range]:
    """Ranges that part the sorted values at these ranks. Infinite values join the end ranges."""
    inner = [cut for cut in sorted(cuts) if 0 < cut < len(ordered)]
    inner = [cut for cut in inner if np.isfinite(ordered[cut - 1 : cut + 1]).all()]
    ranks = [0, *inner, len(ordered)]
    single = [
        bool(ordered[start] == ordered[stop - 1] and np.isfinite(ordered[start]))
        for start, stop in pairwise(ranks)
    ]
    # Each edge, and whether its own value lies above it. A bar of one value is its own edge.
    edges: list[tuple[float | None, bool]] = [(None, True)]
    for at, cut in enumerate(inner):
        if single[at + 1]:
            edges.append((values.item(ordered[cut]), True))
        elif single[at]:
            edges.append((values.item(ordered[cut - 1]), False))
        else:
            edges.append((values.item(round_edge(values, ordered[cut - 1], ordered[cut])), True))
    edges.append((None, True))

    ranges = []
    for at, ((low, with_low), (high, high_is_above)) in enumerate(pairwise(edges)):
        if single[at]:
            only = values.item(ordered[ranks[at]])
            ranges.append(Range(only, only))
        else:
            ranges.append(Range(low, high, with_low, not high_is_above).inclusive(values))
    return ranges
