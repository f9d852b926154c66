"""The rows that are explored: the part of an analysis that no prediction changes."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats, Mask, Positions
from errorexplorer._utils.results import ResultOwner
from errorexplorer.data import groups_and_time
from errorexplorer.data.columns import (
    Column,
    MadeFrom,
    columns_of,
    holds_dates,
    kept_columns,
    unlisted,
)
from errorexplorer.data.groups_and_time import Marker
from errorexplorer.data.one_hot import folded_columns
from errorexplorer.data.tables import Table, as_extra, check_width


@dataclass(frozen=True, eq=False)
class Training:
    table: Table
    target: "pd.Series[Any]"


@dataclass(frozen=True, eq=False)
class Dataset(ResultOwner):
    """The fields cover every row of X. Its columns have one entry for each row kept."""

    table: Table
    target: "pd.Series[Any]"
    kept: Mask
    """Which rows have a finite target and prediction."""
    extra: pd.DataFrame
    made_from: Mapping[Hashable, MadeFrom]
    """The columns that the call or the model names as the target or the prediction."""
    training: Training | None
    weights: Floats | None
    """`sample_weight`, on the user's own scale."""
    weights_label: Hashable | None
    """The column of X that holds them, if one does."""
    groups_marker: Marker
    time_marker: Marker
    is_ordered: bool
    """False where the user has said that the rows have no order."""
    random_state: int
    added: tuple[Column, ...] = ()
    as_given: "Dataset | None" = None
    """Before any column was added. Its columns, and all that they have worked out, are reused."""

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.frame

    @cached_property
    def left_out(self) -> int:
        return len(self.kept) - int(np.count_nonzero(self.kept))

    @cached_property
    def kept_positions(self) -> Positions:
        return np.flatnonzero(self.kept)

    @cached_property
    def index(self) -> pd.Index:
        return self.frame.index[self.kept] if self.left_out else self.frame.index

    @cached_property
    def features(self) -> tuple[Column, ...]:
        """The columns of X, then the extra ones. An added one replaces an extra one of its name."""
        if self.as_given:
            added = {column.title: column for column in self.added}
            given = [added.pop(column.title, column) for column in self.as_given.features]
            return (*given, *added.values())
        seen: Counter[str] = Counter()
        own = kept_columns(self.frame, self.kept) if self.left_out else self.table.columns
        return (
            *columns_of(own, "feature", seen, self.made_from),
            *columns_of(kept_columns(self.extra, self.kept), "extra", seen, self.made_from),
        )

    @cached_property
    def folded(self) -> list[Column]:
        """Features that X holds as one-hot columns."""
        if self.as_given:
            return self.as_given.folded
        return folded_columns([column for column in self.features if column.role == "feature"])

    @cached_property
    def sliceable(self) -> tuple[Column, ...]:
        """The features, with each set of one-hot columns as one."""
        whole = {part: column for column in self.folded for part in column.parts}
        return tuple(dict.fromkeys(whole.get(column, column) for column in self.features))

    @cached_property
    def groups(self) -> Column | None:
        """As declared. Rows that share a value are not independent."""
        if self.as_given:
            return self.as_given.groups
        return groups_and_time.as_column(self.groups_marker, "group", self.features, self.kept)

    @property
    def group_cells(self) -> "pd.Series[Any] | None":
        return groups_and_time.as_cells_of(self.groups_marker, self.frame, self.extra)

    @cached_property
    def declared_time(self) -> Column | None:
        if self.as_given:
            return self.as_given.declared_time
        return groups_and_time.as_time(self.time_marker, self.features, self.kept)

    @cached_property
    def time(self) -> Column | None:
        """What orders the rows in time: as declared, else the only date column or index."""
        if self.declared_time or not self.is_ordered:
            return self.declared_time
        dates = [column for column in self.features if holds_dates(column)]
        if isinstance(self.index, pd.DatetimeIndex | pd.PeriodIndex):
            dates.append((self.as_given or self)._index_dates)
        return dates[0] if len(dates) == 1 else None

    @cached_property
    def _index_dates(self) -> Column:
        return unlisted(str(self.index.name or "date"), self.index.to_series())

    def with_column(self, name: Hashable, cells: object) -> "Dataset":
        check_width(len(self.features) + 1, "The table")
        frame = as_extra({name: cells}, self.frame.index)
        (new,) = columns_of(kept_columns(frame, self.kept), "extra", Counter(), {})
        if any(column.title == new.title and column.role == "feature" for column in self.features):
            raise ValueError(f"X already has a column {name!r}. Give the new one another name.")
        added = {column.title: column for column in (*self.added, new)}
        return replace(self, added=tuple(added.values()), as_given=self.as_given or self)

    def widen(self, mask: Mask) -> Mask:
        """From one entry for each row kept to one for each row of X."""
        if not self.left_out:
            return mask.copy()
        wide = np.zeros(len(self.kept), dtype=bool)
        wide[self.kept] = mask
        return wide

    def check_unedited(self, columns: Iterable[Column] | None = None) -> None:
        """Raises if the user has overwritten these columns, or any, in a table that is shared."""
        if columns is None:
            self.table.check_unedited()
            if self.training:
                self.training.table.check_unedited()
        elif self.table.checksums:
            # A one-hot feature is read from its parts.
            read = {part for column in columns for part in column.parts or [column]}
            places = [at for at, column in enumerate(self.features) if column in read]
            self.table.check_unedited(places)
