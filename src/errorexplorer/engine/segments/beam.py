"""Beam search for the rule whose surprise most exceeds its cost."""

from collections.abc import Iterable
from operator import itemgetter

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask
from errorexplorer._utils.parallel import parallel_map
from errorexplorer.engine.segments.scores import Scores, surprise
from errorexplorer.engine.segments.space import (
    BINS,
    FEWEST_ROWS,
    MOST_CONDITIONS,
    MOST_LEVELS_IN_A_SET,
    SPAN_SLOTS,
    SPANS,
    Condition,
    Rule,
    Slots,
    Space,
)

Candidate = tuple[float, Rule]
_WIDTH = 6
_CLIMBS = 4
# On a large table any condition pays its cost, so each also forfeits a share of ample surprise.
_FORFEIT = 0.15
_AMPLE = 20
# One float carries two sums through `bincount`: the deviation, and above it the rounded variance.
_VARIANCE_STEP = 1 / 16
_CARRY = 2.0**24
_SLOTS_A_PASS = 1 << 16
# About one row in this many meets a rule that is worth extending.
_ROWS_A_MATCH = 5


class Beam:
    """Scores rules on the first `rows` of the sample."""

    def __init__(self, space: Space, scores: Scores, rows: int, inflation: Floats) -> None:
        """`inflation` is each facet's design effect."""
        self._space = space
        self._scores = scores
        self._rows = rows
        self._inflation = inflation
        self._live = scores.live[:rows]
        steps = np.ceil(scores.variance[:rows] / _VARIANCE_STEP - 1e-6)
        self._deviation = scores.deviation[:rows]
        self._variance = steps * _VARIANCE_STEP
        self._total = float(self._variance.sum())
        self._deviation = self._deviation - self._variance * (self._deviation.sum() / self._total)
        self._packed = self._deviation + steps * _CARRY
        # Where variances differ, a few rows may hold next to none of it.
        self._least = 0.99 * FEWEST_ROWS * float(self._variance[self._live].min(initial=1))
        self._masks: dict[Condition, Mask] = {}
        self._extensions: dict[Rule, list[Candidate]] = {}

    def search(self, seeds: list[Rule]) -> list[Candidate]:
        """The best rule of each length, best first."""
        layer = self.extend([()])
        pool = layer[:1]
        for depth in range(2, MOST_CONDITIONS + 1):
            layer = _best(self.extend([rule for _, rule in layer]), _WIDTH)
            if depth == 2:
                layer += _best([(self.score(rule), rule) for rule in seeds], 2)
            pool += _best(layer, 2 if depth == 2 else 1)
        return _best(self.climb(pool), len(pool))

    def climb(self, pool: list[Candidate]) -> list[Candidate]:
        """Drops, swaps or adds one condition at a time while that helps."""
        settled: list[Candidate] = []
        for _ in range(_CLIMBS):
            bases = [self._bases(rule) for _, rule in pool]
            self.extend([base for own_bases in bases for base in own_bases])
            moved: list[Candidate] = []
            for current, own in zip(pool, bases, strict=True):
                moves = [move for base in own for move in self._extensions[base][:1]]
                moves += [
                    (self.score(base), base) for base in own if 0 < len(base) < len(current[1])
                ]
                best = max(moves, key=itemgetter(0), default=current)
                is_better = best[0] > current[0] + 1e-3 and best[1] != current[1]
                if is_better:
                    moved.append(best)
                else:
                    settled.append(max(best, current, key=itemgetter(0)))
            # Rules far behind the leader will not overtake it.
            lead = max((score for score, _ in moved + settled), default=0)
            pool = [
                candidate
                for candidate in _best(moved, len(moved))
                if candidate[0] > lead - max(4, lead / 2)
            ]
            if not pool:
                break
        return settled + pool

    def polish(self, candidate: Candidate) -> list[Candidate]:
        """Climbs from a rule of several conditions. One alone has nothing to swap cheaply."""
        if len(candidate[1]) > 1:
            return self.climb([candidate])
        return _best([candidate, *self.extend([candidate[1]])[:1]], 1)

    def _bases(self, rule: Rule) -> list[Rule]:
        shorter = [rule[:at] + rule[at + 1 :] for at in range(len(rule))]
        return [*shorter, rule] if len(rule) < MOST_CONDITIONS else shorter

    def _mask(self, rule: Rule) -> Mask:
        mask = self._live
        for condition in rule:
            if condition not in self._masks:
                self._masks[condition] = self._space.matches(condition, self._rows)
            mask = mask & self._masks[condition]
        return mask

    def _surprise(self, excess: Array, variance: Array) -> Array:
        scores = self._scores
        largest = scores.target.largest_share * self._total
        allowed = (variance >= self._least) & (variance <= largest)
        variance = variance.clip(1e-3, largest)
        excess = scores.directed(excess, variance) * allowed
        return surprise(excess, variance, variance * (1 / self._total), scores.skew)

    def score(self, rule: Rule) -> float:
        at = np.flatnonzero(self._mask(rule))
        nats = float(self._surprise(self._deviation[at].sum(), self._variance[at].sum()))
        inflation = min(self._inflation[facet] for facet, _ in rule)
        return _discounted(nats / inflation - self._space.cost(rule), len(rule))

    def extend(self, rules: list[Rule]) -> list[Candidate]:
        """For each rule, the best few that have one condition more."""
        rules = list(dict.fromkeys(rules))
        if new := [rule for rule in rules if rule not in self._extensions]:
            self._extend(new)
        return [extension for rule in rules for extension in self._extensions[rule]]

    def best_by_facet(self, rules: list[Rule]) -> tuple[Array, Array, list[Array]]:
        """Rules by facets: the best condition's score and place; and each block's level orders."""
        space = self._space
        cells = self._rows * len(space.facets) // _ROWS_A_MATCH
        packed = np.array(parallel_map(self._histogram, rules, cells))
        steps = np.rint(packed / _CARRY)
        sums = np.array([packed - steps * _CARRY, steps * _VARIANCE_STEP], dtype=np.float32)
        inflation = [
            min((self._inflation[facet] for facet, _ in rule), default=np.inf) for rule in rules
        ]
        factor = (1 / np.minimum.outer(inflation, self._inflation)).astype(np.float32)

        best = np.empty(factor.shape)
        place = np.empty(factor.shape, dtype=np.intp)
        orders = []
        for run, costs in space.blocks:
            block = sums[..., space.starts[run.start] : space.starts[run.stop]]
            block = block.reshape(2, len(rules), len(costs), -1)
            if block.shape[-1] == BINS + 1:
                excess, variance = (block.reshape(-1, BINS + 1) @ SPAN_SLOTS).reshape(
                    2, len(rules), len(costs), -1
                )
                order = np.empty((len(rules), len(costs), 0), dtype=np.intp)
            else:
                excess, variance, order = self._level_sets(block[..., :-1])
                costs = np.tile(costs, order.shape[-1] // MOST_LEVELS_IN_A_SET)
            score = self._surprise(excess, variance) * factor[:, run, None] - costs
            best[:, run] = score.max(axis=-1)
            place[:, run] = score.argmax(axis=-1)
            orders += list(order.swapaxes(0, 1))
        return best, place, orders

    def best_conditions(self) -> list[Condition]:
        """One for each facet."""
        _, place, orders = self.best_by_facet([()])
        return [(facet, _slots(int(at), orders[facet][0])) for facet, at in enumerate(place[0])]

    def _extend(self, rules: list[Rule]) -> None:
        space = self._space
        best, place, orders = self.best_by_facet(rules)
        for at, rule in enumerate(rules):
            best[at, [facet for facet, _ in rule]] = -np.inf
            cost = space.frame_cost(len(rule) + 1) + space.conditions_cost(rule)
            extensions = self._extensions[rule] = []
            for facet in np.argsort(-best[at])[:_WIDTH].tolist():
                if best[at, facet] > -np.inf:
                    slots = _slots(int(place[at, facet]), orders[facet][at])
                    longer = tuple(sorted((*rule, (facet, slots)), key=itemgetter(0)))
                    extensions.append((_discounted(best[at, facet] - cost, len(longer)), longer))

    def _histogram(self, rule: Rule) -> Floats:
        slots = self._space.slots
        size = int(self._space.starts[-1])
        at = np.flatnonzero(self._mask(rule))
        step = _SLOTS_A_PASS // slots.shape[1]
        total = np.zeros(size)
        for start in range(0, len(at), step):
            part = at[start : start + step]
            weights = self._packed[part].repeat(slots.shape[1])
            total += np.bincount(slots.take(part, axis=0, mode="clip").ravel(), weights, size)
        return total

    def _level_sets(self, block: Array) -> tuple[Array, Array, Array]:
        """Sums over the first few levels in each promising order."""
        excess, variance = block
        # By shrunken mean, which suits small sets, and by z-score, which suits large levels.
        keys = np.array([excess / (variance + 10), excess / np.sqrt(variance + 5)])
        if self._scores.target.signed:
            keys = np.concatenate([keys, -keys])
        order = np.argsort(np.where(variance > 0, -keys, np.inf), axis=-1)[
            ..., :MOST_LEVELS_IN_A_SET
        ]
        chosen = np.take_along_axis(block[:, None], order[None], axis=-1)
        # A set that runs into an empty slot is no set.
        chosen[1][chosen[1] == 0] = np.inf
        sums = np.concatenate(chosen.cumsum(axis=-1).swapaxes(0, 1), axis=-1)
        return sums[0], sums[1], np.concatenate(order, axis=-1)


def _discounted(score: float, conditions: int) -> float:
    return float(score - _FORFEIT * (conditions - 1) * max(score - _AMPLE, 0))


def _slots(place: int, order: Array) -> Slots:
    if not len(order):
        return SPANS[place]
    return tuple(sorted(order[place - place % MOST_LEVELS_IN_A_SET : place + 1].tolist()))


def _best(candidates: Iterable[Candidate], most: int) -> list[Candidate]:
    """One for each set of columns, so that the beam stays varied."""
    by_columns: dict[tuple[int, ...], Candidate] = {}
    for candidate in sorted(candidates, key=itemgetter(0), reverse=True):
        by_columns.setdefault(tuple(facet for facet, _ in candidate[1]), candidate)
    return list(by_columns.values())[:most]
