"""The language of rules, over a sample of rows coded as small integers.

A rule's cost is minus the log of its share of a prior over all rules. The shares add up to at most
1, so evidence that exceeds a rule's cost is corrected for every rule that could have been tried.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.quantiles import edges_reached, quantile_edges
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Levels, Numbers

MOST_CONDITIONS = 3
MOST_LEVELS_IN_A_SET = 8
FEWEST_ROWS = 8
BINS = 32
"""For a numeric column. The slot after them holds its missing values."""
_MOST_LEVELS = 1_022
# Finer in the tails, where small segments sit.
_CUT_SHARES = np.concatenate(
    [[0.005, 0.0125, 0.025], np.linspace(0.045, 0.955, BINS - 7), [0.975, 0.9875, 0.995]]
)
_ROWS_FOR_CUTS = 20_000
_PRIOR = {"tail": 0.6, "interval": 0.3, "missing": 0.1}

SPANS = [range(first, stop) for first in range(BINS) for stop in range(first + 1, BINS + 1)]
SPANS.append(range(BINS, BINS + 1))
_FIRST, _STOP = np.array([(span.start, span.stop) for span in SPANS]).T
SPAN_SLOTS = (
    (np.arange(BINS + 1)[:, None] >= _FIRST) & (np.arange(BINS + 1)[:, None] < _STOP)
).astype(np.float32)
"""A histogram times this matrix gives the sum over each span."""

Slots = range | tuple[int, ...]
Condition = tuple[int, Slots]
"""A facet's place, and a span of its bins or a set of its levels."""
Rule = tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Facet:
    column: Column
    slots: Array
    """Each sampled row's bin or level."""
    width: int
    """Padded, so that facets of one width are scored together."""
    costs: Floats
    """For numbers, of each of SPANS; for levels, of a set of each size. Infinite if ruled out."""
    keys: Array
    """For numbers, the least value of each bin but the first; for levels, each slot's code."""

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.column.values, Numbers)

    def cost(self, slots: Slots) -> float:
        if not isinstance(slots, range):
            return float(self.costs[len(slots) - 1])
        earlier = slots.start * (2 * BINS + 1 - slots.start) // 2
        return float(self.costs[earlier + len(slots) - 1])

    def opposite(self, slots: Slots) -> Slots | None:
        """The other tail, or the other levels, where a rule can name them."""
        if isinstance(slots, range):
            bins = len(self.keys) + 1
            if (slots.start == 0) == (slots.stop == bins) or slots.start == BINS:
                return None
            return range(slots.start) if slots.start else range(slots.stop, bins)
        others = tuple(slot for slot in range(len(self.keys)) if slot not in slots)
        return others if 0 < len(others) <= MOST_LEVELS_IN_A_SET else None


def facet_of(column: Column, at: Positions) -> Facet | None:
    """None where the column cannot part these rows."""
    values = column.values
    facet = (
        _level_facet(column, values, at)
        if isinstance(values, Levels)
        else _number_facet(column, values, at)
    )
    return facet if np.isfinite(facet.costs).any() else None


def _number_facet(column: Column, values: Numbers, at: Positions) -> Facet:
    data = values.data.take(at)
    missing = values.missing.take(at) if values.has_missing else np.zeros(len(at), dtype=bool)
    ordered = np.sort(data[:_ROWS_FOR_CUTS][~missing[:_ROWS_FOR_CUTS]])
    cuts = quantile_edges(ordered, _CUT_SHARES * len(ordered), most_distinct=BINS, after_ties=True)
    cuts = cuts[np.isfinite(cuts)]
    slots = edges_reached(data, cuts)
    slots[missing] = BINS
    return Facet(column, slots, BINS + 1, _span_costs(len(cuts) + 1, bool(missing.any())), cuts)


