"""The error in each cell of two columns' bins."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.binned_errors import BinErrors, errors_in_bins
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import Binning, bin_column
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.stored import StoredColumnClause
from errorexplorer.selection.subset import Subset

# Fewer bins than a bar chart has, since the rows are spread over their product.
_DOWN = (8, 6)
_ACROSS = (24, 10)


@dataclass(frozen=True)
class PairErrors:
    down: Binning
    across: Binning
    cells: BinErrors
    """Row by row."""

    def selection(self, rows: set[int], columns: set[int]) -> list[StoredColumnClause]:
        return [self.down.clause(rows), self.across.clause(columns)]


@depends_on("predictions")
def _joint(record: Record, first: Binning, second: Binning) -> Array:
    return first.codes * np.uint16(len(second)) + second.codes


@remember()
def pair_errors(rows: Subset, down: Column, across: Column) -> PairErrors:
    first, second = bin_column(down, *_DOWN), bin_column(across, *_ACROSS)
    (cells,) = errors_in_bins(
        BinnedStats.by(rows, _joint(rows.record, first, second), len(first) * len(second)), "loss"
    )
    return PairErrors(first, second, cells)


def pair_table(pair: PairErrors) -> pd.DataFrame:
    places = list(np.ndindex(len(pair.down), len(pair.across)))
    observed = pair.cells.observed
    low, high = observed.interval()
    return pd.DataFrame(
        {
            "first": [pair.down.bins[row].label for row, _ in places],
            "second": [pair.across.bins[column].label for _, column in places],
            "rows": observed.rows,
            "loss": observed.mean,
            "loss_low": low,
            "loss_high": high,
            "expected_loss": pair.cells.expected,
            "selection": [pair.selection({row}, {column}) for row, column in places],
        }
    )
