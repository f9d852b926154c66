"""The rows' time, where they have one, and whether neighbours in it or in the file are alike."""

import re
from dataclasses import dataclass
from itertools import chain

import numpy as np

from errorexplorer._utils.arrays import Positions
from errorexplorer._utils.parallel import by_row, parallel_map
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Numbers
from errorexplorer.engine.stats.autocorrelation import correlated_scales, lag_one_correlation
from errorexplorer.engine.stats.intraclass import are_few_and_large, distinct_codes, shares_an_error
from errorexplorer.engine.stats.sort_keys import (
    is_sorted,
    is_sorted_by_target,
    less_sort_keys,
    less_trend,
    order_by,
    sorted_by,
)
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import scaled_errors

_SAMPLE = 2_000
_MOST_MISSING = 0.3
_BIRTH = re.compile(r"birth|born|(^|[\W_])dob($|[\W_])", re.IGNORECASE)
# An age or a tenure falls this exactly as its date rises.
_AGE_CORRELATION = -0.995
# A running total is sorted too, but its errors stay this alike among rows of like target.
_RUNNING_TOTAL_CORRELATION = 0.35


@dataclass(frozen=True, eq=False)
class Serial:
    """Dependence along an order."""

    order: Positions | None
    """None for the order of the file."""
    scale: int
    """The longest run of rows that is still like the next."""


@depends_on("columns")
def time_of(record: Record) -> Column | None:
    """As declared or guessed, unless the guess only describes the row, as a birth date does."""
    if not (time := record.data.time) or record.data.declared_time or time.reference is None:
        return time
    # A date that only some rows have, such as of leaving, is not when the rows happened.
    if (
        _BIRTH.search(time.title)
        or record.made_from(time)
        or time.values.missing.mean() > _MOST_MISSING
    ):
        return None
    rows = Subset(record).spaced(_SAMPLE)
    dates = time.numbers.standardised(rows)
    numbers = (column.numbers for column in record.explanatory if type(column.values) is Numbers)
    has_age = any(
        dates @ other.standardised(rows) < _AGE_CORRELATION * len(rows) for other in numbers
    )
    return None if has_age else time


def time_order(record: Record) -> Positions | None:
    """Rows from first to last, those without a time at the end; None for row order."""
    if not (time := time_of(record)):
        return None
    return order_by(
        record, time.numbers.as_floats() if time.values.has_missing else time.numbers.data
    )


@depends_on("columns")
def serial_dependence(record: Record) -> Serial | None:
    """In time or, where that was only guessed at, in the order of the file too."""
    if time := time_of(record):
        order = time_order(record)
        if scale := _longest_scale(record, order) or _size_of_a_moment(record, time):
            return Serial(order, scale)
    if record.data.declared_time or why_not_row_order(record):
        return None
    scale = _longest_scale(record, None)
    return Serial(None, scale) if scale else None


@depends_on("columns")
def why_not_row_order(record: Record) -> str | None:
    if not record.data.is_ordered:
        return "time=False says that the rows have no order."
    key = sorted_by(record)
    if not key and is_sorted_by_target(record):
        signed = scaled_errors(record.errors)
        left = less_sort_keys(record, None, [signed, np.abs(signed)])
        key = (
            None
            if max(map(lag_one_correlation, left)) > _RUNNING_TOTAL_CORRELATION
            else "actual value"
        )
    return key and f"The rows are sorted by their {key}, which would decide the result."


def is_time_order(record: Record) -> bool:
    """Whether later rows may not be used to predict earlier ones."""
    time = time_of(record)
    serial = serial_dependence(record)
    if time is None:
        return False
    is_stated = record.data.declared_time is not None or time.reference is None
    return (
        is_stated
        or is_sorted(time.numbers.data)
        or (serial is not None and serial.order is not None)
    )


def _longest_scale(record: Record, order: Positions | None) -> int:
    """0 where neighbours are no more alike than the columns make them."""
    signed = scaled_errors(record.errors)
    signed = signed if order is None else by_row(signed.take, order, dtype=np.float32)
    series = [signed, np.abs(signed)]
    scales = parallel_map(correlated_scales, series, len(signed))
    if any(scales) and (left := less_sort_keys(record, order, series)) is not series:
        scales = parallel_map(correlated_scales, left, len(signed))
    return max(chain(*scales), default=0)


def _size_of_a_moment(record: Record, time: Column) -> int:
    """Long days hide from a test of neighbours, since the further rows are of the same day."""
    rows = Subset(record).spaced(50 * _SAMPLE)
    moments = distinct_codes(time, rows) + 1
    # A few long periods are a feature like any other, unless the user calls them the time.
    if not record.data.declared_time and are_few_and_large(int(moments.max()), len(record)):
        return 0
    is_shared = shares_an_error(
        moments, less_trend(scaled_errors(record.errors)[rows], time.numbers.data[rows])
    )
    return len(record) // int(moments.max() + 1) + 1 if is_shared else 0
