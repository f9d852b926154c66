"""Takes a screen's job a little further at each of the browser's requests."""

from collections.abc import Iterator
from dataclasses import replace
from time import monotonic
from typing import Any

from errorexplorer.engine.long_work import Work
from errorexplorer.ui.state.screen import Screen

_SECONDS_A_STEP = 0.15


class JobRunner:
    def __init__(self) -> None:
        self._work: Work[Any] | None = None
        self._steps: Iterator[float] = iter(())

    def advanced(self, screen: Screen) -> Screen:
        """A job that has failed has no more steps, and so ends at the next request."""
        job = screen.job
        work = job.work if job else None
        if work is not self._work:
            self._work = work
            self._steps = work.steps() if work else iter(())
        until = monotonic() + _SECONDS_A_STEP
        for share in self._steps:
            if job and monotonic() > until:
                return replace(screen, job=replace(job, progress=share))
        self._work = None
        ended = replace(screen, job=None)
        return job.then(ended) if job and job.then and job.work.result is not None else ended
