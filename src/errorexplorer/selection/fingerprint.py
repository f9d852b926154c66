"""Names a table's rows, so that a set of them is refused on any other table.

Both forms are part of the stored format: nothing that they read or how they hash it may change.
"""

import hashlib
import zlib
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array
from errorexplorer.record.record import Record, depends_on

_PREFIX = "2:"
# Numbers are read whole in a table of up to this many cells. Otherwise, and for any other kind
# of cell, evenly spaced rows stand for the table.
_MOST_WHOLE = 20_000_000
_CELLS_SAMPLED = 200_000
_FIRST_FORMAT_ROWS = 1_000
_FIRST_FORMAT_COLUMNS = 100


def fits(stored: str, record: Record) -> bool:
    return stored == (fingerprint(record) if stored.startswith(_PREFIX) else _first_format(record))


@depends_on("predictions")
def fingerprint(record: Record) -> str:
    """Of all of y and of X, whichever library, dtype or model goes with them."""
    frame = record.data.table.frame
    native = record.data.table.native
    checksums = [len(frame), _checksum(record.data.target)]
    step = max(frame.size // _CELLS_SAMPLED, 1)
    for cells in record.data.table.columns:
        is_whole = frame.size <= _MOST_WHOLE and _holds_numbers(cells)
        checksums.append(_checksum(cells if is_whole else cells.iloc[::step]))
    if frame.columns.empty and hasattr(native, "sum"):
        # A sparse matrix, or images: each row's total.
        totals = native.reshape(len(frame), -1).astype(np.float64).sum(axis=1)
        checksums.append(_of_floats(np.ravel(totals).astype(np.float32)))
    return _PREFIX + hashlib.sha256(np.array(checksums, "<u8").tobytes()).hexdigest()[:16]


def _holds_numbers(cells: "pd.Series[Any]") -> bool:
    dtype = cells.dtype
    return (
        dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
    ).kind in "biuf"


def _checksum(cells: "pd.Series[Any]") -> int:
    if cells.dtype.kind in "biuf":
        return _of_floats(cells.to_numpy("<f8", na_value=np.nan))
    try:
        codes, distinct = pd.factorize(
            cells.astype(object) if isinstance(cells.dtype, pd.ArrowDtype) else cells
        )
    except TypeError:
        # Lists and the like.
        return 0
    return _of_floats(np.array([*map(_as_number, distinct.tolist()), np.nan])[codes])


def _as_number(cell: Any) -> float:
    if isinstance(cell, str | pd.Interval | pd.Period):
        return zlib.crc32(str(cell).encode(errors="backslashreplace"))
    if hasattr(cell, "toordinal"):
        return float(pd.Timestamp(cell).timestamp())
    if hasattr(cell, "total_seconds"):
        return float(cell.total_seconds())
    # Other objects may print their address, which changes from run to run.
    return float(cell) if hasattr(cell, "__float__") else 0


def _of_floats(floats: Array) -> int:
    return zlib.crc32(_one_nan(floats).data)


def _one_nan(floats: Array) -> Array:
    is_nan = np.isnan(floats)
    return np.ascontiguousarray(np.where(is_nan, np.nan, floats) if is_nan.any() else floats, "<f8")


@depends_on("predictions")
def _first_format(record: Record) -> str:
    """Of y, and of the numbers and text in some rows. It is read, and no longer written."""
    table = record.data.table.frame
    sample = table.iloc[:: -(-len(table) // _FIRST_FORMAT_ROWS), :_FIRST_FORMAT_COLUMNS]
    digest = hashlib.sha256()
    for cells in (record.data.target, *(cells for _, cells in sample.items())):
        if cells.dtype.kind in "biuf":
            digest.update(_one_nan(cells.to_numpy("<f8", na_value=np.nan)).tobytes())
        else:
            words = [cell if isinstance(cell, str) else "" for cell in cells.tolist()]
            digest.update("\0".join(words).encode(errors="backslashreplace"))
    return digest.hexdigest()[:16]
