"""What all classifiers share. Each is measured as a regression of an event on its probability."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer.data.columns import Column, derived_column, keyed
from errorexplorer.data.values import Levels
from errorexplorer.models.base import Prediction
from errorexplorer.models.reference import CodedFeatures, class_probabilities
from errorexplorer.tasks.losses import (
    BRIER,
    COST,
    CUSTOM,
    LOG,
    MISTAKE,
    Costs,
    Loss,
    LossName,
    LossOption,
    RowLosses,
    custom_losses,
)
from errorexplorer.tasks.outputs import code_checks
from errorexplorer.tasks.outputs.class_order import sample_of_each
from errorexplorer.tasks.outputs.labels import Labels
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.task import DiscreteOutcomes, Task

CLASSIFICATION_LOSSES = ("error", "log", "brier")
# A correction may take a probability this many times nearer to 0 or 1.
_MOST_SHARPENING = 20
# A forest gives some classes no chance at all, which log loss would never forgive.
_SHARE_OF_BASE_RATES = 0.05
_CELLS_A_PASS = 1 << 22


@dataclass(frozen=True, eq=False)
class Classification(Task):
    """`actual` is whether the event happened, and `predicted` its probability, if there is one."""

    labels: Labels

    name = "classification"
    has_spread = False
    is_about_events = True
    is_amount = False
    bias_cause = "class weights or resampling; then recalibrate"
    why_checks_need_a_fit = (
        "This is a check of regression residuals. For a classifier, read the calibration."
    )

    @property
    @abstractmethod
    def event_class(self) -> Positions | int:
        """The class, or each row's, whose being the actual one is the event."""

    @property
    @abstractmethod
    def event_names(self) -> tuple[str, str]:
        """For the rows without the event, and for those with it."""

    @property
    @abstractmethod
    def event_subject(self) -> str:
        """What a curve of the event sets against what."""

    @property
    @abstractmethod
    def choosable_classes(self) -> list[str]:
        """Those that a curve can set against the rest, in the event's place."""

    @abstractmethod
    def result_name(self, actual: int, predicted: int) -> str:
        """Of a cell of the confusion matrix, such as "false negative"."""

    @abstractmethod
    def results_by_row(self) -> Levels: ...

    @abstractmethod
    def brier_scores(self) -> Floats: ...

    @abstractmethod
    def _implied_brier_scores(self) -> Floats: ...

    @property
    def probabilities(self) -> Array:
        assert self.labels.probabilities is not None
        return self.labels.probabilities

    @abstractmethod
    def with_labels(self, labels: Labels) -> Self: ...

    @property
    def default_loss(self) -> LossName:
        return "error"

    @property
    def default_score(self) -> LossName:
        return "log" if self.has_probabilities else "error"

    def row_losses(self, option: LossOption) -> RowLosses:
        labels = self.labels
        if callable(option):
            classes = labels.classes.to_numpy()
            return RowLosses(
                CUSTOM, custom_losses(option, classes[labels.actual], classes[labels.predicted])
            )
        if isinstance(option, Costs):
            raise ValueError(
                "Costs of false positives and negatives need two classes. Pass a function as loss=."
            )
        if option == "error":
            wrong = (labels.actual != labels.predicted).astype(np.float64)
            return RowLosses(
                MISTAKE, wrong, self._chance_of_a_mistake if self.has_probabilities else None
            )
        if not self.has_probabilities:
            raise ValueError(
                f"loss={option!r} needs probabilities. Pass y_proba, or use loss='error'."
            )
        if option == "log":
            return RowLosses(LOG, self.log_losses(), partial(self._if_own, self._entropy))
        return RowLosses(
            BRIER, self.brier_scores(), partial(self._if_own, self._implied_brier_scores)
        )

    def _chance_of_a_mistake(self, chance: Floats) -> Floats:
        gap = (self.labels.predicted == self.event_class) - chance
        return np.asarray(np.abs(gap, out=gap))

    def _if_own(self, implied: Callable[[], Floats], chance: Floats) -> Floats | None:
        return implied() if chance is self.predicted else None

    def _entropy(self) -> Floats:
        return row_sums(self.probabilities, lambda p: -p * np.log(np.maximum(p, 1e-300)))

    def constants(self, kind: Loss, weights: Floats | None) -> Iterator[Task]:
        labels = self.labels
        rows = len(labels.actual)
        counts = np.bincount(labels.actual, weights, labels.known)[: labels.known]
        rates = np.broadcast_to(counts / (counts.sum() or 1), (rows, labels.known))
        probabilities = rates if kind in (LOG, BRIER) else None
        # Where mistakes differ in cost, the rarer of two classes may be the cheaper answer.
        for code in np.argsort(-counts)[: 2 if kind in (COST, CUSTOM) else 1]:
            yield self.with_labels(
                replace(
                    labels,
                    predicted=np.broadcast_to(code, rows),
                    probabilities=probabilities,
                    scores=None,
                )
            )

    def constant_name(self, kind: Loss) -> str:
        return "the base rate" if kind in (LOG, BRIER) else "one answer for all"

    def corrected(self, rows: Positions, correction: Floats, option: LossOption) -> Task:
        """The other classes share what is left, as they did."""
        before = self.predicted[rows]
        chance = (before + correction).clip(
            before / _MOST_SHARPENING, 1 - (1 - before) / _MOST_SHARPENING
        )
        events = (
            np.arange(len(rows)),
            np.broadcast_to(self.event_class, len(self.actual))[rows].clip(
                max=self.labels.known - 1
            ),
        )
        probabilities = self.probabilities[rows].astype(np.float64) + 1e-300
        probabilities[events] = 0
        probabilities *= ((1 - chance) / probabilities.sum(axis=1))[:, None]
        probabilities[events] = chance
        predicted = self._decisions(probabilities, option)
        return self.with_labels(
            replace(
                self.labels,
                actual=self.labels.actual[rows],
                predicted=predicted,
                probabilities=probabilities,
            )
        )

    def _decisions(self, probabilities: Floats, option: LossOption) -> Positions:
        return np.asarray(probabilities.argmax(axis=1))

    @property
    def bias_name(self) -> str:
        return "Gap"

    def log_losses(self) -> Floats:
        """Clipped as scikit-learn clips, at the precision of the probabilities."""
        least = float(np.finfo(self.probabilities.dtype).eps)
        return np.asarray(
            -np.log(self.labels.output_for(self.labels.actual).clip(least, 1 - least))
        )

    @cached_property
    def level(self) -> Floats:
        has_scores = self.labels.scores is not None
        return self.labels.output_for(self.event_class) if has_scores else self.predicted

    @property
    def has_probabilities(self) -> bool:
        return self.labels.probabilities is not None

    @property
    def has_ranking(self) -> bool:
        return self.labels.ranking is not None

    def columns(self) -> dict[str, Column]:
        levels = self.labels.classes.tolist()
        reading = "{}"
        if not all(isinstance(level, str | int | float) for level in levels):
            levels = list(map(str, levels))
            reading = "{}.map('{{!s}}'.format)"
        columns = keyed(
            Column(
                "predicted",
                {"derived": "predicted"},
                "prediction",
                partial(Levels, self.labels.predicted, levels, reading),
            ),
            Column(
                "actual",
                {"derived": "actual"},
                "outcome",
                partial(Levels, self.labels.actual, levels, reading),
            ),
        )
        columns["result"] = Column("result", None, "outcome", self.results_by_row, is_result=True)
        if self.has_ranking:
            columns |= keyed(derived_column(self.level_key, lambda: self.level, "prediction"))
        return columns

    @property
    def level_key(self) -> str:
        return self.labels.ranked_by if self.has_ranking else "predicted"

    def exported(self, column: Column, rows: Positions | slice) -> Array | pd.Index:
        """Labels as the user gave them."""
        if isinstance(column.values, Levels):
            return self.labels.classes.take(column.values.codes[rows])
        return super().exported(column, rows)

    @property
    def facts(self) -> list[str]:
        unseen = self.labels.unseen
        return [f"never seen by the model: {text.listing(unseen)}"] if unseen else []

    @property
    def known_classes(self) -> list[Any]:
        return list(self.labels.classes[: self.labels.known].tolist())

    @property
    def outputs(self) -> Array:
        return self.labels.predicted if self.labels.ranking is None else self.labels.ranking

    def check_as_other_model(self, *, is_order_guessed: bool) -> None:
        if is_order_guessed and not self.labels.has_named_columns:
            code_checks.check_other_order(self.labels)

    def reference_predictions(
        self, features: CodedFeatures, fit: Positions, judge: Positions
    ) -> tuple[Prediction, Prediction]:
        codes = self.labels.actual
        count = len(self.labels.classes)
        weights = None if features.weights is None else features.weights[fit] + 1e-12
        constant = np.tile(np.bincount(codes[fit], weights, count), (len(judge), 1))
        flexible = class_probabilities(features, codes, count, fit, judge)
        flexible += _SHARE_OF_BASE_RATES * constant / constant[0].sum()
        return self._as_prediction(constant), self._as_prediction(flexible)

    def _as_prediction(self, chances: Array) -> Prediction:
        """A label that the model never saw has no column."""
        known = chances[:, : self.labels.known] + 1e-300
        return Prediction(None, known / known.sum(axis=1, keepdims=True))

    def sample_rows(self, most: int) -> Positions:
        return sample_of_each(self.labels.actual, len(self.labels.classes))

    def discrete_outcomes(self, rows: Positions) -> DiscreteOutcomes:
        actual = self.labels.actual[rows]
        predicted = self.labels.predicted[rows]
        return DiscreteOutcomes(actual, predicted, actual == predicted)

    def error_measures(self, rows: Positions, other_predictions: list[Floats]) -> list[Floats]:
        residuals = [self.residual[rows]]
        if self.has_base_rate:
            residuals += [self.actual[rows] - other for other in other_predictions]
        measures = [*residuals, *map(np.abs, residuals)]
        if self.has_probabilities:
            own = self.labels.actual[rows].clip(max=self.labels.known - 1)
            measures.append(self.probabilities[rows, own])
        return measures


def classification_of(task: Task) -> Classification:
    if not isinstance(task, Classification):
        raise ValueError("This is for classifiers, and the task is regression.")
    return task


def labels_of(errors: Errors) -> Labels:
    return classification_of(errors.task).labels


def row_sums(probabilities: Array, term: Callable[[Floats], Array]) -> Floats:
    """In parts, so that a thousand classes need no second copy."""
    parts = np.array_split(probabilities, probabilities.size // _CELLS_A_PASS + 1)
    return np.concatenate([term(part.astype(np.float64)).sum(axis=1) for part in parts])
