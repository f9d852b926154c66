"""polars, pyarrow and other dataframe libraries, through narwhals."""

from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Positions
from errorexplorer.data import arrow

if TYPE_CHECKING:
    import narwhals as nw


def as_narwhals(value: object, name: str) -> "nw.DataFrame[Any] | nw.Series[Any] | None":
    """None for pandas, numpy and plain Python."""
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        return None
    # Only now: it would add a tenth to the time of importing this package.
    import narwhals as nw

    try:
        wrapped = nw.from_native(value, allow_series=True, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise ValueError(f"{name} has repeated column names. Rename them first. {error}") from None
    if isinstance(wrapped, nw.LazyFrame):
        raise TypeError(
            f"{name} is a lazy or distributed frame. Collect it first, as with {name}.collect()."
        )
    return wrapped if isinstance(wrapped, nw.DataFrame | nw.Series) else None


def is_frame(other: "nw.DataFrame[Any] | nw.Series[Any] | None") -> "TypeGuard[nw.DataFrame[Any]]":
    return other is not None and len(other.shape) == 2


def own_frame(table: "nw.DataFrame[Any]") -> "nw.DataFrame[Any]":
    """With its numbers in memory of its own."""
    numeric = [column for column in table.iter_columns() if column.dtype.is_numeric()]
    # In reverse and back, since a library may answer a request for every row with a view.
    backwards = np.arange(len(table))[::-1].copy()
    return table.with_columns(column[backwards][backwards] for column in numeric)


def take_rows(table: Any, rows: Positions) -> Any:
    """Of a narwhals frame or series."""
    if not table.implementation.is_pyarrow():
        return table[rows]
    import narwhals as nw
    import pyarrow as pa

    native = (table if is_frame(table) else table.to_frame()).to_native()
    columns = [arrow.take(column, rows) for column in native.columns]
    fields = (
        field.with_type(chunks.type) for field, chunks in zip(native.schema, columns, strict=True)
    )
    taken = nw.from_native(pa.table(columns, schema=pa.schema(fields, native.schema.metadata)))
    return taken if is_frame(table) else taken[table.name]


def as_pandas_cells(cells: Any) -> "pd.Series[Any]":
    """Of a narwhals series. By way of numpy, since the libraries' own conversions need pyarrow."""
    import narwhals as nw

    dtype = cells.dtype
    name = cells.name or None
    if cells.implementation.is_pyarrow() and (own := arrow.as_cells(cells.to_native())) is not None:
        return own.rename(name)
    if dtype in (nw.Int128, nw.UInt128):
        return pd.Series(cells.to_list(), name=name, dtype=object)
    if dtype.is_integer() and cells.null_count():
        gaps = cells.is_null().to_numpy()
        return pd.Series(pd.arrays.IntegerArray(cells.fill_null(0).to_numpy(), gaps), name=name)
    if isinstance(dtype, nw.Enum):
        return pd.Series(pd.Categorical(cells.to_list(), dtype.categories), name=name)
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        universal = cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return pd.Series(
            pd.DatetimeIndex(universal, tz="UTC").tz_convert(dtype.time_zone), name=name
        )
    # As objects, as they are in pyarrow's own conversion, on which generated code may run.
    is_arrow_date = dtype == nw.Date and cells.implementation.is_pyarrow()
    if dtype in (nw.Categorical, nw.String) and (repeated := _repeated_words(cells)) is not None:
        return pd.Series(repeated, name=name, dtype=object)
    if dtype.is_nested() or dtype == nw.Categorical or is_arrow_date:
        return pd.Series(cells.to_list(), name=name, dtype=object)
    return pd.Series(cells.to_numpy(), name=name)


def _repeated_words(cells: "nw.Series[Any]") -> Array | None:
    """With one Python string for each distinct word; None where most rows have their own."""
    import narwhals as nw

    words = cells.cast(nw.String)
    distinct = words.drop_nulls().unique().to_list()
    if not 0 < len(distinct) < len(cells) / 10:
        return None
    codes = words.replace_strict(distinct, [*range(len(distinct))], return_dtype=nw.Int32)
    return np.array([*distinct, None], dtype=object)[codes.fill_null(-1).to_numpy()]


def with_columns(table: "nw.DataFrame[Any]", added: "list[pd.Series[Any]]") -> "nw.DataFrame[Any]":
    """`table` with these columns after its own, in its own library."""
    import narwhals as nw

    columns: list[nw.Series[Any]] = []
    for cells in added:
        is_plain = isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biufM"
        values = (
            cells.to_numpy()
            if is_plain
            else cells.astype(object).where(cells.notna(), None).tolist()
        )
        name = str(cells.name)
        while name in (*table.columns, *(series.name for series in columns)):
            name += "_"
        columns.append(nw.new_series(name, values, backend=table.implementation))
    return table.with_columns(columns)
