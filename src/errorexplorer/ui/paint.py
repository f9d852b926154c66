"""A screen as one frame, for the views now visible."""

from collections.abc import Collection

from errorexplorer._utils.glossary import meaning_of
from errorexplorer.ui.components.cards import Card
from errorexplorer.ui.components.listing import listing
from errorexplorer.ui.plots.plot_frames import plot, plot_backdrop
from errorexplorer.ui.plots.shown_plot import resolve
from errorexplorer.ui.protocol.frames import Backdrop, CardState, Frame, Tab
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views import navigation
from errorexplorer.ui.views.explore.deciles import beside, deciles
from errorexplorer.ui.views.explore.header import header
from errorexplorer.ui.views.explore.rows import rows
from errorexplorer.ui.views.explore.segments import headline
from errorexplorer.ui.views.grids import GRIDS
from errorexplorer.ui.views.panels import LISTINGS, panel_card, panels


def tabs(titles: dict[str, str], alarms: Collection[str] = ()) -> list[Tab]:
    return [
        {"key": key, "title": title, "help": meaning_of(title), "alarm": key in alarms}
        for key, title in titles.items()
    ]


def _card(card: Card) -> CardState:
    return {
        "kind": card.kind,
        "view": card.view,
        "title": card.title,
        "help": meaning_of(card.title),
        "controls": [each.state() for each in card.controls],
    }


def paint(screen: Screen) -> tuple[Backdrop, Frame]:
    selection, page, panel = screen.selection, navigation.page(screen), panel_card(screen)
    cards = [*page.cards, *([] if screen.is_first_paint else [panel])]
    views = {
        kind: [card.view for card in cards if card.kind == kind]
        for kind in ("plot", "listing", "grid", "deciles", "rows")
    }
    topics = navigation.topics(screen)
    plots = [resolve(screen, view) for view in views["plot"]]
    backdrop: Backdrop = {
        "plots": {each.view: plot_backdrop(screen.record, each) for each in plots}
    }
    return backdrop, {
        "answers": None,
        "is_partial": screen.is_first_paint,
        "selected_rows": len(selection.rows),
        "header": header(screen, "All rows" if screen.is_first_paint else headline(screen)),
        "can_undo": bool(screen.history.earlier),
        "can_redo": bool(screen.history.later),
        "page": screen.page,
        "pages": tabs(navigation.PAGES),
        "topic": navigation.current_topic(screen),
        "topics": tabs(
            {key: each.title for key, each in topics.items()},
            [key for key, each in topics.items() if each.is_alarm],
        ),
        "verdict": page.verdict,
        "controls": [each.state() for each in page.controls],
        "cards": list(map(_card, page.cards)),
        "placeholder": page.placeholder,
        "job": {"name": screen.job.name, "progress": screen.job.progress} if screen.job else None,
        "panel": _card(panel),
        "panels": tabs(panels(screen)),
        "plots": {each.view: plot(selection, each) for each in plots},
        "deciles": deciles(selection, screen.bars, beside(screen), screen.is_shared)
        if views["deciles"]
        else None,
        "rows": rows(screen) if views["rows"] else None,
        "listings": {
            view: listing(LISTINGS[view](screen), screen.sorts.get(view))
            for view in views["listing"]
        },
        "grids": {view: GRIDS[view][0](screen) for view in views["grid"]},
    }
