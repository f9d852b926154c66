"""What stands between the header and the lower panel: Explore, or a topic of another tab."""

from dataclasses import replace

from errorexplorer.frames import class_topics, model_topics, regression_topics
from errorexplorer.frames.class_tables import matrix_card
from errorexplorer.frames.page import Card, Page, Topic
from errorexplorer.frames.panels import panels
from errorexplorer.frames.plot_kind import SCATTER
from errorexplorer.frames.plots import has_scatter
from errorexplorer.frames.requests import Open
from errorexplorer.frames.screen import Screen

PAGES = {"explore": "Explore", "diagnostics": "Diagnostics", "model": "Model"}


def topics(screen: Screen) -> dict[str, Topic]:
    if screen.page == "explore":
        return {}
    if screen.page == "model":
        return model_topics.topics(screen)
    return (
        class_topics.topics(screen)
        if screen.record.errors.labels
        else regression_topics.topics(screen)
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
