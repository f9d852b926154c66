"""A list of results, with the fields by which they are exported, shown and sorted."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import KW_ONLY, dataclass
from operator import attrgetter
from typing import Any, Generic, Literal, TypeVar

import pandas as pd

from errorexplorer.selection.stored import Clauses

Item = TypeVar("Item")
Tone = Literal["accent", "alert", "badge"]
OfItem = Callable[[Any], Any]

LEADS = "Unconfirmed leads: these may be chance"


def nothing(item: object) -> None:
    return None


@dataclass(frozen=True)
class Field:
    key: str
    """The DataFrame's column and, by default, the item's attribute or key."""
    title: str | None = None
    """The heading on screen. Without one, it is not shown."""
    write: Callable[[Any], str] | None = None
    """For a number. Without it, the value is words."""
    help: str | None = None
    _: KW_ONLY
    read: OfItem | None = None
    dtype: type | None = None
    is_exported: bool = True
    order: OfItem | None = None
    """What it sorts by, if not its value."""
    meter: OfItem | Literal["share", "of the largest"] = nothing
    tone: OfItem | Tone = nothing
    note: OfItem = nothing
    """Smaller, after the text."""
    tip: OfItem = nothing
    spark: OfItem = nothing
    """Two small histograms, one behind the other."""

    def value(self, item: Any) -> Any:
        if self.read:
            return self.read(item)
        return item[self.key] if isinstance(item, dict) else getattr(item, self.key)

    def text(self, item: Any) -> str:
        value = self.value(item)
        if value is None:
            return ""
        return self.write(value) if self.write else str(value)

    def sort_key(self, item: Any) -> Any:
        if self.order:
            return self.order(item)
        return self.value(item) if self.write else self.text(item).casefold()


@dataclass(frozen=True)
class ResultTable(Generic[Item]):
    items: Sequence[Item] = ()
    fields: Sequence[Field] = ()
    _: KW_ONLY
    shown: Sequence[str] | None = None
    """The keys of the fields on screen, in their order, where that is not the DataFrame's."""
    index: pd.Index | None = None
    name: OfItem | None = None
    """Tells the lines apart. By default it is the first cell."""
    selection: Callable[[Item], Callable[[], Clauses] | None] = nothing
    """What a click on a line selects, worked out only then."""
    section: OfItem = nothing
    """Lines are sorted within their section, which is headed by this text."""
    is_current: OfItem = nothing
    is_removable: OfItem = nothing
    message: str | None = None
    """Stands above the lines, or in their place."""
    caption: str | None = None

    @property
    def columns(self) -> list[Field]:
        """On screen."""
        titled = {field.key: field for field in self.fields if field.title is not None}
        return [titled[key] for key in self.shown or titled if key in titled]

    def name_of(self, item: Item) -> str:
        return str(self.name(item)) if self.name else self.columns[0].text(item)

    def frame(self) -> pd.DataFrame:
        columns = {
            field.key: pd.Series(list(map(field.value, self.items)), dtype=field.dtype)
            for field in self.fields
            if field.is_exported
        }
        frame = pd.DataFrame(columns)
        return frame if self.index is None else frame.set_axis(self.index)


def records(frame: pd.DataFrame) -> list[dict[Hashable, Any]]:
    """A DataFrame's rows as items, each with its `label` and its `place` too."""
    lines = zip(frame.index, frame.to_dict("records"), strict=True)
    return [{"label": label, "place": at, **line} for at, (label, line) in enumerate(lines)]


def feature_field() -> Field:
    """For items that have a column. In a DataFrame it is the index."""
    return Field("feature", "feature", read=attrgetter("column.title"), is_exported=False)


def interval_note(low: float, high: float, describe: Callable[[float], str]) -> str | None:
    return None if math.isnan(low) else f"{describe(low).removesuffix(' pt')} to {describe(high)}"
