"""A screen as one frame, for the views now visible."""

from errorexplorer.frames import heatmap
from errorexplorer.frames.deciles import deciles
from errorexplorer.frames.header import header
from errorexplorer.frames.listing import listing
from errorexplorer.frames.panels import LISTINGS, panels
from errorexplorer.frames.plot_frames import plot, plot_backdrop
from errorexplorer.frames.plots import SCATTER, resolve
from errorexplorer.frames.protocol import Backdrop, Frame
from errorexplorer.frames.rows import rows
from errorexplorer.frames.screen import Screen
from errorexplorer.frames.segments import headline


def paint(screen: Screen, answers: str | None = None) -> tuple[Backdrop, Frame]:
    selection, panel = screen.selection, screen.panel
    plots = [resolve(screen, SCATTER)]
    listed = [] if screen.is_first_paint or panel not in LISTINGS else [panel]
    backdrop: Backdrop = {
        "plots": {each.view: plot_backdrop(screen.record, each) for each in plots}
    }
    return backdrop, {
        "answers": answers,
        "is_partial": screen.is_first_paint,
        "selected_rows": len(selection.rows),
        "header": header(selection, "All rows" if screen.is_first_paint else headline(screen)),
        "panel": panel,
        "panels": [{"key": key, "title": title} for key, title in panels(screen).items()],
        "plots": {each.view: plot(selection, each) for each in plots},
        "deciles": deciles(selection, screen.bars),
        "rows": rows(screen) if panel == "rows" else None,
        "listings": {
            view: listing(LISTINGS[view](screen), screen.sorts.get(view)) for view in listed
        },
        "grids": {panel: heatmap.heatmap(screen)} if panel == heatmap.VIEW else {},
        "is_searched_within": screen.searched is not None,
        "worst_percent": screen.worst_percent,
    }
