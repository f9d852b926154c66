"""Which function turns each gesture into the next screen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from errorexplorer.selection import everything
from errorexplorer.ui.plots import plot_gestures
from errorexplorer.ui.protocol.requests import AdvanceJob, Encode, Gesture, Remove, SetControl
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views import grids, navigation, panels
from errorexplorer.ui.views.explore import deciles, heatmap, rows, segments
from errorexplorer.ui.views.explore.header import chip


def _remove(screen: Screen, gesture: Remove) -> Screen:
    named = [each for each in screen.selection.clauses if chip(each) == gesture["chip"]]
    return screen.selecting(screen.selection.without(named[:1].__contains__))


def _set(screen: Screen, gesture: SetControl) -> Screen:
    page = navigation.page(screen)
    cards = [*page.cards, panels.panel_card(screen)]
    for control in (*page.controls, *(each for card in cards for each in card.controls)):
        if control.key == gesture["key"]:
            return control.apply(screen, gesture["value"]) if control.is_enabled else screen
    raise ValueError(f"There is no control {gesture['key']!r} on screen.")


def _work(screen: Screen, gesture: AdvanceJob) -> Screen:
    return (
        screen
        if gesture["goes_on"] and screen.job and screen.job.advance()
        else replace(screen, job=None)
    )


def _encode(screen: Screen, gesture: Encode) -> Screen:
    encode = heatmap.encode if gesture["view"] == heatmap.VIEW else plot_gestures.encode
    return encode(screen, gesture)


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
    "work": _work,
    "sort": panels.sort_listing,
    "line": panels.choose_line,
    "cells": grids.choose_cells,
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
