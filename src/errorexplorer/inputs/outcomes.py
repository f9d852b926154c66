"""Decides the task, and measures the predictions against the target."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer.arrays import Floats, Mask
from errorexplorer.inputs import errors
from errorexplorer.inputs.errors import CLASSIFICATION_LOSSES, REGRESSION_LOSSES, Errors, LossOption
from errorexplorer.inputs.labels import check_class_count, read_labels
from errorexplorer.inputs.models import Model, Prediction, Task
from errorexplorer.inputs.reading import read
from errorexplorer.inputs.values import Levels
from errorexplorer.inputs.vectors import as_cells, as_numbers, check_same_rows

# With no model to ask, whole numbers are classes only if they are this few.
_MOST_GUESSED_CLASSES = 20


@dataclass(frozen=True)
class Request:
    model: Model | None
    classes: Any
    task: Task | None
    loss: LossOption | None
    pos_label: Any

    @property
    def _classes(self) -> Any:
        own = self.model.classes if self.model else None
        return self.classes if own is None else own

    def _declared_task(self) -> Task | None:
        """The model comes first: whole-number prices look like classes."""
        known = self.model.task if self.model else None
        if self.task and known == "regression" != self.task:
            raise ValueError(
                "task is 'classification', but the model is a regressor. Turn its output into "
                "labels or probabilities, and use from_predictions."
            )
        is_named = isinstance(self.loss, str)
        if self.task or known:
            return self.task or known
        if (
            self.classes is not None
            or self.pos_label is not None
            or (is_named and self.loss in CLASSIFICATION_LOSSES)
        ):
            return "classification"
        return "regression" if is_named and self.loss in REGRESSION_LOSSES else None

    def check(self, target: "pd.Series[Any]") -> None:
        """What can be refused before the model predicts."""
        task = self._declared_task()
        if task == "classification":
            errors.loss_kind(self.loss, CLASSIFICATION_LOSSES)
            classes = self._classes
            if classes is not None and np.ndim(next(iter(classes), 0)):
                raise ValueError(
                    "The model has several targets. Explore one at a time, with from_predictions."
                )
            check_class_count(max(target.nunique(), 0 if classes is None else len(classes)))
        elif task == "regression":
            errors.loss_kind(self.loss, REGRESSION_LOSSES)
            if self.pos_label is not None:
                raise ValueError("pos_label is for classifiers, and this is a regression.")
        elif isinstance(self.loss, str):
            errors.loss_kind(self.loss, REGRESSION_LOSSES | CLASSIFICATION_LOSSES)

    def measure(
        self, target: "pd.Series[Any]", prediction: Prediction, weights: Floats | None
    ) -> tuple[Mask, "pd.Series[Any]", Errors]:
        """The rows that can be judged, the target as read, and those rows' errors."""
        rows, probabilities = target.index, prediction.probabilities
        name = "The model's prediction" if self.model else "y_pred"
        check_same_rows(probabilities, "y_proba", rows)
        values = None if prediction.values is None else as_cells(prediction.values, name, rows)
        task = self._declared_task() or (
            "classification"
            if values is None or probabilities is not None
            else _guess(target, values)
        )

        if task == "regression":
            actual = as_numbers(target, "y", len(rows))
            if values is None:
                # A binary model's probability, as a number.
                values = as_cells(
                    np.asarray(probabilities).reshape(len(rows), -1)[:, -1], name, rows
                )
            predicted = as_numbers(values, name, len(rows))
            kept = _some(np.isfinite(actual) & np.isfinite(predicted))
            measured = errors.regression_errors(
                _of(actual, kept),
                _of(predicted, kept),
                self.loss,
                None if weights is None else weights[kept],
            )
            return kept, pd.Series(actual, rows, name=target.name, copy=False), measured

        if (
            values is not None
            and probabilities is None
            and _are_probabilities(target, values, self._classes)
        ):
            values, probabilities = None, values
        if (
            values is not None
            and values.dtype.kind == "f"
            and (values.dropna() % 1).any()
            and not values.isin(target).any()
        ):
            raise ValueError(
                f"{name} holds fractions, but y holds classes. Pass labels as y_pred, and "
                "probabilities as y_proba=."
            )
        labels = read_labels(target, values, probabilities, self._classes, self.pos_label)
        kept = _some(labels.is_complete)
        return (
            kept,
            target,
            errors.classification_errors(
                labels.take(kept), self.loss, None if weights is None else weights[kept]
            ),
        )


def _of(values: Floats, kept: Mask) -> Floats:
    return values if kept.all() else values[kept]


def _some(kept: Mask) -> Mask:
    if not kept.any():
        raise ValueError(
            "Every row has a missing or infinite target or prediction, so there is no error to "
            "explore. Check y and the model's predictions."
        )
    return kept


def _are_probabilities(
    target: "pd.Series[Any]", values: "pd.Series[Any]", classes: Any = None
) -> bool:
    if (
        values.dtype.kind != "f"
        or not 0 <= values.min() <= values.max() <= 1
        or not (values.dropna() % 1).any()
    ):
        return False
    labels = target.dropna().unique() if classes is None else list(classes)
    return len(labels) == 2 and (target.dtype.kind not in "iuf" or set(labels) == {0, 1})


def _task_of_words(cells: "pd.Series[Any]") -> Task:
    """Numbers in another spelling, such as 1,200, are refused as numbers, not taken for classes."""
    values = read(cells)
    is_labels = isinstance(values, Levels) and not (
        values.remark and len(values.levels) > _MOST_GUESSED_CLASSES
    )
    return "classification" if is_labels else "regression"


def _guess(target: "pd.Series[Any]", values: "pd.Series[Any]") -> Task:
    if values.dtype.kind not in "iuf":
        return _task_of_words(values)
    if _are_probabilities(target, values):
        return "classification"
    if (values.iloc[:100].dropna() % 1).any():
        return "regression"
    if target.dtype.kind not in "iuf":
        return _task_of_words(target)
    if target.iloc[:1_000].nunique() > _MOST_GUESSED_CLASSES:
        return "regression"
    labels = set(target.dropna().unique())
    is_few = 2 <= len(labels) <= min(_MOST_GUESSED_CLASSES, len(target) / 2) and all(
        each % 1 == 0 for each in labels
    )
    return "classification" if is_few and set(values.dropna().unique()) <= labels else "regression"
