"""Which features drive the error, in which direction, and for what likely cause."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Levels
from errorexplorer.engine.aggregate.binning import Binning, bin_column
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.engine.explain.explained_share import Score, signed_score
from errorexplorer.engine.explain.patterns import Pattern, pattern_of
from errorexplorer.engine.explain.ranking import explanations
from errorexplorer.engine.stats.significance import holm
from errorexplorer.engine.stats.verdict_thresholds import ALPHA, CLEAR_P, NOTABLE_DRIVER_SHARE
from errorexplorer.selection.stored import StoredColumnClause
from errorexplorer.selection.subset import Subset

Cause = Literal[
    "missing values",
    "a non-linear effect",
    "an effect that the model misses",
    "rare levels",
    "spread that grows",
    "spread that shrinks",
]
# A feature repeats a stronger one if this little of its share is left after that one.
_LEFT_AFTER_LEADER = 0.3
_MOST_GROUPED = 30
_RARE = 0.03
_BIAS_SHARE = 0.01


@dataclass(frozen=True)
class Driver:
    column: Column
    explained: float
    p_value: float
    confirmed: bool
    leader: Column
    """The strongest feature that says the same thing; often this one."""
    pattern: Pattern | None
    cause: Cause | None

    @property
    def selection(self) -> list[StoredColumnClause]:
        return [bin_column(self.column).whole_bins(self.pattern.highest)] if self.pattern else []


@remember()
def find_drivers(rows: Subset) -> list[Driver]:
    found = explanations(rows)
    p_values = holm(
        np.array(
            [
                np.nan
                if rows.on_outcome
                else explained.score.p_value(bin_column(column), explained)
                for column, explained in found.items()
            ]
        )
    )
    confirmed = [
        column
        for (column, explained), p in zip(found.items(), p_values, strict=True)
        if p < ALPHA and explained.share > NOTABLE_DRIVER_SHARE and not is_flattered(rows.record)
    ]
    leaders = _leaders(rows, confirmed[:_MOST_GROUPED])
    drivers = []
    for (column, explained), p_value in zip(found.items(), p_values.tolist(), strict=True):
        pattern = pattern_of(bin_column(column), explained) if column in confirmed else None
        cause = _cause(rows, bin_column(column), pattern) if pattern else None
        drivers.append(
            Driver(
                column,
                explained.share,
                p_value,
                bool(pattern),
                leaders.get(column, column),
                pattern,
                cause,
            )
        )
    return drivers


def _leaders(rows: Subset, columns: list[Column]) -> dict[Column, Column]:
    found = explanations(rows)
    leaders: dict[Column, Column] = {}
    for at, leader in enumerate(columns):
        rest = [column for column in columns[at + 1 :] if column not in leaders]
        if leader in leaders or not rest:
            continue
        fitted = found[leader].means.take(bin_column(leader).codes)
        left = Score(rows, found[leader].score.values - fitted)
        alike = [column for column in rest if found[column].score is found[leader].score]
        remaining = left.explained_by_each([bin_column(column) for column in alike])
        for column, own in zip(alike, remaining, strict=True):
            if own.share < _LEFT_AFTER_LEADER * found[column].share:
                leaders[column] = leader
    return leaders


def _cause(rows: Subset, binning: Binning, pattern: Pattern) -> Cause | None:
    if pattern.shape == "missing" or all(binning.bins[at].is_missing for at in pattern.highest):
        return "missing values" if len(binning) - 1 in pattern.highest else None
    own = explanations(rows)[binning.column]
    bias = signed_score(rows).explained_by(binning)
    is_level = isinstance(binning.column.values, Levels)
    if (
        bias.share > max(_BIAS_SHARE, 0 if rows.task.is_about_events else own.share / 4)
        and signed_score(rows).p_value(binning, bias) < CLEAR_P
    ):
        is_straight = len(binning) <= 2 or pattern_of(binning, bias).shape in ("rising", "falling")
        return (
            "an effect that the model misses" if is_level or is_straight else "a non-linear effect"
        )
    if is_level and all(_is_rare(binning, at, own.weight) for at in pattern.highest):
        return "rare levels"
    if not rows.task.has_spread:
        return None
    if pattern.shape == "rising":
        return "spread that grows"
    return "spread that shrinks" if pattern.shape == "falling" else None


def _is_rare(binning: Binning, at: int, weight: Floats) -> bool:
    """Among hundreds of levels of one size, none is."""
    values = binning.column.values
    assert isinstance(values, Levels)
    sizes = np.sort(values.counts[values.counts > 0])
    is_pooled = binning.bins[at].is_other
    size = (
        np.median(sizes[: 1 - len(binning)])
        if is_pooled
        else weight[at] / weight.sum() * sizes.sum()
    )
    return bool(size < _RARE * sizes.sum() and size < sizes[-1] / 3)
