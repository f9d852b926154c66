"""The one immutable value that the engine works on."""

import difflib
import weakref
from collections import Counter, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Mask, Positions
from errorexplorer._utils.results import forget
from errorexplorer.data.columns import (
    Column,
    MadeFrom,
    Reference,
    columns_of,
    holds_dates,
    kept_columns,
    name_of,
    unlisted,
)
from errorexplorer.data.one_hot import fold, folded_columns
from errorexplorer.data.tables import Table, as_extra, check_width
from errorexplorer.models import Model, Prediction, Task
from errorexplorer.record.outcome_columns import OutcomeColumns
from errorexplorer.tasks.derived import EXPORTED, derived_columns
from errorexplorer.tasks.errors import Errors
from errorexplorer.tasks.inference import Judge

_THRESHOLDS_REMEMBERED = 2


@dataclass(frozen=True, eq=False)
class Training:
    table: Table
    target: "pd.Series[Any]"


@dataclass(frozen=True, eq=False)
class Source:
    """What the user passed, with the rows left out."""

    model: Model | None
    table: Table
    target: "pd.Series[Any]"
    training: Training | None
    in_sample: bool | None
    weights: Floats | None
    """`sample_weight`, on the user's own scale."""
    weights_label: Hashable | None = None
    """The column of X that holds them, if one does."""
    groups: "pd.Series[Any] | None" = None
    model_inputs: tuple[Hashable, ...] = ()
    """The columns that the model said it was fitted on."""


