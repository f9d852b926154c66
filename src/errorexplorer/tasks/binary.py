"""A classifier of two classes. The event is the positive class."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer.data.values import Levels
from errorexplorer.tasks.classification import Classification
from errorexplorer.tasks.losses import COST, Costs, LossOption, RowLosses
from errorexplorer.tasks.outputs.labels import Labels
from errorexplorer.tasks.quantile_residual import quantile_residual
from errorexplorer.tasks.task import Family


@dataclass(frozen=True, eq=False)
class Binary(Classification):
    positive: int

    has_base_rate = True

    @classmethod
    def of(cls, labels: Labels, positive: int) -> Self:
        actual = (labels.actual == positive).astype(np.float64)
        if labels.probabilities is None:
            predicted = (labels.predicted == positive).astype(np.float64)
        else:
            predicted = labels.output_for(positive)
        return cls(actual, predicted, actual - predicted, labels, positive)

    def with_labels(self, labels: Labels) -> Self:
        return self.of(labels, self.positive)

    @property
    def families(self) -> tuple[Family, ...]:
        return "any", "classes", "two classes"

    def row_losses(self, option: LossOption) -> RowLosses:
        if not isinstance(option, Costs):
            return super().row_losses(option)
        is_called = self.labels.predicted == self.positive
        at_stake = np.where(is_called, option.false_positive, option.false_negative)
        spent = at_stake * (is_called != (self.actual == 1)) * 1.0
        if not self.has_probabilities:
            return RowLosses(COST, spent)
        return RowLosses(COST, spent, partial(self._expected_cost, at_stake))

    def _expected_cost(self, at_stake: Floats, chance: Floats) -> Floats:
        return at_stake * self._chance_of_a_mistake(chance)

    def _decisions(self, probabilities: Floats, option: LossOption) -> Positions:
        if not isinstance(option, Costs):
            return super()._decisions(probabilities, option)
        chance = probabilities[:, self.positive]
        is_called = chance * option.false_negative >= (1 - chance) * option.false_positive
        return np.where(is_called, self.positive, 1 - self.positive)

    def normal_residual(self, rng: np.random.Generator) -> tuple[str, Floats] | None:
        if not self.has_probabilities:
            return None
        otherwise = 1 - self.predicted
        below, up_to = self.actual * otherwise, np.where(self.actual == 1, 1, otherwise)
        return "quantile residual", quantile_residual(below, up_to, rng)

    @property
    def event_class(self) -> int:
        return self.positive

    @property
    def event_names(self) -> tuple[str, str]:
        return self.labels.name(1 - self.positive), self.labels.name(self.positive)

    @property
    def event_subject(self) -> str:
        negative, positive = self.event_names
        return f"Class {positive} against {negative}"

    @property
    def choosable_classes(self) -> list[str]:
        return []

    def result_name(self, actual: int, predicted: int) -> str:
        if max(actual, predicted) > 1:
            return ""
        side = "positive" if predicted == self.positive else "negative"
        return f"true {side}" if actual == predicted else f"false {side}"

    def results_by_row(self) -> Levels:
        wrong = (self.labels.actual != self.labels.predicted).view(np.int8)
        is_positive = (self.labels.actual == self.positive).view(np.int8)
        return Levels(wrong << is_positive, ["right", "false positive", "false negative"])

    def brier_scores(self) -> Floats:
        return self.residual**2

    def _implied_brier_scores(self) -> Floats:
        return self.predicted * (1 - self.predicted)

    @property
    def takes_threshold(self) -> bool:
        return self.has_ranking

    @property
    def threshold(self) -> float | None:
        return self.labels.threshold

    def with_threshold(self, threshold: float) -> Self:
        if not self.has_ranking:
            return super().with_threshold(threshold)
        given: object = threshold
        is_number = isinstance(given, int | float | np.number) and not isinstance(given, bool)
        if self.has_probabilities and not (is_number and 0 <= threshold <= 1):
            raise ValueError(
                f"threshold is {threshold!r}, but must be a number from 0 to 1, or None."
            )
        if not (is_number and np.isfinite(threshold)):
            raise ValueError(f"threshold is {threshold!r}, but must be a finite score, or None.")
        is_positive = self.level >= threshold
        predicted = (is_positive if self.positive else ~is_positive).astype(np.intp)
        labels = replace(self.labels, predicted=predicted, threshold=float(threshold))
        # Probabilities stay as they are, and so do the sums that were taken of them.
        return replace(self, labels=labels) if self.has_probabilities else self.with_labels(labels)

    @property
    def headline_metrics(self) -> tuple[str, ...]:
        return "precision", "recall", "auc" if self.has_ranking else "f1"

    @property
    def segment_metrics(self) -> tuple[str, ...]:
        keys = ("base_rate", "precision", "recall")
        return (*keys, "auc") if self.has_ranking else keys

    @property
    def facts(self) -> list[str]:
        facts = [f"positive: {self.event_names[1]}"]
        if self.threshold is not None:
            facts.append(f"threshold {text.exact(self.threshold)}")
        return facts + super().facts

    @property
    def bias_meaning(self) -> str:
        source = "mean probability" if self.has_probabilities else "predicted rate"
        return f"The observed rate minus the {source}. Above 0, the model expects too few."

    def bias_claim(self, *, is_low: bool) -> str:
        name = self.event_names[1]
        subject = f"P({name})" if self.has_probabilities else f"the predicted rate of {name}"
        return f"{subject} is too {'low' if is_low else 'high'}"

    @property
    def positive_label(self) -> Any:
        return self.labels.classes[self.positive]

    @property
    def linear_response(self) -> tuple[Floats, int] | None:
        if self.labels.known != 2:
            return None
        return (self.labels.actual == 1).astype(np.float64), 1 if self.positive else -1
