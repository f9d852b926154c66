"""Round places to label on an axis."""

import math

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer.data.values import Dates, Numbers

Ticks = list[tuple[float, str]]
_DAY = 86_400
# Seconds that a step lasts, its pandas frequency, and how to write it.
_DATE_STEPS = (
    *((n, f"{n}s", "%H:%M:%S") for n in (1, 5, 15, 30)),
    *((60 * n, f"{n}min", "%H:%M") for n in (1, 5, 15, 30)),
    *((3_600 * n, f"{n}h", "%d %b %H:%M") for n in (1, 3, 6, 12)),
    *((_DAY * n, f"{n}D", "%d %b %Y") for n in (1, 2, 7, 14)),
    *((30 * _DAY * n, f"{n}MS", "%b %Y") for n in (1, 2, 3, 6)),
    *((365 * _DAY * n, f"{n}YS", "%Y") for n in (1, 2, 5, 10, 25, 100, 1_000)),
)


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))


def ticks_between(values: Numbers, low: float, high: float, most: int = 8) -> Ticks:
    if not low < high:
        return []
    if isinstance(values, Dates):
        return _date_ticks(values, low, high, most - 2)
    size = text.duration_unit(high - low) if values.style == "duration" else 1
    step = max(size * round_step((high - low) / size / most), values.is_integer)
    places = (np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step).tolist()
    if values.style == "duration":
        return [(place, f"{place / size:,.12g} {text.DURATION_UNITS[size]}") for place in places]
    if values.style != "plain":
        return [(place, values.describe(float(f"{place:.12g}"))) for place in places]
    # A suffix helps only while it leaves few digits.
    scale = max(abs(low), abs(high))
    return [(place, text.compact(place, scale=scale * (step >= scale / 1_000))) for place in places]


def _date_ticks(values: Dates, low: float, high: float, most: int) -> Ticks:
    first, last = values.extent
    start, end = (values.timestamp(int(place)) for place in (max(low, first), min(high, last)))
    seconds = (high - low) * values.nanoseconds_per_tick / 1e9
    step, frequency, pattern = next(
        (spacing for spacing in _DATE_STEPS if spacing[0] * most >= seconds), _DATE_STEPS[-1]
    )
    start, end = start.tz_localize(None), end.tz_localize(None)
    anchor = start.floor(frequency) if step < _DAY else start.normalize()
    moments = [moment for moment in pd.date_range(anchor, end, freq=frequency) if moment >= start]
    return [
        (float(values.ticks(moment)), moment.strftime(pattern)) for moment in moments or [start]
    ]
