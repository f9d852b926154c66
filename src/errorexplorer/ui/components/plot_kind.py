"""What makes one plot differ from another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from errorexplorer.charts.axis import FixedAxis
from errorexplorer.charts.layers import Drawing, Layers
from errorexplorer.data.columns import Column
from errorexplorer.ui.protocol.requests import Channel

SCATTER = "scatter"


@dataclass(frozen=True, eq=False)
class PlotKind:
    """With a column on both axes it shows every row; otherwise, only its overlay."""

    title: str
    x: Column | FixedAxis
    y: Column | FixedAxis
    overlay: Callable[[Layers], Drawing]
    choices: Mapping[Channel, list[Column]] = field(default_factory=dict)
    colour: Column | None = None
    subject: str = ""
    """What a figure must say that the screen's controls say here."""
