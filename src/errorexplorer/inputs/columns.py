"""A column to slice by: the user's own, or one derived from the model's errors."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
import pandas as pd

from errorexplorer.inputs.reading import read
from errorexplorer.inputs.values import Levels, Values

# Fewer distinct values than this are levels even when none repeats.
_FEWEST_IDENTIFIERS = 20


class NamedReference(TypedDict):
    name: str
    occurrence: NotRequired[int]


class DerivedReference(TypedDict):
    derived: str


Reference = str | NamedReference | DerivedReference
"""How a stored selection names a column. Text means the first user's column of that name."""

Role = Literal["feature", "extra", "prediction", "outcome", "order"]


def name_of(label: Hashable) -> str:
    """A label as text. numpy's numbers would print their type inside a tuple."""
    if isinstance(label, tuple):
        label = tuple(part.item() if isinstance(part, np.generic) else part for part in label)
    return str(label)


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    reference: Reference
    role: Role
    load: Callable[[], Values]
    cells: "pd.Series[Any] | None" = None
    """The user's own cells; None for a derived column."""

    @classmethod
    def of_cells(cls, cells: "pd.Series[Any]", occurrence: int, role: Role) -> "Column":
        name = name_of(cells.name)
        if occurrence == 0:
            return cls(name, name, role, lambda: read(cells), cells)
        reference: Reference = {"name": name, "occurrence": occurrence}
        return cls(f"{name} ({occurrence + 1})", reference, role, lambda: read(cells), cells)

    @cached_property
    def values(self) -> Values:
        return self.load()

    @cached_property
    def is_identifier(self) -> bool:
        """Ids and free text: nearly every row has a level of its own."""
        values = self.values
        if not isinstance(values, Levels):
            return False
        distinct = int((values.counts > 0).sum())
        return distinct >= _FEWEST_IDENTIFIERS and distinct > 0.7 * int(values.counts.sum())
