"""A column's cells as text, for the Rows table and the hover card."""

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Positions
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.data.dataset import Dataset
from errorexplorer.data.values import Dates, Levels, Numbers

_LONGEST_CELL = 120
_SAMPLE = 500
_MOST_EXACT_DECIMALS = 4


def cells(column: Column, positions: Positions) -> list[str | None]:
    """None where a cell is missing."""
    values = column.values
    missing = values.missing[positions].tolist()
    if isinstance(values, Levels):
        return [
            None if absent else text.shorten(str(values.levels[code]), _LONGEST_CELL)
            for code, absent in zip(values.codes[positions].tolist(), missing, strict=True)
        ]
    return [
        None if absent else _number(values, value)
        for value, absent in zip(values.data[positions].tolist(), missing, strict=True)
    ]


def _number(values: Numbers, value: float) -> str:
    if isinstance(values, Dates) or values.is_integer:
        return values.describe(value)
    if values.style == "percent":
        return text.percent(value, 3)
    decimals = _decimals(values)
    if values.style == "duration":
        # A short one, among long ones, still keeps two digits.
        kept = max(decimals or 0, text.decimals_for(value, 2))
        return text.duration_in_parts(round(value, kept))
    if decimals is None or abs(value) >= 1e15:
        return text.number(value, 4)
    return text.fixed(value, decimals, grouped=values.is_grouped)


@remember()
def _decimals(values: Numbers) -> int | None:
    """One count for the whole column, so that its digits line up; None if no count would do."""
    sample = values.data[:: len(values.data) // _SAMPLE + 1].astype(np.float64)
    sample = np.abs(sample[np.isfinite(sample) & (sample != 0)])
    if not len(sample):
        return None
    typical = float(np.quantile(sample, 0.75))
    if not text.is_plain(typical):
        return None
    tolerance = 4 * np.finfo(values.data.dtype).eps
    for decimals in range(_MOST_EXACT_DECIMALS + 1):
        if np.allclose(sample, sample.round(decimals), rtol=tolerance, atol=0):
            return decimals
    return text.decimals_for(typical, 3)


def index_labels(data: Dataset, positions: Positions) -> list[str]:
    index = data.index[positions]
    labels = (
        index.map(lambda parts: ", ".join(map(str, parts)))
        if index.nlevels > 1
        else index.astype(str)
    )
    return [text.shorten(str(label), _LONGEST_CELL) for label in labels]
