"""The widget: its public face, and its side of the conversation with the browser."""

import copy
import os
import threading
import traceback
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING, Any, Self, Unpack

import anywidget
import ipywidgets
import traitlets
from IPython.core.getipython import get_ipython

from errorexplorer import figures, garbage, report
from errorexplorer.analysis import Analysis
from errorexplorer.bundle import bundle
from errorexplorer.engine.loop.comparison import Comparison, rival
from errorexplorer.engine.rows import native_rows
from errorexplorer.engine.selection import Selection, Within, everything
from errorexplorer.frames import gestures, segments
from errorexplorer.frames.download import Download
from errorexplorer.frames.paint import paint
from errorexplorer.frames.plot_frames import hover
from errorexplorer.frames.protocol import Backdrop, Reply
from errorexplorer.frames.requests import AskCsv, Request
from errorexplorer.frames.screen import Screen
from errorexplorer.frames.shared import saved_screen
from errorexplorer.frames.wire import to_wire
from errorexplorer.inputs.door import Options
from errorexplorer.shapes import conform
from errorexplorer.widget import still
from errorexplorer.widget.carrier import Carrier

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Past this the search would hold up the first paint, so it runs afterwards.
_MOST_CELLS_SEARCHED_FIRST = 100_000
# Below this, a collection would take longer than its memory is worth.
_FEWEST_ROWS_COLLECTED = 100_000
# In a host that does not count its cells, the table is checked before these requests.
_READ_NEW_CELLS = ("open", "encode", "arrange_rows", "line", "set", "csv")


def _cell_number() -> int | None:
    shell = get_ipython()
    return int(shell.execution_count) if shell else None


class _CopiedOnRead(traitlets.TraitType[Any, Any]):
    """So that editing the list in place cannot part it from the screen, and `+=` is a change."""

    def __get__(self, obj: Any, cls: Any = None) -> Any:
        return self if obj is None else copy.deepcopy(self.get(obj, cls))


