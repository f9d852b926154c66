"""Whether neighbours in a series are alike, and over how long a stretch."""

import numpy as np

from errorexplorer.arrays import Array
from errorexplorer.passes import in_blocks

FEWEST_BLOCKS = 20
FEWEST_TO_TEST = 60
# The statistic's standard error is 1.15 / √n, so this is a z-score of 3.1.
_CLEAR_Z = 3.6
_LIKELY_Z = 2
MOST_SHIFTS, _ROWS_A_SHIFT = 8, 1_000
# In variances of the noise: a z-score of 4.
_CLEAR_SHIFT = 16
_NOTABLE_CORRELATION = 0.05


def dependent_scales(series: Array, may_shift: bool) -> list[int]:
    """A few long shifts, as in a table sorted by its weak segment, are findings, not dependence."""
    scales = _correlated_scales(series)
    return (
        [] if scales and may_shift and not _correlated_scales(_without_shifts(series)) else scales
    )


def _mean_square_step(series: Array, lag: int) -> float:
    earlier, later = series[:-lag], series[lag:]
    blocks = in_blocks(len(later), lambda at: float(np.square(later[at] - earlier[at]).sum()))
    return sum(blocks) / len(later)


def _without_shifts(series: Array) -> Array:
    """Less the mean of each stretch between its clearest changes of level."""
    noise = _mean_square_step(series, 1) / 2

    def best_cut(stretch: Array) -> tuple[float, int]:
        before = np.arange(1, len(stretch))
        sums = np.cumsum(stretch - stretch.mean(dtype=np.float64))[:-1]
        gains = sums**2 * len(stretch) / (before * (len(stretch) - before))
        return (float(gains.max()), int(gains.argmax()) + 1) if len(gains) else (0, 0)

    stretches = [(best_cut(series), series)]
    for _ in range(min(2 + len(series) // _ROWS_A_SHIFT, MOST_SHIFTS)):
        at = max(range(len(stretches)), key=lambda each: stretches[each][0])
        (gain, cut), stretch = stretches[at]
        if gain <= _CLEAR_SHIFT * noise:
            break
        stretches[at : at + 1] = [(best_cut(part), part) for part in np.split(stretch, [cut])]
    return np.concatenate([stretch - stretch.mean() for _, stretch in stretches])


def _correlated_scales(series: Array) -> list[int]:
    """The lengths of run at which neighbours are more alike than runs a little further apart."""
    scales: list[int] = []
    scale = 1
    while len(series) >= (FEWEST_TO_TEST if not scales else FEWEST_BLOCKS):
        gap = max(len(series) // 100, 4)
        near, *far = (_mean_square_step(series, lag) for lag in (1, gap, gap + 1, gap + 2))
        # Once there is dependence, the doubt about how far it reaches goes the cautious way.
        needed = (_LIKELY_Z if scales and scales[-1] * 2 == scale else _CLEAR_Z) / np.sqrt(
            len(series)
        )
        correlation = 1 - near / (np.mean(far) or 1) if near < np.mean(far) else 0
        if correlation > max(_NOTABLE_CORRELATION, needed) and correlation > needed * _unevenness(
            series, gap
        ):
            scales.append(scale)
        even = len(series) // 2 * 2
        series, scale = series[:even:2] + series[1:even:2], 2 * scale
    return scales


def _unevenness(series: Array, gap: int) -> float:
    """How much a stretch of large errors, by outweighing the rest, widens the test's own error."""
    squares = np.square(series - series.mean(), dtype=np.float64)
    return float(np.sqrt(squares[gap:] @ squares[:-gap] / (len(series) - gap)) / squares.mean())
