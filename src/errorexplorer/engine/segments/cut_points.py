"""From a rule's bins to clauses, with each threshold at its best round place."""

from dataclasses import replace

import numpy as np

from errorexplorer._utils.arrays import Array, Mask
from errorexplorer.data.values import Dates, Levels, Numbers
from errorexplorer.engine.aggregate.binning import round_edge
from errorexplorer.engine.segments.scores import Scores, surprise
from errorexplorer.engine.segments.space import BINS, Facet, Rule, Space
from errorexplorer.engine.segments.wording import level_clause, plainest
from errorexplorer.record.record import Record
from errorexplorer.selection.ranges import Range
from errorexplorer.selection.stored import StoredColumnClause

_BINS_EITHER_WAY = 2
# The threshold is the roundest number between these quantiles of its likelihood.
_PLAUSIBLE = (0.3, 0.7)
# Surprise beyond this would only buy more digits than a reader wants.
_SHARPEST = 500
_MOST_DIGITS = 6


def clauses_of(
    record: Record, space: Space, rule: Rule, scores: Scores
) -> tuple[list[StoredColumnClause], Mask]:
    """The clauses, and the sampled rows that meet them all."""
    masks = [space.matches(condition) for condition in rule]
    clauses = []
    for at, (place, slots) in enumerate(rule):
        facet = space.facets[place]
        clause: StoredColumnClause = {"column": facet.column.stored_name}
        values = facet.column.values
        if isinstance(values, Levels):
            clause = level_clause(facet, values, sorted(facet.keys[list(slots)].tolist()))
        elif slots[0] == BINS:
            clause["missing"] = True
        else:
            others = np.logical_and.reduce([facet.slots < BINS, *masks[:at], *masks[at + 1 :]])
            data = values.data.take(space.at)
            extent = _refined(facet, values, data, range(slots[0], slots[-1] + 1), others, scores)
            masks[at] = extent.matches(replace(values, data=data, missing=facet.slots == BINS))
            clause["ranges"] = [_plainest(extent, facet, values).store(values)]
        clauses.append(clause)
    return plainest(record, space, clauses, masks), np.asarray(np.logical_and.reduce(masks))


def _refined(
    facet: Facet, values: Numbers, data: Array, span: range, others: Mask, scores: Scores
) -> Range:
    """Half open: from `low`, up to but not `high`."""
    cuts = facet.keys
    near = others & scores.live
    low = values.item(cuts[span.start - 1]) if span.start else None
    high = values.item(cuts[span.stop - 1]) if span.stop <= len(cuts) else None
    if low is not None:
        near_low = near if high is None else near & (data < high)
        low = _best_edge(facet, values, data, near_low, span.start, scores, keeps_above=True)
    if high is not None:
        near_high = near if low is None else near & (data >= low)
        high = _best_edge(facet, values, data, near_high, span.stop, scores, keeps_above=False)
    return Range(low, high, with_high=False)


def _best_edge(
    facet: Facet,
    values: Numbers,
    data: Array,
    rows: Mask,
    cut: int,
    scores: Scores,
    *,
    keeps_above: bool,
) -> float:
    first, stop = cut - _BINS_EITHER_WAY, cut + _BINS_EITHER_WAY
    core = rows & (facet.slots >= stop if keeps_above else facet.slots < first)
    window = np.flatnonzero(rows & (facet.slots >= first) & (facet.slots < stop))
    window = window[np.argsort(data[window])]
    ordered = data[window]
    gaps = np.flatnonzero((ordered[1:] > ordered[:-1]) & np.isfinite(ordered[1:]))
    if not len(gaps):
        edge = facet.keys[cut - 1]
        below = data[(data < edge) & (facet.slots < BINS)]
        return values.item(round_edge(values, below.max(), edge) if len(below) else edge)
    sums = []
    for terms in (scores.deviation, scores.variance):
        running = terms[window].cumsum()
        sums.append(
            terms[core].sum() + (running[-1] - running[gaps] if keeps_above else running[gaps])
        )
    variance = sums[1].clip(1e-9, scores.count * 0.99)
    nats = surprise(
        scores.directed(sums[0], variance), variance, variance / scores.count, scores.skew
    )
    likelihood = np.exp((nats - nats.max()) / max(nats.max() / _SHARPEST, 1)).cumsum()
    earliest, latest = gaps[likelihood.searchsorted(np.multiply(_PLAUSIBLE, likelihood[-1]))]
    return values.item(round_edge(values, ordered[earliest], ordered[latest + 1]))


def _plainest(extent: Range, facet: Facet, values: Numbers) -> Range:
    """The same rows in the words a reader expects: `holiday = 1`, `6 ≤ hour ≤ 9`."""
    if isinstance(values, Dates):
        return extent
    if len(facet.keys) + 1 < BINS:
        held = values.data[extent.matches(values)]
        if len(held) and held.min() == held.max() and np.isfinite(held[0]):
            only = values.item(held[0])
            if values.is_integer or only == float(f"{only:.{_MOST_DIGITS}g}"):
                return Range(only, only)
    return extent.inclusive(values)
