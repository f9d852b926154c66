"""The Drivers, Contrast and Findings tables, and those of the worst groups and days."""

from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from errorexplorer._utils import text
from errorexplorer.data.values import Dates
from errorexplorer.engine.breakdown.by_group import grouping_of, worst_groups
from errorexplorer.engine.explain.contrast import Difference, find_differences, worst_rows
from errorexplorer.engine.explain.drivers import Driver, find_drivers
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.findings.gather import find_findings
from errorexplorer.engine.privacy import is_shareable
from errorexplorer.engine.stats.groups import groups_of
from errorexplorer.engine.stats.timeline import time_of
from errorexplorer.engine.stats.verdict_thresholds import ALPHA
from errorexplorer.selection.selection import everything
from errorexplorer.selection.subset import all_rows
from errorexplorer.tables.features import contrast_table, driver_table
from errorexplorer.tables.result_table import Field, ResultTable, records
from errorexplorer.tables.segments import bias_field, excess_field
from errorexplorer.ui.components.controls import Control
from errorexplorer.ui.components.view import TableView, view
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.model.model_topics import finished_findings

_MOST_LINES = 40


@view(TableView, "drivers", title="Drivers")
def drivers(screen: Screen) -> ResultTable[Driver]:
    found = find_drivers(all_rows(screen.record))
    leaders = [driver for driver in found if driver.leader is driver.column]
    leaders.sort(key=lambda driver: not driver.confirmed)
    is_any_clear = any(driver.confirmed for driver in found)
    return replace(
        driver_table(found),
        items=leaders[:_MOST_LINES],
        message=None if is_any_clear else "No feature explains the error beyond chance.",
        caption="On all rows, beyond the prediction's level"
        if screen.record.task.has_spread
        else "On all rows",
    )


def _worst_control(screen: Screen) -> list[Control]:
    if screen.selection.clauses:
        return []
    return [Control("number", "worst", "Worst", settings.worst_percent(screen), (0.01, 99, 0), "%")]


@view(TableView, "contrast", title="Contrast", controls=_worst_control, adds_clause=True)
def contrast(screen: Screen) -> ResultTable[Difference]:
    selection = screen.selection
    name = "selected" if selection.clauses else "worst"
    if not selection.clauses:
        selection = worst_rows(screen.record, settings.worst_percent(screen) / 100)
    differences = find_differences(selection.rows)[:_MOST_LINES]
    differences.sort(key=lambda found: not found.p_value < ALPHA)
    message = None
    if not differences:
        message = "A contrast needs features, and rows on both sides."
    elif not differences[0].p_value < ALPHA:
        message = "No feature sets these rows apart beyond chance."
    caption = f"{text.count(len(selection.rows), name + ' row')} against the rest"
    return replace(
        contrast_table(screen.record, differences, name), message=message, caption=caption
    )


@view(TableView, "findings", title="Findings", is_shareable=True, may_share=is_shareable)
def findings(screen: Screen) -> ResultTable[Finding]:
    stored = screen.selection.stored
    return ResultTable(
        [*finished_findings(screen), *find_findings(everything(screen.record))],
        [Field("text", "", note=attrgetter("advice"))],
        selection=lambda finding: partial(list, finding.selection) if finding.selection else None,
        is_current=lambda finding: stored and finding.selection == stored,
    )


def _days_title(screen: Screen) -> str:
    time = time_of(screen.record)
    return "Days" if time and isinstance(time.values, Dates) else "Times"


@view(
    TableView,
    "groups",
    title="Groups",
    when=lambda screen: groups_of(screen.record),
    adds_clause=True,
)
def groups(screen: Screen) -> ResultTable[Any]:
    return _worst_groups(screen, "groups")


@view(
    TableView,
    "time",
    title=_days_title,
    when=lambda screen: time_of(screen.record),
    adds_clause=True,
)
def days(screen: Screen) -> ResultTable[Any]:
    return _worst_groups(screen, "time")


def _worst_groups(screen: Screen, by: str) -> ResultTable[Any]:
    record = screen.record
    kind = record.errors.loss_kind
    grouping = grouping_of(record, by)
    assert grouping
    lines = records(worst_groups(screen.rows_for(by), grouping, _MOST_LINES))
    fields = [
        Field("group", grouping.column.title),
        Field("rows", "rows", text.whole),
        Field("loss", kind.mean_name, kind.describe, kind.help),
        excess_field(record.errors),
        Field("share_of_loss", "share of error", text.percent, meter="of the largest"),
        bias_field(record.task),
    ]
    return ResultTable(
        lines,
        fields,
        selection=lambda line: partial(grouping.selection, record, line["row"]),
        is_current=lambda line: any(clause.mask[line["row"]] for clause in screen.clauses_of(by)),
        message=None if lines else "No rows are selected.",
        caption="Most error beyond the expected first. Some must come first, so this is no test",
    )
