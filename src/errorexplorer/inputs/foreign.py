"""polars, pyarrow and other dataframe libraries, through narwhals."""

from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
import pandas as pd

from errorexplorer.arrays import Array, Positions

if TYPE_CHECKING:
    import narwhals as nw


def foreign(value: object, name: str) -> "nw.DataFrame[Any] | nw.Series[Any] | None":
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
    """Of a narwhals frame or series. pyarrow takes none from its view types, so those are cast."""
    if not table.implementation.is_pyarrow():
        return table[rows]
    import narwhals as nw
    import pyarrow as pa

    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}

    def take(column: Any) -> Any:
        if column.type not in list(plain):
            return column.take(rows)
        return column.cast(plain[column.type]).take(rows).cast(column.type)

    native = table.to_native()
    if isinstance(native, pa.Table):
        return nw.from_native(pa.table(list(map(take, native.columns)), schema=native.schema))
    return nw.from_native(pa.table({table.name: take(native)}))[table.name]


def as_pandas_cells(cells: Any) -> "pd.Series[Any]":
    """Of a narwhals series. By way of numpy, since the libraries' own conversions need pyarrow."""
    import narwhals as nw

    dtype, name = cells.dtype, cells.name or None
    if cells.implementation.is_pyarrow() and (own := _by_pyarrow(cells.to_native())) is not None:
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


def _by_pyarrow(column: Any) -> "pd.Series[Any] | None":
    """For the types whose meaning only pyarrow's own conversion keeps."""
    import pyarrow as pa

    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        cells: pd.Series[Any] = column.to_pandas()
        return cells
    if not pa.types.is_dictionary(kind):
        return None
    parts = (column.unify_dictionaries() if column.num_chunks > 1 else column).chunks
    if not parts:
        return None
    codes = np.concatenate(
        [part.indices.cast(pa.int64()).fill_null(-1).to_numpy() for part in parts]
    )
    places, levels = pd.factorize(parts[0].dictionary.to_pandas())
    categories = pd.Series(pd.Categorical.from_codes(np.append(places, -1)[codes], levels))
    return (
        categories
        if kind.ordered or isinstance(levels, pd.IntervalIndex)
        else categories.astype(object)
    )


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
        while name in (*table.columns, *(each.name for each in columns)):
            name += "_"
        columns.append(nw.new_series(name, values, backend=table.implementation))
    return table.with_columns(columns)
