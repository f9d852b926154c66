"""Which function turns each gesture into the next screen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from errorexplorer.frames import deciles, heatmap, panels, plot_gestures, rows, segments
from errorexplorer.frames.header import chip
from errorexplorer.frames.protocol import Clear, Encode, Gesture, Remove, SetWorst
from errorexplorer.frames.screen import Screen


def _remove(screen: Screen, gesture: Remove) -> Screen:
    named = [each for each in screen.selection.clauses if chip(each) == gesture["chip"]]
    return screen.selecting(screen.selection.without(named[:1].__contains__))


def _clear(screen: Screen, gesture: Clear) -> Screen:
    view = gesture["view"]
    return screen.selecting(screen.selection.without(lambda clause: view in (None, clause.view)))


def _set_worst(screen: Screen, gesture: SetWorst) -> Screen:
    if not 0 < gesture["percent"] < 100:
        raise ValueError("The share of worst rows must lie between 0% and 100%.")
    return replace(screen, worst_percent=gesture["percent"])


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
    "open": panels.open_panel,
    "complete": lambda screen, _: screen,
    "sort": panels.sort_listing,
    "line": panels.choose_line,
    "cells": heatmap.choose_cells,
    "search_within": segments.search_within,
    "keep": segments.keep,
    "forget": segments.forget,
    "worst": _set_worst,
    "remove": _remove,
    "clear": _clear,
}


def apply(screen: Screen, gesture: Gesture) -> Screen:
    return _HANDLERS[gesture["type"]](replace(screen, is_first_paint=False), gesture)
