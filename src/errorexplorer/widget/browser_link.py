"""The kernel's side of the conversation with the browser, and what a saved notebook keeps of it."""

import copy
import threading
import traceback
from time import monotonic
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.core.getipython import get_ipython

from errorexplorer._utils.bundle import bundle
from errorexplorer._utils.schema import conform
from errorexplorer.export.download import Download
from errorexplorer.selection.selection import Selection
from errorexplorer.ui import gestures
from errorexplorer.ui.paint import paint
from errorexplorer.ui.plots.plot_frames import hover
from errorexplorer.ui.protocol.frames import Backdrop, Reply
from errorexplorer.ui.protocol.requests import AskCsv, Request
from errorexplorer.ui.protocol.wire import to_wire
from errorexplorer.ui.state.saved_screen import saved_screen
from errorexplorer.ui.state.screen import Screen
from errorexplorer.widget.job_runner import JobRunner
from errorexplorer.widget.plotly_loader import PlotlyLoader

# In a host that does not count its cells, the table is checked before these requests.
_READ_NEW_CELLS = ("open", "encode", "arrange_rows", "line", "set", "csv")


def _cell_number() -> int | None:
    shell = get_ipython()
    return int(shell.execution_count) if shell else None


class _CopiedOnRead(traitlets.TraitType[Any, Any]):
    """So that editing the list in place cannot part it from the screen, and `+=` is a change."""

    def __get__(self, obj: Any, cls: Any = None) -> Any:
        return self if obj is None else copy.deepcopy(self.get(obj, cls))


class BrowserLink(anywidget.AnyWidget):
    selection = _CopiedOnRead([])
    # A saved notebook holds the traits, so they show no more than a report does. What is on
    # screen travels in messages, which a new or reloaded page asks for.
    _saved_backdrop = traitlets.Any().tag(sync=True, to_json=lambda value, _: to_wire(value))
    _saved_frame = traitlets.Any().tag(sync=True, to_json=lambda value, _: to_wire(value))
    _has_moved = traitlets.Bool(False).tag(sync=True)
    _plotly = traitlets.Any().tag(sync=True, **ipywidgets.widget_serialization)
    # The browser writes back each selection's number: marimo reruns cells only for such a write.
    _revision_seen = traitlets.Int(0).tag(sync=True)

    def _connect(self, screen: Screen, plotly: PlotlyLoader) -> None:
        self._shown: Screen | None = screen
        self._download: Download | None = None
        self._jobs = JobRunner()
        self._revision = 0
        # With subshells, the browser's messages arrive on another thread while a cell runs.
        self._lock = threading.RLock()
        self._esm = bundle("widget.js")
        self._css = bundle("widget.css")
        self._checked_in_cell = _cell_number()
        self._is_saved = True
        self._saves_after_cell = False
        backdrop, frame = paint(saved_screen(self._screen))
        self._sent_backdrop: Backdrop | None = backdrop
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
        self._screen.record.data.check_unedited()
        return self._screen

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
        self._is_saved = False
        if not asked and (shell := get_ipython()) and not self._saves_after_cell:
            self._saves_after_cell = True
            shell.events.register("post_execute", self._save_after_cell)

    def _save_after_cell(self) -> None:
        if shell := get_ipython():
            shell.events.unregister("post_execute", self._save_after_cell)
        self._saves_after_cell = False
        self._save()

    @traitlets.observe("_revision_seen")
    def _save(self, change: object = None) -> None:
        """It costs a paint, so it waits for the cell's end, or until the browser is at rest."""
        with self._lock, self.hold_sync():
            if self._shown and not self._is_saved:
                self._is_saved = True
                self._saved_backdrop, self._saved_frame = paint(saved_screen(self._shown))

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> Any:
        if key is None:
            self._save()
        return super().get_state(key, drop_defaults)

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
        body = request["body"]
        reply = Reply(id=request["id"], answer=None, failure=None)
        self._check_before(body["type"])
        if body["type"] == "hover":
            self.send({**reply, "answer": hover(self._screen, body)})
        elif body["type"] == "code":
            self.send({**reply, "answer": self._screen.selection.code})
        elif body["type"] == "plotly":
            self.send({**reply, "answer": bundle("plotly.js")})
        elif body["type"] == "csv":
            self._send_csv(body, reply)
        elif body["type"] == "complete":
            # From a new page, which has no backdrop yet.
            self._sent_backdrop = None
            was_partial = self._screen.is_first_paint
            self._publish(gestures.apply(self._screen, body), (request["id"], monotonic()))
            if was_partial:
                self._save()
        else:
            asked = request["id"], monotonic()
            screen = gestures.apply(self._screen, body)
            if body["type"] == "work":
                screen = self._jobs.advanced(screen)
            continues = request.get("continues", False)
            self._show(screen.following(self._screen, continues=continues), asked)

    def _check_before(self, request: str) -> None:
        """Only the user's code can overwrite the table, so once after each cell is enough."""
        cell = _cell_number()
        if (request in _READ_NEW_CELLS) if cell is None else cell != self._checked_in_cell:
            self._screen.record.data.check_unedited()
            self._checked_in_cell = cell

    def _send_csv(self, question: AskCsv, reply: Reply) -> None:
        if question["download"] is None:
            self._download = Download(self._screen.selection)
        elif self._download is None or self._download.id != question["download"]:
            raise ValueError("Another download has replaced this one. Start it again.")
        part = self._download.next_part()
        reply["answer"] = {"download": self._download.id, "progress": self._download.progress}
        self.send(reply, buffers=[part])