class ErrorExplorer(anywidget.AnyWidget):
    """Linked views of a model's errors. Display it, brush, then call `to_frame()`.

    Takes the same arguments as `Analysis`.

    Attributes
    ----------
    selection : a JSON-able list of clauses, `[]` for all rows. Read, assign, observe or store it.
    """

    selection = _CopiedOnRead([])
    # A saved notebook holds the traits, so they show no more than a report does. What is on
    # screen travels in messages, which a new or reloaded page asks for.
    _saved_backdrop = traitlets.Any().tag(sync=True, to_json=lambda value, _: to_wire(value))
    _saved_frame = traitlets.Any().tag(sync=True, to_json=lambda value, _: to_wire(value))
    _has_moved = traitlets.Bool(False).tag(sync=True)
    _plotly = traitlets.Any().tag(sync=True, **ipywidgets.widget_serialization)
    # The browser writes back each selection's number: marimo reruns cells only for such a write.
    _revision_seen = traitlets.Int(0).tag(sync=True)

    def __init__(
        self, model: Any, X: Any = None, y: Any = None, **options: Unpack[Options]
    ) -> None:
        self._open(lambda: Analysis(model, X, y, **options))

    @classmethod
    def from_predictions(
        cls,
        X: Any,
        y: Any,
        y_pred: Any = None,
        *,
        y_proba: Any = None,
        classes: Any = None,
        **options: Unpack[Options],
    ) -> Self:
        """As the constructor, from predictions of shape (n,) in place of a model.

        A classifier may also give `y_proba`: the positive class's, shape (n,), or a column for
        each of `classes`, shape (n, k). Columns that are named for their classes are read by name;
        otherwise the default `classes` are the sorted labels.
        """
        explorer = cls.__new__(cls)
        explorer._open(
            lambda: Analysis.from_predictions(
                X, y, y_pred, y_proba=y_proba, classes=classes, **options
            )
        )
        return explorer

    def _open(self, analyse: Callable[[], Analysis]) -> None:
        # First, so that the browser loads plotly.js while the kernel works.
        plotly = Carrier.shared()
        self._analysis: Analysis | None = analyse()
        record = self._analysis._record
        is_large = len(record) * len(record.features) > _MOST_CELLS_SEARCHED_FIRST
        self._shown: Screen | None = Screen(everything(record), is_first_paint=is_large)
        self._download: Download | None = None
        self._revision = 0
        # With subshells, the browser's messages arrive on another thread while a cell runs.
        self._lock = threading.RLock()
        self._esm, self._css = bundle("widget.js"), bundle("widget.css")
        self._sent_backdrop: Backdrop | None = None
        self._checked_in_cell = _cell_number()
        backdrop, frame = paint(saved_screen(self._screen))
        super().__init__(_saved_backdrop=backdrop, _saved_frame=frame, _plotly=plotly)
        self.on_msg(type(self)._receive)

    @property
    def _screen(self) -> Screen:
        if self._shown is None:
            raise ValueError(
                "This explorer is closed, and has let go of its rows. Make a new one, and pass "
                "this one's selection to its select()."
            )
        return self._shown

    @property
    def _unedited(self) -> Screen:
        """For what may read any column of the user's table."""
        self._screen.record.check_unedited()
        return self._screen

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
        return self._screen.record.errors.threshold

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
        return figures.names(self._screen)

    def figure(self, name: str, *, columns: Sequence[Hashable] | None = None) -> "Figure":
        """A chart under the present selection, as a Plotly figure that stands alone.

        For "deciles", `columns` chooses the charts; the default is the 12 most telling.
        """
        return figures.figure(self._unedited, name, columns)

    def save_html(self, path: str | os.PathLike[str], *, rows: int = 0) -> None:
        """Write a report that opens with no kernel and no network.

        It holds no row's features or index label, unless `rows` adds that many of the worst.
        """
        report.save(self._unedited, path, rows)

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
            theirs = rival(screen.record, other, X, y_proba, name)
            self._show(
                replace(
                    screen,
                    rival=theirs,
                    page="model",
                    topic="compare",
                    panel="changes",
                    is_first_paint=False,
                )
            )
            return Comparison(everything(screen.record), theirs)

    @property
    def kept(self) -> dict[str, list[Any]]:
        """The user's own segments: each name's selection, ready to store."""
        return {name: selection.stored for name, selection in self._screen.kept.items()}

    def keep(self, name: str) -> None:
        """Name the present selection, and list it in the Segments table."""
        with self._lock:
            self._show(segments.keep(self._screen, {"type": "keep", "name": name}))

    def close(self) -> None:
        """Remove the explorer from the page and give its memory back. `selection` stays."""
        super().close()
        shown = getattr(self, "_shown", None)
        is_large = shown is not None and len(shown.record) >= _FEWEST_ROWS_COLLECTED
        # The notebook's output history would otherwise hold the rows for good.
        self._shown = self._analysis = self._download = self._sent_backdrop = shown = None
        if is_large:
            garbage.collect()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return still.beside(self, still.whole_still(self._unedited.record))

    def _ipython_display_(self) -> None:
        """On a large table: the charts at once, and the findings as a second output."""
        if self._shown is None or not self._screen.is_first_paint:
            # IPython then uses `_repr_mimebundle_`.
            raise NotImplementedError
        still.show(self, still.metrics_still(self._unedited.record))
        findings = still.findings_still(self._screen.record)
        with self._lock:
            self._publish(replace(self._screen, is_first_paint=False))
        # Where widgets work, this output is the hidden one.
        still.show(self._plotly, findings)

    def _show(self, screen: Screen, asked: tuple[str, float] | None = None) -> None:
        self._publish(screen, asked)
        self._has_moved = True
        # Last, so that a slow or failing observer neither delays nor undoes the paint.
        self.selection = screen.selection

    def _publish(self, screen: Screen, asked: tuple[str, float] | None = None) -> None:
        """`asked` is the id of the browser's request, and when it arrived."""
        screen = screen.following(self._screen)
        backdrop, frame = paint(screen)
        if asked:
            self._revision += screen.selection is not self._screen.selection
            took = int(1e3 * (monotonic() - asked[1]))
            frame["answers"] = {"id": asked[0], "milliseconds": took, "revision": self._revision}
        self._shown = screen
        parts = [frame] if backdrop == self._sent_backdrop else [frame, backdrop]
        self._sent_backdrop = backdrop
        self.send({"is_painting": True}, buffers=list(map(to_wire, parts)))
        if not asked:
            self._save()

    @traitlets.observe("_revision_seen")
    def _save(self, change: object = None) -> None:
        """After a gesture it waits for the browser to say that the selection is at rest."""
        with self._lock, self.hold_sync():
            if self._shown:
                self._saved_backdrop, self._saved_frame = paint(saved_screen(self._shown))

    @traitlets.validate("selection")
    def _follow_selection(self, proposal: Any) -> Any:
        with self._lock:
            if proposal["value"] is not self._screen.selection:
                selection = Selection.from_stored(self._screen.record, proposal["value"])
                selection.check_unedited()
                self._publish(self._screen.selecting(selection))
                self._has_moved = True
            return self._screen.selection.stored

    def _receive(self, content: object, buffers: object) -> None:
        try:
            with self._lock:
                self._answer(conform(content, Request, "The browser's message"))
        except (Exception, KeyboardInterrupt) as error:
            # Shown in the widget: an exception raised here would reach no cell.
            asked = content.get("id") if isinstance(content, dict) else None
            failure = f"{type(error).__name__}: {error}".removesuffix(": ")
            reply: Reply = {
                "id": asked if isinstance(asked, str) else "",
                "answer": None,
                "failure": {"message": failure, "traceback": traceback.format_exc()},
            }
            self.send(reply)

    def _answer(self, request: Request) -> None:
        body, reply = request["body"], Reply(id=request["id"], answer=None, failure=None)
        self._check_before(body["type"])
        if body["type"] == "hover":
            self.send({**reply, "answer": hover(self._screen, body)})
        elif body["type"] == "code":
            self.send({**reply, "answer": self.to_code()})
        elif body["type"] == "plotly":
            self.send({**reply, "answer": bundle("plotly.js")})
        elif body["type"] == "csv":
            self._send_csv(body, reply)
        elif body["type"] == "complete":
            # From a new page, which has no backdrop yet.
            self._sent_backdrop, was_partial = None, self._screen.is_first_paint
            self._publish(gestures.apply(self._screen, body), (request["id"], monotonic()))
            if was_partial:
                self._save()
        else:
            asked = request["id"], monotonic()
            screen = gestures.apply(self._screen, body)
            continues = request.get("continues", False)
            self._show(screen.following(self._screen, continues=continues), asked)

    def _check_before(self, request: str) -> None:
        """Only the user's code can overwrite the table, so once after each cell is enough."""
        cell = _cell_number()
        if (request in _READ_NEW_CELLS) if cell is None else cell != self._checked_in_cell:
            self._screen.record.check_unedited()
            self._checked_in_cell = cell

    def _send_csv(self, question: AskCsv, reply: Reply) -> None:
        if question["download"] is None:
            self._download = Download(self._screen.selection)
        elif self._download is None or self._download.id != question["download"]:
            raise ValueError("Another download has replaced this one. Start it again.")
        part = self._download.next_part()
        reply["answer"] = {"download": self._download.id, "progress": self._download.progress}
        self.send(reply, buffers=[part])
