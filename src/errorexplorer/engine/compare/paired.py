"""Two models' metrics on the same rows, with an interval for each difference."""

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats, Mask
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import estimate
from errorexplorer.engine.metrics.curves import labels_of
from errorexplorer.engine.metrics.metric import metric, metric_series
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.errors import brier_scores, log_losses


@remember()
def paired_metrics(rows: Subset, other: Record) -> pd.DataFrame:
    """By the delta method: each metric moves as the mean of one term for each row."""
    theirs = Subset(other, rows.mask)
    table = pd.DataFrame({"this": metric_series(rows), "other": metric_series(theirs)})
    table["difference"] = table["other"] - table["this"]
    margins = {}
    for name in table.index[table["difference"].notna()]:
        ours, others = _terms(rows, name), _terms(theirs, name)
        if ours is not None and others is not None:
            spread = estimate(rows, rows.widen(others - ours))
            margins[name] = spread.high - spread.value
    margin = pd.Series(margins, dtype=float).reindex(table.index)
    return table.assign(low=table["difference"] - margin, high=table["difference"] + margin)


def _terms(rows: Subset, name: str) -> Floats | None:
    """None for quantiles and macro averages, which have no such form."""
    errors, residual = rows.errors, rows.residual
    if name == "loss":
        return rows.loss
    if errors.labels:
        return _class_terms(rows, name)
    if name in ("rmse", "r2"):
        actual = rows.take(errors.actual)
        spread = (actual - rows.mean(actual)) ** 2
        if name == "rmse":
            return np.asarray(residual**2 / (2 * metric(rows, "rmse") or np.inf))
        return np.asarray(((1 - metric(rows, "r2")) * spread - residual**2) / rows.mean(spread))
    if name == "mape":
        return np.abs(rows.take(errors.relative_residual))
    return {"mae": np.abs(residual), "bias": residual}.get(name)


def _class_terms(rows: Subset, name: str) -> Floats | None:
    labels = labels_of(rows.errors)
    if name in ("brier", "log_loss"):
        return rows.take((brier_scores if name == "brier" else log_losses)(labels))
    if name == "accuracy":
        return 1.0 * rows.take(labels.actual == labels.predicted)
    if labels.positive is None or name == "rows":
        return None
    event, called = (
        rows.take(rows.errors.actual),
        1.0 * rows.take(labels.predicted == labels.positive),
    )
    if name == "auc":
        return _placements(rows, event == 1)
    base = {"precision": called, "recall": event, "f1": (called + event) / 2}[name]
    return np.asarray((event * called - metric(rows, name) * base) / rows.mean(base))


def _placements(rows: Subset, is_event: Mask) -> Floats:
    """DeLong's: the share of the other class that each row outranks."""
    codes = np.unique(rows.take(rows.record.level.numbers.data), return_inverse=True)[1]
    terms, area = np.zeros(len(rows)), metric(rows, "auc")
    for own, sign in ((is_event, 1), (~is_event, -1)):
        others = np.bincount(codes, rows.weigh(1.0 * ~own))
        below = (others.cumsum() - others / 2) / others.sum()
        terms[own] = ((below if sign > 0 else 1 - below)[codes[own]] - area) / rows.mean(1.0 * own)
    return terms
