"""A tree records how many training rows reached each leaf. Other rows fill the leaves otherwise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Positions, ratio
from errorexplorer.models.training_traces.verdict import ALL_SEEN, NOT_SEEN, Seen

# Other rows may pass for training rows with no more than this chance.
_CHANCE = 1e-7
_CHANCE_AT_THE_SAME_SIZE = 1e-4
# Below this chance, they may well be a part of the training rows.
_SUSPECT = 0.002
# With fewer rows the trees' leaves overlap so much that the chance is understated.
_FEWEST_ROWS_FOR_MANY_LEAVES = 500
_FEWEST_LEAVES = 6
# A smaller leaf was shaped by its rows, so its count does not vary as a sample's does.
_LARGE_LEAF = 10
# As a share of the outcomes' variance: what single precision leaves of an exact relation.
_ROUNDING = 1e-4
# A bootstrap draws 63% of the rows. Other rows equal their leaf's value only where outcomes repeat.
_DRAWN = 0.5
_FEWEST_OUTCOMES = 20
_ROWS_GLANCED_AT = 200
_ENOUGH_LEAVES = 100
_MOST_TREES = 6


@dataclass(frozen=True, eq=False)
class Leaves:
    """Of one tree. All but `reached` and `draws` have an entry for each leaf."""

    reached: Positions
    """Each row's leaf."""
    counts: Floats
    """Of the training rows that the tree was grown on."""
    terms: Sequence[Floats] = ()
    """If any are known: the sum of a leaf's training outcomes is linear in these and its count."""
    values: Floats | None = None
    """Where a leaf's value is an average of its training outcomes."""
    draws: Array | None = None
    """How often a bootstrap drew each row, if these are the training rows in their order."""

    @cached_property
    def found(self) -> Array:
        return self.sums(None)

    def sums(self, values: Array | None) -> Array:
        return np.bincount(self.reached, values, len(self.counts))


def trees_to_read(count: int, leaves_each: int) -> list[int]:
    """Spread out, since a booster's early trees repeat each other."""
    wanted = min(math.ceil(_ENOUGH_LEAVES / max(leaves_each, 1)), _MOST_TREES, count)
    return [int(place) for place in np.linspace(0, count - 1, wanted)]


def seen_by_trees(trees: Sequence[Leaves], outcomes: Floats, sampled: float = 1) -> Seen | None:
    """`sampled` is the share of the training rows that each tree was grown on."""
    found = np.concatenate([tree.found for tree in trees])
    counts = np.concatenate([tree.counts for tree in trees])
    grown_on = float(counts.sum()) / len(trees)
    rows = len(outcomes)
    if np.count_nonzero(counts) <= len(trees):
        return None
    if not (found >= counts).all():
        return _among_more_rows(trees, outcomes, sampled)
    if not all(_has_its_outcomes(tree, outcomes) for tree in trees):
        return NOT_SEEN
    whole = Seen(1, any(tree.terms or tree.values is not None for tree in trees))
    if rows == grown_on:
        is_telling = (
            len(np.unique(counts)) >= _FEWEST_LEAVES
            or _chance_of_filling(_distinct_leaves(trees)[1], 1) < _CHANCE
        )
        return whole if is_telling else None
    trained_on = float(grown_on / sampled)
    times = rows / grown_on
    found, counts = _distinct_leaves(trees)
    chance = min(_chance_of_filling(counts, times), _chance_of_following(found, counts, times))
    if sampled < 1 and abs(rows - trained_on) <= 4 * math.sqrt(rows * (1 - sampled) / sampled):
        is_clear = chance < (
            _CHANCE_AT_THE_SAME_SIZE if rows >= _FEWEST_ROWS_FOR_MANY_LEAVES else _CHANCE
        )
        return whole if is_clear or _is_the_bootstrap_of(trees[0]) else None
    return Seen(min(trained_on / rows, 1)) if chance < _CHANCE else NOT_SEEN


def _is_the_bootstrap_of(tree: Leaves) -> bool:
    """Whether the tree's own draws from these rows give each leaf its very count."""
    is_telling = tree.draws is not None and np.count_nonzero(tree.counts) >= _FEWEST_LEAVES
    return bool(is_telling) and np.array_equal(tree.sums(np.asarray(tree.draws) > 0), tree.counts)


def _distinct_leaves(trees: Sequence[Leaves]) -> tuple[Floats, Floats]:
    """Rows found, and recorded. Leaves of the same rows, in several trees, count once."""
    marks = np.sqrt(np.arange(2, len(trees[0].reached) + 2))
    leaves = np.hstack([[tree.found, tree.counts, tree.sums(marks)] for tree in trees])
    found, counts, _ = leaves[:, np.unique(leaves[2], return_index=True)[1]]
    return found, counts


def _chance_of_filling(counts: Floats, times: float) -> float:
    """That `times` times as many other rows would give every leaf its count."""
    from scipy.special import gammainc

    sizes, leaves = np.unique(counts[counts > 0], return_counts=True)
    return math.exp(leaves @ np.log(gammainc(sizes, times * sizes)))


