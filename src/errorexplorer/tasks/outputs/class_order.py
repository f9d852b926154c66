"""Whether the columns of a classifier's output fit other classes better than their own."""

import math

import numpy as np

from errorexplorer._utils.arrays import Array, Positions

_ROWS = 4_000
_FEWEST_OF_A_CLASS = 3
# A useless model is taken for a misordered one in less than one call in a thousand.
_CHANCE = 1e-3
# In standard deviations, for each class. With two classes this is an AUC of about 0.44.
_NOTABLE_GAIN = 0.1


def sample_of_each(codes: Positions, count: int) -> Positions:
    """Evenly spaced rows, with more of any class that those would all but miss."""
    rows = np.arange(0, len(codes), len(codes) // _ROWS + 1)
    if len(rows) == len(codes):
        return rows
    # Shifted, since a missing label is -1.
    is_rare = np.bincount(codes[rows] + 1, minlength=count + 1)[1:] < _ROWS / (20 * count)
    if not is_rare.any():
        return rows
    rare = np.flatnonzero(np.append(is_rare, False)[codes])
    return np.union1d(rows, rare[:: len(rare) // _ROWS + 1])


def better_order(codes: Positions, columns: Array) -> list[int] | None:
    """For each class, the column that it clearly belongs to; None if that is its own for all.

    `codes` are the rows' classes. Each of `columns` is high where its class is likely.
    """
    count = columns.shape[1]
    is_known = (codes >= 0) & (codes < count) & np.isfinite(columns).all(axis=1)
    codes = codes[is_known]
    columns = columns[is_known]
    sizes = np.bincount(codes, minlength=count)
    present = np.flatnonzero(sizes >= _FEWEST_OF_A_CLASS)
    if len(present) < 2:
        return None
    by_class = np.split(columns[np.argsort(codes, kind="stable")], sizes.cumsum()[:-1])
    means = np.array([by_class[code].mean(axis=0) for code in present])
    excess = (means - means.mean(axis=0)) / (columns.std(axis=0) + 1e-12)
    likeliest = dict(zip(present.tolist(), excess.argmax(axis=1).tolist(), strict=True))

    order = list(range(count))
    for cycle in _cycles(likeliest):
        gain = variance = spread = 0.0
        for code in cycle:
            lead = columns[:, likeliest[code]] - columns[:, code]
            own = lead[codes == code]
            gain += float(own.mean())
            variance += float(max(own.var(), lead.var())) / len(own)
            spread += float(lead.std())
        # Chance could have offered any cycle of this length.
        cycles = math.log(math.perm(count, len(cycle)) // len(cycle))
        needed = math.sqrt(2 * (cycles - math.log(_CHANCE)) * variance)
        if gain > max(needed, _NOTABLE_GAIN * spread):
            for code in cycle:
                order[code] = likeliest[code]
    return None if order == sorted(order) else order


def _cycles(successor: dict[int, int]) -> list[list[int]]:
    """Those of two members or more."""
    cycles = []
    seen = set[int]()
    for start in successor:
        path = []
        code = start
        while code in successor and code not in seen:
            seen.add(code)
            path.append(code)
            code = successor[code]
        if code in path[:-1]:
            cycles.append(path[path.index(code) :])
    return cycles
