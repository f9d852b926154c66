"""The error in each cell of two columns' bins."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from errorexplorer.arrays import Array
from errorexplorer.engine.binning import Binning, bin_column
from errorexplorer.engine.means import BinErrors, tally_errors
from errorexplorer.engine.selection.stored import StoredColumnClause
from errorexplorer.engine.subset import Subset
from errorexplorer.engine.tally import Tally
from errorexplorer.inputs.columns import Column
from errorexplorer.memo import remember

# Fewer bins than a bar chart has, since the rows are spread over their product.
_DOWN, _ACROSS = (8, 6), (24, 10)


@dataclass(frozen=True)
class PairErrors:
    down: Binning
    across: Binning
    cells: BinErrors
    """Row by row."""

    def selection(self, rows: set[int], columns: set[int]) -> list[StoredColumnClause]:
        return [self.down.clause(rows), self.across.clause(columns)]


@remember()
def _joint(first: Binning, second: Binning) -> Array:
    return first.codes * np.uint16(len(second)) + second.codes


@remember()
def pair_errors(rows: Subset, down: Column, across: Column) -> PairErrors:
    first, second = bin_column(down, *_DOWN), bin_column(across, *_ACROSS)
    (cells,) = tally_errors(Tally.by(rows, _joint(first, second), len(first) * len(second)), "loss")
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
