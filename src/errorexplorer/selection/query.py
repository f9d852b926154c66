"""Masks and query strings from Python callers, as row sets. The browser never gets here."""

import inspect
import re
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Mask
from errorexplorer.data.narwhals_tables import as_narwhals, as_pandas_cells, is_frame
from errorexplorer.data.vectors import check_same_rows
from errorexplorer.record.exported_rows import export_rows
from errorexplorer.record.record import Record
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.stored import StoredRows


def from_mask(record: Record, mask: Any) -> StoredRows:
    rows = _as_mask(record, mask, "The mask")
    label = f"mask of {text.count(int(rows.sum()), 'row')}"
    return store_rows(record, rows, label)


def from_query(record: Record, query: str) -> StoredRows:
    record.data.check_unedited(column for column in record.data.features if column.title in query)
    variables = _caller_variables()
    frame = export_rows(record, slice(None))
    try:
        result = frame.eval(query, local_dict=variables, global_dict={}, engine="python")
    except Exception as error:
        raise ValueError(
            f"The query {query!r} failed with {type(error).__name__}: {error}. It may use the "
            "columns of to_frame(), in backticks if they hold spaces, and variables as @name."
        ) from error
    rows = _as_mask(record, result, f"The result of the query {query!r}")
    outcome = _may_use_outcome(record, query, variables)
    return store_rows(record, rows, query, outcome=outcome)


def _as_mask(record: Record, mask: Any, name: str) -> Mask:
    if (other := as_narwhals(mask, name)) is not None and not is_frame(other):
        mask = as_pandas_cells(other).array
    shape = np.shape(mask)
    if len(shape) != 1 or not pd.api.types.is_bool_dtype(flags := _as_flags(mask)):
        raise TypeError(
            f"{name} must hold one True or False for each row, as a comparison such as "
            "`residual > 0` does. For positions, pass np.isin(np.arange(len(X)), positions)."
        )
    if shape[0] not in (len(record), len(record.data.kept)):
        lengths = f"X has {len(record.data.kept):,}" + (
            f" and rows() {len(record):,}" if record.data.left_out else ""
        )
        raise ValueError(f"{name} has {text.count(shape[0], 'value')}, but {lengths} rows.")
    over_kept = shape[0] == len(record)
    check_same_rows(mask, "mask", record.data.index if over_kept else record.data.frame.index)
    rows: Mask = flags.to_numpy(bool, na_value=False)
    return rows if over_kept else rows[record.data.kept]


def _as_flags(mask: Any) -> "pd.Series[Any]":
    flags: pd.Series[Any] = pd.Series(mask)
    return flags if flags.dtype == bool else flags.convert_dtypes()


def _caller_variables() -> dict[str, Any]:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "errorexplorer":
        frame = frame.f_back
    return {**frame.f_globals, **frame.f_locals} if frame else {}


def _may_use_outcome(record: Record, query: str, variables: dict[str, Any]) -> bool:
    """True if it names an outcome column, or a variable that could hold a value for each row."""
    outcomes = {
        name
        for key, name in record.columns.export_names.items()
        if record.is_outcome(record.derived[key])
    }
    outcomes |= {
        column.title
        for column in record.data.features
        if column.title in query and record.is_outcome(column)
    }
    if any(re.search(rf"(?<![@\w]){re.escape(name)}(?!\w)", query) for name in outcomes):
        return True
    used = [variables.get(name) for name in re.findall(r"@(\w+)", query)]
    return not all(pd.api.types.is_scalar(value) or _is_short_list(value, record) for value in used)


def _is_short_list(value: object, record: Record) -> bool:
    return isinstance(value, list | tuple | set) and len(value) < len(record)
