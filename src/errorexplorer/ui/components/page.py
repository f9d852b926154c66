"""The parts of a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from errorexplorer.tasks.task import Family
from errorexplorer.ui.components.controls import Control
from errorexplorer.ui.components.view import View
from errorexplorer.ui.protocol.frames import Verdict
from errorexplorer.ui.state.screen import Screen


@dataclass(frozen=True)
class Page:
    views: Sequence[View]
    verdict: Verdict | None = None
    controls: Sequence[Control] = ()
    placeholder: str | None = None
    """In place of views: what to pass, or what a click would start."""


@dataclass(frozen=True)
class Topic:
    key: str
    title: str
    page: Callable[[Screen], Page]
    is_alarm: Callable[[Screen], bool] = lambda screen: False
    family: Family = "any"
    when: Callable[[Screen], object] = lambda screen: True

    def applies(self, screen: Screen) -> bool:
        return self.family in screen.record.task.families and bool(self.when(screen))


def page_verdict(
    words: str, advice: str = "", badge: str | None = None, *, is_alarm: bool = False
) -> Verdict:
    return {"badge": badge, "is_alarm": is_alarm, "text": words, "advice": advice}
