"""The tabbed panels: which there are, what each table holds, and what a click on a line does."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from errorexplorer.data.values import Dates
from errorexplorer.engine.stats.groups import groups_of
from errorexplorer.engine.stats.timeline import time_of
from errorexplorer.ui.components.cards import Card
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.components.listing import Contents
from errorexplorer.ui.protocol.requests import ChooseLine, SortListing
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.diagnostics import class_tables, fit_tables
from errorexplorer.ui.views.explore import explanations, segments
from errorexplorer.ui.views.explore.heatmap import has_heatmap
from errorexplorer.ui.views.model import model_tables

LISTINGS: dict[str, Callable[[Screen], Contents]] = {
    "segments": segments.segments,
    "drivers": explanations.drivers,
    "contrast": explanations.contrast,
    "findings": explanations.findings,
    "groups": partial(explanations.groups, by="groups"),
    "time": partial(explanations.groups, by="time"),
    "changes": model_tables.changes,
    "paired": model_tables.paired,
    "carriers": model_tables.carriers,
    "shift": model_tables.shift,
    "sizes": model_tables.sizes,
    "importance": model_tables.importances,
    "flags": fit_tables.flagged,
    "bands": fit_tables.bands,
    "refit": fit_tables.refitted,
    "confusion": class_tables.confused_pairs,
    "classes": class_tables.classes,
}
# A line of these adds a clause, as a bar does. A line of any other replaces the whole selection.
_FILTERS = ("groups", "time", "contrast", "bands", "confusion", "classes")


def panels(screen: Screen) -> dict[str, str]:
    """The lower panel's tabs, with their titles."""
    titles = {
        key: key.capitalize() for key in ("segments", "rows", "findings", "drivers", "contrast")
    }
    if has_heatmap(screen):
        titles["heatmap"] = "Heatmap"
    if groups_of(screen.record):
        titles["groups"] = "Groups"
    if time := time_of(screen.record):
        titles["time"] = "Days" if isinstance(time.values, Dates) else "Times"
    if screen.other_model:
        titles["changes"] = "Changes"
    return titles | ({"refit": "Refit"} if screen.refit else {})


def panel_card(screen: Screen) -> Card:
    view, has_selection = screen.panel, bool(screen.selection.clauses)
    controls = []
    if view == "segments" and screen.searched:
        controls.append(
            button("search_all", "Search all rows", lambda screen: replace(screen, searched=None))
        )
    if view == "segments" and has_selection:
        controls.append(
            button(
                "search_within",
                "Search within selection",
                lambda screen: replace(screen, searched=screen.selection),
            )
        )
    if view == "contrast" and not has_selection:
        controls.append(
            Control("number", "worst", "Worst", settings.worst_percent(screen), (0.01, 99, 0), "%")
        )
    return Card(
        "rows" if view == "rows" else "grid" if view == "heatmap" else "listing",
        view,
        controls=controls,
    )


def _contents(screen: Screen, view: str) -> Contents:
    if view not in LISTINGS:
        raise ValueError(f"There is no table {view!r}.")
    return LISTINGS[view](screen)


def sort_listing(screen: Screen, gesture: SortListing) -> Screen:
    view, key = gesture["view"], gesture["key"]
    before = screen.sorts.get(view)
    is_numeric = any(title.numeric for title in _contents(screen, view).titles if title.text == key)
    descending = not before[1] if before and before[0] == key else is_numeric
    return replace(screen, sorts={**screen.sorts, view: (key, descending)})


def choose_line(screen: Screen, gesture: ChooseLine) -> Screen:
    view = gesture["view"]
    entries = _contents(screen, view).entries
    entry = next((each for each in entries if each.key == gesture["key"]), None)
    if entry is None or entry.selection is None:
        raise ValueError("That line is no longer in the table.")
    clauses = [] if entry.is_current else entry.selection()
    if view not in _FILTERS:
        return screen.selecting(screen.selection.replacing(lambda _: True, clauses))
    return screen.filtering(view, clauses)
