"""ROC, precision-recall, gains and Lorenz curves: the outcomes in the order of the predictions."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, ratio
from errorexplorer._utils.results import ResultOwner, remember
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.classification import labels_of
from errorexplorer.tasks.losses import Costs

MOST_KEPT_EVENTS = 12


@dataclass(frozen=True, eq=False)
class Event(ResultOwner):
    happened: Array
    """Whether it did or, for a count, how often."""
    column: Column
    """Its probability, score or rate."""

    @cached_property
    def order(self) -> Array:
        """Most probable first."""
        return np.argsort(self.column.numbers.data)[::-1].astype(np.int32)

    @cached_property
    def in_order(self) -> tuple[Floats, Array]:
        return self.column.numbers.data.take(self.order), self.happened.take(self.order)

    @cached_property
    def ranks(self) -> Array:
        """Each row's place in `order`."""
        ranks = np.empty(len(self.order), dtype=np.int32)
        ranks[self.order] = np.arange(len(ranks), dtype=np.int32)
        return ranks


@dataclass(frozen=True)
class Curve:
    """The weight of the rows at or above each distinct probability, highest first."""

    thresholds: Floats
    true_positives: Array
    false_positives: Array

    @property
    def recall(self) -> Floats:
        return np.asarray(self.true_positives / (self.true_positives[-1:].sum() or np.nan))

    @property
    def false_positive_rate(self) -> Floats:
        return np.asarray(self.false_positives / (self.false_positives[-1:].sum() or np.nan))

    @property
    def precision(self) -> Floats:
        return ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def share_called(self) -> Floats:
        weight = self.true_positives + self.false_positives
        return np.asarray(weight / (weight[-1:].sum() or np.nan))

    @property
    def lift(self) -> Floats:
        return ratio(self.recall, self.share_called)

    @property
    def gini(self) -> float:
        if not len(self.thresholds):
            return math.nan
        return float(2 * np.trapezoid(np.r_[0, self.recall], np.r_[0, self.share_called]) - 1)

    @property
    def average_precision(self) -> float:
        if not self.true_positives[-1:].any():
            return math.nan
        return float((np.diff(self.recall, prepend=0) * np.nan_to_num(self.precision)).sum())


def event_of(record: Record, label: Any = None) -> Event:
    """`label` against the rest. By default the positive class or, among several, being right."""
    if record.task.has_rates and label is None:
        return _default_event(record)
    labels = labels_of(record.errors)
    if labels.ranking is None:
        raise ValueError(f"This needs probabilities or scores. {no_probabilities(record)}")
    if label is None:
        return _default_event(record)
    if label not in labels.classes.tolist():
        known = text.listing([repr(name) for name in labels.classes], 8)
        raise ValueError(f"There is no class {label!r}. The classes are {known}.")
    return class_event(record, labels.classes.tolist().index(label))


def no_probabilities(record: Record) -> str:
    if record.model is None:
        return "Pass them as y_proba=."
    return f"{record.model_name} has no predict_proba; CalibratedClassifierCV would give it one."


@depends_on("predictions")
def _default_event(record: Record) -> Event:
    return Event(
        record.errors.actual if record.task.has_rates else record.errors.actual == 1, record.level
    )


@depends_on("predictions", last=MOST_KEPT_EVENTS)
def class_event(record: Record, code: int) -> Event:
    return new_class_event(record, code)


def new_class_event(record: Record, code: int) -> Event:
    labels = labels_of(record.errors)
    if code == labels.positive:
        return _default_event(record)
    column = numbers_column(
        f"{labels.ranked_by} of {labels.name(code)}", lambda: labels.output_for(code), "prediction"
    )
    return Event(labels.actual == code, column)


@remember(last=2)
def curve_of(rows: Subset, event: Event, costs: Costs | None = None) -> Curve:
    """With `costs`, each row counts as what a mistake on it would cost."""
    chances, happened = event.in_order
    at = slice(None) if rows.mask is None else np.sort(rows.take(event.ranks)).astype(np.intp)
    chances = chances[at]
    hits = happened[at]
    ends = np.flatnonzero(np.append(chances[1:] != chances[:-1], len(chances) > 0))
    if rows.errors.weights is None and costs is None:
        reached = hits.cumsum()[ends]
        return Curve(chances[ends], reached, ends + 1 - reached)
    order = event.order[at]
    weights = 1.0 if rows.errors.weights is None else rows.errors.weights[order]
    own = costs.of_rows(order) if costs else Costs(1, 1)
    sides = hits * weights * own.false_negative, (1.0 - hits) * weights * own.false_positive
    return Curve(chances[ends], *(side.cumsum()[ends] for side in sides))


def curve_table(rows: Subset, event: Event) -> pd.DataFrame:
    curve = curve_of(rows, event)
    if rows.task.has_rates:
        columns = {"share_of_rows": curve.share_called, "share_of_actual": curve.recall}
    else:
        columns = {
            "false_positive_rate": curve.false_positive_rate,
            "recall": curve.recall,
            "precision": curve.precision,
            "share_of_rows": curve.share_called,
        }
    return pd.DataFrame({"threshold": curve.thresholds, **columns, "lift": curve.lift})
