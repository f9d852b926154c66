"""A classifier's counts and headline figures, on any rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats, ratio
from errorexplorer._utils.parallel import by_row, parallel_map
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.sums import WEIGHT, mean_of, sums_by
from errorexplorer.engine.metrics.auc import roc_area, roc_area_once
from errorexplorer.engine.metrics.curves import (
    MOST_KEPT_EVENTS,
    class_event,
    labels_of,
    new_class_event,
)
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.errors import Errors, brier_scores, log_losses
from errorexplorer.tasks.outputs.labels import Labels

# Up to this many classes one pass fills the whole matrix.
_FEW_CLASSES = 256


@dataclass(frozen=True)
class ClassTotals:
    """Weighted, for each class."""

    hits: Floats
    actual: Floats
    predicted: Floats

    @property
    def precision(self) -> Floats:
        return ratio(self.hits, self.predicted)

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.actual)

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.hits, self.actual + self.predicted)


@remember()
def _cells(errors: Errors) -> Array:
    labels = labels_of(errors)
    count = len(labels.classes)
    return by_row(
        lambda actual, predicted: actual * count + predicted,
        labels.actual,
        labels.predicted,
        dtype=np.min_scalar_type(count * count),
    )


@remember()
def confusion(rows: Subset) -> Array:
    count = len(labels_of(rows.errors).classes)
    return sums_by(rows, _cells(rows.errors), count * count, WEIGHT).reshape(count, count)


@remember()
def class_totals(rows: Subset) -> ClassTotals:
    labels = labels_of(rows.errors)
    if len(labels.classes) <= _FEW_CLASSES:
        matrix = confusion(rows).astype(np.float64)
        return ClassTotals(np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0))
    actual, predicted = rows.take(labels.actual), rows.take(labels.predicted)
    sums = (
        (actual, rows.weigh(1.0 * (actual == predicted))),
        (actual, rows.weights),
        (predicted, rows.weights),
    )
    return ClassTotals(
        *(
            np.bincount(codes, weights, len(labels.classes)).astype(np.float64)
            for codes, weights in sums
        )
    )


def _averaged(name: str) -> Callable[[Subset], float]:
    """The positive class's. Beyond two, the mean over the classes that occur or are predicted."""

    def formula(rows: Subset) -> float:
        totals, positive = class_totals(rows), labels_of(rows.errors).positive
        figures = getattr(totals, name)
        if positive is not None:
            return float(figures[positive])
        return float(np.nan_to_num(figures[totals.actual + totals.predicted > 0]).mean())

    return formula


@remember()
def _auc(rows: Subset) -> float:
    """Beyond two classes: the mean, over those that occur, of each against the rest."""
    labels = labels_of(rows.errors)
    if rows.unthresholded is not None:
        return _auc(rows.unthresholded)
    present = np.flatnonzero(class_totals(rows).actual).tolist()
    if labels.ranking is None or len(present) < 2:
        return math.nan
    if labels.positive is not None:
        return roc_area(rows, class_event(rows.record.origin, labels.positive))
    event = class_event if len(present) <= MOST_KEPT_EVENTS else new_class_event
    areas = parallel_map(
        lambda code: roc_area_once(rows, event(rows.record.origin, code)), present, len(rows)
    )
    return float(np.mean(areas))


@remember(last=2)
def _row_scores(errors: Errors, score: Callable[[Labels], Floats]) -> Floats:
    return score(labels_of(errors))


def _mean_score(score: Callable[[Labels], Floats]) -> Callable[[Subset], float]:
    def formula(rows: Subset) -> float:
        if not rows.errors.has_probabilities:
            return math.nan
        return mean_of(rows, _row_scores(rows.record.origin.errors, score))

    return formula


FORMULAS: dict[str, Callable[[Subset], float]] = {
    "accuracy": lambda rows: float(class_totals(rows).hits.sum()) / rows.weight,
    "precision": _averaged("precision"),
    "recall": _averaged("recall"),
    "f1": _averaged("f1"),
    "auc": _auc,
    "brier": _mean_score(brier_scores),
    "log_loss": _mean_score(log_losses),
}


def base_rate(rows: Subset) -> float:
    """The positive class's share; NaN beyond two classes."""
    positive = labels_of(rows.errors).positive
    return (
        math.nan
        if positive is None or not rows.weight
        else float(class_totals(rows).actual[positive]) / rows.weight
    )


def confusion_table(rows: Subset) -> pd.DataFrame:
    classes = labels_of(rows.errors).classes
    return pd.DataFrame(
        confusion(rows).copy(), classes.rename("actual"), classes.rename("predicted")
    )


def class_table(rows: Subset) -> pd.DataFrame:
    labels, totals = labels_of(rows.errors), class_totals(rows)
    support = (
        totals.actual.astype(int)
        if rows.weights is None
        else np.bincount(rows.take(labels.actual), minlength=len(labels.classes))
    )
    figures = {
        "precision": totals.precision,
        "recall": totals.recall,
        "f1": totals.f1,
        "support": support,
    }
    return pd.DataFrame(figures, labels.classes.rename("class"))
