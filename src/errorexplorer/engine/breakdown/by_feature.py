"""The error in each bin of one column."""

import numpy as np
import pandas as pd

from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.binned_errors import errors_in_bins
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.metrics.registry import metrics_of
from errorexplorer.selection.subset import Subset


def by_feature(rows: Subset, column: Column) -> pd.DataFrame:
    binning = bin_column(column)
    stats = BinnedStats.of(rows, [binning])
    (loss,) = errors_in_bins(stats, "loss")
    (bias,) = stats.means(rows.errors.residual)
    loss_low, loss_high = loss.observed.interval()
    bias_low, bias_high = bias.interval()
    table = pd.DataFrame(
        {
            "bin": [bar.label for bar in binning.bins],
            "rows": loss.observed.rows,
            "units": stats.clusters()[0],
            "loss": loss.observed.mean,
            "loss_low": loss_low,
            "loss_high": loss_high,
            "expected_loss": loss.expected,
            "bias": bias.mean,
            "bias_low": bias_low,
            "bias_high": bias_high,
            "selection": [[binning.whole_bins({at})] for at in range(len(binning))],
        }
    )
    if not rows.task.has_bias:
        table[["bias", "bias_low", "bias_high"]] = np.nan
    by_bin = (found for found in metrics_of(rows.errors).values() if found.is_by_bin)
    return table.assign(**{found.key: found.in_bins(stats)[0] for found in by_bin})
