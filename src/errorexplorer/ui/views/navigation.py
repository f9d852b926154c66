"""What stands between the header and the lower panel: Explore, or a topic of another tab."""

from dataclasses import replace

from errorexplorer.ui.components.cards import Card, Page, Topic
from errorexplorer.ui.components.plot_kind import SCATTER
from errorexplorer.ui.plots.shown_plot import has_scatter
from errorexplorer.ui.protocol.requests import Open
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.diagnostics import class_topics, residual_topics
from errorexplorer.ui.views.diagnostics.class_tables import matrix_card
from errorexplorer.ui.views.model import model_topics
from errorexplorer.ui.views.panels import panels

PAGES = {"explore": "Explore", "diagnostics": "Diagnostics", "model": "Model"}


def topics(screen: Screen) -> dict[str, Topic]:
    if screen.page == "explore":
        return {}
    if screen.page == "model":
        return model_topics.topics(screen)
    return (
        class_topics.topics(screen)
        if screen.record.errors.labels
        else residual_topics.topics(screen)
    )


def current_topic(screen: Screen) -> str | None:
    keys = list(topics(screen))
    return screen.topic if screen.topic in keys else next(iter(keys), None)


def page(screen: Screen) -> Page:
    if key := current_topic(screen):
        return topics(screen)[key].page(screen)
    cards = [Card("plot", SCATTER)] * has_scatter(screen)
    if screen.record.errors.labels:
        cards.append(matrix_card(screen))
    return Page([*cards, Card("deciles", "deciles")])


def open_tab(screen: Screen, gesture: Open) -> Screen:
    slot, key = gesture["slot"], gesture["key"]
    if key not in (
        PAGES if slot == "page" else topics(screen) if slot == "topic" else panels(screen)
    ):
        raise ValueError(f"There is no tab {key!r}.")
    return replace(screen, **{slot: key})  # type: ignore[arg-type]
