"""Per-row vectors, checked against the table's rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.data.narwhals_tables import as_narwhals, as_pandas_cells, is_frame
from errorexplorer.data.type_inference import PLACEHOLDERS


def as_cells(cells: Any, name: str, rows: pd.Index) -> "pd.Series[Any]":
    """One value of any kind for each row, on the index `rows`."""
    check_same_rows(cells, name, rows)
    return flatten(cells, name, len(rows)).copy().set_axis(rows)


def as_numbers(cells: Any, name: str, rows: int) -> Floats:
    """One float for each row; NaN where it is missing."""
    series = flatten(cells, name, rows)
    if series.dtype.kind in "mMc":
        raise TypeError(
            f"{name} has the dtype {series.dtype}, but must hold real numbers. "
            "Convert it first, for example with .dt.total_seconds()."
        )
    if series.dtype.kind not in "biuf":
        written = series.astype(object)
        series = pd.to_numeric(written, errors="coerce")
        unread = written[series.isna() & written.notna()].map(str).astype(object)
        unread = unread[~unread.str.strip().str.lower().isin(PLACEHOLDERS)]
        if len(unread):
            raise ValueError(
                f"{name} must hold numbers, but {text.count(len(unread), 'row')} "
                f"cannot be read as one, such as {unread.iloc[0]!r}. Convert them first. "
                "If these are class labels, pass a classifier, or task='classification'."
            )
    return series.to_numpy(np.float64, na_value=np.nan, copy=True)


def flatten(cells: Any, name: str, rows: int) -> "pd.Series[Any]":
    if (other := as_narwhals(cells, name)) is not None:
        cells = other.to_numpy() if is_frame(other) else as_pandas_cells(other)
    if isinstance(cells, str | bytes | Mapping | set) or not hasattr(cells, "__len__"):
        raise TypeError(
            f"{name} is a {type(cells).__name__}, but must be a list, array or Series "
            "with one value for each row."
        )
    if isinstance(cells, list | tuple) and len(cells) and np.ndim(cells[0]):
        cells = pd.DataFrame(list(cells))
    shape = getattr(cells, "shape", (len(cells),))
    if len(shape) != 1 and shape[1:] != (1,):
        raise ValueError(
            f"{name} has the shape {shape}, but must have one value for each row: ({rows},). "
            "For several outputs, explore one at a time: "
            "from_predictions(X, y[:, 0], y_pred[:, 0])."
        )
    check_length(shape[0], name, rows)
    if isinstance(cells, pd.DataFrame):
        return cells.iloc[:, 0]
    if not isinstance(
        cells, pd.Series | pd.Index | pd.api.extensions.ExtensionArray | list | tuple | range
    ):
        cells = np.asarray(cells).reshape(rows)
    return pd.Series(cells, copy=False)


def check_length(length: int, name: str, rows: int) -> None:
    if length != rows:
        raise ValueError(
            f"{name} has {text.count(length, 'row')}, but X has {rows:,}. "
            "Pass the same rows to both, from the same split."
        )


def check_same_rows(other: object, name: str, rows: pd.Index, owner: str = "X") -> None:
    """Rows pair by position, so the same labels in another order have two readings."""
    if not isinstance(other, pd.Series | pd.DataFrame):
        return
    labels = other.index
    if len(labels) != len(rows) or labels.nlevels != rows.nlevels or labels.equals(rows):
        return
    if labels.isin(rows).all() and rows.isin(labels).all():
        raise ValueError(
            f"{owner} and {name} have the same index labels in a different order, so it is "
            f"unclear which rows belong together. To pair them by label, pass "
            f"{name}.loc[{owner}.index]; to pair them by position, pass {name}.to_numpy()."
        )


def holds_fractions(values: "pd.Series[Any]") -> bool:
    if values.dtype.kind != "f":
        return False
    return any((part.dropna() % 1).any() for part in (values.iloc[:100], values))
