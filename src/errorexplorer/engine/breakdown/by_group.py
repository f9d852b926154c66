"""The groups, or the days, that hold the most error beyond the expected."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Positions, ratio
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Dates, Levels
from errorexplorer.engine.stats.groups import groups_of
from errorexplorer.engine.stats.intraclass import distinct_codes
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.ranges import Range
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.stored import Clauses
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import expected_loss


@dataclass(frozen=True, eq=False)
class Grouping:
    column: Column
    codes: Positions
    """-1 where missing."""
    is_daily: bool

    def label(self, row: int) -> str:
        """Of the group that this row is in."""
        values = self.column.values
        if isinstance(values, Levels):
            return values.describe(values.levels[values.codes[row]])
        words = values.describe(values.item(values.data[row]))
        return words.partition(" ")[0] if self.is_daily else words.replace(",", "")

    def selection(self, record: Record, row: int) -> Clauses:
        values = self.column.values
        reference = self.column.reference
        if reference is None:
            label = f"{self.column.title} = {self.label(row)}"
            return [store_rows(record, self.codes == self.codes[row], label, outcome=False)]
        if isinstance(values, Levels):
            return [{"column": reference, "levels": [values.levels[values.codes[row]]]}]
        value = values.item(values.data[row])
        extent = Range(value, value)
        if isinstance(values, Dates) and self.is_daily:
            midnight = values.timestamp(value).tz_localize(None).normalize()
            start, end = (int(values.ticks(midnight + pd.Timedelta(days=days))) for days in (0, 1))
            extent = Range(start, end, with_high=False)
        return [{"column": reference, "ranges": [extent.store(values)]}]


@depends_on("columns", last=2)
def grouping_of(record: Record, by: str) -> Grouping | None:
    column = groups_of(record) if by == "groups" else record.data.time
    if column is None:
        return None
    values = column.values
    if by == "time" and isinstance(values, Dates):
        moments = pd.DatetimeIndex(values.data.view(f"datetime64[{values.unit}]"))
        local = (
            moments.tz_localize("UTC").tz_convert(values.zone).tz_localize(None)
            if values.zone
            else moments
        )
        return Grouping(column, pd.factorize(local.normalize())[0], is_daily=True)
    return Grouping(column, distinct_codes(column), is_daily=False)


@remember(last=2)
def worst_groups(rows: Subset, grouping: Grouping, most: int) -> pd.DataFrame:
    """`row` is the position of one of each group's rows."""
    codes = rows.take(grouping.codes) + 1
    count = np.bincount(codes, minlength=1)
    weight = np.bincount(codes, rows.weights, 1)
    errors = rows.errors
    loss, expected, residual, signed, predicted = (
        np.bincount(codes, rows.weigh(terms), 1)
        for terms in map(
            rows.take,
            (
                errors.loss,
                expected_loss(errors),
                errors.residual,
                rows.task.signed,
                errors.predicted,
            ),
        )
    )
    member = np.zeros(len(count), dtype=np.intp)
    member[codes] = rows.positions
    present = np.flatnonzero(count[1:]) + 1
    worst = present[np.argsort((expected - loss)[present], kind="stable")[:most]]
    return pd.DataFrame(
        {
            "group": [grouping.label(row) for row in member[worst].tolist()],
            "rows": count[worst],
            "share_of_loss": loss[worst] / (rows.errors.total_loss or np.nan),
            "loss": ratio(loss, weight)[worst],
            "expected_loss": ratio(expected, weight)[worst],
            "excess": ratio(loss, expected)[worst],
            "bias": ratio(residual, weight)[worst],
            "shown_bias": ratio(signed, weight * rows.task.bias_unit(ratio(predicted, weight)))[
                worst
            ],
            "row": member[worst],
        }
    )


def group_table(rows: Subset, by: str | None, most: int) -> pd.DataFrame:
    record = rows.record
    by = by or ("groups" if groups_of(record) else "time")
    if by not in ("groups", "time") or not (grouping := grouping_of(record, by)):
        raise ValueError(
            f"There is nothing to group by for {by!r}. Pass groups= or time= to the constructor, "
            "then ask for 'groups' or 'time'."
        )
    table = worst_groups(rows, grouping, most)
    selections = [grouping.selection(record, row) for row in table["row"].tolist()]
    return table.drop(columns=["row", "shown_bias"]).assign(
        selection=pd.Series(selections, dtype=object)
    )
