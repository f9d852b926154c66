"""What a metric is. One definition serves the header, `metrics()`, the bars and a comparison."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, ratio
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.sums import WEIGHT, Term
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.task import Family

# For the derivative of a formula. An imaginary step subtracts nothing, and so loses no digits.
_STEP = 1e-100


@dataclass(frozen=True, eq=False)
class Metric:
    key: str
    label: str
    help: str
    family: Family
    terms: Callable[[Errors], list[Term]] = lambda errors: []
    """What is averaged over the rows."""
    formula: Callable[..., Any] = lambda mean: mean
    """From those means to the metric, in plain arithmetic."""
    direct: Callable[[Subset], float] | None = None
    """For a metric that is no formula of means, or that has a quicker or more exact way."""
    direct_influence: Callable[[Subset], Floats] | None = None
    is_share: bool = False
    write: Callable[[float], str] | None = None
    is_listed: bool = True
    """Whether `metrics()` and a comparison have it."""
    is_by_bin: bool = False
    """Whether `by_feature()` has it."""
    listed_as: str = ""
    """Its name there, if not its key."""

    def describe(self, value: float) -> str:
        return self.write(value) if self.write else text.estimate(value, is_share=self.is_share)

    def describe_change(self, value: float) -> str:
        return text.change(value, is_share=self.is_share)

    def value(self, rows: Subset) -> float:
        """NaN where undefined."""
        if not rows.weight:
            return math.nan
        if self.direct:
            return self.direct(rows)
        return float(self.in_bins(BinnedStats.whole(rows))[0][0])

    @np.errstate(divide="ignore", invalid="ignore")
    def in_bins(self, stats: BinnedStats) -> list[Floats]:
        """For each of the columns of `stats`."""
        if not (terms := _terms(stats.subset.errors, self)):
            return [np.full(len(weight), np.nan) for weight in stats.weight]
        return [
            self.formula(*(ratio(total, weight) for total in totals))
            for weight, *totals in zip(*stats.sums(WEIGHT, *terms), strict=True)
        ]

    @np.errstate(divide="ignore", invalid="ignore")
    def influence(self, rows: Subset) -> Floats | None:
        """The delta method: one value for each row, whose mean moves as the metric does."""
        if self.direct_influence:
            return self.direct_influence(rows)
        if not (terms := _terms(rows.errors, self)):
            return None
        parts = [term.among(rows) for term in terms]
        steps = np.array([rows.mean(part) for part in parts]) + 1j * _STEP * np.eye(len(parts))
        slopes = [self.formula(*moved).imag / _STEP for moved in steps]
        return np.asarray(sum(slope * part for slope, part in zip(slopes, parts, strict=True)))


@remember(last=32)
def _terms(errors: Errors, metric: Metric) -> list[Term]:
    return metric.terms(errors)


def quotient(top: Any, bottom: Any) -> Any:
    """For a formula: undefined, and not infinite, where `bottom` is 0."""
    return top / np.where(bottom == 0, np.nan, bottom)
