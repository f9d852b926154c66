"""The mean of one column in bins of another: the line through a scatter."""

from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Array, Floats
from errorexplorer._utils.quantiles import edges_reached, quantile, quantile_edges
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.selection.subset import Subset

_MOST_BINS = 24
_FEWEST_ROWS = 8
_SAMPLE = 20_000


@dataclass(frozen=True)
class Trend:
    x: Floats
    mean: Floats
    low: Floats
    high: Floats


def _equal_count_edges(rows: Subset, x: Floats) -> Floats:
    """A sample places the edges; the means then use every row."""
    count = len(rows)
    bins = int(np.clip(np.sqrt(count / 2), 1, min(_MOST_BINS, max(count // _FEWEST_ROWS, 1))))
    shares = np.arange(1, bins) / bins
    if count >= bins * _FEWEST_ROWS * 16:
        # Finer at the ends, where few rows span much of the axis.
        ends = np.array([0.25, 0.5]) / bins
        shares = np.concatenate([ends, shares, 1 - ends])
    ordered = np.sort(x[rows.spaced(_SAMPLE)])
    return quantile_edges(ordered, np.ceil(shares * max(len(ordered) - 1, 0)))


def binned_mean(rows: Subset, x: Floats, y: Floats, codes: Array | None = None) -> Trend:
    """`x`, `y` and `codes` cover all rows; `x` and `y` must be finite on `rows`."""
    if codes is None:
        codes = rows.widen(edges_reached(rows.take(x), _equal_count_edges(rows, x)))
    stats = BinnedStats.by(rows, codes, int(codes.max()) + 1)
    (means,) = stats.means(y)
    (centres,) = stats.averages(x)
    low, high = means.interval()
    filled = means.weight > 0
    return Trend(centres[filled], means.mean[filled], low[filled], high[filled])


QUANTILE_ROWS = 50_000


def binned_quantile(rows: Subset, x: Floats, y: Floats, share: float, codes: Array | None) -> Trend:
    """As `binned_mean`, on evenly spaced rows and with no interval."""
    at = rows.spaced(QUANTILE_ROWS)
    bins = edges_reached(x[at], _equal_count_edges(rows, x)[1::2]) if codes is None else codes[at]
    weights = rows.errors.weights
    parts = [at[bins == code] for code in np.unique(bins)]
    parts = [part for part in parts if weights is None or weights[part].any()]
    heights = np.array(
        [quantile(y[part], None if weights is None else weights[part], share) for part in parts]
    )
    return Trend(
        np.array([x[part].mean() for part in parts]), heights, heights * np.nan, heights * np.nan
    )
