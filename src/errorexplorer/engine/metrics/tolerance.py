"""How many predictions are close enough."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Mask
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset

_EDGES = (0, 5, 10, 15, 20, 30, 40)
# 115 against 100 is within 15%, whatever the division's last bit says.
_SLACK = 1 + 1e-12


def _check_regression(record: Record) -> None:
    if not record.task.is_amount:
        raise ValueError("Tolerance is for regression. For a classifier, use confusion().")


def is_within(record: Record, relative: float | None, absolute: float | None) -> Mask:
    """An actual of 0 is within a relative limit only if it was predicted exactly."""
    _check_regression(record)
    limit: Any = absolute if relative is None else relative
    if (relative is None) == (absolute is None):
        raise ValueError(
            "Pass exactly one limit: relative=0.15 for 15%, or absolute= in the target's units."
        )
    if not isinstance(limit, int | float | np.number) or not limit >= 0:
        raise ValueError(f"The limit is {limit!r}, but must be a number of 0 or more.")
    errors = record.errors
    allowed = limit if relative is None or math.isinf(limit) else limit * np.abs(errors.actual)
    return np.asarray(np.abs(errors.residual) <= allowed * _SLACK)


def tolerance_bands(rows: Subset) -> pd.DataFrame:
    """The last band is open, and rows whose actual is 0 have a line of their own."""
    _check_regression(rows.record)
    column = rows.record.derived["absolute_percent_error"]
    sizes = rows.take(column.numbers.data)
    limits = [edge / 100 * _SLACK for edge in _EDGES[1:]]
    codes = np.asarray(np.sum([sizes > limit for limit in limits], axis=0, dtype=np.uint8))
    codes[np.isnan(sizes)] = len(_EDGES)
    labels = [f"{low}–{high}%" for low, high in pairwise(_EDGES)] + [
        f"over {_EDGES[-1]}%",
        "actual is 0",
    ]
    ranges = [
        [{"low": low, "high": high, "closed": "right"}]
        for low, high in pairwise([None, *limits, None])
    ]
    clauses = [{"ranges": extent} for extent in ranges] + [{"missing": True}]
    shares = np.bincount(codes, rows.weights, len(labels)) / (rows.weight or np.nan)
    table = pd.DataFrame(
        {
            "band": labels,
            "rows": np.bincount(codes, minlength=len(labels)),
            "share": shares,
            "cumulative": shares.cumsum(),
            "selection": [[{"column": column.reference, **clause}] for clause in clauses],
        }
    )
    return table if column.values.has_missing else table.iloc[:-1]
