"""A screen as one frame, for the views now visible."""

from errorexplorer.frames.deciles import deciles
from errorexplorer.frames.header import header
from errorexplorer.frames.plot_frames import plot, plot_backdrop
from errorexplorer.frames.plots import SCATTER, resolve
from errorexplorer.frames.protocol import Backdrop, Frame
from errorexplorer.frames.rows import rows
from errorexplorer.frames.screen import Screen


def paint(screen: Screen, answers: str | None = None) -> tuple[Backdrop, Frame]:
    selection = screen.selection
    plots = [resolve(screen, SCATTER)]
    backdrop: Backdrop = {
        "plots": {each.view: plot_backdrop(screen.record, each) for each in plots}
    }
    return backdrop, {
        "answers": answers,
        "selected_rows": len(selection.rows),
        "header": header(selection),
        "plots": {each.view: plot(selection, each) for each in plots},
        "deciles": deciles(selection, screen.bars),
        "rows": rows(screen),
    }
