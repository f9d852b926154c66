"""Finds the best rule, confirms it, takes its rows out, and looks again."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from errorexplorer._utils.arrays import Floats, Mask, Positions
from errorexplorer._utils.parallel import parallel_map
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Dates, Levels
from errorexplorer.engine.segments.beam import Beam
from errorexplorer.engine.segments.cut_points import clauses_of
from errorexplorer.engine.segments.interactions import Pairs
from errorexplorer.engine.segments.scores import Scores, Target, few_large_clusters
from errorexplorer.engine.segments.space import FEWEST_ROWS, Facet, Rule, Space, facet_of
from errorexplorer.engine.stats.clusters import clusters_of
from errorexplorer.engine.stats.design_effect import DesignEffect
from errorexplorer.engine.stats.groups import groups_of
from errorexplorer.record.record import Record
from errorexplorer.selection.stored import StoredColumnClause
from errorexplorer.selection.subset import Subset

FEWEST_TO_SEARCH = 4 * FEWEST_ROWS
_MOST_FACETS = 60
_CLEARLY_WORSE = 2.5
_MOSTLY_THE_SAME = 0.75
# A lead may fall this many nats short of its cost.
_LEAD_SHORTFALL = 2
# With fewer errors than this, no rule of several conditions can pay its cost.
_FEW_ERRORS = 300
_RARE_ERRORS = 0.05
_BOLDNESS = 1.4
_BOLD_SHORTFALL = 4
# The union bound is too strict by a few nats, which matters only on small tables.
_SHUFFLE_UP_TO = 25_000
_SHUFFLES = 16
_MOST_SLACK = 4.0
# Allows for the error of an estimate from so few shuffles.
_CAUTION = 0.45


@dataclass(frozen=True)
class FoundRule:
    clauses: list[StoredColumnClause]
    target: str
    margin: float
    """Nats of evidence beyond what confirmation needs; below 0 for a lead."""
    new_rows: Positions
    """The sampled rows of the rule that no earlier rule took."""


@dataclass(frozen=True)
class _Best:
    rule: Rule
    margin: float
    scores: Scores
    mask: Mask


def _searched(record: Record) -> list[Column]:
    """The groups too, as levels even where they are numbers."""
    groups = groups_of(record)
    columns = [column for column in record.explanatory if column is not groups]
    if groups is None or groups.reference is None or isinstance(groups.values, Dates):
        return columns
    if isinstance(values := groups.values, Levels):
        return [*columns, groups]
    distinct, codes = np.unique(values.data, return_inverse=True)
    levels = Levels(np.where(values.missing, -1, codes), [values.item(value) for value in distinct])
    return [*columns, replace(groups, load=lambda: levels)]


class Search:
    """Rules are proposed on `proposing` sampled rows, then adjusted and judged on `judging`."""

    def __init__(
        self,
        rows: Subset,
        proposing: int,
        judging: int,
        targets_of: Callable[[Positions], list[Target]],
    ) -> None:
        record = rows.record
        self.at = at = rows.sample(judging)
        self._proposing = min(proposing, len(at))
        weights = record.errors.weights
        self._counted = np.ones(len(at), dtype=bool) if weights is None else weights[at] > 0
        self._record = record
        self._has_clusters = bool(clusters_of(record))
        self._inflations: dict[Target, Floats] = {}
        self._rng = np.random.default_rng(record.data.random_state)
        self._slack: dict[str, float] = {}
        self.targets = targets_of(at)
        each_facet = parallel_map(partial(facet_of, at=at), _searched(record), len(at))
        facets = list(filter(None, each_facet))
        tried = len(facets)
        if tried > _MOST_FACETS:
            facets = self._most_promising(facets)
        self._space = Space(facets, at, tried)
        self._pairs = Pairs(self._space, self._proposing)

    def _most_promising(self, facets: list[Facet]) -> list[Facet]:
        """On a wide table, the columns that do best alone."""
        all_scores = [
            Scores(target, self._record, self.at, self._counted) for target in self.targets
        ]
        promise: dict[Facet, float] = {}
        for start in range(0, len(facets), _MOST_FACETS):
            space = Space(facets[start : start + _MOST_FACETS], self.at, len(facets))
            best = np.zeros(len(space.facets)) - np.inf
            for scores in all_scores:
                if not scores.is_flat:
                    beam = Beam(space, scores, self._proposing, np.ones(len(best)))
                    best = np.maximum(best, beam.best_by_facet([()])[0][0])
            promise.update(zip(space.facets, best, strict=True))
        return sorted(facets, key=lambda facet: -promise[facet])[:_MOST_FACETS]

    def run(self, targets: Sequence[Target]) -> Iterator[FoundRule]:
        """Confirmed rules, strongest first, then leads. The caller stops when it has enough."""
        live = self._counted
        if not self._space.facets or np.count_nonzero(live) < FEWEST_TO_SEARCH:
            return
        seeds: dict[Target, list[Rule]] = {}
        first = partial(self._best, live=live, seeds=seeds)
        cells = self._proposing * len(self._space.facets)
        bests = dict(zip(targets, parallel_map(first, targets, cells), strict=True))
        only_leads = False
        while hopeful := [
            best for best in bests.values() if best and best.margin > self._lead_margin(best)
        ]:
            best = max(hopeful, key=lambda candidate: candidate.margin)
            target = best.scores.target
            if best.scores.live is not live:
                # Found before the last rule's rows were taken out.
                bests[target] = self._best(target, live, seeds)
                continue
            best = self._sharpened(self._further_side(self._pruned(best)))
            margin = best.margin + self._slack_for(best)
            only_leads |= margin < 0
            clauses, mask = clauses_of(self._record, self._space, best.rule, best.scores)
            yield FoundRule(
                clauses,
                target.name,
                min(margin, -1e-9) if only_leads else margin,
                self.at[mask & live],
            )
            live = live & ~(mask if (mask & live).any() else best.mask)
            if np.count_nonzero(live) < FEWEST_TO_SEARCH:
                return

    def _judge(self, rule: Rule, scores: Scores) -> _Best:
        mask = self._space.mask(rule)
        columns = [self._space.facets[facet].column.reference for facet, _ in rule]
        margin = (
            scores.evidence(mask, columns) - self._space.cost(rule) + math.log(scores.target.alpha)
        )
        return _Best(rule, margin, scores, mask)

    def _pruned(self, best: _Best) -> _Best:
        """Among units the beam only estimates, and may keep a condition that changes little."""
        rule = best.rule
        scores = best.scores
        for at in range(len(rule)) if len(rule) > 1 and self._has_clusters else ():
            shorter = self._judge(rule[:at] + rule[at + 1 :], scores)
            is_slight = best.mask.sum() > _MOSTLY_THE_SAME * shorter.mask.sum()
            if is_slight and shorter.margin >= min(best.margin, _MOSTLY_THE_SAME * best.margin):
                return self._pruned(shorter)
        return best

    def _further_side(self, best: _Best) -> _Best:
        """The two sides of a split are biased opposite ways. Name the one that is further off."""
        scores = best.scores
        (facet, slots) = best.rule[0]
        if len(best.rule) > 1 or not scores.target.signed:
            return best
        if (opposite := self._space.facets[facet].opposite(slots)) is None:
            return best
        sides = [best, self._judge(((facet, opposite),), scores)]
        return max(
            (side for side in sides if side.margin > 0),
            key=lambda side: abs(scores.deviation[side.mask & scores.live].mean() + scores.offset),
            default=best,
        )

    def _sharpened(self, best: _Best) -> _Best:
        """A small, very bad level must not hide in a set with a large, slightly bad one."""
        scores = best.scores
        sharpest = best
        clearest = _CLEARLY_WORSE
        for facet, slots in best.rule if best.margin > 0 else ():
            for slot in slots if isinstance(slots, tuple) and len(slots) > 1 else ():
                level = self._space.matches((facet, (slot,)))
                z = scores.gap(level, best.mask & ~level)
                if z > clearest and (alone := self._judge(((facet, (slot,)),), scores)).margin > 0:
                    sharpest = alone
                    clearest = z
        return sharpest

    def single_conditions(self, target: Target) -> Iterator[FoundRule]:
        """The best confirmed condition on each of the few best columns. They may overlap."""
        scores = Scores(target, self._record, self.at, self._counted)
        if self._space.facets and not scores.is_flat and len(self.at) >= FEWEST_TO_SEARCH:
            for _, rule in Beam(
                self._space, scores, self._proposing, self._inflation(scores)
            ).extend([()]):
                if (margin := self._judge(rule, scores).margin) > 0:
                    clauses, mask = clauses_of(self._record, self._space, rule, scores)
                    yield FoundRule(clauses, target.name, margin, self.at[mask])

    def bold_leads(self) -> Iterator[FoundRule]:
        """Where errors are scarce, the best rules at a discount on their cost. Never confirmed."""
        if not self.targets:
            return
        target = self.targets[0]
        live = self._counted
        if (
            np.count_nonzero(target.values) >= min(_FEW_ERRORS, _RARE_ERRORS * len(self.at))
            or target.values.max() != 1
            or not self._space.facets
        ):
            return
        while np.count_nonzero(live) >= FEWEST_TO_SEARCH:
            scores = Scores(target, self._record, self.at, live)
            if scores.is_flat:
                return
            beam = Beam(self._space, scores, len(self.at), self._inflation(scores) / _BOLDNESS)
            pool = beam.search(self._pairs.seeds(scores))
            if not pool:
                return
            rule = pool[0][1]
            shortfall = self._space.cost(rule) - scores.evidence(self._space.mask(rule))
            if shortfall > _BOLD_SHORTFALL:
                return
            clauses, mask = clauses_of(self._record, self._space, rule, scores)
            yield FoundRule(clauses, target.name, -math.inf, self.at[mask & live])
            live = live & ~mask

    @staticmethod
    def _lead_margin(best: _Best) -> float:
        return math.log(best.scores.target.alpha) - _LEAD_SHORTFALL

    def _best(self, target: Target, live: Mask, seeds: dict[Target, list[Rule]]) -> _Best | None:
        scores = Scores(target, self._record, self.at, live)
        space = self._space
        if scores.is_flat or not scores.variance[: self._proposing].any():
            return None
        if target not in seeds:
            seeds[target] = self._pairs.seeds(scores)
        pool = Beam(space, scores, self._proposing, self._inflation(scores)).search(seeds[target])
        if pool and self._proposing < len(space) and pool[0][0] > -2 * _LEAD_SHORTFALL:
            beam = Beam(space, scores, len(space), self._inflation(scores))
            pool = beam.polish(
                max(
                    ((beam.score(rule), rule) for _, rule in pool),
                    key=lambda candidate: candidate[0],
                )
            )
        # The beam only estimates what units cost a rule, so then its runners-up get a hearing.
        judged = [
            self._judge(rule, scores) for _, rule in (pool if self._has_clusters else pool[:1])
        ]
        return next(
            (candidate for candidate in judged if candidate.margin > 0),
            max(judged, key=lambda candidate: candidate.margin, default=None),
        )

    def _inflation(self, scores: Scores) -> Floats:
        """The design effect of each facet's best condition. It only guides the beam."""
        facets = self._space.facets
        target = scores.target
        if not self._has_clusters:
            return np.ones(len(facets))
        if target not in self._inflations:
            rows = slice(self._proposing)
            dependence = DesignEffect(self._record, self.at[rows], scores.deviation[rows])
            conditions = Beam(
                self._space, scores, self._proposing, np.ones(len(facets))
            ).best_conditions()
            effects = []
            for facet, condition in zip(facets, conditions, strict=True):
                inside = self._space.matches(condition, self._proposing).view(np.uint8)
                ignored = few_large_clusters(self._record, [facet.column.reference])
                effects.append(dependence.inflation(inside, ignored).design_effect)
            self._inflations[target] = np.array(effects)
        return self._inflations[target]

    def _slack_for(self, best: _Best) -> float:
        """How much too strict the bound is here, from the best rules on shuffled scores.

        The best of many rules has a Gumbel tail of scale 1 in nats, so only its place is unknown.
        """
        if (
            best.margin > 0
            or best.margin < -_MOST_SLACK
            or self._has_clusters
            or len(self.at) > _SHUFFLE_UP_TO
        ):
            return 0
        target = best.scores.target
        if target.name not in self._slack:
            levels = np.zeros(len(self.at)) if target.levels is None else target.levels
            groups = np.where(best.scores.live, levels, -1)
            in_place = np.argsort(groups, kind="stable")
            peaks = []
            for _ in range(_SHUFFLES):
                values = np.empty_like(target.values)
                values[in_place] = target.values[
                    np.lexsort((self._rng.random(len(groups)), groups))
                ]
                chance = self._best(replace(target, values=values), best.scores.live, {})
                peaks.append(chance.margin - math.log(target.alpha) if chance else -_MOST_SLACK)
            self._slack[target.name] = float(
                np.clip(np.euler_gamma - np.mean(peaks) - _CAUTION, 0, _MOST_SLACK)
            )
        return self._slack[target.name]
