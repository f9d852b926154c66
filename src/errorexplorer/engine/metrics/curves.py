"""ROC, precision-recall and calibration: one event against its probability or score."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask, ratio
from errorexplorer._utils.results import ResultOwner, remember
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import Binning, bin_column
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.stored import Clauses
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.classification import classification_of, labels_of

MOST_KEPT_EVENTS = 12


@dataclass(frozen=True, eq=False)
class Event(ResultOwner):
    happened: Mask
    column: Column
    """Its probability or score."""

    @cached_property
    def order(self) -> Array:
        """Most probable first."""
        return np.argsort(self.column.numbers.data)[::-1].astype(np.int32)

    @cached_property
    def in_order(self) -> tuple[Floats, Mask]:
        return self.column.numbers.data.take(self.order), self.happened.take(self.order)

    @cached_property
    def keys(self) -> Array:
        """Twice each row's place in `order`, plus 1 if the event happened."""
        ranks = np.empty(len(self.order), dtype=np.int32)
        ranks[self.order] = np.arange(len(ranks), dtype=np.int32)
        return np.asarray(2 * ranks + self.happened)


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
    def average_precision(self) -> float:
        if not self.true_positives[-1:].any():
            return math.nan
        return float((np.diff(self.recall, prepend=0) * np.nan_to_num(self.precision)).sum())


def event_of(record: Record, label: Any = None) -> Event:
    """`label` against the rest. By default the positive class or, among several, being right."""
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
    return Event(record.errors.actual == 1, record.level)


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
def curve_of(rows: Subset, event: Event) -> Curve:
    chances, happened = event.in_order
    at = slice(None) if rows.mask is None else (np.sort(rows.take(event.keys)) >> 1).astype(np.intp)
    chances = chances[at]
    happened = happened[at]
    ends = np.flatnonzero(np.append(chances[1:] != chances[:-1], len(chances) > 0))
    if rows.errors.weights is None:
        hits = happened.cumsum(dtype=np.int64)[ends]
        return Curve(chances[ends], hits, ends + 1 - hits)
    weights = rows.errors.weights[event.order[at]]
    return Curve(
        chances[ends], (weights * happened).cumsum()[ends], (weights * ~happened).cumsum()[ends]
    )


def curve_table(rows: Subset, event: Event) -> pd.DataFrame:
    curve = curve_of(rows, event)
    return pd.DataFrame(
        {
            "threshold": curve.thresholds,
            "false_positive_rate": curve.false_positive_rate,
            "recall": curve.recall,
            "precision": curve.precision,
        }
    )


def cheapest_threshold(rows: Subset, false_positive: float, false_negative: float) -> float:
    """The roundest threshold that gives the cheapest labels."""
    if not classification_of(rows.task).has_base_rate:
        raise ValueError("A threshold needs a classifier with two classes.")
    if not (
        0 <= false_positive < math.inf
        and 0 <= false_negative < math.inf
        and false_positive + false_negative
    ):
        raise ValueError("The costs must be finite and 0 or more, and not both 0.")
    event = event_of(rows.record)
    curve = curve_of(rows, event)
    if not len(curve.thresholds):
        return math.nan
    savings = false_negative * curve.true_positives - false_positive * curve.false_positives
    best = int(savings.argmax()) + 1 if savings.max() > 0 else 0
    highest, lowest = 1.0, -1.0
    if not rows.task.has_probabilities:
        highest, lowest = curve.thresholds[0] + 1, curve.thresholds[-1] - 1
    edges = np.concatenate([[highest], curve.thresholds, [lowest]]).tolist()
    return (
        float(event.column.numbers.roundest(edges[best + 1], edges[best]))
        if edges[best + 1] < edges[best]
        else 1.0
    )


@dataclass(frozen=True)
class Calibration:
    binning: Binning
    rows: Array
    weight: Floats
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats

    @property
    def error(self) -> float:
        """The mean gap between observed and predicted, by the bins' weight."""
        gaps = np.nan_to_num(np.abs(self.observed - self.predicted))
        return float(gaps @ self.weight / (self.weight.sum() or np.nan))

    def selection(self, record: Record, at: int) -> Clauses:
        column = self.binning.column
        if column.reference is not None:
            return [self.binning.clause({at})]
        label = f"{column.title}: {self.binning.bins[at].label}"
        return [store_rows(record, self.binning.codes == at, label, outcome=False)]


@remember(last=2)
def calibration_of(rows: Subset, event: Event) -> Calibration:
    binning = bin_column(event.column)
    stats = BinnedStats.of(rows, [binning])
    (observed,) = stats.means(event.happened, is_rate=True)
    (predicted,) = stats.averages(event.column.numbers.data)
    return Calibration(
        binning, observed.rows, observed.weight, predicted, observed.mean, *observed.interval()
    )


def calibration_table(rows: Subset, label: Any) -> pd.DataFrame:
    if not classification_of(rows.task).has_probabilities:
        raise ValueError(f"This needs probabilities. {no_probabilities(rows.record)}")
    if rows.on_outcome:
        raise ValueError(
            "These rows were chosen by their outcome, so their calibration has no meaning. Select "
            "by features or by the probability, with a query or a clause rather than a mask."
        )
    found = calibration_of(rows, event_of(rows.record, label))
    columns = {
        name: getattr(found, name) for name in ("rows", "predicted", "observed", "low", "high")
    }
    table = pd.DataFrame({"bin": [bar.label for bar in found.binning.bins], **columns})
    table["selection"] = pd.Series(
        [found.selection(rows.record, at) for at in table.index], dtype=object
    )
    return table[table["rows"] > 0].reset_index(drop=True)
