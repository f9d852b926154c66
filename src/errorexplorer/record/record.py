"""The one immutable value that the engine works on, and the owner of its results."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Literal

import numpy as np

from errorexplorer._utils.arrays import Positions
from errorexplorer._utils.results import OfOwner, Rest, Result, ResultOwner, remember
from errorexplorer.data.columns import Column, MadeFrom, derived_column, keyed
from errorexplorer.data.dataset import Dataset
from errorexplorer.data.values import Style
from errorexplorer.models.base import Model, Prediction
from errorexplorer.models.out_of_fold import Folds, OutOfFold
from errorexplorer.models.training_traces.verdict import Seen
from errorexplorer.record.catalog import Catalog
from errorexplorer.record.outcome_columns import OutcomeColumns
from errorexplorer.tasks.detect_task import Judge
from errorexplorer.tasks.losses import PERCENT
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.task import Task

Basis = Literal["predictions", "columns"]


@dataclass(frozen=True, eq=False)
class Record(ResultOwner):
    """A model's errors on a dataset. Every array has one entry for each row kept.

    Adding a column or setting a threshold makes a new Record, whose `parent` is the one without.
    """

    data: Dataset
    errors: Errors
    model: Model | None = None
    model_inputs: tuple[Hashable, ...] = ()
    """The columns that the model said it was fitted on."""
    declared_in_sample: bool | None = None
    parent: "Record | None" = None
    seen: Seen | None = None
    """How many of the rows the model's own traces show that it was fitted on."""
    yardsticks: dict[str, Any] = field(default_factory=dict)
    """The options that say how the model is judged, for a cross-validation by the same."""

    def __len__(self) -> int:
        return len(self.errors)

    @property
    def task(self) -> Task:
        return self.errors.task

    @property
    def folds(self) -> Folds | None:
        """Where these are out-of-fold errors."""
        model = self.model
        return model.folds if isinstance(model, OutOfFold) and not model.is_in_fold else None

    @property
    def is_seen_by_a_flexible_model(self) -> bool:
        """By the model's own traces alone."""
        return bool(self.model and self.model.is_flexible and self.seen and self.seen.is_most)

    @property
    def model_name(self) -> str:
        return self.model.name if self.model else "Predictions"

    @property
    def unthresholded(self) -> "Record":
        """With the model's own labels."""
        return self.parent if self.parent and self.task.threshold is not None else self

    @property
    def as_scored(self) -> "Record":
        """With no threshold, unless the scoring rule counts labels."""
        return self if self.errors.is_scored_by_loss else self.unthresholded

    @property
    def as_built(self) -> "Record":
        """With no threshold and no added column."""
        return self.parent.as_built if self.parent else self

    @cached_property
    def derived(self) -> dict[str, Column]:
        """The columns that follow from the errors."""
        errors = self.errors
        if self.parent and self.parent.errors is errors:
            return self.parent.derived
        style: Style = "percent" if errors.loss_kind == PERCENT else "plain"
        columns = self.task.columns() | keyed(
            derived_column("loss", lambda: errors.loss, style=style),
            derived_column("row", lambda: np.arange(len(errors)), "order", title="row order"),
        )
        if self.folds:
            numbers = self.folds.of_row[self.data.kept]
            columns |= keyed(derived_column("fold", lambda: numbers, "order"))
        if self.parent:
            unmoved = ("actual", self.task.level_key, "row")
            columns |= {key: self.parent.derived[key] for key in unmoved}
        return columns

    @property
    def level(self) -> Column:
        """The finest form of the prediction."""
        return self.derived[self.task.level_key]

    @cached_property
    def columns(self) -> Catalog:
        return Catalog(self.data, self.derived)

    @cached_property
    def explanatory(self) -> tuple[Column, ...]:
        """The columns that may explain an error: no identifier, no group id, no outcome."""
        return tuple(
            column
            for column in self.data.sliceable
            if not (column is self.data.groups or column.is_identifier or self.made_from(column))
        )

    def made_from(self, column: Column) -> MadeFrom | None:
        """For a user's column that only repeats the target, the error or the prediction."""
        return _outcome_columns(self).made_from(column)

    def is_outcome(self, column: Column) -> bool:
        """Whether choosing rows by it is choosing them by their error."""
        return column.role == "outcome" or self.made_from(column) in ("target", "error")

    def with_column(self, name: Hashable, cells: object) -> "Record":
        """With one more extra column, or with new values for the extra column of that name."""
        data = self.data.with_column(name, cells)
        wider = replace(self.as_built, data=data, parent=self.as_built)
        return wider.with_threshold(self.task.threshold)

    def with_threshold(self, threshold: float | None) -> "Record":
        parent = self.unthresholded
        if threshold is None:
            return parent
        return replace(parent, errors=parent.errors.with_threshold(threshold), parent=parent)

    def at_threshold_of(self, other: "Record") -> "Record":
        """Where that applies here: one model's scores are not on the scale of another's."""
        is_comparable = self.model is other.model or (
            self.task.has_probabilities and other.task.has_probabilities
        )
        applies = is_comparable and self.task.has_ranking
        return self.with_threshold(other.task.threshold if applies else None)

    def predicted_by(self, model: Model, at: Positions) -> "Record":
        prediction = model.predict(self.data.table, self.data.kept_positions[at])
        return self.with_predictions(prediction, at, model)

    def with_predictions(
        self,
        prediction: Prediction,
        at: Positions,
        model: Model | None = None,
        *,
        is_users: bool = False,
    ) -> "Record":
        """The rows `at` with other predictions, by the same loss and weights."""
        rows = self.data.kept_positions[at]
        weights = None if self.errors.weights is None else self.errors.weights[at]
        judge = Judge.like(self.errors, model, at, is_users=is_users)
        is_finite, _, errors = judge.measure(self.data.target.iloc[rows], prediction, weights)
        errors = replace(errors, own_metrics=self.errors.own_metrics)
        kept = np.zeros(len(self.data.kept), dtype=bool)
        kept[rows[is_finite]] = True
        return Record(replace(self.as_built.data, kept=kept), errors, model).at_threshold_of(self)


def depends_on(
    basis: Basis, last: int = 1
) -> Callable[[OfOwner[Record, Rest, Result]], OfOwner[Record, Rest, Result]]:
    """As `remember`, for a function of a Record that no threshold changes.

    It is called with, and kept on, the least Record that decides it: for "columns" the one with no
    threshold, and for "predictions" the one with no added column either.
    """

    def decorate(compute: OfOwner[Record, Rest, Result]) -> OfOwner[Record, Rest, Result]:
        remembered = remember(last)(compute)

        @wraps(compute)
        def shared(record: Record, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Result:
            owner = record.unthresholded if basis == "columns" else record.as_built
            return remembered(owner, *args, **kwargs)

        return shared

    return decorate


@depends_on("columns")
def _outcome_columns(record: Record) -> OutcomeColumns:
    data = record.data
    inputs = set(record.model_inputs)
    used = [
        column for column in data.features if column.role == "feature" and column.label in inputs
    ]
    used += [column for column in data.folded if column.parts[0] in used]
    return OutcomeColumns(record.errors, data.features, used)
