"""What the model got wrong, row by row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, ratio
from errorexplorer.data.vectors import as_numbers
from errorexplorer.tasks.outputs.labels import Labels

LossOption = (
    Literal["absolute", "squared", "percent", "error", "log", "brier"]
    | Callable[[Array, Array], ArrayLike]
)
# A fit this close, against the target's range, is perfect but for rounding.
_ROUNDING = 1e-11
_CELLS_A_PASS = 1 << 22


@dataclass(frozen=True)
class Loss:
    name: str
    """For one row, such as "absolute error"."""
    mean_name: str
    """For the mean over rows, such as "MAE"."""
    is_share: bool = False

    def describe(self, value: float) -> str:
        return text.percent(value, 3) if self.is_share else text.number(value)

    def describe_change(self, value: float) -> str:
        """A difference of two shares is in points."""
        return text.points(value) if self.is_share else text.number(value)


ABSOLUTE = Loss("absolute error", "MAE")
SQUARED = Loss("squared error", "MSE")
PERCENT = Loss("percentage error", "MAPE", is_share=True)
MISTAKE = Loss("error", "Error rate", is_share=True)
LOG = Loss("log loss", "Log loss")
BRIER = Loss("Brier score", "Brier")
CUSTOM = Loss("loss", "Mean loss")
REGRESSION_LOSSES = {"absolute": ABSOLUTE, "squared": SQUARED, "percent": PERCENT}
CLASSIFICATION_LOSSES = {"error": MISTAKE, "log": LOG, "brier": BRIER}


@dataclass(frozen=True, eq=False)
class Errors:
    """A classifier is measured as a regression of an event on its probability.

    With two classes the event is the positive class. With more, it is that the prediction is right.
    """

    actual: Floats
    predicted: Floats
    residual: Floats
    """Actual minus predicted."""
    loss: Floats
    loss_kind: Loss
    weights: Floats | None
    """With a mean of 1; None when all rows weigh the same."""
    labels: Labels | None = None
    implied_loss: Floats | None = None
    """The loss to expect if the model's own probabilities are right."""
    loss_option: LossOption | None = None
    cases_a_row: float | None = None
    """Where the weights are frequencies: their mean."""
    precisions: Floats | None = None
    """The fit's variance weights, which say in which rows it expects more noise."""

    def __len__(self) -> int:
        return len(self.loss)

    @property
    def has_probabilities(self) -> bool:
        return self.labels is not None and self.labels.probabilities is not None

    @property
    def has_ranking(self) -> bool:
        return self.labels is not None and self.labels.ranking is not None

    @cached_property
    def level(self) -> Floats:
        """What the expected loss follows: a classifier's score, where it has one."""
        labels = self.labels
        if labels is None or labels.scores is None:
            return self.predicted
        return labels.output_for(labels.predicted if labels.positive is None else labels.positive)

    @property
    def threshold(self) -> float | None:
        return self.labels.threshold if self.labels else None

    @property
    def positive_label(self) -> Any:
        labels = self.labels
        return labels.classes[labels.positive] if labels and labels.positive is not None else None

    @property
    def has_bias(self) -> bool:
        """Among several classes and with no probabilities, an error has no direction."""
        return self.labels is None or self.has_probabilities or self.labels.positive is not None

    def describe_bias(self, value: float) -> str:
        return text.number(value) if self.labels is None else text.points(value)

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

    def relabelled(self, labels: Labels) -> "Errors":
        """With other predicted labels, and the same probabilities or scores."""
        if labels.probabilities is None:
            moved = classification_errors(labels, self.loss_option, None)
            return replace(moved, weights=self.weights, cases_a_row=self.cases_a_row)
        _, loss, implied = _class_loss(labels, self.predicted, self.residual, self.loss_option)
        return replace(self, labels=labels, loss=loss, implied_loss=implied)


def loss_kind(loss: Any, kinds: dict[str, Loss]) -> Loss:
    if callable(loss):
        return CUSTOM
    if loss is not None and not (isinstance(loss, str) and loss in kinds):
        raise ValueError(
            f"loss is {loss!r}. Use {', '.join(map(repr, kinds))}, or a function "
            "(actual, predicted) that returns one loss for each row."
        )
    return kinds[loss or next(iter(kinds))]


