"""What one column's bar chart shows, in the loss's own units."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask
from errorexplorer.engine.aggregate.binned_errors import BinErrors
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.tasks.row_errors import Errors

BarMeasure = Literal["loss", "bias", "rows"]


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
    low, high = shown.observed.interval()
    means = replace(
        counts,
        value=shown.observed.mean,
        population=population.observed.mean,
        low=low,
        high=high,
        stands_out=shown.stands_out(comparisons),
    )
    if measure == "bias":
        is_share = errors.task.is_about_events
        return replace(
            means, name=errors.task.bias_name, describe=errors.task.describe_bias, is_share=is_share
        )
    return replace(
        means,
        name=errors.loss_kind.mean_name,
        describe=errors.loss_kind.describe,
        is_share=errors.loss_kind.is_share,
        expected=shown.expected,
        part=nothing if shown.missed is None else shown.missed,
    )
