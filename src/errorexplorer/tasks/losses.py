"""How a row's error is counted, and how its mean is named and written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats
from errorexplorer.data.vectors import as_numbers

LossFunction = Callable[[Array, Array], ArrayLike]
LossOption = Literal["absolute", "squared", "percent", "error", "log", "brier"] | LossFunction


@dataclass(frozen=True)
class Loss:
    name: str
    """For one row, such as "absolute error"."""
    mean_name: str
    """For the mean over rows, such as "MAE"."""
    help: str
    is_share: bool = False
    is_rate: bool = False
    """Whether each row's loss is 0 or 1."""

    def describe(self, value: float) -> str:
        return text.estimate(value, is_share=self.is_share)

    def describe_change(self, value: float) -> str:
        return text.change(value, is_share=self.is_share)


ABSOLUTE = Loss("absolute error", "MAE", "Mean absolute error.")
SQUARED = Loss("squared error", "MSE", "Mean squared error.")
PERCENT = Loss(
    "percentage error",
    "MAPE",
    "Mean absolute error, as a share of the actual value.",
    is_share=True,
)
MISTAKE = Loss(
    "error",
    "Error rate",
    "The share of rows that get the wrong label.",
    is_share=True,
    is_rate=True,
)
LOG = Loss("log loss", "Log loss", "Minus the log of the probability given to the actual class.")
BRIER = Loss("Brier score", "Brier", "The squared gap between the probabilities and what happened.")
CUSTOM = Loss("loss", "Mean loss", "The mean of your own loss function.")


@dataclass(frozen=True, eq=False)
class RowLosses:
    kind: Loss
    values: Floats
    implied: Floats | None = None
    """The loss to expect if the model's own probabilities are right."""


def loss_named(option: object, kinds: Mapping[str, Loss]) -> Loss:
    """The first of `kinds` is the default."""
    if callable(option):
        return CUSTOM
    if option is None:
        return next(iter(kinds.values()))
    if not (isinstance(option, str) and option in kinds):
        raise ValueError(
            f"loss is {option!r}. Use {', '.join(map(repr, kinds))}, or a function "
            "(actual, predicted) that returns one loss for each row."
        )
    return kinds[option]


def custom_losses(loss: LossFunction, actual: Array, predicted: Array) -> Floats:
    per_row = as_numbers(loss(actual, predicted), "The result of loss", len(actual))
    if bad := int((~np.isfinite(per_row) | (per_row < 0)).sum()):
        raise ValueError(
            f"The loss is negative, missing or infinite for {text.count(bad, 'row')}. "
            "A loss must be 0 for a perfect prediction and a finite number above 0 otherwise."
        )
    return per_row
