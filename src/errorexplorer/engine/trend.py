"""The mean of one column in bins of another: the line through a scatter."""

from dataclasses import dataclass

import numpy as np

from errorexplorer.arrays import Array, Floats
from errorexplorer.engine.means import Pack, Tally
from errorexplorer.engine.subset import Subset

_MOST_BINS = 24
_FEWEST_ROWS = 8
_SAMPLE = 20_000


@dataclass(frozen=True)
class Trend:
    x: Floats
    mean: Floats
    low: Floats
    high: Floats


def equal_count_codes(x: Floats) -> Array:
    """Each value's bin. A sample places the edges; the means then use every row."""
    bins = int(np.clip(np.sqrt(len(x) / 2), 1, min(_MOST_BINS, max(len(x) // _FEWEST_ROWS, 1))))
    codes = np.zeros(len(x), dtype=np.uint8)
    if len(x):
        shares = np.arange(1, bins) / bins
        if len(x) >= bins * _FEWEST_ROWS * 16:
            # Finer at the ends, where few rows span much of the axis.
            ends = np.array([0.25, 0.5]) / bins
            shares = np.concatenate([ends, shares, 1 - ends])
        for edge in np.unique(np.quantile(x[:: len(x) // _SAMPLE + 1], shares, method="higher")):
            codes += (x >= edge).view(np.uint8)
    return codes


def binned_mean(rows: Subset, x: Floats, y: Floats, codes: Array | None = None) -> Trend:
    """`x`, `y` and `codes` cover all rows; `x` and `y` must be finite on `rows`."""
    if codes is None:
        codes = np.zeros(len(x), dtype=np.uint8)
        codes[rows.positions] = equal_count_codes(rows.take(x))
    tally = Tally(rows, [Pack.single(codes, int(codes.max()) + 1)])
    (means,), (centres,) = tally.means(rows.take(y)), tally.averages(rows.take(x))
    low, high = means.interval()
    filled = means.weight > 0
    return Trend(centres[filled], means.mean[filled], low[filled], high[filled])
