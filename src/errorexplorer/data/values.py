"""The three ways in which a column's cells compare: as numbers, as dates or as levels."""

import math
from dataclasses import dataclass
from datetime import tzinfo
from decimal import ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Literal, cast

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.parallel import in_blocks
from errorexplorer._utils.results import ResultOwner

Level = str | bool | int | float
Style = Literal["plain", "percent", "duration"]
_DOWNWARDS = Context(prec=700, rounding=ROUND_FLOOR)
_CALENDAR_UNITS = ("Y", "M", "D", "h", "m", "s", "ms", "us", "ns")


@dataclass(frozen=True, eq=False)
class Numbers(ResultOwner):
    """Ordered cells. Whole numbers keep their dtype, so that none past 2**53 is rounded."""

    data: Array
    """NaN, or for whole numbers any filler, where `missing`."""
    missing: Mask
    reading: str = "{}"
    """pandas code that turns the user's column, `{}`, into these values."""
    style: Style = "plain"

    def __post_init__(self) -> None:
        if not self.has_missing:
            # Most columns are whole, and then need no memory for it.
            object.__setattr__(self, "missing", np.broadcast_to(False, len(self.data)))

    @cached_property
    def has_missing(self) -> bool:
        return bool(self.missing.any())

    @property
    def is_integer(self) -> bool:
        return self.data.dtype.kind in "iu"

    @property
    def sort_keys(self) -> Array:
        return self.data

    def present(self) -> Array:
        return self.data[~self.missing] if self.has_missing else self.data

    def as_floats(self) -> Floats:
        """For geometry: NaN where missing."""
        floats = self.data.astype(np.float64, copy=False)
        return np.where(self.missing, np.nan, floats) if self.has_missing else floats

    @property
    def is_finite(self) -> Mask:
        return ~self.missing if self.is_integer else np.isfinite(self.data)

    @cached_property
    def is_all_finite(self) -> bool:
        return bool(self.is_finite.all())

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and greatest finite value; (0, 0) where there is none."""
        finite = self.data if self.is_all_finite else self.data[self.is_finite]
        return (self.item(finite.min()), self.item(finite.max())) if finite.size else (0, 0)

    def standardised(self, at: Positions) -> Floats:
        """z-scores among these rows, with 0 for a missing value, at any magnitude."""
        low, high = map(float, self.extent)
        cells = (self.data[at].astype(np.float64).clip(low, high) - low) / (high - low or 1)
        known = ~self.missing[at]
        cells = np.where(known, cells - (cells[known].mean() if known.any() else 0), 0)
        return np.asarray(cells / (cells.std() or 1))

    def item(self, cell: np.generic) -> float:
        """A cell as the Python number that it prints as: float32's 0.7 is 0.7."""
        return int(cell) if self.is_integer else float(str(cell))

    def parse(self, stored: Level) -> float | Fraction:
        if isinstance(stored, str | bool):
            raise ValueError(f"it holds numbers, and {stored!r} is not one")
        return stored

    def store(self, value: float) -> float | str:
        return value

    def literal(self, value: float) -> str:
        """Python source for a bound, compared at the column's own precision."""
        return f"np.float32({value!r})" if self.data.dtype == np.float32 else repr(value)

    @property
    def is_grouped(self) -> bool:
        """Years and codes read better without thousands separators."""
        return max(map(abs, self.extent)) >= 10_000

    @cached_property
    def scale(self) -> int:
        """The unit in which bounds are round: 1 or, for durations, one that suits most cells."""
        if self.style != "duration":
            return 1
        sizes = np.abs(self.data[self.is_finite & (self.data != 0)])
        return text.duration_unit(float(np.median(sizes)) if sizes.size else 0)

    def describe(self, value: float) -> str:
        if self.style == "percent":
            return text.exact(float(f"{100 * value:.12g}")) + "%"
        if self.style == "duration" and math.isfinite(value):
            return text.duration(value, self.scale)
        return text.exact(value, grouped=self.is_grouped)

    def roundest(self, above: float, up_to: float) -> float:
        """The value with the fewest digits that is more than `above` and at most `up_to`."""
        if not (math.isfinite(above) and math.isfinite(up_to)):
            return up_to
        if above < 0 <= up_to:
            return 0
        # Exact decimal arithmetic: the result must print as it compares.
        low, high = Decimal(str(above)), Decimal(str(up_to))
        most = _DOWNWARDS.divide(high, self.scale)
        for power in count(math.ceil(math.log10(max(abs(above), abs(up_to)))), -1):
            units = most.quantize(Decimal(f"1e{power}"), context=_DOWNWARDS)
            if (candidate := _DOWNWARDS.multiply(units, self.scale)) > low:
                break
        return int(candidate) if self.is_integer else float(candidate)


