"""The error in each bin of one column."""

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats, ratio
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.binned_errors import bin_errors
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import Binning, bin_column
from errorexplorer.engine.metrics.curves import labels_of
from errorexplorer.selection import Clause
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.stored import StoredColumnClause
from errorexplorer.selection.subset import Subset

_VIEW = "deciles"


def bar_clause(binning: Binning, chosen: set[int]) -> StoredColumnClause:
    return {**binning.clause(chosen), "view": _VIEW}


def is_bar_clause(clause: Clause, column: Column) -> bool:
    """Each column's bar chart is a view of its own."""
    return clause.view == _VIEW and isinstance(clause, ColumnClause) and clause.column is column


def by_feature(rows: Subset, column: Column) -> pd.DataFrame:
    binning = bin_column(column)
    (loss,) = bin_errors(rows, [binning], "loss")
    (bias,) = bin_errors(rows, [binning], "bias")
    loss_low, loss_high = loss.observed.interval()
    bias_low, bias_high = bias.observed.interval()
    table = pd.DataFrame(
        {
            "bin": [each.label for each in binning.bins],
            "rows": loss.observed.rows,
            "units": BinnedStats.of(rows, [binning]).clusters()[0],
            "loss": loss.observed.mean,
            "loss_low": loss_low,
            "loss_high": loss_high,
            "expected_loss": loss.expected,
            "bias": bias.observed.mean,
            "bias_low": bias_low,
            "bias_high": bias_high,
            "selection": [[bar_clause(binning, {at})] for at in range(len(binning))],
        }
    )
    if not rows.errors.has_bias:
        table[["bias", "bias_low", "bias_high"]] = np.nan
    return table.assign(**_class_figures(rows, binning)) if rows.errors.labels else table


def _class_figures(rows: Subset, binning: Binning) -> dict[str, Floats]:
    labels, stats = labels_of(rows.errors), BinnedStats.of(rows, [binning])
    actual, predicted = labels.actual, labels.predicted
    figures = {"accuracy": stats.averages(actual == predicted)[0]}
    if labels.positive is not None:
        is_event, is_called = actual == labels.positive, predicted == labels.positive
        events, calls, hits = (
            stats.averages(each)[0] for each in (is_event, is_called, is_event & is_called)
        )
        figures |= {
            "base_rate": events,
            "precision": ratio(hits, calls),
            "recall": ratio(hits, events),
            "false_positives": calls - hits,
            "false_negatives": events - hits,
        }
    return figures
