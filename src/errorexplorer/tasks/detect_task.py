"""Decides the task, and measures the predictions against the target."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats, Mask, Positions
from errorexplorer.data.type_inference import read
from errorexplorer.data.values import Levels
from errorexplorer.data.vectors import as_cells, as_numbers, check_same_rows, holds_fractions
from errorexplorer.models import Model, Prediction, TaskName
from errorexplorer.models.objective import SQUARED_ERROR, Objective
from errorexplorer.tasks.binary import Binary
from errorexplorer.tasks.classification import CLASSIFICATION_LOSSES
from errorexplorer.tasks.detect_objective import guessed_objective, regression_task, why_no_deviance
from errorexplorer.tasks.interval import Interval
from errorexplorer.tasks.losses import Costs, LossOption, check_loss_name, loss_of_rows
from errorexplorer.tasks.multiclass import Multiclass
from errorexplorer.tasks.outputs import code_checks, scale_checks
from errorexplorer.tasks.outputs.class_columns import ClassColumns
from errorexplorer.tasks.outputs.labels import Labels, check_class_count, read_labels
from errorexplorer.tasks.regression import REGRESSION_LOSSES
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.task import Task

# With no model to ask, whole numbers are classes only if they are this few.
_MOST_GUESSED_CLASSES = 20


@dataclass(frozen=True)
class Judge:
    model: Model | None
    classes: Any
    task: TaskName | None
    loss: LossOption | None
    pos_label: Any
    is_users: bool = True
    """False for our own copies and shuffles, whose output is read as the user's model's was."""
    objective: Objective | None = None
    """Of a regression. None leaves it to the values."""

    @classmethod
    def like(cls, errors: Errors, model: Model | None, at: Positions, *, is_users: bool) -> "Judge":
        """For other predictions of the rows `at`, by the same loss."""
        task = errors.task
        if is_users and model and model.task not in (None, task.name):
            raise ValueError(f"{model.name} does {model.task}, and this model does not.")
        loss = loss_of_rows(errors.loss_option, at)
        return cls(
            model, task.known_classes, task.name, loss, task.positive_label, is_users, task.aim
        )

    @property
    def _classes(self) -> Any:
        """The model's own, unless it lacks some of ours, as on a small fold."""
        own = self.model.classes if self.model else None
        if own is None or (self.classes is not None and set(own) <= set(self.classes)):
            return self.classes
        return own

    def _declared_task(self) -> TaskName | None:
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
            or isinstance(self.loss, Costs)
        ):
            return "classification"
        return (
            "regression"
            if self.objective and (is_named or self.objective.kind == "pinball")
            else None
        )

    def check(self, target: "pd.Series[Any]") -> None:
        """What can be refused before the model predicts."""
        if self.task not in (None, "regression", "classification"):
            raise ValueError(f"task is {self.task!r}. Use 'regression' or 'classification'.")
        task = self._declared_task()
        if task == "classification":
            check_loss_name(self.loss, CLASSIFICATION_LOSSES)
            classes = self._classes
            if classes is not None and np.ndim(next(iter(classes), 0)):
                raise ValueError(
                    "The model has several targets. Explore one at a time, with from_predictions."
                )
            check_class_count(max(target.nunique(), 0 if classes is None else len(classes)))
        elif task == "regression":
            check_loss_name(self.loss, REGRESSION_LOSSES)
            if self.pos_label is not None:
                raise ValueError("pos_label is for classifiers, and this is a regression.")
        else:
            check_loss_name(self.loss, REGRESSION_LOSSES + CLASSIFICATION_LOSSES)

    def measure(
        self,
        target: "pd.Series[Any]",
        prediction: Prediction,
        weights: Floats | None,
        exposure: Floats | None = None,
        interval: Interval | None = None,
    ) -> tuple[Mask, "pd.Series[Any]", Errors]:
        """The rows that can be judged, the target as read, and those rows' errors."""
        rows = target.index
        for columns in (prediction.probabilities, prediction.scores):
            check_same_rows(columns, "y_proba", rows)
        prediction = self._sorted_out(target, prediction)
        values = (
            None if prediction.values is None else as_cells(prediction.values, self._name, rows)
        )
        task = self._declared_task()
        if task is None:
            is_bare = prediction.probabilities is None and prediction.scores is None
            task = _guess(target, values) if is_bare and values is not None else "classification"

        if task == "regression":
            actual, predicted = self._numbers(target, values, prediction)
            kept = _some(np.isfinite(actual) & np.isfinite(predicted))
            measured = self._regression(
                _of(actual, kept),
                _of(predicted, kept),
                None if exposure is None else _of(exposure, kept),
                interval and interval.of_rows(kept).checked(),
            )
            target = pd.Series(actual, rows, name=target.name, copy=False)
        else:
            if interval or (self.objective and self.objective.kind == "pinball"):
                raise ValueError(
                    "interval= and quantile= are for a regression, and this is a classifier."
                )
            labels = self._labels(target, values, prediction)
            kept = _some(labels.is_complete)
            labels = labels.take(kept)
            positive = labels.positive
            measured = Multiclass.of(labels) if positive is None else Binary.of(labels, positive)
        return (
            kept,
            target,
            Errors.of(
                measured, loss_of_rows(self.loss, kept), None if weights is None else weights[kept]
            ),
        )

    def _regression(
        self, actual: Floats, predicted: Floats, exposure: Floats | None, interval: Interval | None
    ) -> Task:
        objective = self.objective or guessed_objective(actual, predicted, exposure)
        is_named = self.loss in ("poisson", "gamma", "tweedie")
        if reason := why_no_deviance(objective, actual):
            if is_named:
                raise ValueError(reason)
            objective = SQUARED_ERROR
        if self.is_users and self.task is None and objective.kind != "pinball":
            code_checks.check_codes(actual, predicted)
            scale_checks.check_scale(
                actual, predicted, is_regressor=self._declared_task() is not None
            )
        return regression_task(actual, predicted, objective, interval, exposure)

    @property
    def _name(self) -> str:
        return "The model's prediction" if self.model else "y_pred"

    def _sorted_out(self, target: "pd.Series[Any]", prediction: Prediction) -> Prediction:
        """A `predict` that gives a column for each class has given probabilities or scores."""
        shape: tuple[int, ...] = getattr(prediction.values, "shape", ())
        task = self._declared_task()
        if isinstance(prediction.values, list | tuple) and len(prediction.values):
            shape = (len(prediction.values), *np.shape(prediction.values[0]))
        if len(shape) != 2 or shape[1] < 2 or shape[0] != len(target) or task == "regression":
            return prediction
        is_numeric = np.asarray(prediction.values[:1]).dtype.kind in "iufO"
        if (
            not is_numeric
            or prediction.probabilities is not None
            or not _may_be_classes(target, shape[1])
        ):
            return prediction
        check_same_rows(prediction.values, self._name, target.index)
        columns = ClassColumns.of(prediction.values, len(target))
        if columns.are_probabilities:
            return Prediction(None, prediction.values)
        if (
            columns.matrix.max() <= 0
            and ClassColumns(np.exp(columns.matrix), None).are_probabilities
        ):
            return Prediction(None, pd.DataFrame(np.exp(columns.matrix), columns=columns.names))
        if task is None:
            raise ValueError(
                f"{self._name} has {shape[1]} columns that are not probabilities. If they are a "
                "score for each class, apply softmax or pass task='classification'. For several "
                "outputs, explore one at a time: from_predictions(X, y[:, 0], y_pred[:, 0])."
            )
        return Prediction(None, scores=prediction.values)

    def _numbers(
        self, target: "pd.Series[Any]", values: "pd.Series[Any] | None", prediction: Prediction
    ) -> tuple[Floats, Floats]:
        rows = len(target)
        if values is None:
            # A binary model's probability, as a number.
            given = (
                prediction.scores if prediction.probabilities is None else prediction.probabilities
            )
            values = pd.Series(ClassColumns.of(given, rows).matrix[:, -1])
        elif self.task is None and _are_margins(target, values) and target.dtype.kind not in "biuf":
            raise scale_checks.margins_error(values.to_numpy(float, na_value=np.nan))
        return as_numbers(target, "y", rows), as_numbers(values, self._name, rows)

    def _labels(
        self, target: "pd.Series[Any]", values: "pd.Series[Any] | None", prediction: Prediction
    ) -> Labels:
        probabilities = prediction.probabilities
        scores = prediction.scores
        classes = self._classes
        if values is not None and probabilities is None and scores is None:
            if _are_probabilities(target, values, classes):
                probabilities = values
                values = None
            elif _are_margins(target, values, classes):
                if not values.min() < 0 < values.max() and self.is_users:
                    raise scale_checks.margins_error(values.to_numpy(float, na_value=np.nan))
                scores = values
                values = None
        if values is not None and holds_fractions(values) and not values.isin(target).any():
            raise ValueError(
                f"{self._name} holds fractions, but y holds classes. Pass labels as y_pred, and "
                "probabilities as y_proba=."
            )
        given = scores if probabilities is None else probabilities
        fitted = self.model
        columns = None if given is None else ClassColumns.of(given, len(target))
        labels = read_labels(
            target,
            values,
            columns,
            classes,
            self.pos_label,
            are_scores=probabilities is None and scores is not None,
            fitted_classes=fitted.classes if fitted else None,
        )
        if self.is_users:
            code_checks.check_labels(
                labels, has_own_labels=values is not None, is_from_a_model=bool(self.model)
            )
        return labels


