"""Two models' metrics on the same rows, with an interval for each difference."""

import math

import numpy as np
import pandas as pd

from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import estimate
from errorexplorer.engine.metrics.metric import Metric
from errorexplorer.engine.metrics.registry import listed_metrics, metric_series
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset


@remember()
def paired_metrics(rows: Subset, other: Record) -> pd.DataFrame:
    """Quantiles and macro averages are no formula of means, and get no interval."""
    theirs = Subset(other, rows.mask)
    table = metric_series(rows).to_frame("this").assign(other=metric_series(theirs))
    if rows.errors.scores.kind != other.errors.scores.kind:
        table.loc[["score", "skill"], "other"] = np.nan
    if rows.task.stated_interval:
        # The other model has none.
        table.loc["coverage", "other"] = np.nan
    difference = table["other"] - table["this"]
    margins = {
        name: _margin(found, rows, theirs)
        for name, found in listed_metrics(rows.errors).items()
        if not math.isnan(difference[name])
    }
    margin = pd.Series(margins, dtype=float).reindex(table.index)
    return table.assign(difference=difference, low=difference - margin, high=difference + margin)


def _margin(found: Metric, rows: Subset, theirs: Subset) -> float:
    ours, others = found.influence(rows), found.influence(theirs)
    if ours is None or others is None:
        return math.nan
    spread = estimate(rows, rows.widen(others - ours))
    return spread.high - spread.value
