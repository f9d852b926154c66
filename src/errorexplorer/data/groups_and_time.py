"""The options `groups` and `time`, which say how the rows hang together."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Mask
from errorexplorer.data.columns import Column, unlisted
from errorexplorer.data.values import Levels
from errorexplorer.data.vectors import as_cells

Marker: TypeAlias = "int | pd.Series[Any] | None"


def find(given: Any, name: str, table: pd.DataFrame, extra: pd.DataFrame) -> Marker:
    """`groups` or `time`: a column's place among those of X and extra, or one value a row."""
    labels = [*table.columns, *extra.columns]
    if given is None or (given is False and name == "time"):
        return None
    if (
        hasattr(given, "__len__")
        and not isinstance(given, str)
        and not (isinstance(given, tuple) and given in labels)
    ):
        return as_cells(given, name, table.index)
    if given in labels:
        return labels.index(given)
    if given in table.index.names:
        return table.index.get_level_values(table.index.names.index(given)).to_series()
    raise ValueError(
        f"{name} is {given!r}, which is not a column of X or extra. Pass a column's name "
        f"({text.listing([str(label) for label in labels], 8)}) or one value for each row."
    )


def as_cells_of(
    marker: Marker, table: pd.DataFrame, extra: pd.DataFrame
) -> "pd.Series[Any] | None":
    if not isinstance(marker, int):
        return marker
    width = table.shape[1]
    return table.iloc[:, marker] if marker < width else extra.iloc[:, marker - width]


def as_column(marker: Marker, title: str, features: Sequence[Column], kept: Mask) -> Column | None:
    if not isinstance(marker, pd.Series):
        return None if marker is None else features[marker]
    cells = marker[kept]
    for column in features:
        if (
            column.cells is not None
            and column.cells.name == cells.name
            and column.cells.equals(cells)
        ):
            return column
    return unlisted(title if cells.name is None else str(cells.name), cells)


def as_time(marker: Marker, features: Sequence[Column], kept: Mask) -> Column | None:
    column = as_column(marker, "time", features, kept)
    if column and isinstance(column.values, Levels):
        raise ValueError(
            f"time must hold dates or numbers, but {column.title!r} holds values such as "
            f"{column.values.levels[:1]}. Convert it with pd.to_datetime, giving its format."
        )
    return column
