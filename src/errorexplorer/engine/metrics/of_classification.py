"""The metrics of a classifier."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.parallel import parallel_map
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.sums import Term
from errorexplorer.engine.metrics.auc import placements, roc_area
from errorexplorer.engine.metrics.confusion import class_totals
from errorexplorer.engine.metrics.curves import (
    MOST_KEPT_EVENTS,
    class_event,
    event_of,
    new_class_event,
)
from errorexplorer.engine.metrics.metric import Metric
from errorexplorer.engine.metrics.of_regression import RATIO
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.classification import Classification, classification_of, labels_of
from errorexplorer.tasks.losses import BRIER, LOG
from errorexplorer.tasks.row_errors import Errors

_PRECISION = "Of the rows predicted positive, or to be a class, the share that are."
_RECALL = "Of the positive rows, or of a class's, the share that are predicted so."
_F1 = "The harmonic mean of precision and recall; over several classes, their mean."
_AUC = "The chance that a positive row is ranked above a negative one."
_BASE_RATE = "The positive class's share of the rows."


def _is_right(errors: Errors) -> list[Term]:
    labels = labels_of(errors)
    return [Term(labels.actual == labels.predicted)]


def _accuracy(rows: Subset) -> float:
    return float(class_totals(rows).hits.sum()) / rows.weight


@remember()
def _outcomes(errors: Errors) -> list[Term]:
    """Whether each row is positive, is called positive, and both."""
    labels = labels_of(errors)
    is_event = labels.actual == labels.positive
    is_called = labels.predicted == labels.positive
    return [Term(is_event), Term(is_called), Term(is_event & is_called)]


def _of_positive(figure: str, rows: Subset) -> float:
    return float(getattr(class_totals(rows), figure)[labels_of(rows.errors).positive])


def _over_classes(figure: str, rows: Subset) -> float:
    """The mean over the classes that occur or are predicted."""
    totals = class_totals(rows)
    figures = getattr(totals, figure)[totals.actual + totals.predicted > 0]
    return float(np.nan_to_num(figures).mean())


@remember()
def _auc(rows: Subset) -> float:
    if rows.unthresholded is not None:
        return _auc(rows.unthresholded)
    return roc_area(rows, event_of(rows.record)) if rows.task.has_ranking else math.nan


def _mean_auc(rows: Subset) -> float:
    """Over the classes that occur, each against the rest."""
    present = np.flatnonzero(class_totals(rows).actual).tolist()
    if not rows.task.has_ranking or len(present) < 2:
        return math.nan
    event = class_event if len(present) <= MOST_KEPT_EVENTS else new_class_event

    def area(code: int) -> float:
        return roc_area(rows, event(rows.record, code), is_asked_again=False)

    return float(np.mean(parallel_map(area, present, len(rows))))


def _scored_by(score: Callable[[Classification], Floats], errors: Errors) -> list[Term]:
    return [Term(score(classification_of(errors.task)))] if errors.task.has_probabilities else []


_of_any = partial(Metric, family="classes")
_of_two = partial(Metric, family="two classes", terms=_outcomes, is_share=True, is_by_bin=True)
_of_several = partial(Metric, family="several classes")

CLASS_METRICS = [
    _of_any(
        "accuracy",
        "Accuracy",
        "The share of rows that get the right label.",
        terms=_is_right,
        direct=_accuracy,
        is_share=True,
        is_by_bin=True,
    ),
    _of_two(
        "base_rate",
        "Base rate",
        _BASE_RATE,
        formula=lambda events, calls, hits: events,
        direct=lambda rows: _of_positive("actual", rows) / rows.weight,
        is_listed=False,
    ),
    _of_two(
        "precision",
        "Precision",
        _PRECISION,
        formula=lambda events, calls, hits: hits / calls,
        direct=partial(_of_positive, "precision"),
    ),
    _of_two(
        "recall",
        "Recall",
        _RECALL,
        formula=lambda events, calls, hits: hits / events,
        direct=partial(_of_positive, "recall"),
    ),
    _of_two(
        "f1",
        "F1",
        _F1,
        formula=lambda events, calls, hits: 2 * hits / (events + calls),
        direct=partial(_of_positive, "f1"),
        is_share=False,
        is_by_bin=False,
    ),
    _of_two(
        "false_positives",
        "False positives",
        "As a share of all the rows.",
        formula=lambda events, calls, hits: calls - hits,
        is_listed=False,
    ),
    _of_two(
        "false_negatives",
        "False negatives",
        "As a share of all the rows.",
        formula=lambda events, calls, hits: events - hits,
        is_listed=False,
    ),
    Metric(
        "auc",
        "AUC",
        _AUC,
        "two classes",
        direct=_auc,
        direct_influence=lambda rows: placements(rows, event_of(rows.record)),
    ),
    _of_several("base_rate", "Base rate", _BASE_RATE, is_listed=False),
    _of_several(
        "precision",
        "Precision",
        _PRECISION,
        direct=partial(_over_classes, "precision"),
        is_share=True,
    ),
    _of_several(
        "recall", "Recall", _RECALL, direct=partial(_over_classes, "recall"), is_share=True
    ),
    _of_several("f1", "F1", _F1, direct=partial(_over_classes, "f1")),
    _of_several("auc", "AUC", _AUC, direct=_mean_auc),
    _of_any(
        "brier", "Brier", BRIER.help, terms=partial(_scored_by, lambda task: task.brier_scores())
    ),
    _of_any("log_loss", "Log loss", LOG.help, terms=partial(_scored_by, Classification.log_losses)),
    replace(RATIO, family="two classes"),
]
