"""Copies of pandas tables that share no memory, since a scaler with copy=False writes into it."""

from typing import Any, TypeVar

import pandas as pd

from errorexplorer._utils.arrays import Positions

Pandas = TypeVar("Pandas", pd.DataFrame, "pd.Series[Any]")
_TALL = 1_000


def own_copy(table: Pandas) -> Pandas:
    if isinstance(table, pd.Series) or len(table) < _TALL * table.shape[1]:
        return table.copy()
    if table.dtypes.nunique() == 1:
        # One block, which a model reads with no further copy.
        return table.copy()
    # `copy` would go on to merge the columns of each dtype, in twice the memory.
    copied = table.copy(deep=False)
    for at in range(table.shape[1]):
        copied.isetitem(at, table.iloc[:, at].copy())  # type: ignore[arg-type]
    return copied


def own_rows(table: Pandas, rows: Positions) -> Pandas:
    """`take` alone gives a view when it is asked for every row."""
    taken = table.take(rows)
    return own_copy(taken) if len(rows) == len(table) else taken