def regression_errors(
    actual: Floats, predicted: Floats, loss: LossOption | None, weights: Floats | None
) -> Errors:
    residual, kind = actual - predicted, loss_kind(loss, REGRESSION_LOSSES)
    if np.abs(residual).max() <= _ROUNDING * np.ptp(actual):
        residual = np.zeros(len(actual))
    if kind is PERCENT and (zeros := int((actual == 0).sum())):
        raise ValueError(
            f"loss='percent' divides by the actual value, which is 0 in "
            f"{text.count(zeros, 'row')}. Use loss='absolute', or leave those rows out."
        )
    if callable(loss):
        per_row = _custom(loss, actual.copy(), predicted.copy())
    else:
        per_row = (
            residual**2
            if kind is SQUARED
            else np.abs(residual / actual if kind is PERCENT else residual)
        )
    return Errors(actual, predicted, residual, per_row, kind, _relative(weights), loss_option=loss)


def classification_errors(
    labels: Labels, loss: LossOption | None, weights: Floats | None
) -> Errors:
    is_binary = labels.positive is not None
    actual = (labels.actual == (labels.positive if is_binary else labels.predicted)).astype(
        np.float64
    )
    if labels.probabilities is not None:
        predicted = labels.output_for(
            labels.predicted if labels.positive is None else labels.positive
        )
    else:
        predicted = (labels.predicted == labels.positive if is_binary else labels.predicted).astype(
            np.float64
        )
    has_direction = is_binary or labels.probabilities is not None
    residual = actual - predicted if has_direction else np.zeros(len(actual))
    kind, per_row, implied = _class_loss(labels, predicted, residual, loss)
    return Errors(
        actual, predicted, residual, per_row, kind, _relative(weights), labels, implied, loss
    )


def _class_loss(
    labels: Labels, chance: Floats, residual: Floats, loss: LossOption | None
) -> tuple[Loss, Floats, Floats | None]:
    kind = loss_kind(loss, CLASSIFICATION_LOSSES)
    if callable(loss):
        classes = labels.classes.to_numpy()
        return kind, _custom(loss, classes[labels.actual], classes[labels.predicted]), None
    if kind is MISTAKE:
        wrong = (labels.actual != labels.predicted).astype(np.float64)
        if labels.probabilities is None:
            return kind, wrong, None
        is_event = labels.positive is None or labels.predicted == labels.positive
        implied = is_event - chance
        return kind, wrong, np.abs(implied, out=implied)
    if labels.probabilities is None:
        raise ValueError(f"loss={loss!r} needs probabilities. Pass y_proba, or use loss='error'.")
    if kind is LOG:
        return (
            kind,
            log_losses(labels),
            _row_sums(labels.probabilities, lambda p: -p * np.log(np.maximum(p, 1e-300))),
        )
    if labels.positive is not None:
        return kind, residual**2, chance * (1 - chance)
    return kind, brier_scores(labels), 1 - _row_sums(labels.probabilities, np.square)


def log_losses(labels: Labels) -> Floats:
    """Clipped as scikit-learn clips, at the precision of the probabilities."""
    assert labels.probabilities is not None
    least = float(np.finfo(labels.probabilities.dtype).eps)
    return np.asarray(-np.log(labels.output_for(labels.actual).clip(least, 1 - least)))


def brier_scores(labels: Labels) -> Floats:
    """Summed over the classes; with two, that of the positive class alone."""
    assert labels.probabilities is not None
    if labels.positive is not None:
        return np.asarray(
            ((labels.actual == labels.positive) - labels.output_for(labels.positive)) ** 2
        )
    total = _row_sums(labels.probabilities, np.square) - 2 * labels.output_for(labels.actual)
    return np.asarray(np.maximum(total + 1, 0))


def _row_sums(probabilities: Array, term: Callable[[Floats], Array]) -> Floats:
    """In parts, so that a thousand classes need no second copy."""
    parts = np.array_split(probabilities, probabilities.size // _CELLS_A_PASS + 1)
    return np.concatenate([term(part.astype(np.float64)).sum(axis=1) for part in parts])


def _custom(loss: Callable[[Array, Array], ArrayLike], actual: Array, predicted: Array) -> Floats:
    per_row = as_numbers(loss(actual, predicted), "The result of loss", len(actual))
    if bad := int((~np.isfinite(per_row) | (per_row < 0)).sum()):
        raise ValueError(
            f"The loss is negative, missing or infinite for {text.count(bad, 'row')}. "
            "A loss must be 0 for a perfect prediction and a finite number above 0 otherwise."
        )
    return per_row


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
