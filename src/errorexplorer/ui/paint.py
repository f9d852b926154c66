"""A screen as one frame, for the views now visible."""

from collections.abc import Collection
from dataclasses import replace

from errorexplorer.ui.components.glossary import meaning_of
from errorexplorer.ui.components.listing import listing
from errorexplorer.ui.components.view import BarsView, GridView, PlotView, RowsView, TableView, View
from errorexplorer.ui.plots.plot_frames import plot, plot_backdrop
from errorexplorer.ui.plots.shown_plot import resolve
from errorexplorer.ui.protocol.frames import Backdrop, CardState, Frame, Tab
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views import navigation
from errorexplorer.ui.views.explore.header import header
from errorexplorer.ui.views.explore.segments import headline


def tabs(titles: dict[str, str], alarms: Collection[str] = ()) -> list[Tab]:
    return [
        {"key": key, "title": title, "help": meaning_of(title), "alarm": key in alarms}
        for key, title in titles.items()
    ]


def _card(screen: Screen, shown: View, title: str) -> CardState:
    controls = [] if screen.is_report else shown.controls(screen)
    return {
        "kind": shown.kind,
        "view": shown.key,
        "title": title,
        "help": meaning_of(title),
        "controls": [control.state() for control in controls],
    }


def paint(screen: Screen) -> tuple[Backdrop, Frame]:
    page = navigation.page(screen)
    panel = navigation.current_panel(screen)
    views = [*page.views] if screen.is_first_paint else [*page.views, panel]
    if screen.is_report:
        # It holds the tables and the bars apart from the frame, in each order and on each page.
        views = [shown for shown in views if isinstance(shown, PlotView | GridView)]
    topics = navigation.topics(screen)
    topic = navigation.current_topic(screen)
    # A saved frame gives way to the live one, whose tabs must not jump.
    panels = navigation.panels(screen if screen.is_report else replace(screen, audience="user"))
    plots = [resolve(screen, shown.key) for shown in views if isinstance(shown, PlotView)]
    backdrop: Backdrop = {"plots": {shown.view: plot_backdrop(screen, shown) for shown in plots}}
    return backdrop, {
        "answers": None,
        "is_partial": screen.is_first_paint,
        "selected_rows": len(screen.selection.rows),
        "header": header(screen, "All rows" if screen.is_first_paint else headline(screen)),
        "can_undo": bool(screen.history.earlier),
        "can_redo": bool(screen.history.later),
        "page": screen.page,
        "pages": [] if screen.is_report else tabs(navigation.pages(screen)),
        "topic": topic.key if topic else None,
        "topics": tabs(
            {key: other.title for key, other in topics.items()},
            [key for key, other in topics.items() if other.is_alarm(screen)],
        ),
        "verdict": page.verdict,
        "controls": [control.state() for control in page.controls],
        "cards": [_card(screen, shown, shown.title_on(screen)) for shown in page.views],
        "placeholder": page.placeholder,
        "job": {"name": screen.job.work.name, "progress": screen.job.progress}
        if screen.job
        else None,
        "panel": _card(screen, panel, ""),
        "panels": tabs({key: shown.title_on(screen) for key, shown in panels.items()}),
        "plots": {shown.view: plot(screen.selection, shown) for shown in plots},
        "deciles": next(
            (shown.build(screen) for shown in views if isinstance(shown, BarsView)), None
        ),
        "rows": next((shown.build(screen) for shown in views if isinstance(shown, RowsView)), None),
        "listings": {
            shown.key: listing(shown.table(screen), screen.sorts.get(shown.key))
            for shown in views
            if isinstance(shown, TableView)
        },
        "grids": {shown.key: shown.build(screen) for shown in views if isinstance(shown, GridView)},
    }