@dataclass(frozen=True, eq=False)
class Record:
    """Every array has one entry for each row kept, in the user's order."""

    source: Source
    kept: Mask
    """Which rows of `table` have a finite target and prediction."""
    errors: Errors
    features: tuple[Column, ...]
    """The columns of X, then the extra ones."""
    derived: dict[str, Column]
    random_state: int
    groups: Column | None
    """Rows that share a value are not independent."""
    declared_time: Column | None
    is_ordered: bool = True
    """False where the user has said that the rows have no order."""
    unthresholded: "Record | None" = None

    def __len__(self) -> int:
        return len(self.errors)

    @property
    def origin(self) -> "Record":
        """With the model's own labels. What no threshold changes is worked out once, on this."""
        return self.unthresholded or self

    @property
    def table(self) -> pd.DataFrame:
        return self.source.table.frame

    @property
    def model_name(self) -> str:
        return self.source.model.name if self.source.model else "Predictions"

    @property
    def level(self) -> Column:
        """The finest form of the prediction."""
        return self.ranked or self.derived["predicted"]

    @property
    def ranked(self) -> Column | None:
        """A classifier's probability or score."""
        return self.derived.get("probability") or self.derived.get("score")

    def predicted_by(self, model: Model, at: Positions) -> "Record":
        return self.with_predictions(
            model.predict(self.source.table, self.kept_positions[at]), at, model
        )

    def with_predictions(
        self,
        prediction: Prediction,
        at: Positions,
        model: Model | None = None,
        *,
        is_users: bool = False,
    ) -> "Record":
        """The rows `at` with other predictions, by the same loss and weights, and no features."""
        rows, errors, labels = self.kept_positions[at], self.errors, self.errors.labels
        task: Task = "classification" if labels else "regression"
        classes = labels.classes[: labels.known].tolist() if labels else None
        request = Judge(model, classes, task, errors.loss_option, errors.positive_label, is_users)
        weights = None if errors.weights is None else errors.weights[at]
        kept, _, theirs = request.measure(self.source.target.iloc[rows], prediction, weights)
        judged = np.zeros(len(self.kept), dtype=bool)
        judged[rows[kept]] = True
        other = Record(
            replace(self.source, model=model),
            judged,
            theirs,
            (),
            derived_columns(theirs),
            self.random_state,
            None,
            None,
        )
        return other.at_threshold_of(self)

    def at_threshold_of(self, other: "Record") -> "Record":
        """Where that applies here: one model's scores are not on the scale of another's."""
        is_same_model = self.source.model is other.source.model
        applies = is_same_model or (
            self.errors.has_probabilities and other.errors.has_probabilities
        )
        return self.with_threshold(other.errors.threshold if applies and self.ranked else None)

    def with_threshold(self, threshold: float | None) -> "Record":
        origin, labels = self.origin, self.origin.errors.labels
        if threshold is None:
            return origin
        if labels is None or not labels.takes_threshold:
            raise ValueError(
                "A threshold needs a classifier with two classes, and probabilities or scores."
            )
        given: object = threshold
        is_number = isinstance(given, int | float | np.number) and not isinstance(given, bool)
        if labels.scores is not None and not (is_number and np.isfinite(threshold)):
            raise ValueError(f"threshold is {threshold!r}, but must be a finite score, or None.")
        if labels.scores is None and not (is_number and 0 <= threshold <= 1):
            raise ValueError(
                f"threshold is {threshold!r}, but must be a number from 0 to 1, or None."
            )
        is_positive = origin.level.numbers.data >= threshold
        predicted = (is_positive if labels.positive else ~is_positive).astype(np.intp)
        errors = origin.errors.relabelled(
            replace(labels, predicted=predicted, threshold=float(threshold))
        )
        unmoved = {key: origin.derived[key] for key in ("actual", labels.ranked_by, "row")}
        moved = replace(
            origin, errors=errors, derived=derived_columns(errors) | unmoved, unthresholded=origin
        )
        # A slider makes many of these, and each holds columns of its own.
        recent = origin._thresholded
        recent.append(weakref.ref(moved))
        if len(recent) > _THRESHOLDS_REMEMBERED and (old := recent.popleft()()):
            forget(old, old.errors, *(old.derived[key] for key in old.derived.keys() - unmoved))
        return moved

    @cached_property
    def _thresholded(self) -> "deque[weakref.ref[Record]]":
        return deque()

    @cached_property
    def left_out(self) -> int:
        return len(self.kept) - len(self)

    @cached_property
    def kept_positions(self) -> Positions:
        return np.flatnonzero(self.kept)

    @cached_property
    def index(self) -> pd.Index:
        return self.table.index[self.kept] if self.left_out else self.table.index

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """All that can be an axis. A column added later leaves the others in their places."""
        time = [self.time] if self.time and self.time.reference is None else []
        return (*self.derived.values(), *time, *self.folded, *self.features)

    @cached_property
    def folded(self) -> list[Column]:
        """Features that X holds as one-hot columns."""
        if self.unthresholded:
            return self.origin.folded
        return folded_columns([column for column in self.features if column.role == "feature"])

    @cached_property
    def sliceable(self) -> tuple[Column, ...]:
        """The features, with each set of one-hot columns as one."""
        whole = {part: column for column in self.folded for part in column.parts}
        return tuple(dict.fromkeys(whole.get(column, column) for column in self.features))

    @cached_property
    def time(self) -> Column | None:
        """What orders the rows in time: as declared, else the only date column or index."""
        if self.declared_time or self.unthresholded:
            return self.declared_time or self.origin.time
        if not self.is_ordered:
            return None
        dates = [column for column in self.features if holds_dates(column)]
        if isinstance(self.index, pd.DatetimeIndex | pd.PeriodIndex):
            dates.append(unlisted(str(self.index.name or "date"), self.index.to_series()))
        return dates[0] if len(dates) == 1 else None

    @cached_property
    def explanatory(self) -> tuple[Column, ...]:
        """The columns that may explain an error: no identifier, no group id, no outcome."""
        return tuple(
            column
            for column in self.sliceable
            if not (column is self.groups or column.is_identifier or self.made_from(column))
        )

    @cached_property
    def _outcome_columns(self) -> OutcomeColumns:
        inputs = set(self.source.model_inputs)
        used = [each for each in self.features if each.role == "feature" and each.label in inputs]
        used += [column for column in self.folded if column.parts[0] in used]
        return OutcomeColumns(self.errors, self.features, used)

    def made_from(self, column: Column) -> MadeFrom | None:
        """For a user's column that only repeats the target, the error or the prediction."""
        return self.origin._outcome_columns.made_from(column)

    def is_outcome(self, column: Column) -> bool:
        """Whether choosing rows by it is choosing them by their error."""
        return column.role == "outcome" or self.made_from(column) in ("target", "error")

    def check_unedited(self, columns: Iterable[Column] | None = None) -> None:
        """Raises if the user has overwritten these columns, or any, in a table that is shared."""
        if self.source.table.checksums:
            places = None if columns is None else self._places_of(columns)
            self.source.table.check_unedited(places)
        if columns is None and self.source.training:
            self.source.training.table.check_unedited()

    def _places_of(self, columns: Iterable[Column]) -> list[int]:
        """A one-hot feature is read from its parts."""
        read = (part for column in columns for part in column.parts or [column])
        return [self._places[column] for column in read if column in self._places]

    @cached_property
    def _places(self) -> dict[Column, int]:
        return {column: at for at, column in enumerate(self.features)}

    def exported(self, key: str, rows: Positions | slice) -> Any:
        """One of our columns in an export, with labels as the user gave them."""
        labels = self.errors.labels
        if labels and key in ("actual", "predicted"):
            return labels.classes.take(getattr(labels, key)[rows])
        return self.derived[key].numbers.data[rows]

    @cached_property
    def export_names(self) -> dict[str, str]:
        """Our columns' names in an export: each steps aside for a user's column."""
        taken = {column.title for column in self.features}
        names = {}
        for key in filter(self.derived.__contains__, EXPORTED):
            names[key] = key
            while names[key] in taken:
                names[key] += "_"
        return names

    def title(self, column: Column) -> str:
        if column.cells is None:
            return self.export_names.get(column.title, column.title)
        return column.title

    def widen(self, mask: Mask) -> Mask:
        """From one entry for each row kept to one for each row of X."""
        if not self.left_out:
            return mask.copy()
        wide = np.zeros(len(self.kept), dtype=bool)
        wide[self.kept] = mask
        return wide

    @cached_property
    def _by_reference(self) -> dict[Hashable, Column]:
        return {
            _as_key(each.reference): each for each in self.columns if each.reference is not None
        }

    def resolve(self, reference: Reference) -> Column:
        """The column that a stored selection names."""
        wanted: Any = reference
        if isinstance(reference, dict) and "name" in wanted and not wanted.get("occurrence"):
            wanted = wanted["name"]
        if column := self._by_reference.get(_as_key(wanted)):
            return column
        if isinstance(wanted, dict) and "one_hot" in wanted:
            if column := fold([self.resolve(name) for name in wanted["one_hot"]]):
                return column
            raise ValueError(f"The columns {wanted['one_hot']} are not one-hot here.")
        if isinstance(wanted, str) and wanted in self.derived:
            raise ValueError(
                f"X has no column {wanted!r}. Write ours as {{'derived': {wanted!r}}}."
            )
        raise self._unknown(wanted)

    def find(self, name: Hashable | Reference) -> Column:
        """The column that a Python caller means: a label, one of ours, or a position."""
        if isinstance(name, dict):
            return self.resolve(name)
        for column in (*self.features, *self.folded):
            if column.title == name_of(name):
                return column
        for key, column in self.derived.items():
            if name == self.export_names.get(key, key):
                return column
        if isinstance(name, int | np.integer) and 0 <= name < len(self.features):
            return self.features[name]
        raise self._unknown(name)

    def _unknown(self, name: object) -> ValueError:
        titles = [column.title for column in self.features]
        close = difflib.get_close_matches(str(name), titles, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"There are: {text.listing(titles, 12)}."
        return ValueError(f"There is no column {name!r}. {hint}")

    def with_column(self, name: Hashable, cells: object) -> "Record":
        """With one more extra column, or with new values for the extra column of that name."""
        if self.unthresholded and self.errors.labels:
            return self.origin.with_column(name, cells).with_threshold(self.errors.labels.threshold)
        check_width(len(self.features) + 1, "The table")
        frame = as_extra({name: cells}, self.table.index)
        (added,) = columns_of(kept_columns(frame, self.kept), "extra", Counter(), {})
        features = list(self.features)
        titles = [column.title for column in features]
        at = titles.index(added.title) if added.title in titles else len(features)
        if at < len(features) and features[at].role == "feature":
            raise ValueError(f"X already has a column {name!r}. Give the new one another name.")
        features[at : at + 1] = [added]
        return replace(self, features=tuple(features))


def _as_key(reference: Reference) -> Hashable:
    return repr(sorted(reference.items())).encode() if isinstance(reference, dict) else reference
