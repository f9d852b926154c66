"""A prediction interval for each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Mask, Positions


@dataclass(frozen=True, eq=False)
class Interval:
    low: Floats
    high: Floats
    level: float
    """The share of the rows that it should cover."""

    def of_rows(self, rows: Mask | Positions) -> "Interval":
        return Interval(self.low[rows], self.high[rows], self.level)

    def checked(self) -> "Interval":
        """A few crossed ends are the model's fault, and cover nothing."""
        if unknown := int((~(np.isfinite(self.low) & np.isfinite(self.high))).sum()):
            raise ValueError(
                f"The interval has a missing or infinite end in {text.count(unknown, 'row')}. "
                "Give those rows finite ends, or leave them out of X and y."
            )
        if np.mean(self.low > self.high) > 0.5:
            raise ValueError(
                "The interval's low end lies above its high end. Pass (low, high, level)."
            )
        return self

    @property
    def name(self) -> str:
        return f"{text.level(self.level)} interval"

    @cached_property
    def width(self) -> Floats:
        return self.high - self.low

    def covers(self, actual: Floats) -> Mask:
        return (self.low <= actual) & (actual <= self.high)

    @property
    def precisions(self) -> Floats | None:
        """Where it is wide, the model expects more noise."""
        width = np.abs(self.width)
        if np.ptp(width) <= 1e-6 * width.max():
            return None
        return np.asarray(np.maximum(width / width.mean(), 0.01) ** -2)
