"""A classifier of two classes. The event is the positive class."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.data.values import Levels
from errorexplorer.tasks.classification import Classification
from errorexplorer.tasks.outputs.labels import Labels


@dataclass(frozen=True, eq=False)
class Binary(Classification):
    positive: int

    families = ("any", "classes", "two classes")
    has_base_rate = True

    @classmethod
    def of(cls, labels: Labels, positive: int) -> Self:
        actual = (labels.actual == positive).astype(np.float64)
        if labels.probabilities is None:
            predicted = (labels.predicted == positive).astype(np.float64)
        else:
            predicted = labels.output_for(positive)
        return cls(actual, predicted, actual - predicted, labels, positive)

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
        return (
            replace(self, labels=labels)
            if self.has_probabilities
            else self.of(labels, self.positive)
        )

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
