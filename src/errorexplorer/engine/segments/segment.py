"""Some rows as a segment: their figures, and the kind of fault that those show."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from errorexplorer._utils.results import ResultOwner
from errorexplorer.engine.aggregate.binned_errors import (
    Estimate,
    bias_left,
    bias_yardstick,
    notable_coverage_gap,
    overall,
)
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.segments.scores import names_its_clusters
from errorexplorer.engine.stats.clusters import clusters_of, count_clusters
from errorexplorer.engine.stats.verdict_thresholds import CLEAR_T, MAINLY_BIAS, NOTABLE_EXCESS
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import expected_loss

Kind = Literal["biased", "narrow", "noisy", "expected"]


@dataclass(frozen=True, eq=False)
class Segment(ResultOwner):
    rule: str
    selection: Selection
    rows: Subset
    kind: Kind
    confirmed: bool
    loss: Estimate
    bias: Estimate
    """The mean signed error, after any recalibration."""
    expected_loss: float
    lift: float
    is_named: bool = False
    """Whether the user named these rows, so that no search vouches for them."""

    @property
    def is_failure(self) -> bool:
        return self.confirmed and self.kind != "expected"

    @property
    def excess(self) -> float:
        return self.loss.value / self.expected_loss if self.expected_loss else math.nan


def describe(
    selection: Selection,
    rule: str,
    population: Subset,
    *,
    confirmed: bool = False,
    rows: Subset | None = None,
) -> Segment:
    """Any rows as a segment of `population`."""
    rows = replace(selection.rows) if rows is None else rows
    columns = [column.reference for clause in selection.clauses for column in clause.columns]
    if clusters_of(rows.record) and names_its_clusters(rows.record, columns, count_clusters(rows)):
        rows = replace(rows, is_within_clusters=True)
    loss = overall(rows, "loss")
    bias = bias_left(rows)
    expected = mean_of(rows, expected_loss(rows.errors))
    kind: Kind = "expected"
    if is_biased(rows, bias, MAINLY_BIAS):
        kind = "biased"
    elif is_too_narrow(rows):
        kind = "narrow"
    elif loss.value >= NOTABLE_EXCESS * expected and (
        rows.task.has_spread or not rows.task.is_amount
    ):
        # A classifier that errs more than its own probabilities imply has those wrong.
        kind = "biased" if rows.task.has_probabilities else "noisy"
    lift = loss.value / everywhere if (everywhere := metric(population, "loss")) else math.nan
    return Segment(rule, selection, rows, kind, confirmed, loss, bias, expected, lift)


def is_biased(rows: Subset, bias: Estimate, least_share: float) -> bool:
    is_clear = rows.on_outcome or abs(bias.t) >= CLEAR_T
    return is_clear and rows.task.has_bias and abs(bias.value) >= least_share * bias_yardstick(rows)


def is_too_narrow(rows: Subset) -> bool:
    """Whether the interval covers clearly fewer of these rows than it should."""
    if not rows.task.stated_interval:
        return False
    gap = overall(rows, "coverage")
    return (rows.on_outcome or gap.t <= -CLEAR_T) and gap.value <= -notable_coverage_gap(
        rows.errors
    )
