"""The Over time page: a forecast against what happened, for all rows or for one series."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.results import later, remember
from errorexplorer.charts.axis import FixedAxis
from errorexplorer.charts.forecast import forecast
from errorexplorer.data.columns import Column
from errorexplorer.engine.breakdown.by_group import grouping_of, worst_groups
from errorexplorer.engine.breakdown.over_time import periods_of
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.stats.timeline import is_time_order, time_of
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.stored import Clauses, tagged_with
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.ui.components.controls import Control
from errorexplorer.ui.components.page import Page, page_verdict
from errorexplorer.ui.components.plot_kind import PlotKind
from errorexplorer.ui.components.view import PlotView, view
from errorexplorer.ui.state.screen import Screen

_SERIES = "series"
_MOST_SERIES = 300


def is_a_forecast(screen: Screen) -> bool:
    return screen.record.task.is_amount and _has_time(screen.record)


@depends_on("columns")
def _has_time(record: Record) -> bool:
    time = time_of(record)
    return time is not None and is_time_order(record) and np.ptp(time.numbers.extent) > 0


def _time(record: Record) -> Column:
    time = time_of(record)
    assert time
    return time


@remember()
def _heights(rows: Subset) -> FixedAxis:
    found = periods_of(rows, _time(rows.record))
    heights = np.concatenate([found.actual, found.predicted, *(found.interval or ())])
    low, high = (float(heights.min()), float(heights.max())) if len(heights) else (0, 1)
    room = (high - low) / 20 or abs(high) / 10 or 1
    return FixedAxis("actual and predicted", (low - room, high + room))


@view(PlotView, "forecast", when=is_a_forecast)
def forecast_plot(screen: Screen) -> PlotKind:
    return PlotKind(
        "Actual and predicted over time",
        _time(screen.record),
        _heights(screen.rows_for("forecast")),
        forecast,
    )


@depends_on("columns")
def _series(record: Record) -> dict[str, Callable[[], Clauses]]:
    """By name. Of very many, those with the most error beyond the expected."""
    if not (grouping := grouping_of(record, "groups")):
        return {}
    worst = worst_groups(all_rows(record), grouping, _MOST_SERIES).sort_values("group")
    return {
        text.shorten(name, 60): later(partial(grouping.selection, row=row), record)
        for name, row in zip(worst["group"], worst["row"], strict=True)
    }


def _series_menu(screen: Screen) -> list[Control]:
    series = _series(screen.record)
    if not series:
        return []
    names = ["All", *series]
    place = int(screen.settings.get(_SERIES, 0)) if screen.clauses_of(_SERIES) else 0

    def choose(screen: Screen, value: float) -> Screen:
        clauses = series[names[int(value)]]() if int(value) else []
        return replace(
            screen.filtering(_SERIES, clauses), settings={**screen.settings, _SERIES: value}
        )

    return [
        Control(
            "menu", _SERIES, "Series", _chosen_series(screen, place), options=names, action=choose
        )
    ]


def _chosen_series(screen: Screen, place: int) -> int:
    """After an undo, the clause may be another series than the menu's."""
    if not place:
        return 0
    stored = [clause.stored for clause in screen.clauses_of(_SERIES)]
    makers = list(_series(screen.record).values())
    places = (at for at in (place, *range(1, len(makers) + 1)) if at <= len(makers))
    return next((at for at in places if tagged_with(_SERIES, makers[at - 1]()) == stored), 0)


def over_time_page(screen: Screen) -> Page:
    rows = screen.selection.rows
    if not rows.weight:
        return Page([forecast_plot], page_verdict("No rows are selected."), _series_menu(screen))
    words = (
        f"WAPE is {text.percent(metric(rows, 'wape'), 3)}, and actual over predicted "
        f"{text.fixed(metric(rows, 'ratio'), 2)}."
    )
    if interval := rows.task.stated_interval:
        words += f" The {interval.name} covers {text.percent(metric(rows, 'coverage'), 3)}."
    return Page(
        [forecast_plot],
        page_verdict(words, "Drag across the chart to select a stretch of time."),
        _series_menu(screen),
    )
