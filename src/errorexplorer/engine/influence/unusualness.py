"""How unusual each row's features are, whatever the model."""

import numpy as np

from errorexplorer.arrays import Floats, Positions
from errorexplorer.engine.subset import all_rows
from errorexplorer.inputs.record import Record
from errorexplorer.inputs.values import Levels, Numbers
from errorexplorer.memo import remember

_SAMPLE = 50_000
_CELLS_A_BLOCK = 1 << 18
# Past this many numeric columns their correlations are not worth estimating.
_MOST_CORRELATED = 200
_RIDGE = 1e-3


@remember()
def unusualness(record: Record) -> Floats:
    """Mahalanobis distance on the numbers, with rare levels and gaps added; about 1 is typical."""
    columns = [each for each in record.explanatory if each.role == "feature"] or record.explanatory
    numeric = [
        each.values
        for each in columns
        if isinstance(each.values, Numbers) and each.values.extent[0] < each.values.extent[1]
    ]
    squares = _squared_distances(numeric, all_rows(record).sample(_SAMPLE), len(record))
    for values in (each.values for each in columns):
        if isinstance(values, Levels) or values.has_missing:
            codes = (
                values.codes.astype(np.intp) + 1
                if isinstance(values, Levels)
                else values.missing.astype(np.intp)
            )
            counts = np.bincount(codes)
            # On the scale of a squared z-score, from 0 for the commonest level.
            squares += 2 * np.log(counts.max() / np.maximum(counts, 1))[codes]
    return np.asarray(np.sqrt(squares / (squares.mean() or 1)))


def _squared_distances(columns: list[Numbers], sample: Positions, rows: int) -> Floats:
    squares = np.zeros(rows)
    if not columns:
        return squares

    def read(at: Positions | slice) -> Floats:
        """Columns by rows, from 0 to 1, with NaN where missing."""
        return np.array(
            [
                np.where(
                    each.missing[at],
                    np.nan,
                    (each.data[at].astype(np.float64) - each.extent[0])
                    / float(each.extent[1] - each.extent[0]),
                )
                for each in columns
            ]
        ).clip(0, 1)

    sampled = read(sample)
    centre = np.nansum(sampled, axis=1, keepdims=True) / np.maximum(
        (~np.isnan(sampled)).sum(axis=1, keepdims=True), 1
    )
    sampled = np.nan_to_num(sampled - centre)
    spread = np.maximum(np.sqrt((sampled**2).mean(axis=1, keepdims=True)), 1 / np.sqrt(rows))
    whiten = None
    if len(columns) <= min(_MOST_CORRELATED, len(sample) / 4):
        correlation = (sampled / spread) @ (sampled / spread).T / len(sample)
        whiten = np.linalg.inv(np.linalg.cholesky(correlation + _RIDGE * np.eye(len(columns))))
    step = max(_CELLS_A_BLOCK // len(columns), 2_000)
    for start in range(0, rows, step):
        scores = (read(slice(start, start + step)) - centre) / spread
        scores[np.isnan(scores)] = 0
        scores = scores if whiten is None else whiten @ scores
        squares[start : start + step] = np.einsum("ij,ij->j", scores, scores)
    return squares
