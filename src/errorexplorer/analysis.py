"""Analysis: every number that the explorer shows, with no notebook."""

import copy
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd

from errorexplorer._utils.arrays import Mask, TableLike, Vector
from errorexplorer.comparison import Comparison
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.breakdown.by_feature import by_feature
from errorexplorer.engine.breakdown.by_group import group_table
from errorexplorer.engine.breakdown.by_pair import pair_errors, pair_table
from errorexplorer.engine.compare.other_model import other_model_of
from errorexplorer.engine.cross_validation.records import cross_validated
from errorexplorer.engine.diagnostics.checks.verdicts import check_table, default_order, run_checks
from errorexplorer.engine.diagnostics.influence.table import influence_table
from errorexplorer.engine.diagnostics.refit import Refit, refit_without
from errorexplorer.engine.diagnostics.training_rows import in_sample
from errorexplorer.engine.explain.contrast import find_differences, worst_rows
from errorexplorer.engine.explain.drivers import find_drivers
from errorexplorer.engine.explain.importance import importance, shuffles
from errorexplorer.engine.explain.shared_rows import shared_rows
from errorexplorer.engine.explain.training import TrainTestGap, train_test_gap, training_rows_like
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.findings.gather import find_findings
from errorexplorer.engine.findings.summary import summary
from errorexplorer.engine.improve.headroom import Headroom, headroom
from errorexplorer.engine.improve.learning_curve import LearningCurve, learning_curve
from errorexplorer.engine.metrics.calibration import calibration_table
from errorexplorer.engine.metrics.confusion import class_table, confusion_table
from errorexplorer.engine.metrics.costs import cheapest_threshold, costs_of
from errorexplorer.engine.metrics.curves import curve_table, event_of
from errorexplorer.engine.metrics.of_options import check_own_metrics
from errorexplorer.engine.metrics.registry import metric_series
from errorexplorer.engine.metrics.tolerance import is_within, tolerance_bands
from errorexplorer.engine.segments.find import find_segments
from errorexplorer.export.figures.named import figure_names, named_figure
from errorexplorer.export.report.file import save_report
from errorexplorer.models.base import TaskName
from errorexplorer.record import validation
from errorexplorer.record.exported_rows import native_rows
from errorexplorer.record.inputs import options_among
from errorexplorer.record.record import Record
from errorexplorer.record.related_records import with_baseline
from errorexplorer.selection.selection import Selection, Within, everything
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.tables.features import contrast_table, driver_table, shift_table
from errorexplorer.tables.segments import segment_table
from errorexplorer.tasks.losses import Costs, GivenLoss
from errorexplorer.ui.state.screen import Screen

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Analysis:
    """A model's errors on some rows: every number and chart of the explorer, with no notebook.

    It is immutable, and never changes the model or the data. It pickles if the model does.
    Residuals and bias are actual minus predicted: above 0, the model predicts too low.

    Parameters
    ----------
    model : fitted model, pipeline or function
        It predicts once, here. A statsmodels fit needs no `X` or `y`.
    X : table
        A pandas, polars or pyarrow table, an array, a sparse matrix or a list of rows.
    y : array-like or column name
        The actual values. They pair with the rows of `X` by position.
    cv : int, splitter or iterable, optional
        As scikit-learn's. Each row is predicted by a copy that is fitted without it, so the
        model may be unfitted. A number shuffles the rows, and respects `groups`, `time` and
        the classes.
    task : {"regression", "classification"}, optional
        Default: as the model says, or else as the values suggest.
    loss : str, dict or callable, optional
        How each row's error is counted, on screen and in verdicts: "absolute", "squared",
        "percent", "poisson", "gamma", "tweedie", `{"tweedie": power}` or "pinball". For a
        classifier "error", "log", "brier" or `{"false_positive": cost, "false_negative":
        cost}`, each a number or a column's name. Or a function `(actual, predicted)` that
        gives each row a loss of 0 or more. Default: as suits the model's objective.
    quantile : float, optional
        The level that the predictions aim at, such as 0.9. Default: as the model says.
    interval : (low, high, level), optional
        Two arrays or column names, and the share of the rows that they should cover.
    baseline : model, array-like or column name, optional
        What the model should beat. Default: the best constant.
    metrics : dict, optional
        `{name: f(y_true, y_pred)}`, shown and returned beside ours.
    sample_weight : array-like or column name, optional
        Relative weights, carried through every mean and curve. For rates, the exposure.
    pos_label : label, optional
        The positive class of two. Default: the model's last.
    extra : table or dict, optional
        More columns to slice by and export, which the model never sees.
    groups : array-like or column name, optional
        Marks rows that are not independent, such as one patient's visits.
    time : array-like, column name or False, optional
        Orders the rows. Default: the only date column or index. False says that they have
        no order.
    train : (X_train, y_train), optional
        The rows that the model was fitted on.
    in_sample : bool, optional
        Whether `X` holds those rows. It is detected where it can be.
    random_state : int, default 0
        Seeds every sample and fold, so that the same call gives the same answer.

    See Also
    --------
    Analysis.from_predictions : The same from predictions, with no model.
    ErrorExplorer : Shows an analysis in a notebook.

    Examples
    --------
    >>> from errorexplorer import Analysis
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = [[1], [2], [3], [4]], [2, 4, 5, 9]
    >>> analysis = Analysis(LinearRegression().fit(X, y), X, y)
    >>> print(analysis.metrics()["mae"].round(2))
    0.55
    """

    _record: Record

    def __init__(
        self,
        model: Any,
        X: TableLike = None,
        y: Vector | None = None,
        *,
        cv: Any = None,
        task: TaskName | None = None,
        loss: GivenLoss | None = None,
        quantile: float | None = None,
        interval: tuple[Vector, Vector, float] | None = None,
        baseline: Any = None,
        metrics: Mapping[str, Callable[..., float]] | None = None,
        sample_weight: Vector | None = None,
        pos_label: Hashable | None = None,
        extra: TableLike | None = None,
        groups: Vector | None = None,
        time: Vector | Literal[False] | None = None,
        train: tuple[TableLike, Vector] | None = None,
        in_sample: bool | None = None,
        random_state: int = 0,
    ) -> None:
        options = options_among(locals())
        if cv is None:
            record = validation.from_model(model, X, y, options)
        else:
            record = cross_validated(model, X, y, cv, options)
        self._record = _with_yardsticks(record, baseline)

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
        loss: GivenLoss | None = None,
        quantile: float | None = None,
        interval: tuple[Vector, Vector, float] | None = None,
        baseline: Any = None,
        metrics: Mapping[str, Callable[..., float]] | None = None,
        sample_weight: Vector | None = None,
        pos_label: Hashable | None = None,
        extra: TableLike | None = None,
        groups: Vector | None = None,
        time: Vector | Literal[False] | None = None,
        train: tuple[TableLike, Vector] | None = None,
        in_sample: bool | None = None,
        random_state: int = 0,
    ) -> Self:
        """Analyse predictions that were made elsewhere.

        The other options are those of `Analysis`.

        Parameters
        ----------
        X : table
            A pandas, polars or pyarrow table, an array, a sparse matrix or a list of rows.
        y : array-like or column name
            The actual values. They pair with the rows of `X` by position.
        y_pred : array-like or column name, optional
            The predicted numbers or labels.
        y_proba : array-like, table or column name, optional
            A classifier's probabilities: the positive class's, shape (n,), or a column for each
            class, shape (n, k). Columns that are named for their classes are read by name.
        classes : list, optional
            The classes of those columns, in order. Default: the sorted labels.

        Returns
        -------
        Analysis

        Examples
        --------
        >>> from errorexplorer import Analysis
        >>> table = {"size": [1, 2, 3], "sold": [3, 5, 9], "forecast": [3.5, 5.5, 7.0]}
        >>> print(Analysis.from_predictions(table, "sold", "forecast").metrics()["mae"])
        1.0
        """
        options = options_among(locals())
        record = validation.from_predictions(X, y, y_pred, y_proba, classes, options)
        return cls._of(_with_yardsticks(record, baseline))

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
        """How many rows count nowhere: they have no finite target or prediction, or are in no
        fold.

        Returns
        -------
        int

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().left_out
        0
        """
        return self._record.data.left_out

    def with_column(self, name: Hashable, values: Any) -> Self:
        """Add a column to slice by.

        Parameters
        ----------
        name : str
            It may be that of an added column, which is then replaced.
        values : array-like
            One for each row of `X`.

        Returns
        -------
        Analysis
            A new one, which shares the work already done.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> analysis = examples.houses()
        >>> wider = analysis.with_column("is_new", analysis.rows()["age"] < 5)
        >>> wider.by_feature("is_new")["bin"].tolist()
        ['False', 'True']
        """
        return self._of(self._record.with_column(name, values))

    def mask(self, selection: Within) -> Mask:
        """The rows of a selection, as booleans.

        Parameters
        ----------
        selection : selection, mask or query
            A stored selection, a boolean mask or a pandas query.

        Returns
        -------
        numpy.ndarray
            One for each row of `X`; false for the rows left out.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> print(examples.houses().mask("area > 190").sum())
        125
        """
        return self._record.data.widen(self._errors(selection).as_mask())

    def rows(self, within: Within = None) -> Any:
        """Your rows, with the model's errors beside them.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        DataFrame
            In your own library and order, with `actual`, `predicted`, `loss`, and `residual`,
            `probability` or `score`; with `cv`, also `fold`. Ours gain a trailing underscore
            where a name is taken.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().rows("age < 5").columns.tolist()
        ['area', 'age', 'district', 'actual', 'predicted', 'residual', 'loss']
        """
        return native_rows(self._record, self._rows(within).positions)

    def metrics(self, within: Within = None) -> "pd.Series[float]":
        """The model's figures, weighted if the rows are.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.Series
            `rows`, the mean `loss`, the `score` that verdicts go by, and `skill`: 1 less the
            score over the baseline's. For a regression `mae`, `median_error`, `p90_error`,
            `rmse`, `r2`, `bias`, `mape` and `wape` (0.1 is 10%), and `ratio` (actual over
            predicted); `gini` for counts; `coverage` for a quantile or an interval, and its
            `width`. For a classifier `accuracy`, `precision`, `recall`, `f1`, `auc`, `brier`
            and `log_loss`, as means over the classes where there are more than two. NaN where
            undefined.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> river = examples.houses().metrics("district == 'river'")
        >>> river[["rows", "mae", "bias"]].round(1).to_dict()
        {'rows': 214.0, 'mae': 34.3, 'bias': 34.2}
        """
        return metric_series(self._errors(within))

    def by_feature(self, column: Hashable, within: Within = None) -> pd.DataFrame:
        """The error in each decile or level of a column.

        The bins come from all rows, whatever `within` is.

        Parameters
        ----------
        column : label
            Of `X` or `extra`, or "predicted".
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            For each `bin`: its `rows`, the independent `units` among them, `loss` and `bias`
            with 95% intervals from `_low` to `_high`, `expected_loss`, the mean `actual` and
            `predicted`, `skill` and its `selection`. Where they apply: `ratio`, `coverage`,
            `width` and a classifier's rates. Intervals are NaN for rows that were chosen by
            their error.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().by_feature("district")[["bin", "rows", "bias"]].round(1)
              bin  rows  bias
        0  centre  1003  -4.6
        1   hills   783  -4.7
        2   river   214  34.2
        """
        found = self._record.columns.find(column)
        return by_feature(self._errors(within, found), found)

    def segments(self, within: Within = None) -> pd.DataFrame:
        """Rules for the rows where the model fails, worst first.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            Each `rule` with its `rows`, `loss`, `bias` and `selection`. `excess` is its loss
            over that of rows with like predictions, and `lift` over that of all rows. `kind` is
            "biased" (too high or low), "narrow" (the interval covers too little), "noisy" (more
            spread) or "expected" (much error, but no more than the predictions imply).
            `confirmed` rules survive a correction for the whole search; the others may be
            chance, and come last.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().segments()[["rule", "kind", "confirmed"]].head(1)
                       rule    kind  confirmed
        0  district = river  biased       True
        """
        return segment_table(self._record, find_segments(self._selection(within))).frame()

    def drivers(self, within: Within = None) -> pd.DataFrame:
        """The features that say most about the size of the error.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            By feature. `explained` is a cross-fitted R² of the loss, beyond what the
            prediction's level explains. `p_value` is Holm-adjusted, `direction` and `cause` are
            words, and `group` names the strongest feature that says the same.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().drivers()["direction"].iloc[0]
        'highest at river'
        """
        return driver_table(find_drivers(self._rows(within))).frame()

    def contrast(self, selection: Within = None, *, worst: float = 0.1) -> pd.DataFrame:
        """How some rows differ from the rest.

        Parameters
        ----------
        selection : selection, mask or query, optional
            Default: the worst rows.
        worst : float, default 0.1
            Their share of all rows.

        Returns
        -------
        pandas.DataFrame
            By feature. `effect` runs from 0 to 1: the share of these rows that would have to
            change bin to look like the rest, less what chance gives. `rule` says where they
            gather, and `p_value` is Holm-adjusted.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().contrast()["rule"].iloc[0]
        'district = river'
        """
        chosen = self._selection(selection)
        rows = (chosen if chosen.clauses else worst_rows(self._record, worst)).rows
        return contrast_table(self._record, find_differences(rows)).frame()

    def by_pair(self, first: Hashable, second: Hashable, within: Within = None) -> pd.DataFrame:
        """The error in each cell of two columns' bins.

        Parameters
        ----------
        first, second : label
            As for `by_feature`.
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            Each cell's `rows`, `loss` with its interval, `expected_loss` and `selection`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().by_pair("district", "area").shape
        (30, 8)
        """
        columns = self._record.columns.find(first), self._record.columns.find(second)
        return pair_table(pair_errors(self._errors(within, *columns), *columns))

    def by_group(
        self, by: str | None = None, within: Within = None, *, most: int = 20
    ) -> pd.DataFrame:
        """The groups or days with the most error beyond the expected.

        Parameters
        ----------
        by : {"groups", "time"}, optional
            Default: the groups, where there are any.
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.
        most : int, default 20
            How many to list.

        Returns
        -------
        pandas.DataFrame
            Each `group` with its `rows`, `share_of_loss`, `loss`, `expected_loss`, `excess`,
            `bias` and `selection`. Some must come first, so this is no test.

        Examples
        --------
        >>> from errorexplorer import Analysis
        >>> table = {"shop": list("aabbcc"), "sold": [3, 4, 9, 8, 3, 2], "forecast": [3.5] * 6}
        >>> analysis = Analysis.from_predictions(table, "sold", "forecast", groups="shop")
        >>> analysis.by_group()["group"].iloc[0]
        'b'
        """
        return group_table(self._rows(within), by, most)

    @property
    def in_sample(self) -> bool | None:
        """Whether the model was fitted on these rows.

        Returns
        -------
        bool or None
            None where that cannot be told.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses(in_sample=True).in_sample
        True
        """
        return in_sample(self._unedited)

    def influence(self, within: Within = None) -> pd.DataFrame:
        """How much each row matters, by the measures that have meaning for this model.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            Indexed like `X`. Always `share_of_loss` and `unusualness`. For a linear model or
            GLM on its training rows: `leverage`, `standardized`, `studentized`,
            `cooks_distance`, `dffits`, `max_dfbetas` and three flags. Otherwise `loss_change`
            and, given a linear model's training rows, `extrapolation` and `prediction_z`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> print(examples.houses(in_sample=True).influence()["leverage"].sum().round(6))
        3.0
        """
        return influence_table(self._rows(within))

    def checks(self, within: Within = None, *, order: Hashable | None = None) -> pd.DataFrame:
        """Test the residuals for linearity, constant variance, normality and independence.

        A model of counts is tested for dispersion and zeros too.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.
        order : label, optional
            The column that orders the rows for Durbin-Watson. Default: `time`, else the row
            order.

        Returns
        -------
        pandas.DataFrame
            By check. `p_value` is each test's own. `alarm` allows for all the tests, and needs
            an `effect` of some size. `verdict`, `evidence` and `advice` are words.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().checks()["verdict"]["linearity"]
        'ok'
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
        """The share of rows whose error is within one limit.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.
        relative : float, optional
            As a share of the actual value: 0.15 is 15%.
        absolute : float, optional
            In the target's units.

        Returns
        -------
        float

        Examples
        --------
        >>> from errorexplorer import examples
        >>> round(examples.houses().tolerance(relative=0.1), 2)
        0.83
        """
        return mean_of(self._errors(within), is_within(self._record, relative, absolute))

    def tolerance_bands(self, within: Within = None) -> pd.DataFrame:
        """The rows by their percentage error, from 0–5% to over 40%.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            Each `band` with its `rows`, `share`, `cumulative` share and `selection`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().tolerance_bands()[["band", "rows"]].head(2)
            band  rows
        0   0–5%  1130
        1  5–10%   524
        """
        return tolerance_bands(self._errors(within))

    def refit(self, without: Within) -> Refit:
        """Fit a copy of the model without some of its training rows.

        Parameters
        ----------
        without : selection, mask or query
            The rows to leave out.

        Returns
        -------
        Refit

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses(in_sample=True).refit("age > 70").coefficients.shape[0]
        3
        """
        selection = self._selection(without)
        rows = (
            selection.rows if selection.clauses else Subset(self._record, ~selection.rows.as_mask())
        )
        return refit_without(rows)

    def with_threshold(self, threshold: float | None) -> Self:
        """Call a row positive from another probability or score.

        Parameters
        ----------
        threshold : float or None
            None goes back to the model's own `predict`.

        Returns
        -------
        Analysis
            A new one, which shares the work already done.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> print(examples.churn().with_threshold(0.2).metrics()["recall"].round(2))
        0.92
        """
        return self._of(self._record.with_threshold(threshold))

    def confusion(self, within: Within = None) -> pd.DataFrame:
        """A classifier's confusion matrix.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            Counts, with actual classes down and predicted across. Weights count with a mean of
            1.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.churn().confusion()
        predicted  left  stayed
        actual
        left        681     452
        stayed      344    1523
        """
        return confusion_table(self._errors(within))

    def by_class(self, within: Within = None) -> pd.DataFrame:
        """A classifier's figures for each class.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            By class: `precision`, `recall`, `f1` and `support`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.churn().by_class()["recall"].round(2).to_dict()
        {'left': 0.6, 'stayed': 0.82}
        """
        return class_table(self._errors(within))

    def calibration(self, within: Within = None, *, label: Any = None) -> pd.DataFrame:
        """How often things happen, against the probability or rate that they were given.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.
        label : class, optional
            The class to set against the rest. Default: the positive one or, among several,
            whether the predicted one is right.

        Returns
        -------
        pandas.DataFrame
            For each decile of the prediction: `rows`, the mean `predicted`, the `observed` rate
            with its 95% interval from `low` to `high`, and its `selection`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.churn().calibration()[["predicted", "observed"]].round(2).tail(2)
           predicted  observed
        8       0.70      0.67
        9       0.84      0.80
        """
        return calibration_table(self._errors(within), label)

    def curves(self, within: Within = None, *, label: Any = None) -> pd.DataFrame:
        """The ROC, precision-recall, gains and lift curves.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.
        label : class, optional
            The class to set against the rest. Default: the positive one or, among several,
            whether the predicted one is right.

        Returns
        -------
        pandas.DataFrame
            For each `threshold`, highest first: the `share_of_rows` at or above it, their
            `lift`, and `false_positive_rate`, `recall` and `precision`. For counts, their
            `share_of_actual` in place of those three.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> print(examples.churn().curves()["recall"].iloc[-1])
        1.0
        """
        return curve_table(self._errors(within), event_of(self._record, label))

    def cheapest_threshold(
        self,
        false_positive: float | None = None,
        false_negative: float | None = None,
        within: Within = None,
    ) -> float:
        """The threshold at which the mistakes on these rows cost least.

        Parameters
        ----------
        false_positive, false_negative : float, optional
            What one mistake of each kind costs. Default: the costs given as `loss`.
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        float

        Examples
        --------
        >>> from errorexplorer import examples
        >>> round(examples.churn().cheapest_threshold(1, 4), 1)
        0.2
        """
        costs = costs_of(self._record.errors)
        if false_positive is not None and false_negative is not None:
            costs = Costs(false_positive, false_negative).checked()
        elif costs is None or (false_positive, false_negative) != (None, None):
            raise TypeError(
                "Pass both costs: here, or as loss={'false_positive': ..., 'false_negative': ...}."
            )
        return cheapest_threshold(self._errors(within), costs)

    def compare(
        self,
        other: Any = None,
        *,
        X: Any = None,
        y_proba: Any = None,
        name: str | None = None,
        within: Within = None,
    ) -> Comparison:
        """Set another model against this one, on the same rows.

        Parameters
        ----------
        other : model, array-like or column name, optional
            The other model, or its predictions.
        X : table, optional
            Its table, if it takes other columns.
        y_proba : array-like or table, optional
            Its probabilities, if it is given by its predictions.
        name : str, optional
            What to call it.
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        Comparison

        Examples
        --------
        >>> from errorexplorer import examples
        >>> analysis = examples.houses()
        >>> rows = analysis.rows()
        >>> mended = rows["predicted"] + 36 * (rows["district"] == "river")
        >>> analysis.compare(mended).segments["rule"].iloc[0]
        'district = river'
        """
        return Comparison(
            self._selection(within), other_model_of(self._record, other, X, y_proba, name)
        )

    def headroom(self) -> Headroom:
        """Ask whether these features have anything left to teach.

        It fits a boosted model of the residuals on five folds.

        Returns
        -------
        Headroom

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().headroom().high < 0.05
        True
        """
        return headroom(self._unedited).run()

    def shift(self, within: Within = None) -> pd.DataFrame:
        """How each feature here differs from the training rows. It needs `train`.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            By feature: the `distance` from 0 to 1 with its Holm-adjusted `p_value`, the share
            of rows `outside` what training had, and `unseen_levels`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> print(examples.houses().shift("area > 150")["distance"].idxmax())
        area
        """
        return shift_table(self._rows(within)).frame()

    def in_training(self) -> Mask:
        """Which rows are also in `train`, target and all.

        Returns
        -------
        numpy.ndarray
            One boolean for each row of `X`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> print(examples.houses().in_training().sum())
        0
        """
        return self._record.data.widen(shared_rows(self._unedited))

    def against_training(self, within: Within = None) -> TrainTestGap:
        """Whether some rows were rare in training, are overfitted, or are hard everywhere.

        Parameters
        ----------
        within : selection or query, optional
            It must carry over to the training rows, so it cannot be a mask.

        Returns
        -------
        TrainTestGap

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().against_training("area > 150").verdict
        'as in training'
        """
        selection = self._selection(within)
        return train_test_gap(selection.rows, training_rows_like(selection, within))

    def learning_curve(self) -> LearningCurve:
        """Ask whether more rows, or a simpler or a freer model, would help.

        It fits 25 copies of the model, on `train` or else on these rows.

        Returns
        -------
        LearningCurve

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().learning_curve().diagnosis
        'good fit'
        """
        return learning_curve(self._unedited).run()

    def importance(self, within: Within = None) -> pd.DataFrame:
        """How much the model leans on each column, by shuffling it five times.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        pandas.DataFrame
            By feature: `permutation` (the rise in the score) and its spread, beside the model's
            `built_in` shares. `disagrees` marks ranks more than three places apart, and `lead`
            a column that drives the error and that the model ignores.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().importance().index.tolist()
        ['area', 'age']
        """
        rows = self._rows(within)
        return importance(rows, shuffles(rows).run()).table.copy()

    def findings(self, within: Within = None) -> list[Finding]:
        """What stands out, in plain sentences.

        Parameters
        ----------
        within : selection, mask or query, optional
            The rows to describe: a stored selection, a boolean mask or a pandas query. Default:
            all.

        Returns
        -------
        list of Finding
            Most important first.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().findings()[0].text.partition(",")[0]
        'Where district = river'
        """
        return copy.deepcopy(find_findings(self._selection(within)))

    @property
    def figure_names(self) -> list[str]:
        """The charts that `figure` can draw.

        Returns
        -------
        list of str

        Examples
        --------
        >>> from errorexplorer import examples
        >>> "calibration" in examples.churn().figure_names
        True
        """
        return figure_names(Screen(everything(self._record)))

    def figure(
        self, name: str, within: Within = None, *, columns: Sequence[Hashable] | None = None
    ) -> "Figure":
        """Draw a chart that stands alone.

        Parameters
        ----------
        name : str
            One of `figure_names`.
        within : selection, mask or query, optional
            The rows to highlight.
        columns : list, optional
            For "deciles", the charts to draw. Default: the 12 most telling.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> from errorexplorer import examples
        >>> examples.houses().figure("deciles", columns=["district"]).layout.title.text
        'MAE by decile or level'
        """
        return named_figure(Screen(self._selection(within)), name, columns)

    def save_html(
        self, path: str | os.PathLike[str], within: Within = None, *, rows: int = 0
    ) -> None:
        """Write a report that opens with no kernel and no network.

        Parameters
        ----------
        path : str or path
            The file to write, which is replaced whole or not at all.
        within : selection, mask or query, optional
            The selection that it opens on.
        rows : int, default 0
            How many of the worst rows to include. With 0, it holds no row's features or label.

        Returns
        -------
        None

        Examples
        --------
        >>> from errorexplorer import examples
        >>> import pathlib, tempfile
        >>> path = pathlib.Path(tempfile.mkdtemp()) / "report.html"
        >>> examples.houses().save_html(path)
        >>> path.exists()
        True
        """
        save_report(Screen(self._selection(within)), path, rows)

    def __repr__(self) -> str:
        return summary(self._unedited)


def _with_yardsticks(record: Record, baseline: Any) -> Record:
    record = with_baseline(record, baseline)
    check_own_metrics(all_rows(record))
    return record
