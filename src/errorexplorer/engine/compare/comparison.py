"""Another model on the same rows: where it is better, and where it is worse."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Positions, ratio
from errorexplorer._utils.parallel import one_blas_thread
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import Estimate, estimate
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.segments.find import STAGES
from errorexplorer.engine.segments.scores import Target
from errorexplorer.engine.segments.search import Search
from errorexplorer.engine.stats.verdict_thresholds import (
    CHANGE_SEARCH_ALPHA,
    CLEAR_T,
    NEGLIGIBLE_DIFFERENCE,
    NOTABLE_CHANGE,
)
from errorexplorer.record.record import Record
from errorexplorer.record.related_records import other_record
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import expected_loss, prediction_bins

_MOST_SIZES = 4
# Of each kind, so that many gains cannot crowd out one loss.
_MOST_OF_A_KIND = 4
_MOST_TOLD = 2
_MOST_TRIES = 8
_MOST_LEADS = 2


@dataclass(frozen=True, eq=False)
class OtherModel:
    name: str
    record: Record

    @property
    def in_a_sentence(self) -> str:
        return self.name.replace("The other", "the other")

    def beside(self, ours: Record) -> Record:
        """At the same threshold, where it has probabilities to apply one to."""
        return _beside(ours, self)


def other_model_of(
    record: Record, other: Any, X: Any, y_proba: Any, name: str | None
) -> OtherModel:
    theirs = other_record(record, other, X, y_proba)
    is_distinct = theirs.model and theirs.model_name != record.model_name
    return OtherModel(
        str(name or (theirs.model_name if is_distinct else "The other model")), theirs
    )


@remember()
def _beside(ours: Record, other_model: OtherModel) -> Record:
    return other_model.record.at_threshold_of(ours)


@remember()
def loss_difference(record: Record, other_model: OtherModel) -> Floats:
    """Below 0 where the other model is better."""
    return other_model.beside(record).errors.loss - record.errors.loss


@dataclass(frozen=True, eq=False)
class Change:
    rule: str
    selection: Selection
    rows: Subset
    loss: float
    difference: Estimate
    confirmed: bool

    @property
    def other_loss(self) -> float:
        return self.loss + self.difference.value

    @property
    def kind(self) -> str:
        return "better" if self.difference.value < 0 else "worse"


def _targets(record: Record, other_model: OtherModel, at: Positions) -> list[Target]:
    """Never ranks, which would mistake a wider spread of differences for a shift."""
    change = loss_difference(record, other_model)[at]
    if record.task.has_spread:
        scale = (
            expected_loss(record.errors)[at] + expected_loss(other_model.beside(record).errors)[at]
        )
        change = np.nan_to_num(ratio(change, scale))
    reach = _MOST_SIZES * float(np.abs(change[change != 0]).mean()) if change.any() else 0
    levels = prediction_bins(record.errors).codes[at].astype(np.intp)
    return [
        Target(
            f"change {side}",
            change.clip(-reach, reach),
            levels,
            CHANGE_SEARCH_ALPHA,
            signed=True,
            centred_by_level=False,
            side=side,
        )
        for side in (1, -1)
    ]


@remember()
@one_blas_thread()
def find_changes(within: Selection, other_model: OtherModel) -> list[Change]:
    record = within.record
    if not within.rows.weight:
        return []
    search = Search(
        within.rows,
        *STAGES[len(within.rows) > 2 * STAGES[0][1]],
        partial(_targets, record, other_model),
    )
    # Each on all the rows, so that the rows of a broad gain cannot take a loss with them.
    found = [
        change
        for target in search.targets
        for change in _changes(within, other_model, search, target)
    ]
    leads = [change for change in found if not change.confirmed]
    return _strongest(found, _MOST_OF_A_KIND) + leads[:_MOST_LEADS]


def _changes(
    within: Selection, other_model: OtherModel, search: Search, target: Target
) -> list[Change]:
    record = within.record
    found = list[Change]()
    difference = loss_difference(record, other_model)
    for proposed in islice(search.run([target]), _MOST_TRIES):
        if proposed.margin < 0 and sum(not change.confirmed for change in found) >= _MOST_LEADS:
            break
        rule = Selection.from_stored(record, proposed.clauses)
        selection = within.narrowed(rule)
        rows = selection.rows
        loss = metric(rows, "loss")
        change = estimate(rows, difference)
        if record.errors.loss_kind.is_rate:
            change = replace(change, low=max(change.low, -1), high=min(change.high, 1))
        is_clear = rows.on_outcome or abs(change.t) >= CLEAR_T
        is_new = (
            min(difference[proposed.new_rows].sum() * target.side, change.value * target.side) > 0
        )
        if (
            is_clear
            and is_new
            and abs(change.value) >= NOTABLE_CHANGE * max(loss, loss + change.value)
        ):
            found.append(
                Change(
                    rule.text,
                    selection,
                    rows,
                    loss,
                    change,
                    proposed.margin >= 0 and not rows.on_outcome,
                )
            )
        if sum(change.confirmed for change in found) == _MOST_OF_A_KIND:
            break
    return found


def _strongest(changes: list[Change], most: int) -> list[Change]:
    """The first few confirmed of each kind, the worse before the better."""
    return [
        change
        for kind in ("worse", "better")
        for change in [change for change in changes if change.confirmed and change.kind == kind][
            :most
        ]
    ]


def overall_verdict(rows: Subset, other_model: OtherModel) -> Finding:
    kind = rows.errors.loss_kind
    loss = metric(rows, "loss")
    change = estimate(rows, loss_difference(rows.record, other_model))
    figures = f"{kind.mean_name} {kind.describe(loss + change.value)} against {kind.describe(loss)}"
    if rows.on_outcome:
        return Finding(
            f"{other_model.name}: {figures}. These rows were chosen by their error, so that is no "
            "verdict.",
            "Any other model looks better on this one's worst rows. Select by features instead.",
        )
    figures += (
        f", a difference of {kind.describe_change(change.value)} "
        f"({kind.describe_change(change.low)} to {kind.describe_change(change.high)})"
    )
    if not change.low * change.high > 0:
        if max(-change.low, change.high) <= NEGLIGIBLE_DIFFERENCE * loss:
            return Finding(
                f"{other_model.name} is no better or worse beyond chance: {figures}.",
                "Keep the simpler of the two.",
            )
        margin = (change.high - change.low) / 2
        times = (margin / max(abs(change.value), NEGLIGIBLE_DIFFERENCE * loss / 2, 1e-300)) ** 2
        amount = (
            f"About {text.number(max(2 * times, 2), 1)} times as many"
            if math.isfinite(times)
            else "More"
        )
        return Finding(
            f"Cannot tell whether {other_model.in_a_sentence} is better or worse: {figures}.",
            f"{amount} rows would settle it.",
        )
    if change.value < 0:
        return Finding(
            f"{other_model.name} is better: {figures}.",
            "Before you switch, look for rows where it got worse.",
        )
    return Finding(
        f"{other_model.name} is worse: {figures}.",
        "Where it is better, it may still show what this model lacks.",
    )


def comparison_findings(within: Selection, other_model: OtherModel) -> list[Finding]:
    kind = within.record.errors.loss_kind
    return [
        overall_verdict(within.rows, other_model),
        *(
            Finding(
                f"Where {change.rule}, {other_model.in_a_sentence} is "
                f"{change.kind}: {kind.mean_name} "
                f"{kind.describe(change.other_loss)} against "
                f"{kind.describe(change.loss)}; {text.count(len(change.rows), 'row')}.",
                "Keep what mended these rows."
                if change.kind == "better"
                else "Find what the change cost these rows.",
                change.selection.stored,
            )
            for change in _strongest(find_changes(within, other_model), _MOST_TOLD)
        ),
    ]
