"""Long work that the browser advances a step at a time, so that the explorer stays usable."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from errorexplorer.engine.long_work import Work

if TYPE_CHECKING:
    from errorexplorer.ui.state.screen import Screen


@dataclass(frozen=True)
class Job:
    work: Work[Any]
    progress: float = 0
    then: "Callable[[Screen], Screen] | None" = None
    """What changes on screen once the work has its result."""
