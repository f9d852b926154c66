"""Which function turns each gesture into the next screen."""

from collections.abc import Callable
from typing import Any

from errorexplorer.frames import deciles, plot_gestures, rows
from errorexplorer.frames.header import chip
from errorexplorer.frames.protocol import Clear, Gesture, Remove
from errorexplorer.frames.screen import Screen


def _remove(screen: Screen, gesture: Remove) -> Screen:
    named = [each for each in screen.selection.clauses if chip(each) == gesture["chip"]]
    return screen.selecting(screen.selection.without(named[:1].__contains__))


def _clear(screen: Screen, gesture: Clear) -> Screen:
    view = gesture["view"]
    return screen.selecting(screen.selection.without(lambda clause: view in (None, clause.view)))


_HANDLERS: dict[str, Callable[[Screen, Any], Screen]] = {
    "brush": plot_gestures.brush,
    "lasso": plot_gestures.lasso,
    "zoom": plot_gestures.zoom,
    "encode": plot_gestures.encode,
    "bars": deciles.choose_bars,
    "arrange_bars": deciles.arrange_bars,
    "arrange_rows": rows.arrange_rows,
    "pick": rows.pick,
    "remove": _remove,
    "clear": _clear,
}


def apply(screen: Screen, gesture: Gesture) -> Screen:
    return _HANDLERS[gesture["type"]](screen, gesture)
