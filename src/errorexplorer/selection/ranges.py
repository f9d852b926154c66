"""A range of numbers or dates: its rows, its words, its code and its stored form."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Array, Mask
from errorexplorer._utils.parallel import by_row
from errorexplorer.data.values import Dates, Numbers
from errorexplorer.selection.stored import Closed, StoredRange

_CLOSED: dict[tuple[bool, bool], Closed] = {
    (True, False): "left",
    (False, True): "right",
    (True, True): "both",
    (False, False): "neither",
}
_COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_SIGNS = {"==": "=", ">=": "≥", "<=": "≤", ">": ">", "<": "<"}


@dataclass(frozen=True)
class Range:
    """In the units of the column's `data`. None is an open end, which takes in infinity."""

    low: float | None = None
    high: float | None = None
    with_low: bool = True
    with_high: bool = True

    @classmethod
    def parse(cls, stored: StoredRange, values: Numbers) -> "Range":
        closed = stored.get("closed", "both")
        ends = (stored.get("low"), stored.get("high"))
        low, high = (None if end is None else values.parse(end) for end in ends)
        if low is not None and high is not None and low > high:
            raise ValueError(f"the range's low end {ends[0]!r} is above its high end {ends[1]!r}")
        new_low, with_low = _native(low, closed in ("left", "both"), math.ceil, values)
        new_high, with_high = _native(high, closed in ("right", "both"), math.floor, values)
        return cls(new_low, new_high, with_low, with_high)

    def store(self, values: Numbers) -> StoredRange:
        return {
            "low": None if self.low is None else values.store(self.low),
            "high": None if self.high is None else values.store(self.high),
            "closed": _CLOSED[self.with_low, self.with_high],
        }

    def through(self, last: "Range") -> "Range":
        return replace(self, high=last.high, with_high=last.with_high)

    def inclusive(self, values: Numbers) -> "Range":
        """Whole numbers read best with both ends in: 10 to 19."""
        if not values.is_integer or isinstance(values, Dates):
            return self
        low = None if self.low is None else self.low + (not self.with_low)
        return Range(low, None if self.high is None else self.high - (not self.with_high))

    def comparisons(self) -> list[tuple[str, float]]:
        if self.low is not None and self.low == self.high and self.with_low and self.with_high:
            return [("==", self.low)]
        ends = (
            (">=" if self.with_low else ">", self.low),
            ("<=" if self.with_high else "<", self.high),
        )
        return [(sign, end) for sign, end in ends if end is not None]

    def matches(self, values: Numbers) -> Mask:
        def test(data: Array, missing: Mask) -> Mask:
            tests = [_COMPARE[sign](data, end) for sign, end in self.comparisons()]
            if values.has_missing or not tests:
                tests.append(~missing)
            return np.asarray(reduce(operator.iand, tests))

        # A bound too large for float32 becomes infinite, which compares correctly.
        with np.errstate(over="ignore"):
            return by_row(test, values.data, values.missing, dtype=bool)

    def code(self, cells: str, values: Numbers) -> str:
        tests = [f"({cells} {sign} {values.literal(end)})" for sign, end in self.comparisons()]
        if len(tests) == 2:
            return f"({tests[0]} & {tests[1]})"
        return tests[0] if tests else f"{cells}.notna()"

    def label(self, values: Numbers) -> str:
        """Short, for a bar: "< 3", "3 to 5", "7"."""
        match self.comparisons():
            case [("==", end)]:
                return values.describe(end)
            case [(sign, end)]:
                return f"{_SIGNS[sign]} {values.describe(end)}"
            case [(_, low), (_, high)]:
                return f"{values.describe(low)} to {values.describe(high)}"
        return "any value"

    def text(self, name: str, values: Numbers) -> str:
        """Exact, for a rule: "3 ≤ carat < 5"."""
        match self.comparisons():
            case [(sign, end)]:
                return f"{name} {_SIGNS[sign]} {values.describe(end)}"
            case [(_, low), (sign, high)]:
                start = f"{values.describe(low)} {'≤' if self.with_low else '<'}"
                return f"{start} {name} {_SIGNS[sign]} {values.describe(high)}"
        return f"{name} is not missing"


def _native(
    end: float | Fraction | None, included: bool, inward: Callable[[Any], int], values: Numbers
) -> tuple[float | None, bool]:
    """Whole-number columns get whole bounds, which compare exactly past 2**53."""
    if end is None:
        return None, included
    if not values.is_integer:
        return float(end), included
    whole = inward(end)
    if isinstance(values, Dates) and abs(whole) >= 2**63:
        raise ValueError("a date lies outside the span that the column's dtype can hold")
    return whole, included or whole != end
