"""The user's table: once as the model takes it, and once as columns to slice by."""

import copy
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Positions
from errorexplorer._utils.results import ResultOwner
from errorexplorer.data.arrow import readable
from errorexplorer.data.checksums import Checksums
from errorexplorer.data.copies import own_copy, own_rows
from errorexplorer.data.narwhals_tables import (
    as_narwhals,
    as_pandas_cells,
    is_frame,
    own_frame,
    take_rows,
)
from errorexplorer.data.vectors import as_cells, check_length, check_same_rows

if TYPE_CHECKING:
    import narwhals as nw

MOST_ROWS = 100_000_000
MOST_COLUMNS = 10_000
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
# Past this, a copy would double the memory that the analysis needs.
_MOST_CELLS_COPIED = 10_000_000


@dataclass(frozen=True, eq=False)
class Table(ResultOwner):
    """A snapshot, which later edits of the user's table do not reach unnoticed."""

    native: Any
    """In the user's own type."""
    frame: pd.DataFrame
    """With no columns where `native` is sparse or has more than two axes."""
    checksums: Checksums | None = None
    """Of the columns whose memory is shared with the user's table."""
    taken_from: "tuple[Table, Positions] | None" = None
    made_columns: "list[pd.Series[Any]] | None" = None
    """Kept, since making thousands of them takes a while."""

    def __len__(self) -> int:
        return len(self.frame)

    def __getstate__(self) -> dict[str, Any]:
        """Without the checksums: a table that is unpickled shares no memory with the user's."""
        return {"native": self.native, "frame": self.frame}

    @property
    def columns(self) -> "list[pd.Series[Any]]":
        return self.made_columns or [cells for _, cells in self.frame.items()]

    def check_unedited(self, places: Collection[int] | None = None) -> None:
        """Reads every cell of the shared columns, or of those among `places`."""
        if edited := self.checksums and self.checksums.edited(places):
            names = text.listing([str(self.frame.columns[at]) for at in edited])
            raise ValueError(
                f"The table has been overwritten in place ({names}), as by a step with copy=False, "
                "and one this large is not copied. Make the analysis again, from X.copy()."
            )

    @property
    def has_names(self) -> bool:
        return isinstance(self.native, pd.DataFrame) or is_frame(as_narwhals(self.native, "X"))

    def for_model(
        self, rows: Positions | None = None, columns: list[Hashable] | None = None
    ) -> Any:
        """A copy, because a step such as StandardScaler(copy=False) writes into its input."""
        native = self.native
        if (other := as_narwhals(native, "X")) is not None:
            other = other if columns is None else other[:, columns]  # type: ignore[index]
            return (other if rows is None else take_rows(other, rows)).to_native()
        native = native if columns is None else native[columns]
        if isinstance(native, pd.DataFrame | pd.Series):
            return own_copy(native) if rows is None else own_rows(native, rows)  # type: ignore[type-var]
        if rows is None:
            return copy.copy(native) if isinstance(native, list | tuple) else native.copy()
        if isinstance(native, list | tuple):
            return [native[row] for row in rows]
        return native[rows] if isinstance(native, np.ndarray) else native.tocsr()[rows]

    def take(self, rows: Positions) -> "Table":
        return Table(self.for_model(rows), self.frame.take(rows), taken_from=(self, rows))

    def shuffled(self, place: int, order: Positions) -> "Table":
        """With one column's cells in another order."""
        frame = self.frame.copy(deep=False)
        frame.isetitem(place, self.frame.iloc[:, place].array.take(order))
        if is_frame(other := as_narwhals(self.native, "X")):
            native = other.with_columns(take_rows(other[:, place], order)).to_native()
        elif isinstance(self.native, pd.DataFrame):
            native = frame
        elif np.ndim(self.native[:1]) == 1:
            native = self.for_model(order)
        else:
            native = frame.to_numpy(getattr(self.native, "dtype", None))
        return Table(native, frame, taken_from=self.taken_from)


