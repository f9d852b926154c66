"""Analysis: every number that the explorer shows, with no notebook."""

import copy
import os
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd

from errorexplorer._utils.arrays import Mask, TableLike, Vector
from errorexplorer.comparison import Comparison
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.breakdown.by_feature import by_feature
from errorexplorer.engine.breakdown.by_group import group_table
from errorexplorer.engine.breakdown.by_pair import pair_errors, pair_table
from errorexplorer.engine.compare.comparison import other_model_of
from errorexplorer.engine.diagnostics.checks.verdicts import check_table, default_order, run_checks
from errorexplorer.engine.diagnostics.influence.fit import in_sample
from errorexplorer.engine.diagnostics.influence.table import influence_table
from errorexplorer.engine.diagnostics.refit import Refit, refit_without
from errorexplorer.engine.explain.contrast import find_differences, worst_rows
from errorexplorer.engine.explain.drivers import find_drivers
from errorexplorer.engine.explain.importance import importance, shuffles
from errorexplorer.engine.explain.shift import shared_rows
from errorexplorer.engine.explain.training import TrainTestGap, train_test_gap, training_record
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.findings.gather import find_findings
from errorexplorer.engine.findings.summary import summary
from errorexplorer.engine.improve.headroom import Headroom, headroom
from errorexplorer.engine.improve.learning_curve import LearningCurve, learning_curve
from errorexplorer.engine.metrics import curves
from errorexplorer.engine.metrics.confusion import class_table, confusion_table
from errorexplorer.engine.metrics.registry import metric_series
from errorexplorer.engine.metrics.tolerance import is_within, tolerance_bands
from errorexplorer.engine.segments.find import find_segments
from errorexplorer.export.figures.named import figure_names, named_figure
from errorexplorer.export.report.file import save_report
from errorexplorer.models.base import TaskName
from errorexplorer.record import validation
from errorexplorer.record.exported_rows import native_rows
from errorexplorer.record.record import Record
from errorexplorer.record.validation import options_among
from errorexplorer.selection.selection import Selection, Within, everything
from errorexplorer.selection.subset import Subset
from errorexplorer.tables.features import contrast_table, driver_table, shift_table
from errorexplorer.tables.segments import segment_table
from errorexplorer.tasks.losses import LossOption
from errorexplorer.ui.state.screen import Screen

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Analysis:
    """A model's errors on some rows. Immutable; the model and the data are never changed.

    Parameters
    ----------
    model : a fitted model, pipeline or function. It predicts once, here. A statsmodels fit
        needs no `X` or `y`.
    X : a pandas, polars or pyarrow table, an array, a sparse matrix or a list of rows.
    y : the actual values, shape (n,), or a column's name. Rows pair with `X` by position.
    loss : "absolute" (default), "squared", "percent"; for a classifier "error" (default),
        "log", "brier"; or a function `(actual, predicted) -> array` of losses of 0 or more.
    sample_weight : relative weights, shape (n,), carried through every mean.
    extra : DataFrame, Series or dict of more columns to slice by, which the model never sees.
    groups : a column's name or an array that marks rows which are not independent.
    time : a column's name or an array that orders the rows. Default: the only date column or index.
    task : "regression" or "classification"; inferred from the model, else from the values.
    pos_label : the positive class of a binary task. Default: the model's last class.
    train : `(X_train, y_train)`, the rows that the model was fitted on.
    in_sample : whether `X` holds those rows; detected where it can be.
    random_state : seeds every sample and fold, so that the same call gives the same answer.

    `within=` takes a stored selection, a boolean mask or a pandas query string. Residuals and
    bias are actual minus predicted: above 0, the model predicts too low.
    """

    _record: Record

    def __init__(
        self,
        model: Any,
        X: TableLike = None,
        y: Vector | None = None,
        *,
        task: TaskName | None = None,
        loss: LossOption | None = None,
        sample_weight: Vector | None = None,
        pos_label: Hashable | None = None,
        extra: TableLike | None = None,
        groups: Vector | None = None,
        time: Vector | Literal[False] | None = None,
        train: tuple[TableLike, Vector] | None = None,
        in_sample: bool | None = None,
        random_state: int = 0,
    ) -> None:
        self._record = validation.from_model(model, X, y, options_among(locals()))

    @classmethod
    def from_predictions(
        cls,
        X: TableLike,
        y: Vector,
        y_pred: Vector | None = None,
        *,
        y_proba: Vector | TableLike = None,
        classes: Sequence[Hashable] | None = None,
        task: TaskName | None = None,
        loss: LossOption | None = None,
        sample_weight: Vector | None = None,
        pos_label: Hashable | None = None,
        extra: TableLike | None = None,
        groups: Vector | None = None,
        time: Vector | Literal[False] | None = None,
        train: tuple[TableLike, Vector] | None = None,
        in_sample: bool | None = None,
        random_state: int = 0,
    ) -> Self:
        """As the constructor, from predictions of shape (n,) in place of a model.

        A classifier may also give `y_proba`: the positive class's, shape (n,), or a column for
        each of `classes`, shape (n, k). Columns that are named for their classes are read by name;
        otherwise the default `classes` are the sorted labels.
        """
        options = options_among(locals())
        return cls._of(validation.from_predictions(X, y, y_pred, y_proba, classes, options))

    @classmethod
    def _of(cls, record: Record) -> Self:
        analysis = cls.__new__(cls)
        analysis._record = record
        return analysis

    def _selection(self, within: Within) -> Selection:
        """For a method that may read any column."""
        return Selection.from_any(self._unedited, within)

    def _rows(self, within: Within) -> Subset:
        return self._selection(within).rows

    def _errors(self, within: Within, *columns: Column) -> Subset:
        """For a method that reads only the errors and these columns."""
        selection = Selection.from_any(self._record, within)
        selection.check_unedited()
        self._record.data.check_unedited(columns)
        return selection.rows

    @property
    def _unedited(self) -> Record:
        self._record.data.check_unedited()
        return self._record

    @property
    def left_out(self) -> int:
        """How many rows have a missing or infinite target or prediction, and count nowhere."""
        return self._record.data.left_out

    def with_column(self, name: Hashable, values: Any) -> Self:
        """A new analysis with one more column to slice by, sharing the work already done."""
        return self._of(self._record.with_column(name, values))

    def mask(self, selection: Within) -> Mask:
        """One boolean for each row of `X`; false for the rows left out."""
        return self._record.data.widen(self._errors(selection).as_mask())

    def rows(self, within: Within = None) -> Any:
        """The user's rows in their order, plus `actual`, `predicted`, `residual` and `loss`.

        Where the user has a column of one of these names, ours gains a trailing underscore.
        """
        return native_rows(self._record, self._rows(within).positions)

    def metrics(self, within: Within = None) -> "pd.Series[float]":
        """`rows`, `loss`, `mae`, `median_error`, `p90_error`, `rmse`, `r2`, `bias` and `mape`.

        For a classifier: `rows`, `loss`, `accuracy`, `precision`, `recall`, `f1`, `auc`, `brier`
        and `log_loss`, macro-averaged beyond two classes. NaN where undefined.
        `mape` is a share, as in scikit-learn: 0.1 is 10%.
        """
        return metric_series(self._errors(within))

    def by_feature(self, column: Hashable, within: Within = None) -> pd.DataFrame:
        """A row for each bin of a column: its count, mean loss and bias, with 95% intervals.

        `column` is a label of `X` or `extra`, or "predicted". The bins come from all rows,
        whatever `within` is. Intervals are NaN where `within` chose rows by their error.
        """
        found = self._record.columns.find(column)
        return by_feature(self._errors(within, found), found)

    def segments(self, within: Within = None) -> pd.DataFrame:
        """Rules for the rows where the model fails, best first.

        `kind` is "biased" (systematically high or low), "noisy" (more spread than the prediction's
        level implies) or "expected" (much error, but no more than that level implies). `confirmed`
        rules survive a correction for the whole search; the others are leads, and come last.
        """
        return segment_table(self._record, find_segments(self._selection(within))).frame()

    def drivers(self, within: Within = None) -> pd.DataFrame:
        """Features by how much of the loss they explain beyond the prediction's level.

        `explained` is a cross-fitted R², `p_value` is Holm-adjusted, `direction` and `cause` are
        words, and `group` names the strongest feature that says the same thing.
        """
        return driver_table(find_drivers(self._rows(within))).frame()

    def contrast(self, selection: Within = None, *, worst: float = 0.1) -> pd.DataFrame:
        """How the selected rows differ from the rest; with no selection, the `worst` share does.

        `effect` runs from 0 to 1: the share of these rows that would have to change bin to look
        like the rest, less what chance gives. `p_value` is Holm-adjusted.
        """
        chosen = self._selection(selection)
        rows = (chosen if chosen.clauses else worst_rows(self._record, worst)).rows
        return contrast_table(self._record, find_differences(rows)).frame()

    def by_pair(self, first: Hashable, second: Hashable, within: Within = None) -> pd.DataFrame:
        """As `by_feature`, with a row for each cell of two columns' bins."""
        columns = self._record.columns.find(first), self._record.columns.find(second)
        return pair_table(pair_errors(self._errors(within, *columns), *columns))

    def by_group(
        self, by: str | None = None, within: Within = None, *, most: int = 20
    ) -> pd.DataFrame:
        """The groups (`by="groups"`) or days (`"time"`) with the most loss beyond the expected."""
        return group_table(self._rows(within), by, most)

    @property
    def in_sample(self) -> bool | None:
        """Whether the model was fitted on these rows; None where that cannot be told."""
        return in_sample(self._unedited)

    def influence(self, within: Within = None) -> pd.DataFrame:
        """A line for each row, with the measures that have meaning for this model and these rows.

        Always `share_of_loss` and `unusualness`. For a linear model or GLM on its training rows:
        `leverage`, `standardized`, `studentized`, `cooks_distance`, `dffits`, `max_dfbetas` and
        three flags. Otherwise `loss_change` and, given a linear model's training design,
        `extrapolation` and `prediction_z`.
        """
        return influence_table(self._rows(within))

    def checks(self, within: Within = None, *, order: Hashable | None = None) -> pd.DataFrame:
        """Linearity, constant variance, normality and independence, with effects and verdicts.

        `p_value` is each test's own; `alarm` allows for all four, and needs an effect of some
        size. `order` is the column for Durbin-Watson: by default `time`, else row order.
        """
        rows = self._rows(within)
        return check_table(
            run_checks(
                rows, default_order(rows) if order is None else self._record.columns.find(order)
            )
        )

    def tolerance(
        self, within: Within = None, *, relative: float | None = None, absolute: float | None = None
    ) -> float:
        """The share of rows whose error is within one limit. `relative=0.15` is 15%."""
        return mean_of(self._errors(within), is_within(self._record, relative, absolute))

    def tolerance_bands(self, within: Within = None) -> pd.DataFrame:
        """Rows by their percentage error, from 0–5% to over 40%, with cumulative shares."""
        return tolerance_bands(self._errors(within))

    def refit(self, without: Within) -> Refit:
        """A copy fitted without these training rows, with its `coefficients` and `metrics`."""
        selection = self._selection(without)
        rows = (
            selection.rows if selection.clauses else Subset(self._record, ~selection.rows.as_mask())
        )
        return refit_without(rows)

    def with_threshold(self, threshold: float | None) -> Self:
        """A new analysis in which a row is positive from this probability or score up."""
        return self._of(self._record.with_threshold(threshold))

    def confusion(self, within: Within = None) -> pd.DataFrame:
        """Counts, actual classes down and predicted across. Weights count with a mean of 1."""
        return confusion_table(self._errors(within))

    def by_class(self, within: Within = None) -> pd.DataFrame:
        """Each class's `precision`, `recall`, `f1` and `support`."""
        return class_table(self._errors(within))

    def calibration(self, within: Within = None, *, label: Any = None) -> pd.DataFrame:
        """Equal-count bins of the probability: `rows`, `predicted`, `observed`, `low` and `high`.

        With several classes it is that of the predicted class, or of `label` against the rest.
        """
        return curves.calibration_table(self._errors(within), label)

    def curves(self, within: Within = None, *, label: Any = None) -> pd.DataFrame:
        """The ROC and precision-recall curves: a line for each threshold, highest first."""
        return curves.curve_table(self._errors(within), curves.event_of(self._record, label))

    def cheapest_threshold(
        self, false_positive: float, false_negative: float, within: Within = None
    ) -> float:
        """The threshold at which these rows' mistakes cost least, given each kind's cost."""
        return curves.cheapest_threshold(self._errors(within), false_positive, false_negative)

    def compare(
        self,
        other: Any = None,
        *,
        X: Any = None,
        y_proba: Any = None,
        name: str | None = None,
        within: Within = None,
    ) -> Comparison:
        """Against another model, or its predictions, on the same rows.

        `X` is the other model's table, if it takes other columns. The result has `metrics`,
        `segments`, `findings` and `by_feature()`.
        """
        return Comparison(
            self._selection(within), other_model_of(self._record, other, X, y_proba, name)
        )

    def headroom(self) -> Headroom:
        """The share of the squared error, or Brier score, that these features could still remove.

        Cross-fits a model of the residuals. Has `estimate`, `low`, `high`, `features`, `findings`.
        """
        return headroom(self._unedited).run()

    def shift(self, within: Within = None) -> pd.DataFrame:
        """Each feature here against `train`: `distance`, `p_value`, `outside`, `unseen_levels`."""
        return shift_table(self._rows(within)).frame()

    def in_training(self) -> Mask:
        """One boolean for each row of `X`: whether the same row, target and all, is in `train`."""
        return self._record.data.widen(shared_rows(self._unedited))

    def against_training(self, within: Within = None) -> TrainTestGap:
        """Some rows' share of each set and their loss in each, with a `verdict` on why they differ.

        `within` must carry over to the training rows, so it is clauses on columns, or a query.
        """
        return train_test_gap(
            self._rows(within), Selection.from_any(training_record(self._record), within).rows
        )

    def learning_curve(self) -> LearningCurve:
        """Fits copies of the model on `train`, else on these rows. Has `table` and `diagnosis`."""
        return learning_curve(self._unedited).run()

    def importance(self, within: Within = None) -> pd.DataFrame:
        """`permutation` (the rise in loss) and its spread, beside the `built_in` shares.

        `disagrees` marks ranks more than three places apart, and `lead` a column that drives the
        error and that the model ignores.
        """
        rows = self._rows(within)
        return importance(rows, shuffles(rows).run()).table.copy()

    def findings(self, within: Within = None) -> list[Finding]:
        """Plain sentences, most important first, each with `text`, `advice` and `selection`."""
        return copy.deepcopy(find_findings(self._selection(within)))

    @property
    def figure_names(self) -> list[str]:
        """X"""
        return figure_names(Screen(everything(self._record)))

    def figure(
        self, name: str, within: Within = None, *, columns: Sequence[Hashable] | None = None
    ) -> "Figure":
        """X"""
        return named_figure(Screen(self._selection(within)), name, columns)

    def save_html(
        self, path: str | os.PathLike[str], within: Within = None, *, rows: int = 0
    ) -> None:
        """X"""
        save_report(Screen(self._selection(within)), path, rows)

    def __repr__(self) -> str:
        return summary(self._unedited)
