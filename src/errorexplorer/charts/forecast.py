"""Actual and predicted over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer.charts import palette
from errorexplorer.charts.figure import band, dots, line, named
from errorexplorer.charts.layers import Drawing, Layers, Mark
from errorexplorer.data.values import Numbers
from errorexplorer.engine.breakdown.over_time import Periods, periods_of

_MOST_DOTTED = 60


def forecast(layers: Layers) -> Drawing:
    time = layers.cloud.x.column
    found = periods_of(layers.context, time)
    traces = [
        named("actual", line(found.when, found.actual, palette.ACCENT, width=1.5)),
        named("predicted", line(found.when, found.predicted, palette.ERROR, width=1.5, dash="dot")),
    ]
    if len(found.when) <= _MOST_DOTTED:
        traces.append(
            dots(found.when, found.actual) | {"marker": {"color": palette.ACCENT, "size": 4}}
        )
    caption = "Solid line: actual. Dotted line: predicted"
    if found.interval and (interval := layers.context.task.stated_interval):
        traces.insert(0, named(interval.name, band(found.when, *found.interval)))
        caption += f". Band: the {interval.name}"
    if (found.rows > 1).any():
        caption += ". Each is a mean over the rows of a period"
    return Drawing(traces, caption, _Marks(found, time.numbers))


class _Marks(Sequence[Mark]):
    """Worded only when the pointer asks, since a brush repaints hundreds of periods."""

    def __init__(self, found: Periods, time: Numbers) -> None:
        self._found = found
        self._time = time

    def __len__(self) -> int:
        return len(self._found.when)

    def __getitem__(self, at: Any) -> Any:
        found = self._found
        details = [
            ("Actual", text.number(found.actual[at])),
            ("Predicted", text.number(found.predicted[at])),
        ]
        if found.interval:
            details.append(
                ("Interval", " to ".join(text.number(end[at]) for end in found.interval))
            )
        if found.rows[at] > 1:
            details.append(("Rows", f"{found.rows[at]:,}"))
        # A mean of moments is none itself, so it is rounded to within a period.
        slack = float(np.ptp(found.when)) / len(self) / 4
        when = float(found.when[at])
        low, high = (
            int(end) if self._time.is_integer else end for end in (when - slack, when + slack)
        )
        title = self._time.describe(self._time.roundest(low, high) if low < high else high)
        return Mark(when, None, title, details)
