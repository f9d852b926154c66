"""Every column of a record, by the names that users, stored selections and exports give it."""

import difflib
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer.data.columns import Column, Reference, name_of
from errorexplorer.data.dataset import Dataset
from errorexplorer.data.one_hot import fold

_EXPORTED = (
    "actual",
    "predicted",
    "residual",
    "probability",
    "probability_actual",
    "score",
    "pearson_residual",
    "interval_low",
    "interval_high",
    "loss",
    "fold",
)


@dataclass(frozen=True, eq=False)
class Catalog:
    data: Dataset
    derived: dict[str, Column]

    @cached_property
    def all(self) -> tuple[Column, ...]:
        """All that can be an axis. A column added later leaves the others in their places."""
        time = self.data.time
        unlisted_time = [time] if time and time.reference is None else []
        return (*self.derived.values(), *unlisted_time, *self.data.folded, *self.data.features)

    @cached_property
    def export_names(self) -> dict[str, str]:
        """Our columns' names in an export: each steps aside for a user's column."""
        taken = {column.title for column in self.data.features}
        names = {key: key for key in _EXPORTED if key in self.derived}
        for key in names:
            while names[key] in taken:
                names[key] += "_"
        return names

    def title(self, column: Column) -> str:
        if column.cells is None:
            return self.export_names.get(column.title, column.title)
        return column.title

    @cached_property
    def _by_reference(self) -> dict[Hashable, Column]:
        named = (column for column in self.all if column.reference is not None)
        return {_as_key(column.stored_name): column for column in named}

    def resolve(self, reference: Reference) -> Column:
        """The column that a stored selection names."""
        wanted: Any = reference
        if isinstance(reference, dict) and "name" in wanted and not wanted.get("occurrence"):
            wanted = wanted["name"]
        if column := self._by_reference.get(_as_key(wanted)):
            return column
        if isinstance(wanted, dict) and "one_hot" in wanted:
            if column := fold([self.resolve(name) for name in wanted["one_hot"]]):
                return column
            raise ValueError(f"The columns {wanted['one_hot']} are not one-hot here.")
        if isinstance(wanted, str) and wanted in self.derived:
            raise ValueError(
                f"X has no column {wanted!r}. Write ours as {{'derived': {wanted!r}}}."
            )
        raise self._unknown(wanted)

    def find(self, name: Hashable | Reference) -> Column:
        """The column that a Python caller means: a label, one of ours, or a position."""
        if isinstance(name, dict):
            return self.resolve(name)
        for column in (*self.data.features, *self.data.folded):
            if column.title == name_of(name):
                return column
        for key, column in self.derived.items():
            if name == self.export_names.get(key, key):
                return column
        if isinstance(name, int | np.integer) and 0 <= name < len(self.data.features):
            return self.data.features[name]
        raise self._unknown(name)

    def _unknown(self, name: object) -> ValueError:
        titles = [column.title for column in self.data.features]
        close = difflib.get_close_matches(str(name), titles, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"There are: {text.listing(titles, 12)}."
        return ValueError(f"There is no column {name!r}. {hint}")


def _as_key(reference: Reference) -> Hashable:
    return repr(sorted(reference.items())).encode() if isinstance(reference, dict) else reference
