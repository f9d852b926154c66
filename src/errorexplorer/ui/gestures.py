"""Which function turns each gesture into the next screen."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any

from errorexplorer.selection.selection import everything
from errorexplorer.ui.components.view import GridView, TableView, find_view
from errorexplorer.ui.plots import plot_gestures
from errorexplorer.ui.protocol.requests import (
    ChooseCells,
    ChooseLine,
    Encode,
    Gesture,
    Remove,
    SetControl,
    SortListing,
)
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views import navigation
from errorexplorer.ui.views.explore import deciles, heatmap, rows, segments
from errorexplorer.ui.views.explore.cross_validate import cross_validation_buttons
from errorexplorer.ui.views.explore.header import chip


def _remove(screen: Screen, gesture: Remove) -> Screen:
    named = [clause for clause in screen.selection.clauses if chip(clause) == gesture["chip"]]
    return screen.selecting(screen.selection.without(named[:1].__contains__))


def _set(screen: Screen, gesture: SetControl) -> Screen:
    page = navigation.page(screen)
    views = [*page.views, navigation.current_panel(screen)]
    for control in chain(
        cross_validation_buttons(screen),
        page.controls,
        *(shown.controls(screen) for shown in views),
    ):
        if control.key == gesture["key"]:
            return control.apply(screen, gesture["value"]) if control.is_enabled else screen
    raise ValueError(f"There is no control {gesture['key']!r} on screen.")


def _encode(screen: Screen, gesture: Encode) -> Screen:
    encode = heatmap.encode if gesture["view"] == heatmap.VIEW else plot_gestures.encode
    return encode(screen, gesture)


def _sort(screen: Screen, gesture: SortListing) -> Screen:
    shown = find_view(screen, TableView, gesture["view"])
    title = gesture["key"]
    before = screen.sorts.get(shown.key)
    is_numeric = any(field.write for field in shown.table(screen).columns if field.title == title)
    descending = not before[1] if before and before[0] == title else is_numeric
    return replace(screen, sorts={**screen.sorts, shown.key: (title, descending)})


def _choose_line(screen: Screen, gesture: ChooseLine) -> Screen:
    shown = find_view(screen, TableView, gesture["view"])
    table = shown.table(screen)
    item = next((item for item in table.items if table.name_of(item) == gesture["key"]), None)
    if item is None or not (selection := table.selection(item)):
        raise ValueError("That line is no longer in the table.")
    clauses = [] if table.is_current(item) else selection()
    if shown.adds_clause:
        return screen.filtering(shown.key, clauses)
    return screen.selecting(screen.selection.replacing(lambda _: True, clauses))


def _choose_cells(screen: Screen, gesture: ChooseCells) -> Screen:
    shown = find_view(screen, GridView, gesture["view"])
    return screen.toggling(shown.key, shown.clauses(screen, gesture))


_HANDLERS: dict[str, Callable[[Screen, Any], Screen]] = {
    "brush": plot_gestures.brush,
    "lasso": plot_gestures.lasso,
    "zoom": plot_gestures.zoom,
    "encode": _encode,
    "bars": deciles.choose_bars,
    "arrange_bars": deciles.arrange_bars,
    "arrange_rows": rows.arrange_rows,
    "pick": rows.pick,
    "open": navigation.open_tab,
    "complete": lambda screen, _: screen,
    "work": lambda screen, gesture: screen if gesture["goes_on"] else replace(screen, job=None),
    "sort": _sort,
    "line": _choose_line,
    "cells": _choose_cells,
    "tap": plot_gestures.tap,
    "keep": segments.keep,
    "forget": segments.forget,
    "set": _set,
    "remove": _remove,
    "undo": lambda screen, gesture: screen.undone(again=gesture["again"]),
    "clear": lambda screen, _: screen.selecting(everything(screen.record)),
}


def apply(screen: Screen, gesture: Gesture) -> Screen:
    return _HANDLERS[gesture["type"]](replace(screen, is_first_paint=False), gesture)
