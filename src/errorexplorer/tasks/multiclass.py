"""A classifier of several classes. The event is that the predicted class is right."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer.data.columns import Column, derived_column, keyed
from errorexplorer.data.values import Levels
from errorexplorer.tasks.classification import Classification, row_sums
from errorexplorer.tasks.outputs.labels import Labels
from errorexplorer.tasks.task import Family

# Each class costs a sort of its own.
_MOST_CLASSES_FOR_AUC = 10


@dataclass(frozen=True, eq=False)
class Multiclass(Classification):
    @classmethod
    def of(cls, labels: Labels) -> Self:
        actual = (labels.actual == labels.predicted).astype(np.float64)
        if labels.probabilities is None:
            # The codes stand in, so that the loss to expect is that of the predicted class.
            return cls(actual, labels.predicted.astype(np.float64), np.zeros(len(actual)), labels)
        confidence = labels.output_for(labels.predicted)
        return cls(actual, confidence, actual - confidence, labels)

    def with_labels(self, labels: Labels) -> Self:
        return self.of(labels)

    @property
    def families(self) -> tuple[Family, ...]:
        return "any", "classes", "several classes"

    @property
    def event_class(self) -> Positions:
        return self.labels.predicted

    @property
    def event_names(self) -> tuple[str, str]:
        return "wrong", "right"

    @property
    def event_subject(self) -> str:
        return f"Right against wrong predictions, by the predicted class's {self.labels.ranked_by}"

    @property
    def choosable_classes(self) -> list[str]:
        return list(map(str, self.labels.classes))

    def result_name(self, actual: int, predicted: int) -> str:
        return ""

    def results_by_row(self) -> Levels:
        wrong = self.labels.actual != self.labels.predicted
        return Levels(wrong.view(np.int8), ["right", "wrong"])

    def brier_scores(self) -> Floats:
        """Summed over the classes."""
        of_actual = self.labels.output_for(self.labels.actual)
        return np.asarray(
            np.maximum(row_sums(self.probabilities, np.square) - 2 * of_actual + 1, 0)
        )

    def _implied_brier_scores(self) -> Floats:
        return 1 - row_sums(self.probabilities, np.square)

    @property
    def has_bias(self) -> bool:
        return self.has_probabilities

    def columns(self) -> dict[str, Column]:
        if not self.has_probabilities:
            return super().columns()
        of_actual = partial(self.labels.output_for, self.labels.actual)
        return super().columns() | keyed(derived_column("probability_actual", of_actual))

    @property
    def headline_metrics(self) -> tuple[str, ...]:
        return "accuracy", "f1", "log_loss" if self.has_probabilities else "recall"

    @property
    def segment_metrics(self) -> tuple[str, ...]:
        has_auc = self.has_ranking and len(self.labels.classes) <= _MOST_CLASSES_FOR_AUC
        return ("precision", "recall", "auc") if has_auc else ("precision", "recall")

    @property
    def facts(self) -> list[str]:
        return [f"{len(self.labels.classes):,} classes", *super().facts]

    @property
    def bias_meaning(self) -> str:
        return "Accuracy minus the mean confidence. Below 0, the model is too sure."

    def bias_claim(self, *, is_low: bool) -> str:
        return f"the model is too {'unsure' if is_low else 'sure'}"
