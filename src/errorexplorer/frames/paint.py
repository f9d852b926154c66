"""A screen as one frame, for the views now visible."""

from errorexplorer.frames import pages
from errorexplorer.frames.deciles import beside, deciles
from errorexplorer.frames.grids import GRIDS
from errorexplorer.frames.header import header
from errorexplorer.frames.listing import listing
from errorexplorer.frames.page import Card
from errorexplorer.frames.panels import LISTINGS, panel_card, panels
from errorexplorer.frames.plot_frames import plot, plot_backdrop
from errorexplorer.frames.plots import resolve
from errorexplorer.frames.protocol import Backdrop, CardState, Frame, Tab
from errorexplorer.frames.rows import rows
from errorexplorer.frames.screen import Screen
from errorexplorer.frames.segments import headline


def _tabs(titles: dict[str, str]) -> list[Tab]:
    return [{"key": key, "title": title, "alarm": False} for key, title in titles.items()]


def _card(card: Card) -> CardState:
    return {
        "kind": card.kind,
        "view": card.view,
        "title": card.title,
        "controls": [each.state() for each in card.controls],
    }


def paint(screen: Screen) -> tuple[Backdrop, Frame]:
    selection, page, panel = screen.selection, pages.page(screen), panel_card(screen)
    cards = [*page.cards, *([] if screen.is_first_paint else [panel])]
    views = {
        kind: [card.view for card in cards if card.kind == kind]
        for kind in ("plot", "listing", "grid", "deciles", "rows")
    }
    plots = [resolve(screen, view) for view in views["plot"]]
    backdrop: Backdrop = {
        "plots": {each.view: plot_backdrop(screen.record, each) for each in plots}
    }
    return backdrop, {
        "answers": None,
        "is_partial": screen.is_first_paint,
        "selected_rows": len(selection.rows),
        "header": header(selection, "All rows" if screen.is_first_paint else headline(screen)),
        "page": screen.page,
        "pages": _tabs(pages.PAGES),
        "topic": pages.current_topic(screen),
        "topics": [
            {"key": key, "title": each.title, "alarm": each.is_alarm}
            for key, each in pages.topics(screen).items()
        ],
        "verdict": page.verdict,
        "controls": [each.state() for each in page.controls],
        "cards": list(map(_card, page.cards)),
        "placeholder": page.placeholder,
        "job": {"name": screen.job.name, "progress": screen.job.progress} if screen.job else None,
        "panel": _card(panel),
        "panels": _tabs(panels(screen)),
        "plots": {each.view: plot(selection, each) for each in plots},
        "deciles": deciles(selection, screen.bars, beside(screen)) if views["deciles"] else None,
        "rows": rows(screen) if views["rows"] else None,
        "listings": {
            view: listing(LISTINGS[view](screen), screen.sorts.get(view))
            for view in views["listing"]
        },
        "grids": {view: GRIDS[view][0](screen) for view in views["grid"]},
    }
