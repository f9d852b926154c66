"""What every task says about itself. Code outside this folder asks nothing else."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.results import ResultOwner
from errorexplorer.data.columns import Column
from errorexplorer.models.base import Prediction, TaskName
from errorexplorer.models.reference import CodedFeatures
from errorexplorer.tasks.losses import LossOption, RowLosses

Family = Literal["any", "amounts", "classes", "two classes", "several classes"]
"""Each metric, finding and view is declared for one of these, and each task lists its own."""


@dataclass(frozen=True)
class DiscreteOutcomes:
    """Codes for some rows; None for what takes too many values."""

    actual: Positions | None
    predicted: Positions | None
    is_right: Mask | None = None


@dataclass(frozen=True, eq=False)
class Task(ResultOwner, ABC):
    """What a model estimates, with its estimate and the outcome of each row."""

    actual: Floats
    predicted: Floats
    residual: Floats
    """Actual minus predicted."""

    name: ClassVar[TaskName]
    """As `task=` has it."""
    families: ClassVar[tuple[Family, ...]]
    has_spread: ClassVar[bool]
    """Whether errors have a size of their own, which is judged against the size expected."""
    is_about_events: ClassVar[bool]
    """Whether a row's signed error is an event less its chance, so that bias is in points."""
    has_base_rate: ClassVar[bool] = False

    # Losses.

    @abstractmethod
    def row_losses(self, option: LossOption | None) -> RowLosses: ...

    @property
    def level(self) -> Floats:
        """The finest form of the prediction, which the expected loss follows."""
        return self.predicted

    @property
    def has_bias(self) -> bool:
        """Whether an error has a direction."""
        return True

    @property
    def has_probabilities(self) -> bool:
        return False

    @property
    def has_ranking(self) -> bool:
        """Whether there are probabilities or scores."""
        return False

    # The threshold.

    @property
    def takes_threshold(self) -> bool:
        return False

    @property
    def threshold(self) -> float | None:
        return None

    def with_threshold(self, threshold: float) -> Self:
        raise ValueError(
            "A threshold needs a classifier with two classes, and probabilities or scores."
        )

    # Columns and metrics.

    @abstractmethod
    def columns(self) -> dict[str, Column]:
        """By the keys that stored selections use. "actual" and "predicted" are among them."""

    @property
    def level_key(self) -> str:
        """The column that holds `level`."""
        return "predicted"

    def exported(self, column: Column, rows: Positions | slice) -> Array | pd.Index:
        return column.numbers.data[rows]

    @property
    @abstractmethod
    def headline_metrics(self) -> tuple[str, ...]:
        """The keys of those that follow the loss in the header."""

    @property
    @abstractmethod
    def segment_metrics(self) -> tuple[str, ...]:
        """The keys of those that the table of segments adds."""

    # Words.

    bias_name: ClassVar[str]
    bias_cause: ClassVar[str]
    """What is likely behind a bias of all rows."""
    squared_error_name: ClassVar[str]
    why_checks_need_a_fit: ClassVar[str | None] = None

    @property
    def facts(self) -> list[str]:
        """For the header."""
        return []

    @property
    @abstractmethod
    def bias_meaning(self) -> str: ...

    @abstractmethod
    def bias_claim(self, *, is_low: bool) -> str:
        """Such as "predictions are too low"."""

    def describe_bias(self, value: float) -> str:
        return text.change(value, is_share=self.is_about_events)

    # Other predictions for the same target.

    @property
    def known_classes(self) -> list[Any] | None:
        return None

    @property
    def positive_label(self) -> Any:
        return None

    @property
    def outputs(self) -> Array:
        """All that the model gave, by which it is known to be unchanged."""
        return self.predicted

    def check_target(self, target: "pd.Series[Any]", name: str) -> None:
        """Raises if other rows' target is of another kind."""

    @abstractmethod
    def check_as_other_model(self, *, is_order_guessed: bool) -> None:
        """Raises if predictions that were read as another model's plainly are not like those."""

    @abstractmethod
    def reference_predictions(
        self, features: CodedFeatures, fit: Positions, judge: Positions
    ) -> tuple[Prediction, Prediction]:
        """A constant's and a flexible model's, fitted on the rows `fit`, for the rows `judge`."""

    @property
    def linear_response(self) -> tuple[Floats, int] | None:
        """What a linear model was fitted to, and the sign that turns its residuals into ours."""
        return None

    # For telling the user's columns that were made from the outcome.

    def sample_rows(self, most: int) -> Positions:
        return np.arange(0, len(self.actual), len(self.actual) // most + 1)

    @abstractmethod
    def discrete_outcomes(self, rows: Positions) -> DiscreteOutcomes: ...

    @abstractmethod
    def error_measures(self, rows: Positions, other_predictions: list[Floats]) -> list[Floats]:
        """The usual ways to write these rows' errors, but for the loss."""
