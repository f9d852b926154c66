"""Of the rules that select the same rows, the plainest."""

import numpy as np

from errorexplorer._utils.arrays import Mask
from errorexplorer.data.one_hot import DROPPED
from errorexplorer.data.values import Levels
from errorexplorer.engine.segments.space import Facet, Space
from errorexplorer.record.record import Record
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.stored import StoredColumnClause

_MOST_LEVELS = 8
_GLANCE = 200


def plainest(
    record: Record, space: Space, clauses: list[StoredColumnClause], masks: list[Mask]
) -> list[StoredColumnClause]:
    """`masks` are the sampled rows that meet each clause."""
    whole = np.logical_and.reduce(masks)
    if len(clauses) > 1 and (alone := _equal_clauses(space, whole)):
        return [min(alone, key=lambda clause: _length(record, clause))]
    return [
        min([clause, *_equal_clauses(space, mask)], key=lambda option: _length(record, option))
        for clause, mask in zip(clauses, masks, strict=True)
    ]


def _length(record: Record, clause: StoredColumnClause) -> tuple[bool, int, int, str]:
    """The words break ties, so that the order of the columns does not."""
    words = Selection.from_stored(record, [clause]).text
    named = (
        len(clause.get("levels", ())) + len(clause.get("ranges", ())) + clause.get("missing", False)
    )
    # The dropped level of a one-hot feature has no name. The other levels say more.
    is_nameless = DROPPED in clause.get("levels", ())
    return is_nameless, named, len(words) + 4 * clause.get("negate", False), words


def _equal_clauses(space: Space, mask: Mask) -> list[StoredColumnClause]:
    """Sets of levels that hold exactly these rows, each by its members and by its opposite."""
    found: list[StoredColumnClause] = []
    for facet in space.facets:
        if isinstance(values := facet.column.values, Levels) and _splits_alike(facet, mask):
            inside = set(facet.keys[np.unique(facet.slots[mask])].tolist())
            present = {
                *np.flatnonzero(values.counts).tolist(),
                *([-1] if values.has_missing else []),
            }
            for codes, negate in ((inside, False), (present - inside, True)):
                if 0 < len(codes) <= _MOST_LEVELS:
                    found.append(level_clause(facet, values, sorted(codes), negate=negate))
    return found


def _splits_alike(facet: Facet, mask: Mask) -> bool:
    for rows in (slice(_GLANCE), slice(None)):
        slots = facet.slots[rows]
        inside = mask[rows]
        counts = [np.bincount(slots[side], minlength=facet.width) for side in (inside, ~inside)]
        # The last slot pools the rare levels.
        if counts[0][-1] or (np.minimum(*counts) > 0).any():
            return False
    return True


def level_clause(
    facet: Facet, values: Levels, codes: list[int], *, negate: bool = False
) -> StoredColumnClause:
    """`codes` ascend, and -1 stands for missing."""
    clause: StoredColumnClause = {"column": facet.column.stored_name}
    clause["levels"] = [values.levels[code] for code in codes if code >= 0]
    if codes[0] < 0:
        clause["missing"] = True
    if negate:
        clause["negate"] = True
    return clause
