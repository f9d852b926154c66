"""The mean outcome, prediction and interval in each period."""

import math
from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Array, Floats
from errorexplorer._utils.parallel import by_row
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.sums import COUNT, Term
from errorexplorer.selection.subset import Subset

MOST_PERIODS = 400
_SAMPLE = 100_000


@dataclass(frozen=True)
class Periods:
    """One entry for each period that has rows."""

    when: Floats
    rows: Array
    actual: Floats
    predicted: Floats
    interval: tuple[Floats, Floats] | None


@remember()
def _period_codes(time: Column) -> tuple[Array, int]:
    """Each moment alone where there are few; else runs of them. The last code is for no time."""
    values = time.numbers
    present = values.present()
    moments = np.unique(present[:: len(present) // _SAMPLE + 1])
    edges = moments[:: max(math.ceil(len(moments) / MOST_PERIODS), 1)][1:]
    codes = by_row(
        lambda part: np.asarray(edges.searchsorted(part, "right")), values.data, dtype=np.uint16
    )
    codes[~values.is_finite] = len(edges) + 1
    return codes, len(edges) + 2


@remember()
def _places(time: Column) -> Floats:
    return np.nan_to_num(time.numbers.as_floats(), nan=0, posinf=0, neginf=0)


@remember(last=2)
def periods_of(rows: Subset, time: Column) -> Periods:
    stats = BinnedStats.by(rows, *_period_codes(time))
    filled = np.flatnonzero(stats.weight[0][:-1])
    interval = rows.task.stated_interval
    columns = [
        _places(time),
        rows.errors.actual,
        rows.errors.predicted,
        *([interval.low, interval.high] if interval else []),
    ]
    stats.sums(COUNT, *map(Term, columns))
    when, actual, predicted, *ends = (stats.averages(values)[0][filled] for values in columns)
    return Periods(
        when, stats.rows[0][filled], actual, predicted, (ends[0], ends[1]) if ends else None
    )
