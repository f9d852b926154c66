"""What every task says about itself. Code outside this folder asks nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.results import ResultOwner
from errorexplorer.data.columns import Column
from errorexplorer.models.base import Prediction, TaskName
from errorexplorer.models.objective import Objective
from errorexplorer.models.reference import CodedFeatures, Problem
from errorexplorer.tasks.interval import Interval
from errorexplorer.tasks.losses import Loss, LossName, LossOption, RowLosses

Family = Literal[
    "any",
    "amounts",
    "means",
    "counts",
    "quantiles",
    "intervals",
    "classes",
    "two classes",
    "several classes",
]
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
    is_amount: ClassVar[bool]
    """Whether the outcome is a quantity."""
    has_spread: ClassVar[bool]
    """Whether errors that are larger than those of like predictions are a fault."""
    is_about_events: ClassVar[bool]
    """Whether a row's signed error is an event less its chance, so that bias is in points."""
    leads_with_bias: ClassVar[bool] = False
    """Whether the loss is so much chance that the signed error says more."""
    has_base_rate: ClassVar[bool] = False
    has_rates: ClassVar[bool] = False
    """Whether predictions are rates of 0 or more, which rank the rows as probabilities do."""

    @property
    @abstractmethod
    def families(self) -> tuple[Family, ...]: ...

    # Losses.

    @property
    @abstractmethod
    def default_loss(self) -> LossName:
        """What the screen shows."""

    @property
    @abstractmethod
    def default_score(self) -> LossName:
        """What verdicts go by. The truth must have the least of it."""

    @abstractmethod
    def row_losses(self, option: LossOption) -> RowLosses: ...

    @abstractmethod
    def constants(self, kind: Loss, weights: Floats | None) -> Iterator["Task"]:
        """One prediction for every row. The best constant under that loss is among them."""

    # The signed error.

    @property
    def signed(self) -> Floats:
        """Its mean is 0 in every segment for a right model. Above 0, the model is too low."""
        return self.residual

    @property
    def signed_variance(self) -> Floats | None:
        """What a right model would give each row. Few rows that happen to agree show no less."""
        return None

    @property
    def ties(self) -> tuple[Mask, Mask] | None:
        """The rows whose signed error could as well be 1 less, and those that could be 1 more."""
        return None

    @property
    def row_exposure(self) -> Floats | None:
        """Where each outcome is a rate or a mean: of how much."""
        return None

    def bias_scores(self, at: Positions | slice) -> Floats | None:
        """For the search: bounded signed errors, with any exposure in them.

        None for the residual over its expected size.
        """
        return None

    def bias_yardstick(self, spread: Any, predicted: Any) -> Any:
        """What a bias is large or small against, from the root mean square of the signed error."""
        return spread

    def bias_unit(self, predicted: Any) -> Any:
        """A bias is shown over this, and from `bias_origin`."""
        return 1

    @property
    def bias_origin(self) -> float:
        return 0

    @property
    def stated_interval(self) -> Interval | None:
        return None

    # Residuals, for the checks.

    @property
    def check_residual(self) -> Floats:
        """With a mean of 0 and one spread throughout, if the model is right."""
        return self.residual

    def normal_residual(self, rng: np.random.Generator) -> tuple[str, Floats] | None:
        """With its name, where the plain one is not normal even for a right model."""
        return None

    @property
    def poisson_counts(self) -> tuple[Floats, Floats] | None:
        """The actual and the expected counts, where the outcomes are counts."""
        return None

    def why_not_checked(self, check: str) -> str | None:
        return None

    @property
    def may_take_logs(self) -> bool:
        """Whether a log of the target is advice that could be followed."""
        return False

    # What the model gives.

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
    def scatter_key(self) -> str:
        """The column that the first scatter shows upright."""
        return "residual"

    @property
    def scatter_quantile(self) -> float | None:
        """What its line follows, if not the mean."""
        return None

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

    bias_cause: ClassVar[str]
    """What is likely behind a bias of all rows."""
    why_checks_need_a_fit: ClassVar[str | None] = None

    @property
    def facts(self) -> list[str]:
        """For the header."""
        return []

    @abstractmethod
    def constant_name(self, kind: Loss) -> str: ...

    @property
    @abstractmethod
    def bias_name(self) -> str: ...

    @property
    @abstractmethod
    def bias_meaning(self) -> str: ...

    @abstractmethod
    def bias_claim(self, *, is_low: bool) -> str:
        """Such as "predictions are too low"."""

    def describe_bias(self, shown: float) -> str:
        return text.change(shown, is_share=self.is_about_events)

    def bias_evidence(self, shown: float, ends: Sequence[float]) -> str:
        """To follow `bias_claim`. `ends` are those of its interval, or none."""
        scale = 100 if self.is_about_events else 1
        sizes = " to ".join(map(text.number, sorted(scale * abs(end) for end in ends)))
        size = text.number(scale * abs(shown)) + (" points" if self.is_about_events else "")
        return f" by {size} ({sizes})" if ends else f" by {size}"

    # Other predictions for the same target.

    @property
    def aim(self) -> Objective | None:
        """What a regression's predictions estimate."""
        return None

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

    def correction_problem(self, weights: Floats | None) -> Problem:
        """What a model of the residuals is to learn."""
        return Problem(self.residual, weights)

    @abstractmethod
    def corrected(self, rows: Positions, correction: Floats, option: LossOption) -> "Task":
        """These rows, with what such a model gives for them applied, to be judged by that loss."""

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