def _of(values: Floats, kept: Mask) -> Floats:
    return values if kept.all() else values[kept]


def _some(kept: Mask) -> Mask:
    if not kept.any():
        raise ValueError(
            "Every row has a missing or infinite target or prediction, so there is no error to "
            "explore. Check y and the model's predictions."
        )
    return kept


def _two_classes(target: "pd.Series[Any]", classes: Any) -> set[Any] | None:
    if classes is None and target.iloc[:100].nunique() > 2:
        return None
    labels = set(target.dropna().unique() if classes is None else classes)
    return labels if len(labels) == 2 else None


def _are_probabilities(
    target: "pd.Series[Any]", values: "pd.Series[Any]", classes: Any = None
) -> bool:
    if values.dtype.kind != "f" or not (labels := _two_classes(target, classes)):
        return False
    if not (0 <= values.min() <= values.max() <= 1 and holds_fractions(values)):
        return False
    # Predictions that lie between two amounts, such as 0 and 5, may estimate their mean.
    is_numeric = target.dtype.kind in "iuf" and classes is None
    return not is_numeric or labels in ({0, 1}, {-1, 1}) or min(labels) >= 1


def _are_margins(target: "pd.Series[Any]", values: "pd.Series[Any]", classes: Any = None) -> bool:
    if values.dtype.kind != "f" or not _two_classes(target, classes):
        return False
    return holds_fractions(values) and not values.isin(target).all()


def _may_be_classes(target: "pd.Series[Any]", most: int) -> bool:
    """Allowing for a label or two that the model never saw."""
    return not holds_fractions(target) and target.nunique() <= most + 2


def _task_of_words(cells: "pd.Series[Any]") -> TaskName:
    """Numbers in another spelling, such as 1,200, are refused as numbers, not taken for classes."""
    values = read(cells)
    is_labels = isinstance(values, Levels) and not (
        values.remark and len(values.levels) > _MOST_GUESSED_CLASSES
    )
    return "classification" if is_labels else "regression"


def _guess(target: "pd.Series[Any]", values: "pd.Series[Any]") -> TaskName:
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
        label % 1 == 0 for label in labels
    )
    return "classification" if is_few and set(values.dropna().unique()) <= labels else "regression"
