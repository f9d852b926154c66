"""Whether a column is an exact function of an outcome. Its missing cells come as infinities."""

from itertools import pairwise
from typing import Literal

import numpy as np

from errorexplorer.arrays import Floats, Positions

Relation = Literal["same", "finer", "coarser"]
FEW_VALUES = 12
# In nats: chance gives so exact a relation about once in a billion columns.
_BEYOND_CHANCE = 20
# The rows on either side of a cut that show whether values are dense there.
_NEAR_A_CUT = 0.1
_FEWEST_ROWS = 8


def may_be_related(cells: Floats, codes: Positions) -> bool:
    """A quick test on a few rows, which every column that has a `class_relation` passes."""
    own, classes = cells.tolist(), codes.tolist()
    distinct, class_count = len(set(own)), len(set(classes))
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
    own_count, class_count = len(np.unique(own)), len(np.unique(codes))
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
    amounts, bands = amounts[order], bands[order]
    starts = np.flatnonzero(bands[1:] != bands[:-1]) + 1
    if len(starts) >= len(np.unique(bands)) or (amounts[starts] == amounts[starts - 1]).any():
        return False
    parts, is_dense = np.split(amounts, starts), []
    for below, above in pairwise(parts):
        near = int(_NEAR_A_CUT * min(len(below), len(above)))
        spreads = [side[3 * len(side) // 4] - side[len(side) // 4] for side in (below, above)]
        quartile_range = min(spreads) or max(spreads)
        is_dense.append(above[near] - below[-1 - near] <= quartile_range)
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
    cells, amounts = cells[known], amounts[known]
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
        2 * len(values) > distinct or _is_rounded(values) or _is_cut(amounts, own)
    )


def _is_rounded(values: Floats) -> bool:
    """So many bands that no feature's effect would keep them all apart."""
    return len(values) > 4 * FEW_VALUES


def are_equal(cells: Floats, amounts: Floats, *, rounded: bool = False) -> bool:
    """`rounded` allows for a file that was saved with few digits."""
    known = np.isfinite(cells) & np.isfinite(amounts)
    cells, amounts = cells[known], amounts[known]
    if 2 * len(cells) <= len(known) or not np.ptp(amounts):
        return False
    slack = 0.0
    if rounded and len(values := np.unique(cells)) > FEW_VALUES:
        slack = min(1.5 * float(np.diff(values).min()), 0.2 * float(amounts.std()))
    return bool(np.allclose(cells, amounts, 1e-6 if rounded else 0, slack))
