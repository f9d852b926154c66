"""Where each row sits along one axis of a scatter, and what a stretch of that axis selects."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import ResultOwner, remember
from errorexplorer.charts.ticks import Ticks, ticks_between
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.data.values import Levels, Numbers
from errorexplorer.engine.aggregate.binning import Binning, bin_column
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.ranges import Range
from errorexplorer.selection.stored import StoredColumnClause

Span = tuple[float, float]
# As shares of the data's extent: the room around it, and the strip that holds missing values.
_MARGIN = 0.04
_STRIP = 0.1
_JITTER = 0.36
_OUTERMOST = 0.01
_BULK_SAMPLE = 10_000
# A brush's edge moves by less than a pixel to reach a round number.
_EDGE_PRECISION = 1 / 2_000


@dataclass(frozen=True, eq=False)
class NumberAxis(ResultOwner):
    """Missing values sit in a strip past the high end, and infinite ones in the margins."""

    column: Column
    values: Numbers
    places: Floats
    data_span: Span
    """With the margins."""
    strip: Span | None

    @property
    def span(self) -> Span:
        return self.data_span[0], (self.strip or self.data_span)[1]

    def ticks(self, view: Span) -> Ticks:
        low, high = self.data_span
        ticks = ticks_between(self.values, max(view[0], low), min(view[1], high))
        if self.strip is None:
            return ticks
        clear = [tick for tick in ticks if tick[0] < self.strip[0] - 0.03 * (view[1] - view[0])]
        return [*clear, (sum(self.strip) / 2, "missing")]

    def clause(self, brushed: Span, view: Span) -> StoredColumnClause | None:
        """None where the brush takes in every row. An end past the last row is left open."""
        values = self.values
        (low, high) = brushed
        missing = self.strip is not None and low <= sum(self.strip) / 2 <= high
        stored: StoredColumnClause = {"column": self.column.stored_name, "ranges": []}
        if missing:
            stored["missing"] = True
        reach = _MARGIN / 2 / (1 + 2 * _MARGIN) * (self.data_span[1] - self.data_span[0])
        slack = _EDGE_PRECISION * (view[1] - view[0])
        if low < self.data_span[1]:
            extent = Range(
                None if low <= self.data_span[0] + reach else self._round(low, slack, math.ceil),
                None if high >= self.data_span[1] - reach else self._round(high, slack, math.floor),
            )
            if not extent.comparisons() and missing == values.has_missing:
                return None
            if extent.low is None or extent.high is None or extent.low <= extent.high:
                stored["ranges"] = [extent.store(values)]
        return stored

    def _round(self, place: float, slack: float, inward: Callable[[float], int]) -> float:
        above, up_to = place - slack, place + slack
        if self.values.is_integer:
            above, up_to = inward(above) - 1, inward(up_to)
        return self.values.roundest(above, up_to) if above < up_to else place

    def extent_of(self, clause: ColumnClause) -> Span | None:
        """Where to draw a clause as a brush."""
        if clause.negated or len(clause.ranges) > 1:
            return None
        if not clause.ranges:
            return self.strip if clause.missing else None
        low, high = clause.ranges[0].low, clause.ranges[0].high
        end = self.span[1] if clause.missing else self.data_span[1]
        return self.span[0] if low is None else float(low), end if high is None else float(high)


@dataclass(frozen=True, eq=False)
class BandAxis(ResultOwner):
    """A band for each level, with its rows spread across it. A box takes whole bands."""

    column: Column
    binning: Binning
    places: Floats
    strip: None = None

    @property
    def span(self) -> Span:
        return -0.5, len(self.binning) - 0.5

    def ticks(self, view: Span) -> Ticks:
        return [(at, text.shorten(bar.label, 14)) for at, bar in enumerate(self.binning.bins)]

    def clause(self, brushed: Span, view: Span) -> StoredColumnClause | None:
        bands = range(len(self.binning))
        chosen = [at for at in bands if brushed[0] <= at <= brushed[1]]
        nearest = min(bands, key=lambda at: abs(at - sum(brushed) / 2))
        return None if len(chosen) == len(bands) else self.binning.clause(chosen or [nearest])

    def extent_of(self, clause: ColumnClause) -> Span | None:
        chosen = self.binning.touched_by(clause.mask)
        return (min(chosen) - 0.5, max(chosen) + 0.5) if chosen else None


@dataclass(frozen=True, eq=False)
class FixedAxis(ResultOwner):
    """For a quantity that no row has, such as a count or a rate."""

    title: str
    span: Span
    has_ticks: bool = True
    is_share: bool = False
    is_whole: bool = False
    strip: None = None

    @cached_property
    def column(self) -> Column:
        return numbers_column(
            self.title,
            partial(np.array, self.span, int if self.is_whole else float),
            "order",
            style="percent" if self.is_share else "plain",
        )

    @property
    def places(self) -> Floats:
        return np.empty(0)

    def ticks(self, view: Span) -> Ticks:
        return (
            ticks_between(self.column.numbers, *view, most=11 if self.is_whole else 6)
            if self.has_ticks
            else []
        )

    def clause(self, brushed: Span, view: Span) -> None:
        return None

    def extent_of(self, clause: ColumnClause) -> None:
        return None


Axis = NumberAxis | BandAxis | FixedAxis


@depends_on("predictions", last=8)
def axis_of(record: Record, column: Column) -> NumberAxis | BandAxis:
    values = column.values
    # A feature's few values would pile up as hairlines, so they get bands as levels do.
    if isinstance(values, Levels) or (column.cells is not None and bin_column(column).is_discrete):
        binning = bin_column(column)
        places = _jitter(len(binning.codes), column)
        places += binning.codes
        return BandAxis(column, binning, places)

    low, high = map(float, values.extent)
    if high - low <= 1e-12 * abs(high):
        room = abs(high) / 10 or 1
        low, high = low - room, high + room
    margin = _MARGIN * (high - low)
    places = values.as_floats()
    strip = None
    if not values.is_all_finite:
        places = np.clip(places, low - margin / 2, high + margin / 2)
    if values.has_missing:
        strip = high + margin, high + margin + _STRIP * (high - low)
        spread = (strip[1] - strip[0]) * _jitter(int(values.missing.sum()), column)
        places[values.missing] = sum(strip) / 2 + spread
    return NumberAxis(column, values, places, (low - margin, high + margin), strip)


@remember()
def bulk_of(axis: Axis) -> Span:
    """The stretch that holds all but the outermost rows; the whole, if that is much the same."""
    if not isinstance(axis, NumberAxis) or axis.strip:
        return axis.span
    sample = axis.places[:: len(axis.places) // _BULK_SAMPLE + 1]
    low, high = np.quantile(sample, [_OUTERMOST, 1 - _OUTERMOST]).tolist()
    room = (high - low) / 5
    low, high = max(low - room, axis.span[0]), min(high + room, axis.span[1])
    return (low, high) if 0 < high - low < (axis.span[1] - axis.span[0]) / 2 else axis.span


def _jitter(rows: int, column: Column) -> Floats:
    """Each column's own, or two banded axes would line the rows up on diagonals."""
    seed = zlib.crc32(column.title.encode(errors="replace"))
    return np.random.default_rng(seed).uniform(-_JITTER, _JITTER, rows)
