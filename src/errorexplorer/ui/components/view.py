"""A view: when it applies, how it is built, what a click selects, and what a file may hold of it.

The decorators here declare one. The screen, `figure()` and the report all find it by its key.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

from errorexplorer.record.record import Record
from errorexplorer.selection.stored import Clauses
from errorexplorer.tables.result_table import ResultTable
from errorexplorer.tasks.task import Family
from errorexplorer.ui.components.controls import Control
from errorexplorer.ui.components.plot_kind import PlotKind
from errorexplorer.ui.protocol.frames import CardKind, Deciles, Grid, Rows
from errorexplorer.ui.protocol.requests import ChooseCells
from errorexplorer.ui.state.screen import Screen

Builder = TypeVar("Builder")
Declared = TypeVar("Declared", bound="View")
OfScreen = Callable[[Screen], Builder]


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    kind: ClassVar[CardKind]

    key: str
    """Tags the clauses that it makes, and names its figure."""
    build: OfScreen[Any]
    title: str | OfScreen[str] = ""
    family: Family = "any"
    when: OfScreen[object] = lambda screen: True
    controls: OfScreen[list[Control]] = lambda screen: []
    is_shareable: bool = False
    """Whether a report or a saved notebook may hold it. None may, unless it says so."""

    def applies(self, screen: Screen) -> bool:
        is_allowed = self.is_shareable or not screen.is_shared
        return is_allowed and self.family in screen.record.task.families and bool(self.when(screen))

    def has_figure(self, screen: Screen) -> bool:
        return self.kind in ("plot", "grid", "deciles") and self.applies(screen)

    def title_on(self, screen: Screen) -> str:
        return self.title(screen) if callable(self.title) else self.title


@dataclass(frozen=True, eq=False, kw_only=True)
class PlotView(View):
    kind = "plot"

    build: OfScreen[PlotKind]
    follows_selection: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class TableView(View):
    kind = "listing"

    build: OfScreen[ResultTable[Any]]
    adds_clause: bool = False
    """Whether a click on a line narrows the selection, as a bar does. Else it replaces it."""
    may_share: Callable[[Record, Any], bool] = lambda record, item: False
    """Which lines a file may hold."""

    def table(self, screen: Screen) -> ResultTable[Any]:
        table = self.build(screen)
        if not screen.is_shared:
            return table
        return replace(
            table, items=[item for item in table.items if self.may_share(screen.record, item)]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class GridView(View):
    kind = "grid"

    build: OfScreen[Grid]
    clauses: Callable[[Screen, ChooseCells], Clauses]
    shows_loss: bool = False
    """Else it shows counts."""
    fits_a_figure: OfScreen[bool] = lambda screen: False
    """For a grid that is too large for the screen."""

    def has_figure(self, screen: Screen) -> bool:
        is_meant = self.family in screen.record.task.families
        return self.applies(screen) or (is_meant and self.fits_a_figure(screen))


@dataclass(frozen=True, eq=False, kw_only=True)
class BarsView(View):
    kind = "deciles"

    build: OfScreen[Deciles]


@dataclass(frozen=True, eq=False, kw_only=True)
class RowsView(View):
    kind = "rows"

    build: OfScreen[Rows]


DECLARED: list[View] = []


def view(kind: type[Declared], key: str, **options: Any) -> Callable[[OfScreen[Any]], Declared]:
    """Declares a view by the function that builds it."""

    def declare(build: OfScreen[Any]) -> Declared:
        declared = kind(key=key, build=build, **options)
        DECLARED.append(declared)
        return declared

    return declare


def find_view(screen: Screen, kind: type[Declared], key: str) -> Declared:
    for declared in DECLARED:
        if isinstance(declared, kind) and declared.key == key and declared.applies(screen):
            return declared
    raise ValueError(f"There is no {kind.kind} {key!r} for this model.")
