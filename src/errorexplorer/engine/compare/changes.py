"""Rules for where other predictions score better than the model's, and where worse."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from errorexplorer._utils.arrays import Positions, ratio
from errorexplorer._utils.parallel import one_blas_thread
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import Estimate, estimate
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.engine.segments.find import STAGES
from errorexplorer.engine.segments.scores import Target
from errorexplorer.engine.segments.search import Search
from errorexplorer.engine.stats.verdict_thresholds import (
    CHANGE_SEARCH_ALPHA,
    CLEAR_T,
    NOTABLE_CHANGE,
    notable_for,
)
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import prediction_bins
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.score_pairs import ScorePair

_MOST_SIZES = 4
# Where the score is mostly chance, the rare large differences are the evidence.
_CLIPPED_SHARE = 0.001
# Of each kind, so that many gains cannot crowd out one loss.
_MOST_OF_A_KIND = 4
_MOST_TRIES = 8
_MOST_LEADS = 2


@dataclass(frozen=True, eq=False)
class Change:
    rule: str
    selection: Selection
    rows: Subset
    score: float
    difference: Estimate
    confirmed: bool

    @property
    def other_score(self) -> float:
        return self.score + self.difference.value

    @property
    def kind(self) -> str:
        return "better" if self.difference.value < 0 else "worse"


def _targets(
    errors: Errors, pair: ScorePair, sides: tuple[int, ...], at: Positions
) -> list[Target]:
    """Never ranks, which would mistake a wider spread of differences for a shift."""
    task = errors.task
    change = pair.difference[at]
    levels = prediction_bins(errors).codes[at].astype(np.intp)
    if task.row_exposure is not None:
        change = change * task.row_exposure[at]
    if pair.kind.is_mostly_chance:
        reach = float(np.quantile(np.abs(change), 1 - _CLIPPED_SHARE)) or float(
            np.abs(change).max()
        )
    else:
        if task.is_amount:
            both = np.bincount(levels, pair.ours[at] + pair.theirs[at])
            change = ratio(change, ratio(both, np.bincount(levels), 0)[levels], 0)
        reach = _MOST_SIZES * float(np.abs(change[change != 0]).mean()) if change.any() else 0
    return [
        Target(
            f"change {side}",
            change.clip(-reach, reach) / (reach or 1),
            levels,
            CHANGE_SEARCH_ALPHA,
            signed=True,
            centred_by_level=False,
            side=side,
            is_weighted=task.row_exposure is None,
        )
        for side in sides
    ]


@remember(last=2)
@one_blas_thread()
def find_changes(
    within: Selection, pair: ScorePair, sides: tuple[int, ...] = (1, -1)
) -> list[Change]:
    """A side of -1 looks for where they are better."""
    if not within.rows.weight:
        return []
    stage = STAGES[-1] if len(within.rows) > 2 * STAGES[0][1] else STAGES[0]
    search = Search(within.rows, *stage, partial(_targets, within.record.errors, pair, sides))
    # Each on all the rows, so that the rows of a broad gain cannot take a loss with them.
    found = [
        change for target in search.targets for change in _changes(within, pair, search, target)
    ]
    leads = [change for change in found if not change.confirmed]
    return strongest_changes(found, _MOST_OF_A_KIND) + leads[:_MOST_LEADS]


def _changes(within: Selection, pair: ScorePair, search: Search, target: Target) -> list[Change]:
    found: list[Change] = []
    weights = within.record.errors.weights
    for proposed in islice(search.run([target]), _MOST_TRIES):
        if proposed.margin < 0 and sum(not change.confirmed for change in found) >= _MOST_LEADS:
            break
        rule = Selection.from_stored(within.record, proposed.clauses)
        selection = within.narrowed(rule)
        rows = selection.rows
        score = mean_of(rows, pair.ours)
        change = difference_among(rows, pair)
        new = proposed.new_rows
        among_new = np.sum(pair.difference[new] * (1 if weights is None else weights[new]))
        is_clear = rows.on_outcome or abs(change.t) >= CLEAR_T
        is_new = min(among_new * target.side, change.value * target.side) > 0
        least = notable_for(pair.kind, NOTABLE_CHANGE) * max(score, score + change.value)
        if is_clear and is_new and abs(change.value) >= least:
            is_confirmed = proposed.margin >= 0 and not (
                rows.on_outcome or is_flattered(rows.record)
            )
            found.append(Change(rule.text, selection, rows, score, change, is_confirmed))
        if sum(change.confirmed for change in found) == _MOST_OF_A_KIND:
            break
    return found


def difference_among(rows: Subset, pair: ScorePair) -> Estimate:
    change = estimate(rows, pair.difference)
    if pair.kind.is_rate:
        return replace(change, low=max(change.low, -1), high=min(change.high, 1))
    return change


def strongest_changes(changes: list[Change], most: int) -> list[Change]:
    """The first few confirmed of each kind, the worse before the better."""
    confirmed = [change for change in changes if change.confirmed]
    worse = [change for change in confirmed if change.kind == "worse"]
    better = [change for change in confirmed if change.kind == "better"]
    return worse[:most] + better[:most]
