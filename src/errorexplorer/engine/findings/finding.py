"""What every finding has, and the bar that it must clear."""

from dataclasses import dataclass, field
from typing import Any

ALPHA = 0.002
"""The segment search spends 4%. Each other kind of finding gets this much of the last 1%."""
FEWEST_TO_JUDGE = 50


@dataclass(frozen=True)
class Finding:
    text: str
    advice: str
    selection: list[Any] = field(default_factory=list)
    """The rows that it is about; [] for all."""
    quotes_cells: bool = field(default=False, repr=False)
    """Whether its text may quote a single row's cell, which keeps it out of a saved report."""
    headline: str | None = field(default=None, repr=False)
    """For a fault so plain that the header should lead with it."""

    def __str__(self) -> str:
        return f"{self.text} {self.advice}"
