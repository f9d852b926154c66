"""The widget's public face."""

import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self

from errorexplorer._utils.arrays import TableLike, Vector
from errorexplorer.analysis import Analysis
from errorexplorer.comparison import Comparison
from errorexplorer.engine.compare.comparison import other_model_of
from errorexplorer.export.figures.named import figure_names, named_figure
from errorexplorer.export.report.file import save_report
from errorexplorer.models.base import TaskName
from errorexplorer.record.exported_rows import native_rows
from errorexplorer.record.validation import Options, options_among
from errorexplorer.selection.selection import Selection, Within, everything
from errorexplorer.selection.stored import StoredClause
from errorexplorer.tasks.losses import LossOption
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
    """Linked views of a model's errors. Display it, brush, then call `to_frame()`.

    Takes the same arguments as `Analysis`.

    Attributes
    ----------
    selection : a JSON-able list of clauses, `[]` for all rows. Read, assign, observe or store it.
    """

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
        options = options_among(locals())
        if not isinstance(model, Analysis):
            self._open(lambda: Analysis(model, X, y, **options))
        elif X is None and y is None and not _has_any(options):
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
        """The engine behind this widget."""
        record = self._screen.record
        if self._analysis is None or self._analysis._record is not record:
            self._analysis = Analysis._of(record)
        return self._analysis

    @property
    def threshold(self) -> float | None:
        """For two classes: a row is positive when its probability or score is at least this.

        None, the default, means the model's own `predict`.
        """
        return self._screen.record.task.threshold

    @threshold.setter
    def threshold(self, threshold: float | None) -> None:
        with self._lock:
            self._show(self._screen.with_threshold(threshold))

    def select(self, what: Within) -> None:
        """Replace the selection with a stored one, a boolean mask or a pandas query string.

        A query runs once, over the columns of `to_frame()`, and may use variables as `@name`.
        """
        with self._lock:
            selection = Selection.from_any(self._screen.record, what)
            selection.check_unedited()
            self._show(self._screen.selecting(selection))

    def clear(self) -> None:
        """Select all rows."""
        self.select([])

    def undo(self) -> None:
        """Go back to the selection before this one. A whole drag is one step."""
        with self._lock:
            self._show(self._screen.undone())

    def to_frame(self) -> Any:
        """The selected rows, with `actual`, `predicted`, `residual` and `loss`."""
        selection = self._unedited.selection
        return native_rows(selection.record, selection.rows.positions)

    def to_code(self) -> str:
        """One expression for the selected rows, given `pd`, `np` and `df = analysis.rows()`."""
        return self._screen.selection.code

    @property
    def figure_names(self) -> list[str]:
        """The charts that `figure` can draw now."""
        return figure_names(self._screen)

    def figure(self, name: str, *, columns: Sequence[Hashable] | None = None) -> "Figure":
        """A chart under the present selection, as a Plotly figure that stands alone.

        For "deciles", `columns` chooses the charts; the default is the 12 most telling.
        """
        return named_figure(self._unedited, name, columns)

    def save_html(self, path: str | os.PathLike[str], *, rows: int = 0) -> None:
        """Write a report that opens with no kernel and no network.

        It holds no row's features or index label, unless `rows` adds that many of the worst.
        """
        save_report(self._unedited, path, rows)

    def add_column(self, name: Hashable, values: Any) -> None:
        """Add a column to slice by, with a value for each row of `X`, or replace an added one."""
        with self._lock:
            self._show(self._screen.moved_to(self._screen.record.with_column(name, values)))

    def compare(
        self, other: Any = None, *, X: Any = None, y_proba: Any = None, name: str | None = None
    ) -> Comparison:
        """As `Analysis.compare`, and shows the comparison in the Model tab and in the bars."""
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
                    is_first_paint=False,
                )
            )
            return Comparison(everything(screen.record), theirs)

    @property
    def kept(self) -> dict[str, list[StoredClause]]:
        """The user's own segments: each name's selection, ready to store."""
        return {name: selection.stored for name, selection in self._screen.kept.items()}

    def keep(self, name: str) -> None:
        """Name the present selection, and list it in the Segments table."""
        with self._lock:
            self._show(segments.keep(self._screen, {"type": "keep", "name": name}))

    def close(self) -> None:
        """Remove the explorer from the page and give its memory back. `selection` stays."""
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
