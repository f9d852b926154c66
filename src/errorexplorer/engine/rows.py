"""The user's own rows, with the model's errors beside them."""

import pandas as pd

from errorexplorer.arrays import Positions
from errorexplorer.inputs.record import Record


def export_rows(record: Record, positions: Positions) -> pd.DataFrame:
    """A new frame: editing it changes neither the user's table nor the explorer."""
    table = record.table.take(record.kept_positions[positions] if record.left_out else positions)
    added = [
        column.cells.take(positions)
        for column in record.features
        if column.role == "extra" and column.cells is not None
    ]
    for key, name in record.export_names.items():
        added.append(pd.Series(getattr(record.errors, key)[positions], name=name))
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
