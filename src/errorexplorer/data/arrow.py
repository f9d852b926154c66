"""The Arrow types that pandas, narwhals or pyarrow itself cannot read or take rows from."""

from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Positions


def _as_plain(column: Any) -> Any:
    """The same cells in a type that every kernel knows."""
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = column.type
    if pa.types.is_run_end_encoded(kind):
        return pc.run_end_decode(column)
    if pa.types.is_string_view(kind):
        return column.cast(pa.large_string())
    return column.cast(pa.large_binary()) if pa.types.is_binary_view(kind) else column


def take(column: Any, rows: Positions) -> Any:
    import pyarrow as pa

    plain = _as_plain(column)
    taken = plain.take(rows)
    return (
        taken
        if plain is column or pa.types.is_run_end_encoded(column.type)
        else taken.cast(column.type)
    )


def as_categories(column: Any) -> "pd.Series[Any] | None":
    """A dictionary whose levels have an order, which is kept. None for any other column."""
    import pyarrow as pa

    if not pa.types.is_dictionary(column.type) or not column.num_chunks:
        return None
    parts = (column.unify_dictionaries() if column.num_chunks > 1 else column).chunks
    places, levels = pd.factorize(parts[0].dictionary.to_pandas())
    if not column.type.ordered and not isinstance(levels, pd.IntervalIndex):
        return None
    codes = np.concatenate([part.indices.cast(pa.int64()).fill_null(-1) for part in parts])
    return pd.Series(pd.Categorical.from_codes(np.append(places, -1)[codes], levels))


def as_cells(column: Any) -> "pd.Series[Any] | None":
    """For the types whose meaning a conversion by way of numpy would lose."""
    import pyarrow as pa

    if (categories := as_categories(column)) is not None:
        return categories
    if pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type):
        return pd.Series(column.to_pylist(), dtype=object)
    is_special = isinstance(column.type, pa.BaseExtensionType) or pa.types.is_dictionary(
        column.type
    )
    if not is_special:
        return None
    cells: pd.Series[Any] = column.to_pandas()
    return cells.astype(object) if isinstance(cells.dtype, pd.CategoricalDtype) else cells


def readable(frame: pd.DataFrame) -> pd.DataFrame:
    """With Python objects for any Arrow column that pandas holds but cannot work on."""
    unknown = [at for at, dtype in enumerate(frame.dtypes) if _is_unknown(dtype)]
    if not unknown:
        return frame
    frame = frame.copy(deep=False)
    for at in unknown:
        cells = frame.iloc[:, at].array.__arrow_array__().to_pylist()
        frame.isetitem(at, pd.Series(cells, dtype=object).to_numpy())
    return frame


def _is_unknown(dtype: object) -> bool:
    if not isinstance(dtype, pd.ArrowDtype):
        return False
    try:
        return dtype.type is None
    except NotImplementedError:
        return True
