"""Takes a screen's job a little further at each of the browser's requests."""

from collections.abc import Iterator
from dataclasses import replace
from time import monotonic
from typing import Any

from errorexplorer.engine.long_work import Work
from errorexplorer.ui.state.job import Job
from errorexplorer.ui.state.screen import Screen

_SECONDS_A_STEP = 0.15


class JobRunner:
    def __init__(self) -> None:
        self._work: Work[Any] | None = None
        self._steps: Iterator[float] = iter(())

    def advanced(self, screen: Screen) -> Screen:
        """A job that has failed has no more steps, and so ends at the next request."""
        work = screen.job.work if screen.job else None
        if work is not self._work:
            self._work = work
            self._steps = work.steps() if work else iter(())
        until = monotonic() + _SECONDS_A_STEP
        for share in self._steps:
            if work and monotonic() > until:
                return replace(screen, job=Job(work, share))
        self._work = None
        return replace(screen, job=None)
