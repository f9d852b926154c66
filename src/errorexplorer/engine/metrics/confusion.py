"""A classifier's counts by actual and predicted class, on any rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats, ratio
from errorexplorer._utils.parallel import by_row
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.sums import WEIGHT, sums_by
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.classification import labels_of
from errorexplorer.tasks.row_errors import Errors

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


def confusion_table(rows: Subset) -> pd.DataFrame:
    classes = labels_of(rows.errors).classes
    return pd.DataFrame(
        confusion(rows).copy(), classes.rename("actual"), classes.rename("predicted")
    )


def class_table(rows: Subset) -> pd.DataFrame:
    labels = labels_of(rows.errors)
    totals = class_totals(rows)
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
