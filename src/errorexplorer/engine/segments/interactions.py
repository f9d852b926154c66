"""Starting rules for pure interactions, where neither column shows anything alone."""

import numpy as np

from errorexplorer.engine.segments.scores import Scores
from errorexplorer.engine.segments.space import BINS, Condition, Rule, Space

_ROWS = 20_000
_COMMON = 0.08
_SEEDS = 4


class Pairs:
    """Every 2 × 2 table of two coarse conditions, from one matrix product."""

    def __init__(self, space: Space, rows: int) -> None:
        self._rows = min(rows, _ROWS)
        self._sides = [
            pair for facet in range(len(space.facets)) for pair in self._halves(space, facet)
        ]
        self._facets = np.array([inside[0] for inside, _ in self._sides])
        self._members = np.array(
            [space.matches(inside, self._rows) for inside, _ in self._sides], np.float32
        )
        self._members = self._members.reshape(len(self._sides), self._rows)
        self._together = self._members @ self._members.T

    def _halves(self, space: Space, at: int) -> list[tuple[Condition, Condition | None]]:
        """Coarse conditions, each with its opposite where that is a condition too."""
        facet = space.facets[at]
        shares = np.bincount(facet.slots[: self._rows], minlength=facet.width) / self._rows
        if not facet.is_numeric:
            if len(facet.keys) == 2:
                return [((at, (0,)), (at, (1,)))]
            return [((at, (int(slot),)), None) for slot in np.flatnonzero(shares[:-1] > _COMMON)]
        bins = len(facet.keys) + 1
        below = np.cumsum(shares[: bins - 1])
        cuts = {
            int(np.abs(below - share).argmin()) + 1 for share in (0.25, 0.5, 0.75) if len(below)
        }
        halves: list[tuple[Condition, Condition | None]] = [
            ((at, range(cut)), (at, range(cut, bins))) for cut in sorted(cuts)
        ]
        if shares[BINS] > _COMMON:
            halves.append(((at, range(BINS, BINS + 1)), (at, range(bins))))
        return halves

    def seeds(self, scores: Scores) -> list[Rule]:
        if len(set(self._facets.tolist())) < 2:
            return []
        deviation = scores.deviation[: self._rows].astype(np.float32)
        both = (self._members * (deviation - deviation.mean())) @ self._members.T
        count = self._together
        one = np.diag(both)
        size = np.diag(count)
        # The four cells: in both, in the first alone, in the second alone, in neither.
        sums = np.array([both, one[:, None] - both, one - both, both - one[:, None] - one])
        rows = np.array(
            [count, size[:, None] - count, size - count, self._rows - size[:, None] - size + count]
        )
        z = sums / np.sqrt((rows + 10) * np.maximum(1 - rows / self._rows, 0.1))
        z = np.abs(z) if scores.target.signed else z
        lacks_opposite = np.array([opposite is None for _, opposite in self._sides])
        z[1::2, :, lacks_opposite] = z[2:, lacks_opposite] = 0
        z *= self._facets[:, None] < self._facets

        seeds: dict[tuple[int, int], Rule] = {}
        top = np.argpartition(-z.ravel(), min(8 * _SEEDS, z.size - 1))[: 8 * _SEEDS]
        for place in top[np.argsort(-z.ravel()[top])]:
            cell, row, column = map(int, np.unravel_index(place, z.shape))
            first, second = self._sides[row][cell // 2], self._sides[column][cell % 2]
            if first and second and z[cell, row, column] > 0:
                seeds.setdefault((first[0], second[0]), (first, second))
        return list(seeds.values())[:_SEEDS]
