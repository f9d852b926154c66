"""The exact area under the ROC curve: how often an event outranks another row, ties as half."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask
from errorexplorer._utils.parallel import ROWS_A_BLOCK, parallel_map
from errorexplorer._utils.results import Identity, remember
from errorexplorer.engine.metrics.curves import Event
from errorexplorer.selection.subset import Subset


@remember()
def roc_area(rows: Subset, event: Event, *, is_asked_again: bool = True) -> float:
    """If other rows will be asked about, all are ranked once. Else just these are sorted."""
    if is_asked_again or rows.weights is not None:
        bands = _bands(event, Identity(rows.errors.weights))
        scores = parallel_map(lambda band: band.score(rows.mask), bands, ROWS_A_BLOCK)
    else:
        scores = [_one_band(rows, event).score(None)]
    won, events, others = np.array(scores).T
    won_across = events[1:] @ others[:-1].cumsum()
    pairs = events.sum() * others.sum()
    return float((won.sum() + won_across) / pairs) if pairs else math.nan


def placements(rows: Subset, event: Event) -> Floats:
    """DeLong's: the share of the other class that each row outranks."""
    is_event = rows.take(event.happened)
    codes = np.unique(rows.take(event.column.numbers.data), return_inverse=True)[1]
    terms = np.zeros(len(rows))
    area = roc_area(rows, event)
    for own, sign in ((is_event, 1), (~is_event, -1)):
        others = np.bincount(codes, rows.weigh(1.0 * ~own))
        below = (others.cumsum() - others / 2) / others.sum()
        terms[own] = ((below if sign > 0 else 1 - below)[codes[own]] - area) / rows.mean(1.0 * own)
    return terms


def _outranked(events: Floats, others: Floats) -> list[Array]:
    """How many of the sorted `others` lie below each event. With ties, also at or below."""
    below = others.searchsorted(events)
    if len(others) and (others.take(below, mode="clip") == events).any():
        return [below, others.searchsorted(events, "right")]
    return [below]


@dataclass(frozen=True)
class _Side:
    """A band's events, or its other rows, least probable first."""

    positions: Array
    """Of their rows. Only their number is read where there is no mask."""
    weights: Floats | None

    def counted(self, mask: Mask | None) -> Array:
        if mask is None:
            chosen = np.ones(len(self.positions), dtype=bool)
        else:
            chosen = mask.take(self.positions, mode="clip")
        return chosen if self.weights is None else self.weights * chosen


@dataclass(frozen=True)
class _Band:
    """Rows of neighbouring probabilities, few enough for the cache. No tie spans two bands."""

    events: _Side
    others: _Side
    outranked: list[Array]

    def score(self, mask: Mask | None) -> tuple[float, float, float]:
        """The weight of the pairs won within the band, of its events and of its other rows."""
        events, others = self.events.counted(mask), self.others.counted(mask)
        running = np.zeros(len(others) + 1, dtype=np.result_type(others, np.int32))
        running[1:] = others
        running.cumsum(out=running, dtype=running.dtype)
        won = [(running.take(ranks, mode="clip") * events).sum() for ranks in self.outranked]
        return sum(won) / len(won), events.sum(), running[-1]


@remember()
def _bands(event: Event, weights: Identity[Floats | None]) -> list[_Band]:
    chances = event.column.numbers.data
    order = event.order[::-1]

    def band(ends: tuple[int, int]) -> _Band:
        positions = order[slice(*ends)]
        happened = event.happened.take(positions)
        parts = positions.compress(happened), positions.compress(~happened)
        events, others = (
            _Side(at, None if weights.value is None else weights.value.take(at)) for at in parts
        )
        outranked = _outranked(*map(chances.take, parts))
        return _Band(events, others, [ranks.astype(np.int32) for ranks in outranked])

    starts = {
        bisect_left(order, chances[row], key=chances.__getitem__) for row in order[::ROWS_A_BLOCK]
    }
    return parallel_map(band, [*pairwise([*sorted(starts), len(order)])], ROWS_A_BLOCK)


def _one_band(rows: Subset, event: Event) -> _Band:
    """With no weights and no mask to come, a side's order need not say which row is which."""
    chances = rows.take(event.column.numbers.data)
    happened = rows.take(event.happened)
    events, others = (np.sort(chances.compress(side)) for side in (happened, ~happened))
    return _Band(_Side(events, None), _Side(others, None), _outranked(events, others))
