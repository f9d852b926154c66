"""Whether a column is an exact function of an outcome. Its missing cells come as infinities."""

from itertools import pairwise
from typing import Literal

import numpy as np

from errorexplorer._utils.arrays import Floats, Positions

Relation = Literal["same", "finer", "coarser"]
FEW_VALUES = 12
# In nats: chance gives so exact a relation about once in a billion columns.
_BEYOND_CHANCE = 20
# The rows on either side of a cut that show whether values are dense there.
_NEAR_A_CUT = 0.05
_FEWEST_NEAR = 4
# Those rows span at most this share of a band's interquartile range.
_DENSE = 0.35
_FEWEST_ROWS = 8
_NEARLY = 0.6


def may_be_related(cells: Floats, codes: Positions) -> bool:
    """A quick test on a few rows, which every column that has a `class_relation` passes."""
    own = cells.tolist()
    classes = codes.tolist()
    distinct = len(set(own))
    class_count = len(set(classes))
    if distinct == 1:
        return False
    if len(set(zip(own, classes, strict=True))) != max(distinct, class_count):
        return False
    if distinct <= max(FEW_VALUES, class_count):
        return True
    in_order = codes[np.argsort(cells)]
    return bool(np.count_nonzero(in_order[1:] != in_order[:-1]) < 2 * class_count)


def class_relation(cells: Floats, codes: Positions, *, ordered: bool) -> Relation | None:
    """Whether the column renames the classes, splits them, or pools them."""
    values, own = np.unique(cells, return_inverse=True)
    class_count = len(np.unique(codes))
    if len(values) <= max(FEW_VALUES, class_count):
        return _nesting(own, codes)
    if _nesting(np.isinf(cells).astype(np.intp), codes):
        # Such as a date of leaving, which only those who left have.
        return "finer"
    known = np.isfinite(cells)
    return "finer" if ordered and _is_cut(cells[known], codes[known]) else None


def _nesting(own: Positions, codes: Positions) -> Relation | None:
    own_count = len(np.unique(own))
    class_count = len(np.unique(codes))
    pairs = len(np.unique(own * (int(codes.max()) + 1) + codes))
    coarser = own if own_count < class_count else codes
    needed = _BEYOND_CHANCE / 2 if own_count == class_count else _BEYOND_CHANCE
    if pairs != max(own_count, class_count) or (len(own) - pairs) * _entropy(coarser) < needed:
        return None
    if own_count == class_count:
        return "same"
    return "finer" if own_count > class_count else "coarser"


def _entropy(codes: Positions) -> float:
    shares = np.unique(codes, return_counts=True)[1] / len(codes)
    return float(-shares @ np.log(shares))


def _is_cut(amounts: Floats, bands: Positions) -> bool:
    """Whether each band is a range of the amounts, with no gap between the ranges.

    A feature with a large effect parts the rows as cleanly, but leaves them sparse at the edge.
    """
    if len(amounts) < _FEWEST_ROWS or len(amounts) * _entropy(bands) < _BEYOND_CHANCE:
        return False
    order = np.argsort(amounts, kind="stable")
    amounts = amounts[order]
    bands = bands[order]
    starts = np.flatnonzero(bands[1:] != bands[:-1]) + 1
    if len(starts) >= len(np.unique(bands)) or (amounts[starts] == amounts[starts - 1]).any():
        return False
    parts = np.split(amounts, starts)
    is_dense = []
    for below, above in pairwise(parts):
        near = max(int(_NEAR_A_CUT * min(len(below), len(above))), _FEWEST_NEAR)
        spreads = [side[3 * len(side) // 4] - side[len(side) // 4] for side in (below, above)]
        width = above[min(near, len(above) - 1)] - below[-1 - min(near, len(below) - 1)]
        # Whole steps, as between counts, are as dense as such amounts can be.
        is_stepped = len(np.unique(np.r_[below[-near:], above[:near]])) <= 2
        is_dense.append(width <= (min(spreads) or max(spreads)) * (1 if is_stepped else _DENSE))
    return bool(np.mean(is_dense) >= 0.5)


def may_follow(probed: Floats, *, ordered: bool) -> list[int]:
    """A quick test: the lines that keep rising or falling, or whose levels come in runs."""
    if not ordered:
        runs = np.count_nonzero(probed[:, 1:] != probed[:, :-1], axis=1) + 1
        lines = enumerate(probed.tolist())
        return [at for at, line in lines if 1 < runs[at] == len(set(line)) <= FEW_VALUES]
    is_known = np.isfinite(probed)
    is_step = is_known[:, 1:] & is_known[:, :-1]
    rises = ((probed[:, 1:] > probed[:, :-1]) & is_step).any(axis=1)
    falls = ((probed[:, 1:] < probed[:, :-1]) & is_step).any(axis=1)
    lines_found: list[int] = np.flatnonzero(rises != falls).tolist()
    return lines_found


def follows_exactly(cells: Floats, amounts: Floats, *, ordered: bool) -> bool:
    """Whether the column rescales the amounts, rounds them, or cuts them into bands."""
    known = np.isfinite(amounts) & (np.isfinite(cells) | (not ordered))
    if np.count_nonzero(known) < _FEWEST_ROWS:
        return False
    cells = cells[known]
    amounts = amounts[known]
    # Amounts that differ only by rounding are ties.
    amounts = (amounts / (np.abs(amounts).max() or 1)).round(10)
    values, own = np.unique(cells, return_inverse=True)
    distinct = len(np.unique(amounts))
    if distinct <= FEW_VALUES:
        return False
    if not ordered:
        return len(values) <= len(cells) / 4 and _is_cut(amounts, own)
    is_monotone = any(
        (np.diff(signed[np.lexsort((signed, amounts))]) >= 0).all() for signed in (own, -own)
    )
    return is_monotone and (
        2 * len(values) > distinct or _is_rounded(values, amounts, own) or _is_cut(amounts, own)
    )


def _is_rounded(values: Floats, amounts: Floats, own: Positions) -> bool:
    """Many bands, each about as wide as the gap to the next: a feature's effect leaves gaps."""
    if len(values) <= FEW_VALUES:
        return False
    order = np.argsort(amounts, kind="stable")
    steps = np.diff(amounts[order])
    is_between = np.diff(own[order]) != 0
    return bool(
        len(values) > 4 * FEW_VALUES or steps[is_between].sum() < 3 * steps[~is_between].sum()
    )


def are_equal(cells: Floats, amounts: Floats, *, rounded: bool = False) -> bool:
    """`rounded` allows for a file that was saved with few digits."""
    known = np.isfinite(cells) & np.isfinite(amounts)
    cells = cells[known]
    amounts = amounts[known]
    if 2 * len(cells) <= len(known) or not np.ptp(amounts):
        return False
    slack = 0.0
    if rounded and len(values := np.unique(cells)) > FEW_VALUES:
        slack = min(1.5 * float(np.diff(values).min()), 0.2 * float(amounts.std()))
    return bool(np.allclose(cells, amounts, 1e-6 if rounded else 0, slack))


def follows_nearly(cells: Floats, amounts: Floats) -> bool:
    """For a column that is named as an error, where each row's own scale may differ."""
    known = np.isfinite(cells) & np.isfinite(amounts)
    if np.count_nonzero(known) < _FEWEST_ROWS or not (
        np.ptp(cells[known]) and np.ptp(amounts[known])
    ):
        return False
    ranks = [np.unique(series[known], return_inverse=True)[1] for series in (cells, amounts)]
    return bool(abs(np.corrcoef(ranks[0], ranks[1])[0, 1]) > _NEARLY)
