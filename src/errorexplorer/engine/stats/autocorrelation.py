"""Whether neighbours in a series are alike, and over how long a stretch."""

import numpy as np

from errorexplorer._utils.arrays import Array
from errorexplorer._utils.parallel import in_blocks
from errorexplorer.engine.stats.verdict_thresholds import (
    CLEAR_SERIAL_Z,
    LIKELY_Z,
    SERIAL_CORRELATION_TO_ALLOW_FOR,
)

FEWEST_BLOCKS = 20
_FEWEST_TO_TEST = 60


def _mean_square_step(series: Array, lag: int) -> float:
    earlier, later = series[:-lag], series[lag:]
    blocks = in_blocks(len(later), lambda at: float(np.square(later[at] - earlier[at]).sum()))
    return sum(blocks) / len(later)


def lag_one_correlation(series: Array) -> float:
    return (
        1 - _mean_square_step(series, 1) / (2 * float(series.var()) or 1) if len(series) > 1 else 0
    )


def correlated_scales(series: Array) -> list[int]:
    """The lengths of run at which neighbours are more alike than runs a little further apart."""
    scales: list[int] = []
    scale = 1
    while len(series) >= (_FEWEST_TO_TEST if not scales else FEWEST_BLOCKS):
        gap = max(len(series) // 100, 4)
        near, *far = (_mean_square_step(series, lag) for lag in (1, gap, gap + 1, gap + 2))
        # Once there is dependence, the doubt about how far it reaches goes the cautious way.
        needed = (LIKELY_Z if scales and scales[-1] * 2 == scale else CLEAR_SERIAL_Z) / np.sqrt(
            len(series)
        )
        correlation = 1 - near / (np.mean(far) or 1) if near < np.mean(far) else 0
        if correlation > max(
            SERIAL_CORRELATION_TO_ALLOW_FOR, needed
        ) and correlation > needed * _unevenness(series, gap):
            scales.append(scale)
        even = len(series) // 2 * 2
        series = series[:even:2] + series[1:even:2]
        scale = 2 * scale
    return scales


def _unevenness(series: Array, gap: int) -> float:
    """How much a stretch of large errors, by outweighing the rest, widens the test's own error."""
    squares = np.square(series - series.mean(), dtype=np.float64)
    return float(np.sqrt(squares[gap:] @ squares[:-gap] / (len(series) - gap)) / squares.mean())
