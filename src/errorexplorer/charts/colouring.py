"""Colours for the rows of a scatter, by one column."""

from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Array
from errorexplorer._utils.results import remember
from errorexplorer.charts import palette
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Levels, Numbers
from errorexplorer.engine.aggregate.binning import bin_column


@dataclass(frozen=True, eq=False)
class Colouring:
    codes: Array
    colours: list[str]
    labels: list[str]
    is_ordered: bool


@remember()
def colouring_of(column: Column) -> Colouring:
    if column.is_result and isinstance(values := column.values, Levels):
        names = [str(level) for level in values.levels]
        colours = [palette.RESULTS[0], *palette.RESULTS[4 - len(names) :]]
        return Colouring(values.codes.view(np.uint8), colours, names, is_ordered=False)
    is_ordered = isinstance(column.values, Numbers)
    available = palette.ORDERED if is_ordered else palette.CATEGORIES
    binning = bin_column(column, len(available), len(available) - 1)
    named = sum(not (bar.is_missing or bar.is_other) for bar in binning.bins)
    picks = np.linspace(0, len(available) - 1, named).round() if is_ordered else range(named)
    colours = [available[int(at)] for at in picks]
    colours += [palette.NEUTRAL if bar.is_other else palette.ABSENT for bar in binning.bins[named:]]
    return Colouring(binning.codes, colours, [bar.label for bar in binning.bins], is_ordered)
