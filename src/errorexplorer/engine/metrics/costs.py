"""What a binary classifier's mistakes cost at each threshold."""

import math

import numpy as np

from errorexplorer.engine.metrics.curves import Curve, curve_of, event_of
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.classification import classification_of, labels_of
from errorexplorer.tasks.losses import Costs
from errorexplorer.tasks.row_errors import Errors


def costs_of(errors: Errors) -> Costs | None:
    """Where they are the loss."""
    return errors.loss_option if isinstance(errors.loss_option, Costs) else None


def cost_curve(rows: Subset, costs: Costs) -> Curve:
    """Its true positives are the cost saved, and its false positives the cost spent."""
    if not classification_of(rows.task).has_base_rate:
        raise ValueError("A threshold needs a classifier with two classes.")
    event = event_of(rows.record)
    if costs.are_by_row:
        return curve_of(rows, event, costs)
    curve = curve_of(rows, event)
    return Curve(
        curve.thresholds,
        costs.false_negative * curve.true_positives,
        costs.false_positive * curve.false_positives,
    )


def cheapest_threshold(rows: Subset, costs: Costs) -> float:
    """The roundest threshold that gives the cheapest labels."""
    curve = cost_curve(rows, costs)
    if not len(curve.thresholds):
        return math.nan
    savings = curve.true_positives - curve.false_positives
    best = int(savings.argmax()) + 1 if savings.max() > 0 else 0
    highest, lowest = 1.0, -1.0
    if not rows.task.has_probabilities:
        highest, lowest = curve.thresholds[0] + 1, curve.thresholds[-1] - 1
    edges = np.concatenate([[highest], curve.thresholds, [lowest]]).tolist()
    if edges[best + 1] >= edges[best]:
        return 1.0
    return float(rows.record.level.numbers.roundest(edges[best + 1], edges[best]))


def total_cost(rows: Subset, costs: Costs, threshold: float | None = None) -> float:
    """By default, of the labels as they now are."""
    labels = labels_of(rows.errors)
    is_called = (
        labels.predicted == labels.positive if threshold is None else rows.task.level >= threshold
    )
    is_event = rows.errors.actual == 1
    spent = np.where(is_event, costs.false_negative, costs.false_positive) * (is_called != is_event)
    return float(rows.weigh(rows.take(spent)).sum())
