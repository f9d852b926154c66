"""What one column's bar chart shows, in the loss's own units."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask, ratio
from errorexplorer.charts.bar_styles import bar_style
from errorexplorer.engine.aggregate.binned_errors import BinErrors
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.tasks.row_errors import Errors

BarMeasure = Literal["loss", "bias", "coverage", "skill", "rows"]


@dataclass(frozen=True)
class Series:
    """One entry for each bin; NaN where a figure is undefined, or does not apply."""

    binning: Binning
    measure: BarMeasure
    name: str
    describe: Callable[[float], str]
    is_share: bool
    is_filtered: bool
    rows: Array
    value: Floats
    population: Floats
    low: Floats
    high: Floats
    expected: Floats
    part: Floats
    """The false negatives in an error rate."""
    stands_out: Mask
    other: Floats
    other_name: str | None = None
    highlight: str = ""
    origin: float = 0
    """The bars rise and fall from here, and their heights are counted from it."""

    def details(self, at: int) -> list[tuple[str, str]]:
        describe = self.describe
        details = [("Rows", f"{self.rows[at]:,}")]
        if self.measure != "rows" and self.rows[at]:
            details.append((self.name, describe(self.value[at])))
        if not math.isnan(self.low[at]):
            ends = describe(self.low[at]), describe(self.high[at])
            details.append(("95% interval", " to ".join(ends)))
        if not math.isnan(self.expected[at]):
            details.append(("Expected", describe(self.expected[at])))
        if not math.isnan(part := self.part[at]):
            details.append(("False negatives", describe(part)))
            details.append(("False positives", describe(max(self.value[at] - part, 0))))
        if self.is_filtered:
            details.append((f"{self.name}, unfiltered", describe(self.population[at])))
        if self.other_name:
            details.append((self.other_name.capitalize(), describe(self.other[at])))
        return details


def series_of(
    binning: Binning,
    shown: BinErrors,
    population: BinErrors,
    measure: BarMeasure,
    errors: Errors,
    comparisons: int,
) -> Series:
    """`comparisons` is the number of bars in all charts, for which a highlight is corrected."""
    nothing = np.full(len(binning), np.nan)
    rows = shown.observed.rows
    counts = Series(
        binning,
        measure,
        "Rows",
        lambda rows: f"{rows:,.0f}",
        is_share=False,
        is_filtered=shown is not population,
        rows=rows,
        value=rows.astype(float),
        population=population.observed.rows.astype(float),
        low=nothing,
        high=nothing,
        expected=nothing,
        part=nothing,
        stands_out=np.zeros(len(binning), dtype=bool),
        other=nothing,
    )
    if measure == "rows":
        return counts
    style = bar_style(errors, measure)
    low, high = np.sort([_in_unit(end, shown) for end in shown.observed.interval()], axis=0).clip(
        *style.limits
    )
    return replace(
        counts,
        name=style.name,
        describe=style.describe,
        is_share=style.is_share,
        highlight=style.highlight,
        origin=style.origin,
        value=_in_unit(shown.observed.mean, shown),
        population=_in_unit(population.observed.mean, population),
        low=low,
        high=high,
        stands_out=shown.stands_out(comparisons),
        expected=nothing if shown.expected is None else shown.expected,
        part=nothing if shown.missed is None else shown.missed,
    )


def _in_unit(values: Floats, errors: BinErrors) -> Floats:
    return ratio(values, np.broadcast_to(errors.unit, values.shape))
