"""The grids whose cells select."""

from collections.abc import Callable
from typing import Any

from errorexplorer.ui.protocol.frames import Grid
from errorexplorer.ui.protocol.requests import ChooseCells
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.diagnostics import class_tables
from errorexplorer.ui.views.explore import heatmap

GRIDS: dict[str, tuple[Callable[[Screen], Grid], Callable[[Screen, ChooseCells], list[Any]]]] = {
    heatmap.VIEW: (heatmap.heatmap, heatmap.cell_clauses),
    class_tables.VIEW: (class_tables.matrix, class_tables.cell_clauses),
}
"""How each is drawn, and the clauses for a block of its cells."""


def choose_cells(screen: Screen, gesture: ChooseCells) -> Screen:
    if gesture["view"] not in GRIDS:
        raise ValueError(f"There is no grid {gesture['view']!r}.")
    return screen.toggling(gesture["view"], GRIDS[gesture["view"]][1](screen, gesture))