def _chance_of_following(found: Array, counts: Floats, times: float) -> float:
    """Other rows stray from the counts by times + 1. More or fewer of its own, by times - 1."""
    from scipy.special import chdtr

    found, counts = found[counts >= _LARGE_LEAF], counts[counts >= _LARGE_LEAF]
    if len(counts) < _FEWEST_LEAVES:
        return 1
    spread = float(np.mean((found - times * counts) ** 2 / (times * counts)))
    # The rows of a balanced design hardly stray at all, whichever they are.
    is_designed = spread < abs(times - 1) / 4
    chance = float(chdtr(len(counts), len(counts) * spread / (times + 1)))
    return max(chance, _SUSPECT / 2) if is_designed else chance


def _has_its_outcomes(tree: Leaves, outcomes: Floats) -> bool:
    """The same features with other outcomes are other rows."""
    if tree.values is not None:
        slack = 1e-6 * (outcomes.std() + np.abs(outcomes).max() * 1e-3)
        gaps = outcomes - tree.values[tree.reached]
        is_bracketed = (tree.sums(gaps <= slack) > 0) & (tree.sums(gaps >= -slack) > 0)
        if not is_bracketed[tree.counts > 0].all():
            return False
    if not tree.terms:
        return True
    if tree.draws is not None:
        sums, sizes = tree.sums(tree.draws * outcomes), tree.sums(tree.draws)
        return is_linear_in(sums, tree.terms, sizes, outcomes) is not False
    if np.array_equal(tree.found, tree.counts):
        return is_linear_in(tree.sums(outcomes), tree.terms, tree.counts, outcomes) is not False
    return _could_hold_its_sample(tree, outcomes)


def _could_hold_its_sample(tree: Leaves, outcomes: Floats) -> bool:
    """Whether each leaf's training outcomes could be a sample of the outcomes that reach it."""
    from scipy.special import chdtrc

    means = ratio(tree.sums(outcomes), tree.found, 0)
    squares = tree.sums((outcomes - means[tree.reached]) ** 2)
    variances = np.maximum(
        ratio(squares, tree.found, 0), squares.sum() / len(outcomes) + _ROUNDING * outcomes.var()
    )
    sizes = tree.counts * (tree.counts >= _LARGE_LEAF)
    left = _unexplained(means * sizes, tree.terms, sizes)
    if left is None:
        return True
    unsampled = 1 - tree.counts.sum() / len(outcomes)
    # Halved, since the splits were chosen to set the sample's leaves apart.
    statistic = np.sum(left**2 / variances[sizes > 0]) / unsampled / 2
    return bool(chdtrc(len(left), statistic) > _CHANCE_AT_THE_SAME_SIZE)


def is_linear_in(
    sums: Array, terms: Sequence[Array], sizes: Array, outcomes: Floats
) -> bool | None:
    """Whether the leaves' sums of outcomes follow exactly; None with too few leaves to show it."""
    left = _unexplained(sums, terms, sizes)
    return None if left is None else bool(np.mean(left**2) <= _ROUNDING * outcomes.var())


def _unexplained(sums: Array, terms: Sequence[Array], sizes: Array) -> Floats | None:
    """For each leaf with rows, on the scale of one row's outcome."""
    is_filled = sizes > 0
    roots = np.sqrt(sizes[is_filled])
    design = (np.array([sizes, *terms])[:, is_filled] / roots).T
    if len(design) < design.shape[1] + 2:
        return None
    design = design / np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    scaled = sums[is_filled] / roots
    return np.asarray(scaled - design @ np.linalg.lstsq(design, scaled)[0])


def _among_more_rows(trees: Sequence[Leaves], outcomes: Floats, sampled: float) -> Seen | None:
    """Some leaf lacks rows, so these are at most a part of the training rows."""
    from scipy.special import gammaincc

    first = trees[0]
    times = len(outcomes) / first.counts.sum()
    if times < 1 / sampled and _is_learnt_by_heart(first, outcomes):
        return ALL_SEEN
    if any((tree.found > tree.counts).any() for tree in trees):
        return NOT_SEEN
    fitting_in = math.exp(np.log(gammaincc(first.counts + 1, times * first.counts)).sum())
    chance = min(fitting_in, _chance_of_following(*_distinct_leaves(trees), times))
    if chance < _CHANCE:
        return Seen(1, has_outcomes=False)
    return None if chance < _SUSPECT else NOT_SEEN


def _is_learnt_by_heart(tree: Leaves, outcomes: Floats) -> bool:
    """Whether the tree gives most rows their very outcome, although outcomes rarely repeat."""
    some = outcomes[:_ROWS_GLANCED_AT]
    if tree.values is None or len(np.unique(some)) < max(len(some) / 2, _FEWEST_OUTCOMES):
        return False
    gaps = np.abs(outcomes - tree.values[tree.reached])
    return bool(np.mean(gaps <= 1e-9 * outcomes.std()) > _DRAWN)