@cache
def _span_costs(bins: int, has_missing: bool) -> Floats:
    ends = (_FIRST == 0).astype(int) + (bins == _STOP)
    kinds = {
        "tail": (bins >= _STOP) & (ends == 1),
        "interval": (bins >= _STOP) & (ends == 0),
        # Every bin together is "not missing".
        "missing": ((_FIRST == BINS) | (ends == 2)) & has_missing,
    }
    total = sum(_PRIOR[kind] for kind, spans in kinds.items() if spans.any())
    costs = np.full(len(SPANS), np.inf)
    for kind, spans in kinds.items():
        if spans.any():
            costs[spans] = math.log(spans.sum() * total / _PRIOR[kind])
    return costs


def _level_facet(column: Column, values: Levels, at: Positions) -> Facet:
    shifted = values.codes.take(at).astype(np.intp) + 1
    counts = np.bincount(shifted)
    common = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    common = common[counts[common] >= FEWEST_ROWS / 2]
    width = next(width for width in (16, 64, 256, 1_024) if width > len(common))
    # The last slot takes the rare levels, which no rule may name.
    slot_of = np.full(len(counts), width - 1, dtype=np.uint16)
    slot_of[common] = np.arange(len(common))
    largest = min(MOST_LEVELS_IN_A_SET, len(common), int(np.count_nonzero(counts)) - 1)
    costs = np.full(MOST_LEVELS_IN_A_SET, np.inf)
    for size in range(1, largest + 1):
        prior = (1 + 1 / largest) / (size * (size + 1))
        costs[size - 1] = math.log(math.comb(len(common), size) / prior)
    return Facet(column, slot_of.take(shifted), width, costs, common - 1)


class Space:
    def __init__(self, facets: Sequence[Facet], at: Positions, columns_tried: int) -> None:
        self.facets = sorted(facets, key=lambda facet: facet.width)
        self.at = at
        self.column_cost = math.log(max(columns_tried, 1))
        self.starts = np.cumsum([0, *(facet.width for facet in self.facets)])

    def __len__(self) -> int:
        return len(self.at)

    @cached_property
    def blocks(self) -> list[tuple[slice, Array]]:
        """Runs of facets of one width, with their costs."""
        widths = [facet.width for facet in self.facets]
        runs = (
            slice(widths.index(width), widths.index(width) + widths.count(width))
            for width in sorted(set(widths))
        )
        return [
            (run, np.array([facet.costs for facet in self.facets[run]], np.float32)) for run in runs
        ]

    @cached_property
    def slots(self) -> Array:
        """Rows by facets, numbered throughout, so that one `bincount` fills every histogram."""
        slots = np.empty((len(self.facets), len(self)), dtype=np.uint16)
        for row, facet, start in zip(slots, self.facets, self.starts, strict=False):
            np.add(facet.slots, np.uint16(start), out=row)
        return np.ascontiguousarray(slots.T)

    def matches(self, condition: Condition, rows: int | None = None) -> Mask:
        """Among the first `rows` of the sample."""
        facet, chosen = condition
        slots = self.facets[facet].slots[:rows]
        if isinstance(chosen, range):
            # Unsigned, so slots below the span wrap round to large numbers.
            return np.asarray(slots - np.uint8(chosen.start) < len(chosen))
        return np.asarray(np.logical_or.reduce([slots == slot for slot in chosen]))

    def mask(self, rule: Rule) -> Mask:
        return np.asarray(np.logical_and.reduce([self.matches(condition) for condition in rule]))

    def frame_cost(self, conditions: int) -> float:
        """Of choosing how many columns a rule has, and which."""
        orders = math.factorial(conditions)
        return math.log(MOST_CONDITIONS) + max(conditions * self.column_cost - math.log(orders), 0)

    def conditions_cost(self, rule: Rule) -> float:
        return sum(self.facets[facet].cost(slots) for facet, slots in rule)

    def cost(self, rule: Rule) -> float:
        return self.frame_cost(len(rule)) + self.conditions_cost(rule)
