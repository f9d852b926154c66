"""Long work that can be watched and stopped between its steps, and whose result is kept."""

import copy
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from errorexplorer._utils.progress import Steps, with_progress
from errorexplorer._utils.results import remember
from errorexplorer.record.record import Record

Result = TypeVar("Result")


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
        with_progress(self.name, self.steps())
        result: Result = _finished(self.owner)[self.name, self.key]
        return copy.deepcopy(result)
