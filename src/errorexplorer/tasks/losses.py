"""How a row's error is counted, and how its mean is named and written."""

import reprlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer.data.vectors import as_numbers

LossFunction = Callable[[Array, Array], ArrayLike]
LossName = Literal[
    "absolute",
    "squared",
    "percent",
    "poisson",
    "gamma",
    "tweedie",
    "pinball",
    "error",
    "log",
    "brier",
]
GivenLoss = LossName | Mapping[str, Any] | LossFunction
"""As `loss=` takes it."""


@dataclass(frozen=True, eq=False)
class Costs:
    """Of one mistake of each kind: one number, or one for each row."""

    false_positive: float | Floats
    false_negative: float | Floats
    given: Mapping[str, Any] = field(default_factory=dict)
    """As the user wrote them, by which they are read from the training rows too."""

    def checked(self) -> "Costs":
        both = self.false_positive, self.false_negative
        are_valid = all(np.all(np.isfinite(cost) & (np.asarray(cost) >= 0)) for cost in both)
        if not are_valid or not any(map(np.any, both)):
            raise ValueError("The costs must be finite and 0 or more, and not both 0.")
        return self

    @property
    def are_by_row(self) -> bool:
        return bool(np.ndim(self.false_positive) or np.ndim(self.false_negative))

    def of_rows(self, rows: Mask | Positions) -> "Costs":
        first, second = (
            cost[rows] if isinstance(cost, np.ndarray) else cost
            for cost in (self.false_positive, self.false_negative)
        )
        return Costs(first, second, self.given)


LossOption = LossName | Costs | LossFunction


def loss_of_rows(option: LossOption | None, rows: Mask | Positions) -> LossOption | None:
    return option.of_rows(rows) if isinstance(option, Costs) else option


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
    degree: int = 1
    """Errors twice as large give 2 to this power times the loss."""
    is_mostly_chance: bool = False
    """Whether even a perfect model leaves most of it, so that small changes matter."""

    @property
    def in_a_sentence(self) -> str:
        """The mean's name."""
        return (
            self.mean_name if self.mean_name.isupper() or self == BRIER else self.mean_name.lower()
        )

    def describe(self, value: float) -> str:
        return text.estimate(value, is_share=self.is_share)

    def describe_change(self, value: float) -> str:
        return text.change(value, is_share=self.is_share)


ABSOLUTE = Loss("absolute error", "MAE", "Mean absolute error.")
SQUARED = Loss("squared error", "MSE", "Mean squared error.", degree=2)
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
LOG = Loss(
    "log loss",
    "Log loss",
    "Minus the log of the probability given to the actual class.",
    is_mostly_chance=True,
)
BRIER = Loss(
    "Brier score",
    "Brier",
    "The squared gap between the probabilities and what happened.",
    is_mostly_chance=True,
)
COST = Loss("cost", "Mean cost", "What the mistakes cost, for each row.")
CUSTOM = Loss("loss", "Mean loss", "The mean of your own loss function.")


@dataclass(frozen=True, eq=False)
class RowLosses:
    kind: Loss
    values: Floats
    implied: Callable[[Floats], Floats | None] | None = None
    """The loss to expect from each row's chance of the event, where that settles it."""


def check_loss_name(option: object, names: Collection[str]) -> None:
    is_name = isinstance(option, str) and option in names
    if not (
        option is None
        or is_name
        or callable(option)
        or (isinstance(option, Costs) and "error" in names)
    ):
        given = dict(option.given) if isinstance(option, Costs) else option
        raise ValueError(
            f"loss is {reprlib.repr(given)}. Use {', '.join(map(repr, names))}, or a function "
            "(actual, predicted) that returns one loss for each row."
        )


def custom_losses(loss: LossFunction, actual: Array, predicted: Array) -> Floats:
    per_row = as_numbers(loss(actual, predicted), "The result of loss", len(actual))
    if bad := int((~np.isfinite(per_row) | (per_row < 0)).sum()):
        raise ValueError(
            f"The loss is negative, missing or infinite for {text.count(bad, 'row')}. "
            "A loss must be 0 for a perfect prediction and a finite number above 0 otherwise."
        )
    return per_row
