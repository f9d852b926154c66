"""Whether rows that have a value in common also have some of their error in common."""

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Levels
from errorexplorer.engine.stats.verdict_thresholds import (
    CLEAR_INTRACLASS_Z,
    INTRACLASS_CORRELATION_TO_ALLOW_FOR,
)

_FEW_UNITS = 36
_LARGE_UNIT = 50


def distinct_codes(column: Column, at: Positions | slice = slice(None)) -> Positions:
    """Equal codes for equal cells; -1 where missing."""
    values = column.values
    if isinstance(values, Levels):
        return values.codes[at].astype(np.intp)
    return np.where(values.missing[at], -1, pd.factorize(values.data[at])[0])


def correlation_within(clusters: Positions, centred: Floats) -> float:
    """The intraclass correlation, from 0 to 1."""
    sizes = np.bincount(clusters)
    squares = float(centred @ centred)
    pairs = float(sizes @ (sizes - 1))
    if not pairs or not squares:
        return 0
    products = float((np.bincount(clusters, centred) ** 2).sum()) - squares
    return float(np.clip(products / pairs / (squares / len(centred)), 0, 1))


def chance_correlation(sizes: Array) -> float:
    """The standard error of that correlation among independent rows, in units of these sizes."""
    return float(np.sqrt(2 / max(float(sizes @ (sizes - 1)), 1)))


def shares_an_error(clusters: Positions, signed: Array) -> bool:
    needed = max(
        INTRACLASS_CORRELATION_TO_ALLOW_FOR,
        CLEAR_INTRACLASS_Z * chance_correlation(np.bincount(clusters)),
    )
    return correlation_within(clusters, (signed - signed.mean()).astype(np.float64)) > needed


def are_few_and_large(clusters: int, rows: int) -> bool:
    """Such periods or groups are no sample of anything: each has a level that is worth knowing."""
    return clusters <= min(_FEW_UNITS, rows / _LARGE_UNIT)
