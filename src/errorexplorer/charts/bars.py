"""A decile bar chart: heights as shares of its scale, and the words for each bar."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypedDict

import numpy as np

from errorexplorer import text
from errorexplorer.arrays import Floats
from errorexplorer.engine.binning import Binning
from errorexplorer.engine.means import BinErrors
from errorexplorer.engine.summary import bias_name
from errorexplorer.inputs.errors import Errors
from errorexplorer.inputs.values import Dates, Numbers
from errorexplorer.memo import remember

Align = Literal["start", "middle", "end"]
BarMeasure = Literal["loss", "bias", "rows"]
# A wide interval on two rows may run off the top, rather than flatten every other bar.
_INTERVAL_ROOM = 1.35
_EVEN_COUNTS = 0.6
_LABEL_CHARACTERS = 26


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


class AxisLabel(TypedDict):
    """`at` and `width` count bars."""

    text: str
    at: float
    width: float
    align: Align


class BarChart(TypedDict):
    bars: list[Bar]
    zero: float
    top: str
    foot: str
    labels: list[AxisLabel]


@dataclass(frozen=True)
class _Series:
    name: str
    describe: Callable[[float], str]
    value: Floats
    population: Floats
    low: Floats
    high: Floats
    expected: Floats
    part: Floats


def bar_chart(
    binning: Binning,
    shown: BinErrors,
    population: BinErrors,
    measure: BarMeasure,
    errors: Errors,
    comparisons: int,
    beside: tuple[str, Floats] | None = None,
) -> BarChart:
    """`comparisons` is the number of bars in all charts, for which a highlight is corrected."""
    series = _series(shown, population, measure, errors)
    second = np.full(len(binning), np.nan) if beside is None else beside[1]
    foot, top = _scale(series, second)
    rows = shown.observed.rows
    stands_out = shown.stands_out(comparisons) & (measure != "rows")

    def heights(values: Floats) -> list[float | None]:
        shares = ((values - foot) / (top - foot)).round(3).tolist()
        return [None if math.isnan(share) else share for share in shares]

    part, other = heights(series.part), heights(second)
    value, behind, low, high, expected = map(
        heights, (series.value, series.population, series.low, series.high, series.expected)
    )
    is_even = measure == "rows" or rows.min() >= _EVEN_COUNTS * rows.max()
    counts = [None] * len(rows) if is_even else (rows / rows.max()).round(3).tolist()
    bars: list[Bar] = [
        {
            "label": each.label,
            "value": value[at],
            "population": None if shown is population else behind[at],
            "low": low[at],
            "high": high[at],
            "expected": expected[at],
            "part": part[at],
            "other": other[at],
            "count": counts[at],
            "stands_out": bool(stands_out[at]),
            "details": _details(series, at, int(rows[at]), measure, shown is not population)
            + ([(beside[0].capitalize(), series.describe(second[at]))] if beside else []),
        }
        for at, each in enumerate(binning.bins)
    ]
    style = (
        text.percent
        if (measure == "loss" and errors.loss_kind.is_share)
        or (measure == "bias" and errors.labels)
        else _scale_label
    )
    return {
        "bars": bars,
        "zero": -foot / (top - foot),
        "top": style(top),
        "foot": style(foot),
        "labels": _axis_labels(binning),
    }


def _series(
    shown: BinErrors, population: BinErrors, measure: BarMeasure, errors: Errors
) -> _Series:
    nothing = np.full(len(shown.expected), np.nan)
    if measure == "rows":
        counts = (each.observed.rows.astype(float) for each in (shown, population))
        return _Series(
            "Rows", lambda rows: f"{rows:,.0f}", *counts, nothing, nothing, nothing, nothing
        )  # type: ignore[call-arg]
    means, interval = (shown.observed.mean, population.observed.mean), shown.observed.interval()
    if measure == "bias":
        return _Series(bias_name(errors), errors.describe_bias, *means, *interval, nothing, nothing)
    loss, part = errors.loss_kind, nothing if shown.missed is None else shown.missed
    return _Series(loss.mean_name, loss.describe, *means, *interval, shown.expected, part)


def _scale(series: _Series, second: Floats) -> tuple[float, float]:
    marks = np.nan_to_num(
        np.concatenate([series.value, series.population, series.expected, second, [0]])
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


def _details(
    series: _Series, at: int, rows: int, measure: BarMeasure, is_filtered: bool
) -> list[tuple[str, str]]:
    details = [("Rows", f"{rows:,}")]
    if measure != "rows" and rows:
        details.append((series.name, series.describe(series.value[at])))
    if not math.isnan(series.low[at]):
        ends = series.describe(series.low[at]), series.describe(series.high[at])
        details.append(("95% interval", " to ".join(ends)))
    if not math.isnan(series.expected[at]):
        details.append(("Expected", series.describe(series.expected[at])))
    if not math.isnan(part := series.part[at]):
        details.append(("False negatives", series.describe(part)))
        details.append(("False positives", series.describe(max(series.value[at] - part, 0))))
    if is_filtered:
        details.append((f"{series.name}, unfiltered", series.describe(series.population[at])))
    return details


def _label(words: str, at: float, width: float, align: Align = "middle") -> AxisLabel:
    return {"text": words, "at": at, "width": width, "align": align}


@remember()
def _axis_labels(binning: Binning) -> list[AxisLabel]:
    bins, values = binning.bins, binning.column.values
    names = ["n/a" if each.is_missing else each.label for each in bins]
    if not isinstance(values, Numbers):
        return [_label(name, at + 0.5, 1) for at, name in enumerate(names)]
    ranges = [each.range for each in bins if each.range]
    missing = [_label("n/a", len(bins) - 0.5, len(bins))] * values.has_missing
    if binning.is_discrete:
        step = math.ceil(len(bins) * (max(map(len, names)) + 1) / _LABEL_CHARACTERS)
        places = range(0, len(ranges) - (step - 1) * len(missing), step)
        return [_label(names[at], at + 0.5, step) for at in places] + missing

    # The ends and the middle edge place every decile well enough; the tooltip has the rest.
    low, high = values.extent
    end, middle = len(ranges) - len(missing) / 2, len(ranges) // 2
    labels = [_label(_short(values, low), 0, end / 2, "start")]
    edge = ranges[middle].low
    if len(ranges) > 3 and edge is not None and len(labels[0]["text"]) <= 6:
        labels.append(_label(_short(values, edge), middle, end / 2))
    return [*labels, _label(_short(values, high), end, end / 2, "end"), *missing]


def _short(values: Numbers, value: float) -> str:
    if isinstance(values, Dates):
        first, last = (values.timestamp(end).date() for end in values.extent)
        return values.timestamp(value).strftime("%H:%M:%S" if first == last else "%Y-%m-%d")
    # An end that is next to nothing, against the column's range, reads better as 0.
    value *= abs(value) > 1e-3 * (values.extent[1] - values.extent[0]) or abs(value) >= 0.01
    rounded = value if 1_000 <= value < 10_000 and values.is_integer else float(f"{value:.3g}")
    return text.compact(rounded) if values.style == "plain" else values.describe(rounded)
