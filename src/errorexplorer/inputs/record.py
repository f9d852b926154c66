"""The one immutable value that the engine works on."""

import difflib
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer import text
from errorexplorer.arrays import Array, Floats, Mask, Positions
from errorexplorer.inputs.columns import Column, Reference, Role, name_of
from errorexplorer.inputs.errors import Errors
from errorexplorer.inputs.reading import read
from errorexplorer.inputs.tables import as_extra
from errorexplorer.inputs.values import Dates, Numbers, Style

EXPORTED = ("actual", "predicted", "residual", "loss")


@dataclass(frozen=True, eq=False)
class Record:
    """Every array has one entry for each row kept, in the user's order."""

    model_name: str | None
    table: pd.DataFrame
    """All of X, with the rows left out."""
    target: Floats
    """All of y, with the rows left out."""
    kept: Mask
    """Which rows of `table` have a finite target and prediction."""
    errors: Errors
    features: tuple[Column, ...]
    """The columns of X, then the extra ones."""
    derived: dict[str, Column]
    random_state: int
    groups: Column | None
    """Rows that share a value are not independent."""
    declared_time: Column | None

    def __len__(self) -> int:
        return len(self.errors)

    @cached_property
    def left_out(self) -> int:
        return len(self.kept) - len(self)

    @cached_property
    def kept_positions(self) -> Positions:
        return np.flatnonzero(self.kept)

    @cached_property
    def index(self) -> pd.Index:
        return self.table.index[self.kept] if self.left_out else self.table.index

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return (*self.derived.values(), *self.features)

    @cached_property
    def time(self) -> Column | None:
        """What orders the rows in time: as declared, else the only date column or index."""
        if self.declared_time:
            return self.declared_time
        dates = [column for column in self.features if holds_dates(column)]
        if isinstance(self.index, pd.DatetimeIndex | pd.PeriodIndex):
            dates.append(unlisted(str(self.index.name or "date"), self.index.to_series()))
        return dates[0] if len(dates) == 1 else None

    @cached_property
    def explanatory(self) -> tuple[Column, ...]:
        """The columns that may explain an error: no identifier, no group id, not the target."""
        return tuple(
            column
            for column in self.features
            if not (column.is_target or column is self.groups or column.is_identifier)
        )

    @cached_property
    def export_names(self) -> dict[str, str]:
        """Our columns' names in an export: each steps aside for a user's column."""
        taken = {column.title for column in self.features}
        names = {}
        for key in EXPORTED:
            names[key] = key
            while names[key] in taken:
                names[key] += "_"
        return names

    def title(self, column: Column) -> str:
        if column.cells is None:
            return self.export_names.get(column.title, column.title)
        return column.title

    def widen(self, mask: Mask) -> Mask:
        """From one entry for each row kept to one for each row of X."""
        wide = np.zeros(len(self.kept), dtype=bool)
        wide[self.kept] = mask
        return wide

    def resolve(self, reference: Reference) -> Column:
        """The column that a stored selection names."""
        wanted: Any = reference
        if isinstance(reference, dict) and "name" in wanted and not wanted.get("occurrence"):
            wanted = wanted["name"]
        for column in self.columns:
            if column.reference == wanted:
                return column
        if isinstance(wanted, str) and wanted in self.derived:
            raise ValueError(
                f"X has no column {wanted!r}. Write ours as {{'derived': {wanted!r}}}."
            )
        raise self._unknown(wanted)

    def find(self, name: Hashable | Reference) -> Column:
        """The column that a Python caller means: a label, one of ours, or a position."""
        if isinstance(name, dict):
            return self.resolve(name)
        for column in self.features:
            if column.title == name_of(name):
                return column
        for key, column in self.derived.items():
            if name == self.export_names.get(key, key):
                return column
        if isinstance(name, int | np.integer) and 0 <= name < len(self.features):
            return self.features[name]
        raise self._unknown(name)

    def _unknown(self, name: object) -> ValueError:
        titles = [column.title for column in self.features]
        close = difflib.get_close_matches(str(name), titles, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"There are: {text.listing(titles, 12)}."
        return ValueError(f"There is no column {name!r}. {hint}")

    def with_column(self, name: Hashable, cells: object) -> "Record":
        """With one more extra column, or with new values for the extra column of that name."""
        frame = as_extra({name: cells}, self.table.index)
        (added,) = columns_of(frame, self.kept, "extra", Counter(), self.errors.actual)
        features = list(self.features)
        titles = [column.title for column in features]
        at = titles.index(added.title) if added.title in titles else len(features)
        if at < len(features) and features[at].role == "feature":
            raise ValueError(f"X already has a column {name!r}. Give the new one another name.")
        features[at : at + 1] = [added]
        return replace(self, features=tuple(features))


def columns_of(
    frame: pd.DataFrame, kept: Mask, role: Role, seen: Counter[str], actual: Array
) -> list[Column]:
    """`seen` counts the names met so far, so that repeated ones stay apart."""
    columns = []
    for name, cells in (frame if kept.all() else frame[kept]).items():
        column = Column.of_cells(cells, seen[name_of(name)], role)
        columns.append(replace(column, is_target=True) if _repeats(cells, actual) else column)
        seen[name_of(name)] += 1
    return columns


def _repeats(cells: "pd.Series[Any]", actual: Array) -> bool:
    """Users often pass the whole table, target and all."""
    if cells.dtype.kind not in "biuf":
        return False
    return all(
        np.array_equal(cells.array[:rows].to_numpy(float, na_value=np.nan), actual[:rows])
        for rows in (16, len(actual))
    )


def holds_dates(column: Column) -> bool:
    return (
        column.cells is not None
        and column.cells.dtype.kind not in "biuf"
        and isinstance(column.values, Dates)
    )


def unlisted(title: str, cells: "pd.Series[Any]") -> Column:
    """A column that is not in the user's table, so that no stored clause can name it."""
    return Column(title, None, "order", lambda: read(cells))


def derived_columns(errors: Errors) -> dict[str, Column]:
    loss_style: Style = "percent" if errors.loss_kind.is_share else "plain"
    recipes: dict[str, tuple[str, Role, Callable[[], Array], Style]] = {
        "predicted": ("predicted", "prediction", lambda: errors.predicted, "plain"),
        "actual": ("actual", "outcome", lambda: errors.actual, "plain"),
        "residual": ("residual", "outcome", lambda: errors.residual, "plain"),
        "loss": ("loss", "outcome", lambda: errors.loss, loss_style),
        "absolute_error": ("absolute error", "outcome", lambda: np.abs(errors.residual), "plain"),
        "percent_error": (
            "percentage error",
            "outcome",
            lambda: errors.relative_residual,
            "percent",
        ),
        "row": ("row order", "order", lambda: np.arange(len(errors)), "plain"),
    }
    return {key: _derived(key, *recipe) for key, recipe in recipes.items()}


def _derived(key: str, title: str, role: Role, make: Callable[[], Array], style: Style) -> Column:
    def load() -> Numbers:
        data = make()
        return Numbers(data, np.isnan(data), style=style)

    return Column(title, {"derived": key}, role, load)
