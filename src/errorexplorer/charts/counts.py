"""The charts of counts and rates: lift, the Lorenz curve, and how often each count occurs."""

import math
from functools import partial

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import remember
from errorexplorer.charts import palette
from errorexplorer.charts.classes import thinned
from errorexplorer.charts.diagnostics import steps
from errorexplorer.charts.figure import band, dots, line, named
from errorexplorer.charts.layers import Drawing, Layers, Mark
from errorexplorer.charts.scatter import diagonal
from errorexplorer.engine.metrics.calibration import calibration_of
from errorexplorer.engine.metrics.curves import Event
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.selection.subset import Subset

MOST_COUNTS = 20


def lift_chart(layers: Layers, event: Event) -> Drawing:
    rows = layers.everything if layers.context.on_outcome else layers.context
    found = calibration_of(rows, event)
    filled = np.flatnonzero(found.weight)
    deciles = (filled + 1).astype(np.float64)
    observed, predicted = found.observed[filled], found.predicted[filled]
    traces = [
        named(
            "95% interval",
            band(deciles, found.low[filled], found.high[filled], palette.ACCENT_BAND),
        ),
        named("predicted", line(deciles, predicted, palette.ERROR, width=2, dash="dot")),
        named("actual", line(deciles, observed, palette.ACCENT, width=2)),
        dots(deciles, observed),
    ]
    marks = [
        Mark(
            at + 1,
            None,
            found.binning.bins[at].label,
            [
                ("Rows", f"{found.rows[at]:,}"),
                ("Predicted", text.number(found.predicted[at])),
                ("Actual", text.number(found.observed[at])),
            ],
            partial(found.selection, rows.record, at),
        )
        for at in filled.tolist()
    ]
    return Drawing(
        traces, "Solid line: actual, with its 95% interval. Dotted line: predicted", marks
    )


def lorenz(layers: Layers, event: Event) -> Drawing:
    """From the lowest prediction up, as actuaries draw it."""

    def points(rows: Subset) -> tuple[Floats, Floats]:
        curve = thinned(rows, event)[1]
        return 1 - np.r_[0, curve.share_called], 1 - np.r_[0, curve.recall]

    x, y = points(layers.selected)
    traces = [
        diagonal(layers.cloud),
        named("all rows", line(*points(layers.everything), palette.BEHIND, width=3)),
        named("selected", line(x, y, palette.ACCENT, width=2)),
    ]
    marks = [
        Mark(
            across,
            up,
            f"The lowest {text.percent(across)}",
            [("Share of actual", text.percent(up, 3))],
        )
        for across, up in zip(x.tolist(), y.tolist(), strict=True)
        if not math.isnan(up)
    ]
    return Drawing(traces, f"Gini {text.fixed(metric(layers.selected, 'gini'), 3)}", marks)


@remember(last=2)
def count_shares(rows: Subset, most: int) -> tuple[Floats, Floats]:
    """The share of the rows with each count up to `most`: as seen, and as Poisson counts give."""
    assert rows.task.poisson_counts
    counts, expected = map(rows.take, rows.task.poisson_counts)
    seen = np.bincount(counts.clip(max=most + 1).astype(np.intp), minlength=most + 2)[:-1]
    chances = np.exp(-expected)
    due = []
    for count in range(most + 1):
        due.append(chances.sum())
        chances *= expected / (count + 1)
    return seen / (len(rows) or np.nan), np.array(due) / (len(rows) or np.nan)


def frequencies(layers: Layers, most: int) -> Drawing:
    seen, due = count_shares(layers.context, most)
    counts = np.arange(most + 1.0)
    traces = [
        named(
            "actual",
            steps(
                np.linspace(-0.5, most + 0.5, most + 2), np.nan_to_num(seen), palette.ACCENT_FILL
            ),
        ),
        named("Poisson", line(counts, due, palette.ERROR, width=1.5)),
        dots(counts, due, palette.ERROR),
    ]
    marks = [
        Mark(
            count,
            None,
            f"A count of {count}",
            [("Actual", text.percent(seen[count], 3)), ("Poisson", text.percent(due[count], 3))],
        )
        for count in range(most + 1)
    ]
    return Drawing(traces, "Bars: actual. Dots: Poisson counts with the model's means", marks)
