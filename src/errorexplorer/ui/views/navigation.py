"""The tabs: which pages, topics and lower panels there are, and which of them is open."""

from dataclasses import replace

from errorexplorer.ui.components.page import Page, Topic
from errorexplorer.ui.components.view import View
from errorexplorer.ui.protocol.requests import Open
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.diagnostics import class_plots, class_tables, fit_tables, residual_plots
from errorexplorer.ui.views.diagnostics.class_topics import CLASS_TOPICS
from errorexplorer.ui.views.diagnostics.count_views import COUNT_TOPICS
from errorexplorer.ui.views.diagnostics.residual_topics import RESIDUAL_TOPICS
from errorexplorer.ui.views.explore import deciles, explanations, heatmap, rows, segments
from errorexplorer.ui.views.model import model_tables
from errorexplorer.ui.views.model.model_topics import MODEL_TOPICS
from errorexplorer.ui.views.over_time import is_a_forecast, over_time_page

_TOPICS = {
    "explore": [],
    "time": [],
    "diagnostics": [*CLASS_TOPICS, *COUNT_TOPICS, *RESIDUAL_TOPICS],
    "model": MODEL_TOPICS,
}
_EXPLORE = [
    residual_plots.scatter,
    class_plots.scatter,
    class_tables.matrix,
    class_tables.confused_pairs,
    deciles.deciles,
]
_PANELS = [
    segments.segments,
    rows.rows,
    explanations.findings,
    explanations.drivers,
    explanations.contrast,
    heatmap.heatmap,
    explanations.groups,
    explanations.days,
    model_tables.changes,
    fit_tables.refitted,
]


def pages(screen: Screen) -> dict[str, str]:
    """With their titles."""
    over_time = {"time": "Over time"} if is_a_forecast(screen) else {}
    return {"explore": "Explore", **over_time, "diagnostics": "Diagnostics", "model": "Model"}


def topics(screen: Screen) -> dict[str, Topic]:
    return {topic.key: topic for topic in _TOPICS[screen.page] if topic.applies(screen)}


def current_topic(screen: Screen) -> Topic | None:
    found = topics(screen)
    return found.get(screen.topic or "") or next(iter(found.values()), None)


def page(screen: Screen) -> Page:
    """With only the views that apply."""
    topic = current_topic(screen)
    if topic:
        whole = topic.page(screen)
    else:
        whole = (
            over_time_page(screen)
            if screen.page == "time" and is_a_forecast(screen)
            else Page(_EXPLORE)
        )
    return replace(whole, views=[shown for shown in whole.views if shown.applies(screen)])


def panels(screen: Screen) -> dict[str, View]:
    return {panel.key: panel for panel in _PANELS if panel.applies(screen)}


def current_panel(screen: Screen) -> View:
    return panels(screen).get(screen.panel, segments.segments)


def open_tab(screen: Screen, gesture: Open) -> Screen:
    slot = gesture["slot"]
    key = gesture["key"]
    if slot == "page" and key in pages(screen):
        return replace(screen, page=key)
    if slot == "topic" and key in topics(screen):
        return replace(screen, topic=key)
    if slot == "panel" and key in panels(screen):
        return replace(screen, panel=key)
    raise ValueError(f"There is no tab {key!r}.")