def as_table(table: Any, name: str = "X") -> Table:
    other = as_narwhals(table, name)
    is_sparse = hasattr(table, "tocsr")
    if isinstance(table, Mapping):
        return as_table(pd.DataFrame(table), name)
    if (
        other is None
        and not is_sparse
        and not isinstance(table, pd.DataFrame | pd.Series | np.ndarray | list | tuple)
    ):
        raise TypeError(
            f"{name} is a {type(table).__name__}, but must be a table: a pandas, polars or pyarrow "
            "frame, an array, a sparse matrix or a list of rows."
        )
    _check_limits(table if other is None else other, name, is_sparse)
    if is_frame(other):
        return _from_foreign(other)
    if isinstance(table, pd.DataFrame) and _COPIES_ON_WRITE and table.size > _MOST_CELLS_COPIED:
        return _shared(table)
    if isinstance(table, pd.DataFrame | pd.Series):
        native = own_copy(table)  # type: ignore[type-var]
    else:
        native = table if other is not None else table.copy() if is_sparse else copy.copy(table)
    if is_sparse or getattr(native, "ndim", 1) > 2:
        return Table(native, pd.DataFrame(index=pd.RangeIndex(native.shape[0])))
    if isinstance(native, pd.DataFrame):
        return Table(native, readable(native))
    frame = pd.DataFrame(native if other is None else as_pandas_cells(other), copy=False)
    if frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        frame.columns = pd.Index([f"{name.lower()}{at}" for at in range(frame.shape[1])])
    return Table(native, frame)


def _from_foreign(table: "nw.DataFrame[Any]") -> Table:
    """polars and pyarrow never write, but may be views of a numpy array that the user can."""
    is_large = table.shape[0] * table.shape[1] > _MOST_CELLS_COPIED
    table = table.clone() if is_large else own_frame(table)
    cells = {name: as_pandas_cells(table[name]) for name in table.columns}
    frame = pd.DataFrame(cells, pd.RangeIndex(len(table)))
    if not is_large:
        return Table(table.to_native(), frame)
    numbers = {
        at: column.to_numpy()
        for at, column in enumerate(table.iter_columns())
        if _is_plain(frame.dtypes.iloc[at]) and column.dtype.is_numeric()
    }
    views = {at: cells for at, cells in numbers.items() if not cells.flags.owndata}
    return Table(table.to_native(), frame, Checksums(views))


def _shared(table: pd.DataFrame) -> Table:
    """pandas copies before its own writes, but numpy and scikit-learn write beneath it."""
    frame = table.copy(deep=False)
    is_plain = list(map(_is_plain, frame.dtypes))
    for at in np.flatnonzero(np.logical_not(is_plain)).tolist():
        frame.isetitem(at, frame.iloc[:, at].copy())  # type: ignore[arg-type]
    sliced = readable(frame)
    columns = [cells for _, cells in sliced.items()]
    shared = {at: cells.to_numpy() for at, cells in enumerate(columns) if is_plain[at]}
    return Table(frame, sliced, Checksums(shared), made_columns=columns)


def _is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biufmM"


def _check_limits(table: Any, name: str, is_sparse: bool) -> None:
    is_nested = (
        isinstance(table, list | tuple) and len(table) and isinstance(table[0], list | tuple)
    )
    shape = (len(table), len(table[0])) if is_nested else getattr(table, "shape", None)
    rows, *others = (len(table),) if shape is None else shape or (0,)
    if rows > MOST_ROWS:
        raise ValueError(f"{name} has {rows:,} rows, and the limit is {MOST_ROWS:,}. Pass fewer.")
    if len(others) == 1 and not is_sparse:
        check_width(others[0], name)


def check_width(columns: int, name: str) -> None:
    if columns > MOST_COLUMNS:
        raise ValueError(
            f"{name} has {columns:,} columns, and the limit is {MOST_COLUMNS:,} to slice by. "
            "Pass the model's predictions to from_predictions, with the columns that matter."
        )


def as_extra(extra: object, rows: pd.Index) -> pd.DataFrame:
    """Further columns, on the index `rows`."""
    if extra is None:
        return pd.DataFrame(index=rows)
    if isinstance(extra, Mapping):
        columns = [as_cells(cells, f"extra[{key!r}]", rows) for key, cells in extra.items()]
        frame = pd.DataFrame({at: cells.array for at, cells in enumerate(columns)}, index=rows)
        return frame.set_axis(pd.Index(list(extra), tupleize_cols=False), axis=1)
    check_same_rows(extra, "extra", rows)
    frame = as_table(extra, "extra").frame.copy()
    check_length(len(frame), "extra", len(rows))
    return frame.set_axis(rows)
