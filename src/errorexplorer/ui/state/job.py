"""Long work that the browser advances a step at a time, so that the explorer stays usable."""

import time
from typing import Any

from errorexplorer.engine.work import Work

_SECONDS_A_STEP = 0.15


class Job:
    def __init__(self, work: Work[Any]) -> None:
        self.name, self.progress = work.name, 0.0
        self._steps = work.steps()

    def advance(self) -> bool:
        """Whether there is more to do. A job that has failed has no more."""
        until = time.monotonic() + _SECONDS_A_STEP
        for share in self._steps:
            self.progress = share
            if time.monotonic() > until:
                return True
        return False
