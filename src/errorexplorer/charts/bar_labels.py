"""The few labels that fit under a small bar chart."""

import math
from decimal import Decimal
from typing import Literal, TypedDict

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import remember
from errorexplorer.data.values import Dates, Numbers
from errorexplorer.engine.aggregate.binning import Binning

Align = Literal["start", "middle", "end"]

# As many as fit across a narrow chart.
_CHARACTERS = 26
_MOST_STAGGERED = 12
_MOST_OF_MANY = 4


class AxisLabel(TypedDict):
    """`at` and `width` count bars."""

    text: str
    at: float
    width: float
    align: Align
    is_lower: bool
    """On a second line."""


def _label(
    words: str, at: float, width: float, align: Align = "middle", *, is_lower: bool = False
) -> AxisLabel:
    words = text.shorten(words, 2 * _CHARACTERS)
    return {"text": words, "at": at, "width": width, "align": align, "is_lower": is_lower}


def axis_labels(binning: Binning, heights: Floats) -> list[AxisLabel]:
    """`heights` are those of all rows, so that no label moves with a brush."""
    values = binning.column.values
    if isinstance(values, Numbers):
        return _of_numbers(binning, values)
    names = _names(binning)
    if len(names) * max(map(len, names)) <= _CHARACTERS or len(names) <= 2:
        return [_label(name, at + 0.5, 1) for at, name in enumerate(names)]
    if len(names) <= _MOST_STAGGERED:
        return _staggered(names, list(range(len(names))), 2)
    # Of many levels, the tallest bars that are far enough apart.
    room = len(names) / _MOST_OF_MANY
    chosen = list[int]()
    for at in np.argsort(-np.nan_to_num(np.abs(heights)), kind="stable").tolist():
        if len(chosen) < _MOST_OF_MANY and all(abs(at - other) >= room / 2 for other in chosen):
            chosen.append(at)
    return _staggered(names, sorted(chosen), room)


def _staggered(names: list[str], places: list[int], width: float) -> list[AxisLabel]:
    """On two lines in turn, each as wide as it can be without leaving the chart by much."""
    return [
        _label(
            names[at],
            at + 0.5,
            min(width, 2 * min(at + 0.5, len(names) - at - 0.5) + len(names) / 8),
            is_lower=turn % 2 == 1,
        )
        for turn, at in enumerate(places)
    ]


def _names(binning: Binning) -> list[str]:
    return ["n/a" if bar.is_missing else bar.label for bar in binning.bins]


@remember()
def _of_numbers(binning: Binning, values: Numbers) -> list[AxisLabel]:
    bins = binning.bins
    names = _names(binning)
    ranges = [bar.range for bar in bins if bar.range]
    missing = [_label("n/a", len(bins) - 0.5, len(bins))] if values.has_missing else []
    if binning.is_discrete:
        step = math.ceil(len(bins) * (max(map(len, names)) + 1) / _CHARACTERS)
        places = range(0, len(ranges) - (step - 1) * len(missing), step)
        return [_label(names[at], at + 0.5, step) for at in places] + missing
    # The ends and the middle edge place every decile well enough; the tooltip has the rest.
    low, high = (_short(values, end_value) for end_value in values.extent)
    if binning.hides_ends:
        low, high = "low", "high"
    end = len(ranges) - len(missing) / 2
    middle = len(ranges) // 2
    labels = [_label(low, 0, end / 2, "start")]
    edge = ranges[middle].low
    if len(ranges) > 3 and edge is not None and len(low) <= 6:
        labels.append(_label(_short(values, edge), middle, end / 2))
    return [*labels, _label(high, end, end / 2, "end"), *missing]


def _short(values: Numbers, value: float) -> str:
    if isinstance(values, Dates):
        first, last = (values.timestamp(end).date() for end in values.extent)
        return values.timestamp(value).strftime("%H:%M:%S" if first == last else "%Y-%m-%d")
    # An end that is next to nothing, against the column's range, reads better as 0.
    span = values.extent[1] - values.extent[0]
    value *= abs(value) > 1e-3 * span or abs(value) >= 0.01 * values.scale
    is_year = 1_000 <= value < 10_000 and values.is_integer
    rounded = value if is_year else float(Decimal(f"{value / values.scale:.3g}") * values.scale)
    return text.compact(rounded) if values.style == "plain" else values.describe(rounded)
