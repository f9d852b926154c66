"""The tabbed panels: which there are, what each table holds, and what a click on a line does."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from errorexplorer.frames import explanations, segments
from errorexplorer.frames.heatmap import has_heatmap
from errorexplorer.frames.listing import Contents
from errorexplorer.frames.protocol import ChooseLine, Open, SortListing
from errorexplorer.frames.screen import Screen
from errorexplorer.inputs.values import Dates

LISTINGS: dict[str, Callable[[Screen], Contents]] = {
    "segments": segments.segments,
    "drivers": explanations.drivers,
    "contrast": explanations.contrast,
    "findings": explanations.findings,
    "groups": partial(explanations.groups, by="groups"),
    "time": partial(explanations.groups, by="time"),
}
# A line of these adds a clause, as a bar does. A line of any other replaces the whole selection.
_FILTERS = ("groups", "time", "contrast")


def panels(screen: Screen) -> dict[str, str]:
    """The lower panel's tabs, with their titles."""
    titles = {
        key: key.capitalize() for key in ("segments", "rows", "findings", "drivers", "contrast")
    }
    if has_heatmap(screen):
        titles["heatmap"] = "Heatmap"
    if screen.record.groups:
        titles["groups"] = "Groups"
    if time := screen.record.time:
        titles["time"] = "Days" if isinstance(time.values, Dates) else "Times"
    return titles


def open_panel(screen: Screen, gesture: Open) -> Screen:
    if gesture["panel"] not in panels(screen):
        raise ValueError(f"There is no panel {gesture['panel']!r}.")
    return replace(screen, panel=gesture["panel"])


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
    tagged = [{**clause, "view": view} for clause in clauses]
    return screen.selecting(screen.selection.replacing(lambda clause: clause.view == view, tagged))
