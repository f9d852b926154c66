"""The parts of a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from errorexplorer.ui.components.controls import Control
from errorexplorer.ui.protocol.frames import CardKind, Verdict
from errorexplorer.ui.state.screen import Screen


@dataclass(frozen=True)
class Card:
    kind: CardKind
    view: str
    title: str = ""
    controls: Sequence[Control] = ()


@dataclass(frozen=True)
class Page:
    cards: Sequence[Card]
    verdict: Verdict | None = None
    controls: Sequence[Control] = ()
    placeholder: str | None = None
    """In place of cards: what to pass, or what a click would start."""


@dataclass(frozen=True)
class Topic:
    title: str
    page: Callable[[Screen], Page]
    is_alarm: bool = False


def verdict(
    words: str, advice: str = "", badge: str | None = None, *, is_alarm: bool = False
) -> Verdict:
    return {"badge": badge, "is_alarm": is_alarm, "text": words, "advice": advice}
