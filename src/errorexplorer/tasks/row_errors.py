"""What the model got wrong, row by row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Mask
from errorexplorer._utils.results import ResultOwner
from errorexplorer.tasks.losses import Loss, LossOption, RowLosses
from errorexplorer.tasks.task import Task


@dataclass(frozen=True, eq=False)
class Baseline:
    """Predictions that the model should beat."""

    name: str
    errors: "Errors"
    rows: Mask | None = None
    """Those that it predicts, if not all."""


@dataclass(frozen=True, eq=False)
class Errors(ResultOwner):
    task: Task
    losses: RowLosses
    loss_option: LossOption | None
    weights: Floats | None
    """With a mean of 1; None when all rows weigh the same."""
    cases_a_row: float | None = None
    """Where the weights are frequencies: their mean."""
    precisions: Floats | None = None
    """The fit's variance weights, which say in which rows it expects more noise."""
    own_metrics: Mapping[str, Callable[..., float]] = field(default_factory=dict)
    baseline: Baseline | None = None
    """As given. The default is the best constant."""

    @classmethod
    def of(cls, task: Task, loss: LossOption | None, weights: Floats | None) -> "Errors":
        return cls(task, task.row_losses(loss or task.default_loss), loss, _relative(weights))

    def with_threshold(self, threshold: float) -> "Errors":
        task = self.task.with_threshold(threshold)
        return replace(
            self, task=task, losses=task.row_losses(self.loss_option or task.default_loss)
        )

    def __len__(self) -> int:
        return len(self.loss)

    @property
    def actual(self) -> Floats:
        return self.task.actual

    @property
    def predicted(self) -> Floats:
        return self.task.predicted

    @property
    def residual(self) -> Floats:
        return self.task.residual

    @property
    def loss(self) -> Floats:
        return self.losses.values

    @property
    def loss_kind(self) -> Loss:
        return self.losses.kind

    @property
    def score_option(self) -> LossOption:
        """The scoring rule that verdicts go by: the user's loss, or else one that is proper."""
        return self.loss_option or self.task.default_score

    @property
    def is_scored_by_loss(self) -> bool:
        return self.loss_option is not None or self.task.default_score == self.task.default_loss

    @cached_property
    def scores(self) -> RowLosses:
        return self.losses if self.is_scored_by_loss else self.task.row_losses(self.score_option)

    @cached_property
    def weighted_loss(self) -> Floats:
        return self.loss if self.weights is None else self.loss * self.weights

    @cached_property
    def total_loss(self) -> float:
        return float(self.weighted_loss.sum())

    @property
    def mean_score(self) -> float:
        return float(np.average(self.scores.values, weights=self.weights))


def _relative(weights: Floats | None) -> Floats | None:
    if weights is None:
        return None
    if bad := int((~np.isfinite(weights) | (weights < 0)).sum()):
        raise ValueError(
            f"sample_weight is negative, missing or infinite for {text.count(bad, 'row')}. "
            "Give each row a finite weight of 0 or more."
        )
    if not weights.any():
        raise ValueError("sample_weight is 0 for every row. Give some rows a weight above 0.")
    if weights.min() == weights.max():
        return None
    scaled = weights / weights.max()
    return np.asarray(scaled / scaled.mean())
