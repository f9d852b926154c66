"""Long work as a generator of its progress, so that it can be watched and stopped between steps."""

import sys
import time
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from errorexplorer._utils.results import remember

Result = TypeVar("Result")
Steps = Generator[float, None, Result]
"""Yields the share done, and returns the result."""
_QUIET_SECONDS = 2
_BAR = 24


@remember()
def _finished(owner: object) -> dict[Hashable, Any]:
    return {}


@dataclass(frozen=True)
class Work(Generic[Result]):
    """Its result is kept on `owner`, and only once it is whole."""

    name: str
    owner: object
    start: Callable[[], Steps[Result]]

    @property
    def result(self) -> Result | None:
        return _finished(self.owner).get(self.name)

    def steps(self) -> Steps[None]:
        if self.result is None:
            _finished(self.owner)[self.name] = yield from self.start()

    def run(self) -> Result:
        """With a progress bar, once it has taken a while."""
        began, is_shown = time.monotonic(), False
        try:
            for share in self.steps():
                if is_shown := time.monotonic() - began > _QUIET_SECONDS:
                    done = round(_BAR * share)
                    sys.stdout.write(f"\r{self.name} [{'#' * done:{_BAR}}] {share:.0%}")
                    sys.stdout.flush()
        finally:
            if is_shown:
                sys.stdout.write("\r" + " " * (len(self.name) + _BAR + 8) + "\r")
        result: Result = _finished(self.owner)[self.name]
        return result
