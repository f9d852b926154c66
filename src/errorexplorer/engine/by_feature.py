"""The error in each bin of one column."""

import pandas as pd

from errorexplorer.engine.binning import Binning, bin_column
from errorexplorer.engine.means import bin_errors
from errorexplorer.engine.selection import Clause
from errorexplorer.engine.selection.column_clause import ColumnClause
from errorexplorer.engine.selection.stored import StoredColumnClause
from errorexplorer.engine.subset import Subset
from errorexplorer.inputs.columns import Column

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
    return pd.DataFrame(
        {
            "bin": [each.label for each in binning.bins],
            "rows": loss.observed.rows,
            "units": loss.observed.units,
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
