"""What the model got wrong, row by row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from errorexplorer import text
from errorexplorer.arrays import Floats, ratio
from errorexplorer.inputs.tables import as_numbers

LossOption = Literal["absolute", "squared", "percent"] | Callable[[Floats, Floats], ArrayLike]


@dataclass(frozen=True)
class LossKind:
    name: str
    """For one row, such as "absolute error"."""
    mean_name: str
    """For the mean over rows, such as "MAE"."""
    is_share: bool = False

    def describe(self, value: float) -> str:
        return text.percent(value, 3) if self.is_share else text.number(value)


ABSOLUTE = LossKind("absolute error", "MAE")
SQUARED = LossKind("squared error", "MSE")
PERCENT = LossKind("percentage error", "MAPE", is_share=True)
CUSTOM = LossKind("loss", "Mean loss")


@dataclass(frozen=True, eq=False)
class Errors:
    actual: Floats
    predicted: Floats
    residual: Floats
    """Actual minus predicted."""
    loss: Floats
    loss_kind: LossKind
    weights: Floats | None
    """With a mean of 1; None when all rows weigh the same."""

    def __len__(self) -> int:
        return len(self.loss)

    @cached_property
    def weighted_loss(self) -> Floats:
        return self.loss if self.weights is None else self.loss * self.weights

    @cached_property
    def total_loss(self) -> float:
        return float(self.weighted_loss.sum())

    @cached_property
    def relative_residual(self) -> Floats:
        """The residual as a share of the actual value; NaN where that is 0."""
        return ratio(self.residual, np.abs(self.actual))


def measure_errors(
    actual: Floats, predicted: Floats, loss: LossOption, weights: Floats | None
) -> Errors:
    residual = actual - predicted
    kind, per_row = _per_row_loss(actual, predicted, residual, loss)
    if bad := int((~np.isfinite(per_row) | (per_row < 0)).sum()):
        raise ValueError(
            f"The loss is negative, missing or infinite for {text.count(bad, 'row')}. "
            "A loss must be 0 for a perfect prediction and a finite number above 0 otherwise."
        )
    return Errors(actual, predicted, residual, per_row, kind, _relative(weights))


def _per_row_loss(
    actual: Floats, predicted: Floats, residual: Floats, loss: LossOption
) -> tuple[LossKind, Floats]:
    if callable(loss):
        returned = loss(actual.copy(), predicted.copy())
        return CUSTOM, as_numbers(returned, "The result of loss", len(actual))
    if loss == "absolute":
        return ABSOLUTE, np.abs(residual)
    if loss == "squared":
        return SQUARED, residual**2
    if loss == "percent":
        if zeros := int((actual == 0).sum()):
            raise ValueError(
                f"loss='percent' divides by the actual value, which is 0 in "
                f"{text.count(zeros, 'row')}. Use loss='absolute', or leave those rows out."
            )
        return PERCENT, np.abs(residual / actual)
    raise ValueError(
        f"loss is {loss!r}. Use 'absolute', 'squared', 'percent', or a function "
        "(actual, predicted) that returns one loss for each row."
    )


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
