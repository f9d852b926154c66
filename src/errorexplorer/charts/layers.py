"""What a plot's overlay is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from errorexplorer.charts.cloud import Cloud
from errorexplorer.charts.figure import Trace
from errorexplorer.selection.stored import Clauses
from errorexplorer.selection.subset import Subset


@dataclass(frozen=True)
class Layers:
    cloud: Cloud
    everything: Subset
    context: Subset
    """The rows that the other views select."""
    selected: Subset


@dataclass(frozen=True)
class Mark:
    """Something to hover on that is not a row: a bar, or a point of a curve."""

    x: float
    y: float | None
    """None where it spans the plot's height."""
    title: str
    details: list[tuple[str, str]]
    selection: Callable[[], Clauses] | None = None


@dataclass(frozen=True)
class Drawing:
    traces: list[Trace]
    caption: str
    marks: Sequence[Mark] = ()
