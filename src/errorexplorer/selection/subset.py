"""Some rows of a Record, with their errors gathered once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.results import ResultOwner, refers_back, remember
from errorexplorer.record.record import Record
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.task import Task


@refers_back("record")
@dataclass(frozen=True, eq=False)
class Subset(ResultOwner):
    record: Record
    mask: Mask | None = None
    """None for all rows."""
    on_outcome: bool = False
    """Rows chosen by their error carry no intervals: the choice itself decides the result."""
    unthresholded: "Subset | None" = None
    """The same rows with the model's own labels, which keep what no threshold changes."""
    is_incremental: bool = False
    """One of a run of similar sets, so that its sums may follow from those of the last few."""
    is_within_clusters: bool = False
    """Whether the question is about these very groups or periods, so that only their rows vary."""

    @property
    def errors(self) -> Errors:
        return self.record.errors

    @property
    def task(self) -> Task:
        return self.record.task

    @cached_property
    def positions(self) -> Positions:
        if self.unthresholded is not None:
            return self.unthresholded.positions
        return np.arange(len(self.errors)) if self.mask is None else np.flatnonzero(self.mask)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return len(self.errors) if self.mask is None else int(np.count_nonzero(self.mask))

    def take(self, array: Array) -> Array:
        # "clip" skips the bounds check, which is half of the cost.
        return array if self.mask is None else array.take(self.positions, mode="clip")

    def widen(self, values: Array) -> Array:
        """Undoes `take`, with 0 for the other rows."""
        if self.mask is None:
            return values
        wide = np.zeros(len(self.mask), dtype=values.dtype)
        wide[self.positions] = values
        return wide

    def narrowed(self, mask: Mask) -> "Subset":
        return Subset(self.record, mask if self.mask is None else mask & self.mask, self.on_outcome)

    def sample(self, most: int) -> Positions:
        """At most this many rows, in random order. The same call gives the same rows."""
        rng = np.random.default_rng(self.record.data.random_state)
        drawn = rng.choice(len(self), min(most, len(self)), replace=False)
        return drawn if self.mask is None else self.positions[drawn]

    def spaced(self, most: int) -> Positions:
        """At most this many rows, evenly spaced."""
        step = len(self) // most + 1
        return np.arange(0, len(self), step) if self.mask is None else self.positions[::step]

    def as_mask(self) -> Mask:
        return np.ones(len(self.errors), dtype=bool) if self.mask is None else self.mask

    @cached_property
    def loss(self) -> Floats:
        return self.take(self.errors.loss)

    @cached_property
    def residual(self) -> Floats:
        return self.take(self.errors.residual)

    @cached_property
    def weights(self) -> Floats | None:
        return None if self.errors.weights is None else self.take(self.errors.weights)

    @cached_property
    def weight(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    @cached_property
    def weighting_effect(self) -> float:
        """How far unequal weights inflate the variance of a weighted count."""
        weights = self.weights
        return 1 if weights is None else float(weights @ weights / weights.sum())

    def weigh(self, values: Array) -> Floats:
        return values if self.weights is None else values * self.weights

    def mean(self, values: Array) -> float:
        return float(self.weigh(values).sum()) / self.weight if self.weight else np.nan


@remember()
def all_rows(record: Record) -> Subset:
    """Always the same object, so that what is worked out for all rows is worked out once."""
    parent = record.unthresholded
    return Subset(record, unthresholded=None if parent is record else all_rows(parent))
