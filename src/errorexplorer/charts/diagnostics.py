"""What lies over the regression diagnostics: histograms, bands, contours and limits."""

import math

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats
from errorexplorer._utils.parallel import by_row
from errorexplorer._utils.results import remember
from errorexplorer.charts import palette
from errorexplorer.charts.axis import NumberAxis
from errorexplorer.charts.cloud import Cloud
from errorexplorer.charts.figure import Trace, band, label, line, named
from errorexplorer.charts.layers import Drawing, Layers, Mark
from errorexplorer.charts.scatter import diagonal
from errorexplorer.charts.ticks import round_step
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.sums import WEIGHT, sums_by
from errorexplorer.engine.diagnostics.residuals import normal_band

_MOST_BINS = 60
_MOST_PERIODS = 150
# Up to this many times the bins asked for; and the share of a bin that is floating-point error.
_LEEWAY = 1.5
_ROUNDING = 1e-5


def equal_bins(cloud: Cloud, rows: int, most: int = _MOST_BINS) -> tuple[Floats, Array]:
    """Edges across the view, and each row's bin; one past the last for rows out of view."""
    return _equal_bins(cloud, int(np.clip(2 * rows ** (1 / 3), 5, most)))


@remember()
def _equal_bins(cloud: Cloud, about: int) -> tuple[Floats, Array]:
    """Of a round width, or a forest's probabilities in hundredths would draw a comb."""
    least, greatest = cloud.x.values.extent if isinstance(cloud.x, NumberAxis) else cloud.x.span
    low, high = max(cloud.viewport.x[0], least), min(cloud.viewport.x[1], greatest)
    if not low < high:
        low, high = cloud.viewport.x
    width = round_step((high - low) / about / _LEEWAY)
    start = math.floor(low / width + _ROUNDING) * width
    count = max(math.ceil((high - start) / width - _ROUNDING), 1)

    def code(places: Floats) -> Array:
        reached = (places - start) / width + _ROUNDING
        codes = reached.clip(0, count - 1).astype(np.uint8)
        codes[(reached < 0) | (reached > count + 2 * _ROUNDING) | (places > greatest)] = count
        return codes

    return start + width * np.arange(count + 1), by_row(code, cloud.x.places, dtype=np.uint8)


def steps(edges: Floats, heights: Floats, colour: str, base: float = 0) -> Trace:
    return band(
        edges.repeat(2)[1:-1], np.full(2 * len(heights), base), (base + heights).repeat(2), colour
    )


def histogram(layers: Layers) -> Drawing:
    cloud = layers.cloud
    everything = layers.everything
    edges, codes = equal_bins(cloud, len(everything))
    totals, chosen = (
        sums_by(rows, codes, len(edges), WEIGHT)[:-1] for rows in (everything, layers.selected)
    )
    across = np.linspace(*cloud.viewport.x, 120)
    normal = (
        np.exp(-(across**2) / 2)
        / math.sqrt(2 * math.pi)
        * (edges[1] - edges[0])
        * everything.weight
    )
    tallest = max(totals.max(), normal.max(), 1e-9)
    traces = [
        named("all rows", steps(edges, totals / tallest, palette.BEHIND)),
        named("selected", steps(edges, chosen / tallest, palette.ACCENT_FILL)),
        named("normal curve", line(across, normal / tallest, palette.ERROR, width=1.5)),
    ]
    marks = [
        Mark(
            (low + high) / 2,
            None,
            f"{text.number(low)} to {text.number(high)}",
            [("Selected", f"{part:,.0f}"), ("All rows", f"{total:,.0f}")],
        )
        for low, high, part, total in zip(edges, edges[1:], chosen, totals, strict=False)
    ]
    return Drawing(traces, "Line: the normal curve", marks)


def quantile_band(layers: Layers) -> Drawing:
    values = layers.cloud.y.column.numbers
    places, low, high = normal_band(max(int((~values.missing).sum()), 1))
    return Drawing(
        [named("95% band", band(places, low, high)), diagonal(layers.cloud)],
        "Band: holds all of a normal sample 95 times in 100",
    )


def over_time(layers: Layers) -> Drawing:
    cloud = layers.cloud
    rows = layers.context
    edges, codes = _equal_bins(cloud, min(_MOST_PERIODS, len(layers.everything)))
    stats = BinnedStats.by(rows, codes, len(edges))
    filled = stats.weight[0][:-1] > 0
    when, actual, predicted = (
        stats.averages(values)[0][:-1][filled]
        for values in (cloud.x.places, rows.errors.actual, rows.errors.predicted)
    )
    traces = [
        named("mean actual", line(when, actual, palette.SECOND, width=2)),
        named("mean predicted", line(when, predicted, palette.ERROR, width=1.5, dash="dot")),
    ]
    return Drawing(traces, "Solid line: mean actual. Dotted line: mean predicted")


def cook_contours(cloud: Cloud, rows: int, parameters: float) -> list[Trace]:
    leverage = np.linspace(max(cloud.viewport.x[0], 1e-9), min(cloud.viewport.x[1], 1 - 1e-9), 100)
    (foot, top) = cloud.viewport.y
    traces = []
    for name, distance in (("4/n", 4 / rows), ("0.5", 0.5), ("1", 1)):
        size = np.sqrt(distance * parameters * (1 - leverage) / leverage)
        for side in (size, -size):
            shown = side.clip(2 * foot - top, 2 * top - foot)
            traces.append(
                line(leverage, shown, palette.ERROR, dash="dot" if name == "4/n" else "dash")
            )
        traces.append(label(leverage[-1], size[-1], f"D = {name}"))
    return traces


def limits(cloud: Cloud, relative: float | None, absolute: float | None) -> list[Trace]:
    """A limit on the error, as it lies on percentage error against the actual value."""
    across = np.linspace(*cloud.viewport.x, 120)
    reach = 2 * max(map(abs, cloud.viewport.y))
    size = (
        np.full(len(across), relative)
        if relative is not None
        else (absolute or 0) / np.abs(across).clip(1e-300)
    )
    size = size.clip(0, reach)
    return [named("within the limit", band(across, -size, size, palette.ACCENT_BAND))]
