"""The user's own rows, with the model's errors beside them."""

from typing import Any

import pandas as pd

from errorexplorer._utils.arrays import Positions
from errorexplorer.data.copies import own_rows
from errorexplorer.data.narwhals_tables import as_narwhals, is_frame, take_rows, with_columns
from errorexplorer.record.record import Record


def export_rows(record: Record, positions: Positions | slice) -> pd.DataFrame:
    """A new frame, whose editing changes nothing else; but `slice(None)` may share its cells."""
    at = _in_table(record, positions)
    added = _added(record, positions)
    table = record.data.frame if isinstance(at, slice) else own_rows(record.data.frame, at)
    labels = [*table.columns, *(cells.name for cells in added)]
    # Joined on positions: the user's labels may repeat.
    parts = [
        table.reset_index(drop=True),
        *(cells.reset_index(drop=True).to_frame() for cells in added),
    ]
    frame = pd.concat(parts, axis=1)
    frame.index = table.index
    frame.columns = pd.Index(labels, tupleize_cols=False, name=table.columns.name)
    return frame


def native_rows(record: Record, positions: Positions) -> Any:
    """In the user's own dataframe library; pandas for arrays."""
    table = as_narwhals(record.data.table.native, "X")
    if not is_frame(table):
        return export_rows(record, positions)
    return with_columns(
        take_rows(table, _in_table(record, positions)), _added(record, positions)
    ).to_native()


def _in_table(record: Record, positions: Positions | slice) -> Any:
    return record.data.kept_positions[positions] if record.data.left_out else positions


def _added(record: Record, positions: Positions | slice) -> "list[pd.Series[Any]]":
    extra = (column.cells for column in record.data.features if column.role == "extra")
    return [
        *(cells.iloc[positions] for cells in extra if cells is not None),
        *(
            pd.Series(record.task.exported(record.derived[key], positions), name=name)
            for key, name in record.columns.export_names.items()
        ),
    ]
