"""The rows' groups: as declared, or else a repeated id whose rows share an error."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Positions
from errorexplorer.data.columns import Column, is_named_like_an_id
from errorexplorer.data.values import Dates, Levels
from errorexplorer.engine.stats.intraclass import (
    correlation_within,
    distinct_codes,
    shares_an_error,
)
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import scaled_errors

_SAMPLE = 50_000
_GLANCE = 200
_FEWEST_GROUPS = 10
# Past this many names, errors of their own are a sample of such errors, and no list of faults.
_MANY_NAMES = 40
# Left out at each end: a few levels that stand apart are a fault, and do not make groups.
_TRIMMED = 0.15
_MOST_COLUMNS = 200
_NAME_OF_A_UNIT = re.compile(
    r"(patient|subject|participant|person|customer|client|user|household|family|school|hospital"
    r"|store|shop|clinic|village|district|site|firm|company|device|cluster|group)([\W_]?(no|nr|num|number|code))?$",
    re.IGNORECASE,
)


@depends_on("columns")
def groups_of(record: Record) -> Column | None:
    if record.data.groups:
        return record.data.groups
    return guessed_groups(record, record.data.features)


def guessed_groups(record: Record, columns: Iterable[Column]) -> Column | None:
    candidates = [column for column in columns if _may_be_an_id(record, column)]
    if not candidates:
        return None
    rows = Subset(record).sample(_SAMPLE) if len(record) > _SAMPLE else np.arange(len(record))
    signed = scaled_errors(record.errors)[rows].astype(np.float64)
    found = {}
    for column in candidates[:_MOST_COLUMNS]:
        codes = distinct_codes(column, rows)
        known = codes >= 0
        codes = codes[known]
        errors = signed[known]
        if np.count_nonzero(np.bincount(codes) > 1) < _FEWEST_GROUPS or not shares_an_error(
            codes, errors
        ):
            continue
        if is_named_like_a_unit(column) or (
            _is_shared_throughout(codes, errors)
            and (_has_many_names(column) or _fixes_a_column(record, column, rows[known], codes))
        ):
            sizes = np.bincount(codes)
            found[column] = correlation_within(codes, errors - errors.mean()) * float(
                sizes @ (sizes - 1)
            )
    # The one that widens an interval most.
    return max(found, key=found.__getitem__, default=None)


@depends_on("columns")
def group_codes(record: Record) -> Positions | None:
    """From 0 up, with no gap."""
    return None if (column := groups_of(record)) is None else codes_as_groups(column)


def codes_as_groups(column: Column) -> Positions:
    return pd.factorize(with_own_groups(distinct_codes(column)))[0]


def with_own_groups(codes: Positions) -> Positions:
    """A row with no group, whose code is below 0, becomes a group of its own. In place."""
    alone = codes < 0
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return codes


def is_named_like_a_unit(column: Column) -> bool:
    return is_named_like_an_id(column.title) or bool(_NAME_OF_A_UNIT.search(column.title))


def _has_many_names(column: Column) -> bool:
    return isinstance(column.values, Levels) and len(column.values.levels) > _MANY_NAMES


def _may_be_an_id(record: Record, column: Column) -> bool:
    values = column.values
    if isinstance(values, Levels):
        is_repeated = _FEWEST_GROUPS <= len(values.levels) <= len(record) * 0.7
    else:
        is_whole = values.is_integer or is_named_like_a_unit(column)
        is_repeated = (
            is_whole
            and not isinstance(values, Dates)
            and np.ptp(values.extent) >= _FEWEST_GROUPS - 1
        )
    return bool(is_repeated) and not record.made_from(column)


def _is_shared_throughout(codes: Positions, signed: Array) -> bool:
    sizes = np.bincount(codes)
    means = np.bincount(codes, signed) / np.maximum(sizes, 1)
    low, high = np.quantile(means[sizes > 0], [_TRIMMED / 2, 1 - _TRIMMED / 2])
    is_usual = ((means >= low) & (means <= high))[codes]
    # Among small groups, trimming takes out what chance alone spreads, and so tests nothing.
    return sizes.max() < 10 or shares_an_error(codes[is_usual], signed[is_usual])


def _fixes_a_column(record: Record, column: Column, rows: Positions, codes: Positions) -> bool:
    """As a patient fixes a height."""
    first = np.empty(int(codes.max()) + 1, dtype=np.intp)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    repeats = np.flatnonzero(first[codes] != np.arange(len(codes)))
    repeats = repeats[:: len(repeats) // _GLANCE + 1]
    pairs = np.concatenate([rows[repeats], rows[first[codes[repeats]]]])
    for other in record.explanatory[:_MOST_COLUMNS]:
        later, earlier = np.split(distinct_codes(other, pairs), 2)
        is_fixed = other is not column and (later == earlier).all()
        varies = np.unique(later, return_counts=True)[1].max() < 0.9 * len(later)
        if is_fixed and varies and not _is_a_transform(column, other, rows[repeats]):
            return True
    return False


def _is_a_transform(column: Column, other: Column, rows: Positions) -> bool:
    """An age fixes its square and its band, yet is no id."""
    if isinstance(column.values, Levels):
        return False
    ordered = rows[np.argsort(column.values.data[rows], kind="stable")]
    codes = distinct_codes(other, ordered)
    is_banded = np.count_nonzero(codes[1:] != codes[:-1]) < len(np.unique(codes)) < _FEWEST_GROUPS
    if isinstance(other.values, Levels):
        return bool(is_banded)
    steps = np.sign(np.diff(other.values.as_floats()[ordered]))
    steps = steps[np.abs(steps) == 1]
    return bool(np.count_nonzero(steps[1:] != steps[:-1]) <= 2)