@dataclass(frozen=True, eq=False)
class Dates(Numbers):
    """Instants, as whole ticks of `unit` since 1970 (in UTC where there is a zone)."""

    unit: str = "ns"
    zone: tzinfo | None = None

    def timestamp(self, ticks: float) -> pd.Timestamp:
        moment = _timestamp(np.int64(ticks), self.unit)
        return moment.tz_localize("UTC").tz_convert(self.zone) if self.zone else moment

    def ticks(self, moment: pd.Timestamp) -> Fraction:
        if self.zone and moment.tz is None:
            moment = moment.tz_localize(self.zone, ambiguous=True, nonexistent="shift_forward")
        per_tick = Fraction(pd.Timedelta(f"1{moment.unit}").value, self.nanoseconds_per_tick)
        return int(moment.asm8.astype(np.int64)) * per_tick

    @property
    def nanoseconds_per_tick(self) -> int:
        return pd.Timedelta(f"1{self.unit}").value

    def parse(self, stored: Level) -> Fraction:
        moment = pd.NaT
        if isinstance(stored, str) and stored[:1].isdigit():
            moment = pd.to_datetime(stored, format="ISO8601", errors="coerce")  # type: ignore[assignment]
        if not isinstance(moment, pd.Timestamp):
            raise ValueError(f"it holds dates, and {stored!r} is not ISO text such as '2024-03-31'")
        if moment.tz is not None and not self.zone:
            raise ValueError(f"its dates have no time zone, and {stored!r} has one")
        return self.ticks(moment)

    def store(self, value: float) -> str:
        return self.timestamp(value).isoformat()

    def literal(self, value: float) -> str:
        return f"pd.Timestamp({self.store(value)!r})"

    def describe(self, value: float) -> str:
        words = self.timestamp(value).tz_localize(None).isoformat(sep=" ")
        return words.removesuffix(":00").removesuffix(" 00:00")

    def roundest(self, above: float, up_to: float) -> float:
        wall_clock = self.timestamp(up_to).tz_localize(None).asm8
        for unit in _CALENDAR_UNITS[: _CALENDAR_UNITS.index(self.unit)]:
            candidate = int(self.ticks(_timestamp(wall_clock, unit)))
            if above < candidate <= up_to:
                return candidate
        return up_to


@dataclass(frozen=True, eq=False)
class Levels:
    """Unordered cells, as codes into `levels`; -1 where missing."""

    codes: Array
    levels: list[Level]
    reading: str = "{}"
    remark: str | None = None
    """Why a column that looks like numbers or dates is not read as such."""
    is_sorted: bool = True
    as_numbers: Numbers | None = None
    """Where every level reads as a number too, so that a clause may give a range of them."""

    @cached_property
    def sort_keys(self) -> Array:
        if self.is_sorted:
            return self.codes
        ranks = np.argsort(pd.Index(self.levels).argsort())
        return np.asarray(ranks.astype(self.codes.dtype)[self.codes])

    @cached_property
    def missing(self) -> Mask:
        return self.codes < 0

    @cached_property
    def counts(self) -> Array:
        size = len(self.levels) + 1
        blocks = in_blocks(
            len(self.codes),
            lambda at: np.bincount(self.codes[at].astype(np.intp) + 1, minlength=size),
            least=size,
        )
        return np.asarray(np.sum(blocks, axis=0)[1:])

    @cached_property
    def has_missing(self) -> bool:
        return int(self.counts.sum()) < len(self.codes)

    @cached_property
    def code_of(self) -> dict[Level, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @staticmethod
    def describe(level: Level) -> str:
        """Quoted where spaces would otherwise hide what sets a level apart."""
        words = str(level)
        return words if words and words == words.strip() else f"“{words}”"


Values = Numbers | Levels


def _timestamp(value: np.generic, unit: str) -> pd.Timestamp:
    return cast(pd.Timestamp, pd.Timestamp(value.astype(f"datetime64[{unit}]")))
