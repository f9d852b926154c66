"""What a table was sorted by. Its neighbours are then alike with no dependence."""

from collections.abc import Callable
from itertools import islice

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Positions, ratio
from errorexplorer._utils.ordering import stable_order
from errorexplorer.data.values import Levels, Values
from errorexplorer.record.record import Record, depends_on
from errorexplorer.tasks.row_errors import Errors

_GLANCE = 2_000
# A table that was sorted in parts, or had rows added since, still takes this share of its steps
# in one direction.
_MOSTLY = 0.9
# Fewer steps in the error may come about by chance.
_FEWEST_STEPS = 9
# Values that were sorted, then saved and read again, may be out of order by this share.
_ROUNDING = 1e-9
_FEW_VALUES = 31
_MOST_BINS = 256
_ROWS_A_BIN = 40
# With fewer, a bin's line would take out the error that the rows of one value share.
_VALUES_A_BIN = 4
_MOST_KEYS = 8


def is_sorted(cells: Array, fewest_steps: int = 1) -> bool:
    """Judged on the first rows, and on rows from all over."""
    for part in (cells[:_GLANCE], cells[:: len(cells) // _GLANCE + 1]):
        part = part.astype(np.float64)
        part = part[np.isfinite(part)]
        steps = np.diff(part)
        slack = _ROUNDING * np.abs(part[1:])
        ups, downs = np.count_nonzero(steps > slack), np.count_nonzero(steps < -slack)
        if max(ups, downs) >= max(fewest_steps, _MOSTLY * (ups + downs)):
            return True
    return False


@depends_on("predictions")
def sorted_by(record: Record) -> str | None:
    """The measure of the error that accounts for the order of the rows, if there is one."""
    glance = slice(None, None, len(record) // _GLANCE + 1)
    for name, measure in _measures(record.unthresholded.errors).items():
        if is_sorted(measure(glance), _FEWEST_STEPS):
            return name
    return None


def _measures(errors: Errors) -> dict[str, Callable[[slice], Array]]:
    def relative(at: slice) -> Array:
        return ratio(errors.residual[at], np.abs(errors.actual[at]))

    measures: dict[str, Callable[[slice], Array]] = {
        "residual": lambda at: errors.residual[at],
        "absolute error": lambda at: np.abs(errors.residual[at]),
        "loss": lambda at: errors.loss[at],
    }
    if errors.task.is_amount:
        measures["percentage error"] = relative
        measures["absolute percentage error"] = lambda at: np.abs(relative(at))
    return measures


@depends_on("predictions")
def is_sorted_by_target(record: Record) -> bool:
    return key_of(record.derived["actual"].values, None) is not None


def order_by(record: Record, keys: Array) -> Positions:
    """Ties keep their row order, unless that is a sort by the outcome: then they are shuffled."""
    if not (sorted_by(record) or is_sorted_by_target(record)):
        return stable_order(keys)
    shuffled = np.random.default_rng(record.data.random_state).permutation(len(keys))
    return shuffled[stable_order(keys[shuffled])]


def key_of(values: Values, order: Positions | None) -> Array | None:
    """The cells as numbers in this order, if it sorts them. Levels need only come in runs."""
    cells = values.codes if isinstance(values, Levels) else values.data
    if order is not None:
        if not _may_be_sorted(values, cells[order[:: len(order) // _GLANCE + 1]]):
            return None
        cells = cells[order]
    if not _may_be_sorted(values, cells):
        return None
    return pd.factorize(cells)[0] if isinstance(values, Levels) else cells


def _may_be_sorted(values: Values, cells: Array) -> bool:
    if not isinstance(values, Levels):
        return is_sorted(cells)
    glance = cells[:: len(cells) // _GLANCE + 1]
    runs = np.count_nonzero(glance[1:] != glance[:-1]) + 1
    levels = len(np.unique(glance))
    return bool(1 < levels <= len(glance) / 4 and _MOSTLY * runs <= levels)


def less_sort_keys(record: Record, order: Positions | None, series: list[Array]) -> list[Array]:
    """Series in this order, less all that the columns which it sorts account for.

    A fault along such a column makes neighbours alike. That is a finding, and no dependence.
    """
    target = [record.derived["actual"]] if order is None else []
    columns = (*target, *record.explanatory)
    keys = (key for column in columns if (key := key_of(column.values, order)) is not None)
    for key in islice(keys, _MOST_KEYS):
        series = [less_trend(part, key, _FEW_VALUES) for part in series]
    return series


def less_trend(series: Array, key: Array, few_values: int = 0) -> Array:
    """Less a line through each bin of the key. Up to `few_values`, each value is a bin."""
    values = np.unique(key[:: len(key) // (50 * _GLANCE) + 1])
    ranks = bins = values.searchsorted(key)
    if len(values) > few_values:
        count = max(min(_MOST_BINS, len(key) // _ROWS_A_BIN, len(values) // _VALUES_A_BIN), 1)
        bins = ranks * count // (len(values) + 1)

    def means(cells: Array) -> Array:
        return ratio(np.bincount(bins, cells), np.bincount(bins), 0)[bins]

    places = ranks - means(ranks)
    left = series - means(series)
    return np.asarray(left - places * ratio(means(places * left), means(places * places), 0))
