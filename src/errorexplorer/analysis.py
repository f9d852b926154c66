"""Analysis: every number that the explorer shows, with no notebook."""

import copy
from collections.abc import Hashable
from typing import Any, Self, Unpack

import pandas as pd

from errorexplorer.arrays import Mask
from errorexplorer.engine import metrics
from errorexplorer.engine.by_feature import by_feature
from errorexplorer.engine.by_group import group_table
from errorexplorer.engine.by_pair import pair_errors, pair_table
from errorexplorer.engine.contrast import contrast_table, find_differences, worst_rows
from errorexplorer.engine.drivers import driver_table, find_drivers
from errorexplorer.engine.findings import Finding, find_findings
from errorexplorer.engine.rows import export_rows
from errorexplorer.engine.segments.table import find_segments, segment_table
from errorexplorer.engine.selection import Selection, Within
from errorexplorer.engine.subset import Subset
from errorexplorer.engine.summary import summary
from errorexplorer.inputs import door
from errorexplorer.inputs.door import Options
from errorexplorer.inputs.record import Record


class Analysis:
    """A model's errors on some rows. Immutable; the model and the data are never changed.

    Parameters
    ----------
    model : a fitted regressor or pipeline. It predicts once, here.
    X : DataFrame, array or list of rows, shape (n, p).
    y : the actual values, shape (n,). Rows pair with `X` by position.
    loss : "absolute" (default), "squared", "percent", or a function
        `(actual, predicted) -> array` that gives each row a loss of 0 or more.
    sample_weight : relative weights, shape (n,), carried through every mean.
    extra : DataFrame, Series or dict of more columns to slice by, which the model never sees.
    groups : a column's name or an array that marks rows which are not independent.
    time : a column's name or an array that orders the rows. Default: the only date column or index.
    random_state : seeds every sample and fold, so that the same call gives the same answer.

    `within=` takes a stored selection, a boolean mask or a pandas query string. Residuals and
    bias are actual minus predicted: above 0, the model predicts too low.
    """

    _record: Record

    def __init__(self, model: Any, X: Any, y: Any, **options: Unpack[Options]) -> None:
        self._record = door.from_model(model, X, y, options)

    @classmethod
    def from_predictions(cls, X: Any, y: Any, y_pred: Any, **options: Unpack[Options]) -> Self:
        """As the constructor, from predictions of shape (n,) in place of a model."""
        return cls._of(door.from_predictions(X, y, y_pred, options))

    @classmethod
    def _of(cls, record: Record) -> Self:
        analysis = cls.__new__(cls)
        analysis._record = record
        return analysis

    def _selection(self, within: Within) -> Selection:
        return Selection.from_any(self._record, within)

    def _rows(self, within: Within) -> Subset:
        return self._selection(within).rows

    @property
    def left_out(self) -> int:
        """How many rows have a missing or infinite target or prediction, and count nowhere."""
        return self._record.left_out

    def with_column(self, name: Hashable, values: Any) -> Self:
        """A new analysis with one more column to slice by, sharing the work already done."""
        return self._of(self._record.with_column(name, values))

    def mask(self, selection: Within) -> Mask:
        """One boolean for each row of `X`; false for the rows left out."""
        return self._record.widen(self._rows(selection).as_mask())

    def rows(self, within: Within = None) -> pd.DataFrame:
        """The user's rows in their order, plus `actual`, `predicted`, `residual` and `loss`.

        Where the user has a column of one of these names, ours gains a trailing underscore.
        """
        return export_rows(self._record, self._rows(within).positions)

    def metrics(self, within: Within = None) -> "pd.Series[float]":
        """`rows`, `loss`, `mae`, `median_error`, `p90_error`, `rmse`, `r2`, `bias` and `mape`.

        NaN where undefined. `mape` is a share, as in scikit-learn: 0.1 is 10%.
        """
        rows = self._rows(within)
        figures = {name: metrics.metric(rows, name) for name in metrics.REPORTED}
        return pd.Series({"rows": len(rows), **figures}, dtype=float)

    def by_feature(self, column: Hashable, within: Within = None) -> pd.DataFrame:
        """A row for each bin of a column: its count, mean loss and bias, with 95% intervals.

        `column` is a label of `X` or `extra`, or "predicted". The bins come from all rows,
        whatever `within` is. Intervals are NaN where `within` chose rows by their error.
        """
        return by_feature(self._rows(within), self._record.find(column))

    def segments(self, within: Within = None) -> pd.DataFrame:
        """Rules for the rows where the model fails, best first.

        `kind` is "biased" (systematically high or low), "noisy" (more spread than the prediction's
        level implies) or "expected" (much error, but no more than that level implies). `confirmed`
        rules survive a correction for the whole search; the others are leads, and come last.
        """
        return segment_table(find_segments(self._selection(within)))

    def drivers(self, within: Within = None) -> pd.DataFrame:
        """Features by how much of the loss they explain beyond the prediction's level.

        `explained` is a cross-fitted R², `p_value` is Holm-adjusted, `direction` and `cause` are
        words, and `group` names the strongest feature that says the same thing.
        """
        return driver_table(find_drivers(self._rows(within)))

    def contrast(self, selection: Within = None, *, worst: float = 0.1) -> pd.DataFrame:
        """How the selected rows differ from the rest; with no selection, the `worst` share does.

        `effect` runs from 0 to 1: the share of these rows that would have to change bin to look
        like the rest, less what chance gives. `p_value` is Holm-adjusted.
        """
        chosen = self._selection(selection)
        rows = (chosen if chosen.clauses else worst_rows(self._record, worst)).rows
        return contrast_table(self._record, find_differences(rows))

    def by_pair(self, first: Hashable, second: Hashable, within: Within = None) -> pd.DataFrame:
        """As `by_feature`, with a row for each cell of two columns' bins."""
        columns = self._record.find(first), self._record.find(second)
        return pair_table(pair_errors(self._rows(within), *columns))

    def by_group(
        self, by: str | None = None, within: Within = None, *, most: int = 20
    ) -> pd.DataFrame:
        """The groups (`by="groups"`) or days (`"time"`) with the most loss beyond the expected."""
        return group_table(self._rows(within), by, most)

    def findings(self, within: Within = None) -> list[Finding]:
        """Plain sentences, most important first, each with `text`, `advice` and `selection`."""
        return copy.deepcopy(find_findings(self._selection(within)))

    def __repr__(self) -> str:
        return summary(self._record)
