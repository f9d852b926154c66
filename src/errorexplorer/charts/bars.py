"""A decile bar chart: heights as shares of its scale, and the words for each bar."""

import math
from typing import TypedDict

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.charts.bar_labels import AxisLabel, axis_labels
from errorexplorer.charts.bar_series import Series

# A wide interval on two rows may run off the top, rather than flatten every other bar.
_INTERVAL_ROOM = 1.35
_EVEN_COUNTS = 0.6
_LONGEST_LABEL = 120


class Bar(TypedDict):
    """Heights run from 0 at the chart's foot to 1 at its top; null where undefined."""

    label: str
    value: float | None
    population: float | None
    low: float | None
    high: float | None
    expected: float | None
    other: float | None
    part: float | None
    """The lower part of the bar: false negatives, under the false positives."""
    count: float | None
    """Against the fullest bar; null where the bars hold about as many rows each."""
    stands_out: bool
    details: list[tuple[str, str]]


class BarChart(TypedDict):
    bars: list[Bar]
    zero: float
    top: str
    foot: str
    labels: list[AxisLabel]


def bar_chart(series: Series) -> BarChart:
    (foot, top) = _scale(series)
    rows = series.rows

    def heights(values: Floats) -> list[float | None]:
        shares = ((values - foot) / (top - foot)).round(3).tolist()
        return [None if math.isnan(share) else share for share in shares]

    value, behind, low, high = map(
        heights, (series.value, series.population, series.low, series.high)
    )
    expected, part, other = map(heights, (series.expected, series.part, series.other))
    is_even = series.measure == "rows" or rows.min() >= _EVEN_COUNTS * rows.max()
    counts = [None] * len(rows) if is_even else (rows / rows.max()).round(3).tolist()
    bars: list[Bar] = [
        {
            "label": text.shorten(bar.label, _LONGEST_LABEL),
            "value": value[at],
            "population": behind[at] if series.is_filtered else None,
            "low": low[at],
            "high": high[at],
            "expected": expected[at],
            "part": part[at],
            "other": other[at],
            "count": counts[at],
            "stands_out": bool(series.stands_out[at]),
            "details": series.details(at),
        }
        for at, bar in enumerate(series.binning.bins)
    ]
    style = text.percent if series.is_share else _scale_label
    return {
        "bars": bars,
        "zero": -foot / (top - foot),
        "top": style(float(f"{series.origin + top:.12g}")),
        "foot": style(float(f"{series.origin + foot:.12g}")),
        "labels": axis_labels(series.binning, series.population),
    }


def _scale(series: Series) -> tuple[float, float]:
    marks = np.nan_to_num(
        np.concatenate([series.value, series.population, series.expected, series.other, [0]])
    )
    ends = np.nan_to_num(np.concatenate([series.low, series.high, marks]))
    room = (_INTERVAL_ROOM - 1) * np.ptp(marks)
    foot, top = max(ends.min(), marks.min() - room), min(ends.max(), marks.max() + room)
    if foot == top:
        return 0, 1
    # Outwards, to two digits.
    step = 10.0 ** (math.floor(math.log10(top - foot)) - 1)
    return math.floor(foot / step) * step, math.ceil(top / step) * step


def _scale_label(value: float) -> str:
    return text.compact(value, scale=max(abs(value), 1e4) if abs(value) >= 1e3 else None)
