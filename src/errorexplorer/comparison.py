"""Comparison: what `compare` returns."""

import copy
from collections.abc import Hashable
from typing import Any

import pandas as pd

from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.breakdown.by_feature import by_feature
from errorexplorer.engine.compare.comparison import (
    OtherModel,
    comparison_findings,
    find_changes,
    loss_difference,
)
from errorexplorer.engine.compare.paired import paired_metrics
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.selection.selection import Selection
from errorexplorer.tables.segments import change_table


class Comparison:
    """Two models on the same rows. Every difference is the other's figure minus this one's."""

    def __init__(self, within: Selection, other_model: OtherModel) -> None:
        self._record = within.record
        self._within = within
        self._other_model = other_model
        self.name = other_model.name

    @property
    def metrics(self) -> pd.DataFrame:
        """`this`, `other`, and their `difference` with a paired 95% interval, `low` to `high`."""
        return paired_metrics(self._within.rows, self._other_model.beside(self._record)).copy()

    @property
    def segments(self) -> pd.DataFrame:
        """Rules for where the other model is "better" or "worse". Unconfirmed leads come last."""
        changes = find_changes(self._within, self._other_model)
        return change_table(self._record.errors.loss_kind, changes).frame()

    @property
    def findings(self) -> list[Finding]:
        return copy.deepcopy(comparison_findings(self._within, self._other_model))

    def by_feature(self, column: Hashable) -> pd.DataFrame:
        """Both models' loss in each bin, with an interval for the difference."""
        rows, found = self._within.rows, self._record.columns.find(column)
        (change,) = BinnedStats.of(rows, [bin_column(found)]).means(
            loss_difference(rows.record, self._other_model)
        )
        table, (low, high) = by_feature(rows, found), change.interval()
        figures: dict[str, Any] = {
            "other_loss": table["loss"] + change.mean,
            "difference": change.mean,
            "low": low,
            "high": high,
        }
        return table[["bin", "rows", "loss"]].assign(**figures, selection=table["selection"])

    def __repr__(self) -> str:
        return "\n".join(each.text for each in self.findings)
