"""A column to slice by: the user's own, or one derived from the model's errors."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal, NotRequired, TypedDict, cast

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Mask
from errorexplorer._utils.results import ResultOwner
from errorexplorer.data.type_inference import read
from errorexplorer.data.values import Dates, Level, Levels, Numbers, Style, Values

# Fewer distinct values than this are levels even when none repeats.
_FEWEST_IDENTIFIERS = 20
_SERIAL_PROBE = 1_000
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|rownames?|instant)$|^unnamed: 0$)|[a-z]I[Dd]$")


class NamedReference(TypedDict):
    name: str
    occurrence: NotRequired[int]


class DerivedReference(TypedDict):
    derived: str


class OneHotReference(TypedDict):
    one_hot: list[str]


Reference = str | NamedReference | DerivedReference | OneHotReference
"""How a stored selection names a column. Text means the first user's column of that name."""

Role = Literal["feature", "extra", "prediction", "outcome", "order"]
MadeFrom = Literal["target", "error", "prediction"]


def name_of(label: Hashable) -> str:
    """A label as text. numpy's numbers would print their type inside a tuple."""
    if isinstance(label, tuple):
        label = tuple(part.item() if isinstance(part, np.generic) else part for part in label)
    return str(label)


@dataclass(frozen=True, eq=False)
class Column(ResultOwner):
    title: str
    reference: Reference | None
    """None where a selection must list rows instead."""
    role: Role
    load: Callable[[], Values]
    cells: "pd.Series[Any] | None" = None
    """The user's own cells; None for a derived column."""
    made_from: MadeFrom | None = None
    """As the call or the model says. `Record.made_from` also knows what the cells show."""
    is_result: bool = False
    """Whether its levels are a classifier's kinds of right and wrong."""
    parts: tuple["Column", ...] = ()
    """The one-hot columns that it was folded from."""

    @property
    def stored_name(self) -> Reference:
        if self.reference is None:
            raise ValueError(
                f"{self.title!r} is not a column of the table, so no clause can name it."
            )
        return self.reference

    @property
    def label(self) -> Hashable:
        """As the user wrote it."""
        return self.title if self.cells is None else self.cells.name

    @classmethod
    def of_cells(cls, cells: "pd.Series[Any]", occurrence: int, role: Role) -> "Column":
        name = name_of(cells.name)
        if occurrence == 0:
            return cls(name, name, role, partial(read, cells), cells)
        reference: Reference = {"name": name, "occurrence": occurrence}
        return cls(f"{name} ({occurrence + 1})", reference, role, partial(read, cells), cells)

    @cached_property
    def values(self) -> Values:
        return self.load()

    @property
    def numbers(self) -> Numbers:
        """The values of a column that is known to be ordered."""
        assert isinstance(self.values, Numbers)
        return self.values

    @property
    def levels(self) -> list[Level]:
        """Of a column that is known to be unordered."""
        assert isinstance(self.values, Levels)
        return self.values.levels

    @cached_property
    def is_identifier(self) -> bool:
        """Ids and free text: nearly every row has a value of its own, which measures nothing."""
        values = self.values
        if not isinstance(values, Levels):
            return self.cells is not None and _is_serial(self.title, values)
        distinct = int((values.counts > 0).sum())
        return distinct >= _FEWEST_IDENTIFIERS and distinct > 0.7 * int(values.counts.sum())


def feature_index(columns: list[Column]) -> pd.Index:
    return pd.Index([column.label for column in columns], name="feature", tupleize_cols=False)


def is_named_like_an_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def _is_serial(name: str, values: Numbers) -> bool:
    """By its name too: a table may well hold one row for each year, or for each size."""
    if isinstance(values, Dates) or not is_named_like_an_id(name):
        return False
    return (
        len(pd.unique(values.data[:_SERIAL_PROBE]))
        > 0.7 * min(len(values.data), _SERIAL_PROBE)
        >= 0.7 * _FEWEST_IDENTIFIERS
    )


def columns_of(
    series: "Iterable[pd.Series[Any]]",
    role: Role,
    seen: Counter[str],
    made_from: Mapping[Hashable, MadeFrom],
) -> list[Column]:
    """`seen` counts the names met so far, so that repeated ones stay apart."""
    columns = []
    for cells in series:
        name = cells.name
        column = Column.of_cells(cells, seen[name_of(name)], role)
        columns.append(replace(column, made_from=made_from[name]) if name in made_from else column)
        seen[name_of(name)] += 1
    return columns


def kept_columns(frame: pd.DataFrame, kept: Mask) -> "list[pd.Series[Any]]":
    return [cells for _, cells in (frame if kept.all() else frame[kept]).items()]


def holds_dates(column: Column) -> bool:
    return (
        column.cells is not None
        and column.cells.dtype.kind not in "biuf"
        and isinstance(column.values, Dates)
    )


def unlisted(title: str, cells: "pd.Series[Any]") -> Column:
    """A column that is not in the user's table, so that no stored clause can name it."""
    return Column(title, None, "order", partial(read, cells))


def numbers_column(
    title: str, make: Callable[[], Array], role: Role = "outcome", *, style: Style = "plain"
) -> Column:
    """Worked out when first read. No stored clause can name it."""

    def load() -> Numbers:
        data = make()
        return Numbers(data, np.isnan(data), style=style)

    return Column(title, None, role, load)


def derived_column(
    key: str,
    make: Callable[[], Array],
    role: Role = "outcome",
    *,
    title: str = "",
    style: Style = "plain",
) -> Column:
    """As `numbers_column`, with a key by which a stored clause names it."""
    return replace(
        numbers_column(title or key, make, role, style=style), reference={"derived": key}
    )


def keyed(*derived: Column) -> dict[str, Column]:
    return {cast(DerivedReference, column.reference)["derived"]: column for column in derived}
