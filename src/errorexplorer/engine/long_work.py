"""Long work as a generator of its progress, so that it can be watched and stopped between steps."""

import copy
import sys
import time
from collections import OrderedDict
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from errorexplorer._utils.results import remember
from errorexplorer.record.record import Record

Result = TypeVar("Result")
Steps = Generator[float, None, Result]
"""Yields the share done, and returns the result."""
_QUIET_SECONDS = 2
_BAR = 24


_MOST_KEPT = 32


@remember()
def _finished(owner: Record) -> OrderedDict[Hashable, Any]:
    return OrderedDict()


@dataclass(frozen=True, eq=False)
class Work(Generic[Result]):
    name: str
    owner: Record
    """The least Record that decides the result, which keeps it."""
    start: Callable[[], Steps[Result]]
    key: Hashable = None
    """What else decides it."""

    @property
    def result(self) -> Result | None:
        return _finished(self.owner).get((self.name, self.key))

    def steps(self) -> Steps[None]:
        if self.result is None:
            finished = _finished(self.owner)
            finished[self.name, self.key] = yield from self.start()
            if len(finished) > _MOST_KEPT:
                finished.popitem(last=False)

    def run(self) -> Result:
        """A copy of the result, with a progress bar once it has taken a while."""
        began = time.monotonic()
        is_shown = False
        try:
            for share in self.steps():
                if is_shown := time.monotonic() - began > _QUIET_SECONDS:
                    done = round(_BAR * share)
                    sys.stdout.write(f"\r{self.name} [{'#' * done:{_BAR}}] {share:.0%}")
                    sys.stdout.flush()
        finally:
            if is_shown:
                sys.stdout.write("\r" + " " * (len(self.name) + _BAR + 8) + "\r")
        result: Result = _finished(self.owner)[self.name, self.key]
        return copy.deepcopy(result)
