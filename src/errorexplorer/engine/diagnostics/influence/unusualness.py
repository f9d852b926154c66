"""How unusual each row's features are, whatever the model."""

from functools import partial

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer._utils.parallel import by_row, in_blocks, parallel_map
from errorexplorer.data.values import Levels, Numbers
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import all_rows

_SAMPLE = 50_000
_CELLS_A_BLOCK = 1 << 18
# Past this many numeric columns their correlations are not worth estimating.
_MOST_CORRELATED = 200
_RIDGE = 1e-3


@depends_on("columns")
def unusualness(record: Record) -> Floats:
    """Mahalanobis distance on the numbers, with rare levels and gaps added; about 1 is typical."""
    columns = [
        column for column in record.explanatory if column.role == "feature"
    ] or record.explanatory
    numeric = [
        column.values
        for column in columns
        if isinstance(column.values, Numbers) and _has_spread(column.values)
    ]
    squares = _squared_distances(numeric, all_rows(record).sample(_SAMPLE), len(record))
    for values in (column.values for column in columns):
        if isinstance(values, Levels):
            absent = len(record) - values.counts.sum()
            # The code -1, for a missing cell, reads the last count.
            squares += _rarity(values.codes, np.append(values.counts, absent))
        elif values.has_missing:
            absent = np.count_nonzero(values.missing)
            squares += _rarity(values.missing, np.array([len(record) - absent, absent]))
    return np.asarray(np.sqrt(squares / (squares.mean() or 1)))


def _has_spread(values: Numbers) -> bool:
    """One that a float can hold and divide by. Nanoseconds apart, two dates are one float."""
    low, high = map(float, values.extent)
    return 1e-300 < high - low < 1e300


def _rarity(codes: Array, counts: Array) -> Floats:
    """On the scale of a squared z-score, from 0 for the commonest level."""
    return by_row((2 * np.log(counts.max() / np.maximum(counts, 1))).take, codes)


class _Standardiser:
    """z-scores by a sample's mean and spread, with 0 for a missing value."""

    def __init__(self, values: Numbers, sample: Positions) -> None:
        self._values = values
        self._low, self._high = map(float, values.extent)
        self._centre = self._low
        self._scale = 1 / (self._high - self._low)
        known = sample[~values.missing[sample]] if values.has_missing else sample
        shares = self(known)
        mean = float(shares.mean()) if len(known) else 0
        spread = np.sqrt(np.square(shares - mean).sum() / len(sample))
        self._centre += mean / self._scale
        self._scale /= max(spread, 1 / np.sqrt(len(values.data)))

    def __call__(self, at: Positions | slice) -> Floats:
        values = self._values
        cells = values.data[at].astype(np.float64)
        if not values.is_all_finite:
            cells = np.where(values.missing[at], self._centre, cells.clip(self._low, self._high))
        cells -= self._centre
        cells *= self._scale
        return cells


def _squared_distances(columns: list[Numbers], sample: Positions, rows: int) -> Floats:
    scorers = parallel_map(partial(_Standardiser, sample=np.sort(sample)), columns, len(sample))
    if not 0 < len(columns) <= min(_MOST_CORRELATED, len(sample) / 4):

        def apart(at: slice) -> Floats:
            return sum((np.square(scorer(at)) for scorer in scorers), np.zeros(at.stop - at.start))

        return np.concatenate(in_blocks(rows, apart))
    sampled = np.array([scorer(sample) for scorer in scorers])
    correlation = sampled @ sampled.T / len(sample)
    whiten = np.linalg.inv(np.linalg.cholesky(correlation + _RIDGE * np.eye(len(columns))))
    squares = np.empty(rows)
    step = max(_CELLS_A_BLOCK // len(columns), 2_000)
    for start in range(0, rows, step):
        scores = whiten @ np.array([scorer(slice(start, start + step)) for scorer in scorers])
        squares[start : start + step] = np.einsum("ij,ij->j", scores, scores)
    return squares
