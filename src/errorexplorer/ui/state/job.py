"""Long work that the browser advances a step at a time, so that the explorer stays usable."""

from dataclasses import dataclass
from typing import Any

from errorexplorer.engine.long_work import Work


@dataclass(frozen=True)
class Job:
    work: Work[Any]
    progress: float = 0
