"""The widget's public face."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self

from errorexplorer._utils.arrays import TableLike, Vector
from errorexplorer.analysis import Analysis
from errorexplorer.comparison import Comparison
from errorexplorer.engine.compare.other_model import other_model_of
from errorexplorer.export.figures.named import figure_names, named_figure
from errorexplorer.export.report.file import save_report
from errorexplorer.models.base import TaskName
from errorexplorer.record.exported_rows import native_rows
from errorexplorer.record.inputs import Options, options_among
from errorexplorer.selection.selection import Selection, Within, everything
from errorexplorer.selection.stored import StoredClause
from errorexplorer.tasks.losses import GivenLoss
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.explore import segments
from errorexplorer.widget import static_repr
from errorexplorer.widget.browser_link import BrowserLink
from errorexplorer.widget.job_runner import JobRunner
from errorexplorer.widget.plotly_loader import PlotlyLoader

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Past this the search would hold up the first paint, so it runs afterwards.
_MOST_CELLS_SEARCHED_FIRST = 100_000


class ErrorExplorer(BrowserLink):
    """Linked views of a model's errors, in a notebook cell.

    Display it, then drag on the scatter or click a bar or a segment: every view follows.
    `to_frame()` gives the selected rows.

    Parameters
    ----------
    model : fitted model, pipeline or function, or an Analysis
        It predicts once, here. A statsmodels fit needs no `X` or `y`. An `Analysis` needs
        nothing else.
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
    ErrorExplorer.from_predictions : The same from predictions, with no model.
    Analysis : The same numbers as DataFrames.

    Attributes
    ----------
    selection : list of dict
        The conditions that the selected rows meet; `[]` for all rows. It is plain JSON, and
        a trait: read, assign, observe or store it.

    Examples
    --------
    >>> from errorexplorer import ErrorExplorer
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = [[1], [2], [3], [4]], [2, 4, 5, 9]
    >>> explorer = ErrorExplorer(LinearRegression().fit(X, y), X, y)
    >>> explorer.select("residual < 0")
    >>> len(explorer.to_frame())
    1
    """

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
        if not isinstance(model, Analysis):
            self._open(lambda: Analysis(model, X, y, cv=cv, **options))
        elif X is None and y is None and cv is None and not _has_any(options):
            self._open(lambda: model)
        else:
            raise TypeError("An Analysis has its rows and options already. Pass it alone.")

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
        """Explore predictions that were made elsewhere.

        The other options are those of `ErrorExplorer`.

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
        ErrorExplorer

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer
        >>> table = {"size": [1, 2, 3], "sold": [3, 5, 9], "forecast": [3.5, 5.5, 7.0]}
        >>> ErrorExplorer.from_predictions(table, "sold", "forecast").selection
        []
        """
        options = options_among(locals())
        explorer = cls.__new__(cls)
        explorer._open(
            lambda: Analysis.from_predictions(
                X, y, y_pred, y_proba=y_proba, classes=classes, **options
            )
        )
        return explorer

    def _open(self, analyse: Callable[[], Analysis]) -> None:
        # First, so that the browser loads plotly.js while the kernel works.
        plotly = PlotlyLoader.shared()
        self._analysis: Analysis | None = analyse()
        record = self._analysis._record
        is_large = len(record) * len(record.data.features) > _MOST_CELLS_SEARCHED_FIRST
        self._connect(Screen(everything(record), is_first_paint=is_large), plotly)

    @property
    def analysis(self) -> Analysis:
        """The numbers behind this explorer, at its present threshold and with its added columns.

        Returns
        -------
        Analysis

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> print(explorer.analysis.metrics(explorer.selection)["rows"])
        2000.0
        """
        record = self._screen.record
        if self._analysis is None or self._analysis._record is not record:
            self._analysis = Analysis._of(record)
        return self._analysis

    @property
    def threshold(self) -> float | None:
        """For two classes: a row is positive from this probability or score up. It can be set.

        Returns
        -------
        float or None
            None means the model's own `predict`.

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.churn())
        >>> explorer.threshold = 0.2
        >>> explorer.threshold
        0.2
        """
        return self._screen.record.task.threshold

    @threshold.setter
    def threshold(self, threshold: float | None) -> None:
        with self._lock:
            self._show(self._screen.with_threshold(threshold))

    def select(self, what: Within) -> None:
        """Replace the selection.

        Parameters
        ----------
        what : selection, mask or query
            A query runs once, over the columns of `to_frame()`, and may use variables as
            `@name`.

        Returns
        -------
        None

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.select("district == 'river' and residual > 0")
        >>> len(explorer.to_frame())
        212
        """
        with self._lock:
            selection = Selection.from_any(self._screen.record, what)
            selection.check_unedited()
            self._show(self._screen.selecting(selection))

    def clear(self) -> None:
        """Select all rows.

        Returns
        -------
        None

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.select("age < 5")
        >>> explorer.clear()
        >>> explorer.selection
        []
        """
        self.select([])

    def undo(self) -> None:
        """Go back to the selection before this one. A whole drag is one step.

        Returns
        -------
        None

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.select("age < 5")
        >>> explorer.undo()
        >>> explorer.selection
        []
        """
        with self._lock:
            self._show(self._screen.undone())

    def to_frame(self) -> Any:
        """The selected rows, with the model's errors beside them.

        Returns
        -------
        DataFrame
            As `Analysis.rows` gives them.

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.select("age < 5")
        >>> explorer.to_frame().shape
        (147, 7)
        """
        selection = self._unedited.selection
        return native_rows(selection.record, selection.rows.positions)

    def to_code(self) -> str:
        """The selection as pandas code.

        Returns
        -------
        str
            One expression, given `pd`, `np` and `df = explorer.analysis.rows()`.

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.select({"column": "district", "levels": ["river"]})
        >>> print(explorer.to_code())
        df[df['district'].isin(['river'])]
        """
        return self._screen.selection.code

    @property
    def figure_names(self) -> list[str]:
        """The charts that `figure` can draw now.

        Returns
        -------
        list of str

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> "scatter" in explorer.figure_names
        True
        """
        return figure_names(self._screen)

    def figure(self, name: str, *, columns: Sequence[Hashable] | None = None) -> "Figure":
        """Draw a chart that stands alone, with the present selection, axes and colour.

        Parameters
        ----------
        name : str
            One of `figure_names`.
        columns : list, optional
            For "deciles", the charts to draw. Default: the 12 most telling.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.figure("scatter").layout.title.text
        'Residual against predicted'
        """
        return named_figure(self._unedited, name, columns)

    def save_html(self, path: str | os.PathLike[str], *, rows: int = 0) -> None:
        """Write a report that opens on the present selection, with no kernel and no network.

        Parameters
        ----------
        path : str or path
            The file to write, which is replaced whole or not at all.
        rows : int, default 0
            How many of the worst rows to include. With 0, it holds no row's features or label.

        Returns
        -------
        None

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> import pathlib, tempfile
        >>> path = pathlib.Path(tempfile.mkdtemp()) / "report.html"
        >>> ErrorExplorer(examples.houses()).save_html(path)
        >>> path.exists()
        True
        """
        save_report(self._unedited, path, rows)

    def add_column(self, name: Hashable, values: Any) -> None:
        """Add a column to slice by. Finished work stays.

        Parameters
        ----------
        name : str
            It may be that of an added column, which is then replaced.
        values : array-like
            One for each row of `X`.

        Returns
        -------
        None

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.add_column("is_new", explorer.analysis.rows()["age"] < 5)
        >>> "is_new" in explorer.to_frame()
        True
        """
        with self._lock:
            self._show(self._screen.moved_to(self._screen.record.with_column(name, values)))

    def compare(
        self, other: Any = None, *, X: Any = None, y_proba: Any = None, name: str | None = None
    ) -> Comparison:
        """Set another model against this one, in the Model tab and on the bars.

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

        Returns
        -------
        Comparison

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.compare(explorer.to_frame()["predicted"] + 1, name="Plus one").name
        'Plus one'
        """
        with self._lock:
            screen = self._unedited
            theirs = other_model_of(screen.record, other, X, y_proba, name)
            self._show(
                replace(
                    screen,
                    other_model=theirs,
                    page="model",
                    topic="compare",
                    panel="changes",
                    bars=replace(screen.bars, measure="loss"),
                    is_first_paint=False,
                )
            )
            return Comparison(everything(screen.record), theirs)

    @property
    def kept(self) -> dict[str, list[StoredClause]]:
        """Your own segments.

        Returns
        -------
        dict
            Each name's selection, ready to store.

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.kept
        {}
        """
        return {name: selection.stored for name, selection in self._screen.kept.items()}

    def keep(self, name: str) -> None:
        """Name the present selection, and list it in the Segments table.

        Parameters
        ----------
        name : str
            Of up to 80 characters.

        Returns
        -------
        None

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.select("age < 5")
        >>> explorer.keep("new builds")
        >>> list(explorer.kept)
        ['new builds']
        """
        with self._lock:
            self._show(segments.keep(self._screen, {"type": "keep", "name": name}))

    def close(self) -> None:
        """Remove the explorer from the page and give its memory back. `selection` stays.

        Returns
        -------
        None

        Examples
        --------
        >>> from errorexplorer import ErrorExplorer, examples
        >>> explorer = ErrorExplorer(examples.houses())
        >>> explorer.close()
        >>> explorer.selection
        []
        """
        super().close()
        # The notebook's output history would otherwise hold the rows for good.
        self._shown = self._analysis = self._download = self._sent_backdrop = None
        self._jobs = JobRunner()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self._save()
        return static_repr.beside(self, static_repr.whole_repr(self._unedited.record))

    def _ipython_display_(self) -> None:
        """On a large table: the charts at once, and the findings as a second output."""
        if self._shown is None or not self._screen.is_first_paint:
            # IPython then uses `_repr_mimebundle_`.
            raise NotImplementedError
        self._save()
        static_repr.show(self, static_repr.metrics_repr(self._unedited.record))
        findings = static_repr.findings_repr(self._screen.record)
        with self._lock:
            self._publish(replace(self._screen, is_first_paint=False))
            self._save()
        # Where widgets work, this output is the hidden one.
        static_repr.show(self._plotly, findings)


def _has_any(options: Options) -> bool:
    given = {name for name, value in options.items() if value is not None}
    return given != {"random_state"} or options["random_state"] != 0
