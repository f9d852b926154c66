"""The mean outcome in each decile of the prediction, against the mean prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import Binning, bin_column
from errorexplorer.engine.metrics.curves import Event, event_of, no_probabilities
from errorexplorer.record.record import Record
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.stored import Clauses
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.classification import classification_of


@dataclass(frozen=True)
class Calibration:
    binning: Binning
    rows: Array
    weight: Floats
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats

    @property
    def error(self) -> float:
        """The mean gap between observed and predicted, by the bins' weight."""
        gaps = np.nan_to_num(np.abs(self.observed - self.predicted))
        return float(gaps @ self.weight / (self.weight.sum() or np.nan))

    def selection(self, record: Record, at: int) -> Clauses:
        column = self.binning.column
        if column.reference is not None:
            return [self.binning.clause({at})]
        label = f"{column.title}: {self.binning.bins[at].label}"
        return [store_rows(record, self.binning.codes == at, label, outcome=False)]


@remember(last=2)
def calibration_of(rows: Subset, event: Event) -> Calibration:
    binning = bin_column(event.column)
    stats = BinnedStats.of(rows, [binning])
    (observed,) = stats.means(event.happened, floor=0, is_rate=not rows.task.is_amount)
    (predicted,) = stats.averages(event.column.numbers.data)
    return Calibration(
        binning, observed.rows, observed.weight, predicted, observed.mean, *observed.interval()
    )


def calibration_table(rows: Subset, label: Any) -> pd.DataFrame:
    if not rows.task.has_rates and not classification_of(rows.task).has_probabilities:
        raise ValueError(f"This needs probabilities. {no_probabilities(rows.record)}")
    if rows.on_outcome:
        raise ValueError(
            "These rows were chosen by their outcome, so their calibration has no meaning. Select "
            "by features or by the probability, with a query or a clause rather than a mask."
        )
    found = calibration_of(rows, event_of(rows.record, label))
    columns = {
        name: getattr(found, name) for name in ("rows", "predicted", "observed", "low", "high")
    }
    table = pd.DataFrame({"bin": [bar.label for bar in found.binning.bins], **columns})
    table["selection"] = pd.Series(
        [found.selection(rows.record, at) for at in table.index], dtype=object
    )
    return table[table["rows"] > 0].reset_index(drop=True)
