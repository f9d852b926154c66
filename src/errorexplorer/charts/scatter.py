"""What lies over a scatter of errors: the line of no error, and the binned mean with its band."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import remember
from errorexplorer.charts import palette
from errorexplorer.charts.axis import BandAxis, NumberAxis
from errorexplorer.charts.cloud import Cloud, within
from errorexplorer.charts.figure import Trace, band, line, named
from errorexplorer.engine.aggregate.trend import binned_mean, binned_quantile
from errorexplorer.selection.subset import Subset


def zero_line(cloud: Cloud) -> Trace:
    return line(np.array(cloud.viewport.x), np.zeros(2))


def diagonal(cloud: Cloud) -> Trace:
    return line(np.array(cloud.viewport.x), np.array(cloud.viewport.x))


@remember(last=8)
def mean_traces(rows: Subset, cloud: Cloud, share: float | None = None) -> list[Trace]:
    """With a `share`, that quantile. Zooming sideways re-bins it; upright, it drops no row."""
    x, y = cloud.x, cloud.y
    masks = [
        axis.values.is_finite
        for axis in (x, y)
        if isinstance(axis, NumberAxis) and not axis.values.is_all_finite
    ]
    if cloud.viewport.x != x.span:
        masks.append(within(x.places, cloud.viewport.x))
    rows = replace(
        reduce(Subset.narrowed, masks, rows),
        on_outcome=rows.on_outcome or rows.record.is_outcome(x.column),
    )
    name = "binned mean" if share is None else "binned quantile"
    summary = binned_mean if share is None else partial(binned_quantile, share=share)
    if not isinstance(x, BandAxis):
        trend = summary(rows, x.places, y.places, codes=None)
        return _mean(name, trend.x, trend.mean, trend.low, trend.high)
    codes = x.binning.codes
    trend = summary(rows, codes, y.places, codes=codes)
    sides = np.array([-0.4, 0.4])
    bands = np.column_stack([trend.mean, trend.low, trend.high])
    return [
        trace
        for centre, figures in zip(trend.x, bands, strict=True)
        for trace in _mean(name, centre + sides, *(np.full(2, figure) for figure in figures))
    ]


def _mean(name: str, x: Floats, mean: Floats, low: Floats, high: Floats) -> list[Trace]:
    around = [named("95% interval", band(x, low, high))] if np.isfinite(low).any() else []
    return [*around, named(name, line(x, mean, palette.ERROR, width=2))]
