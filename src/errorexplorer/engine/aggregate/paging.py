"""One page of rows in the order of any column, without sorting the rest."""

import numpy as np

from errorexplorer._utils.arrays import Array, Positions
from errorexplorer.data.values import Values
from errorexplorer.selection.subset import Subset

_SAMPLE = 20_000


def page_of(rows: Subset, values: Values, descending: bool, start: int, stop: int) -> Positions:
    """Missing values come last either way, and ties keep the user's row order."""
    keys = rows.take(values.sort_keys)
    positions = rows.positions
    absent = rows.positions[:0]
    if values.has_missing:
        missing = rows.take(values.missing)
        absent = positions[missing]
        positions = positions[~missing]
        keys = keys[~missing]
    present = positions[_ranked(keys, descending, start, min(stop, len(keys)))]
    return np.concatenate([present, absent[max(start - len(keys), 0) : max(stop - len(keys), 0)]])


def _ranked(keys: Array, descending: bool, start: int, stop: int) -> Positions:
    if start >= stop:
        return np.arange(0)
    candidates = _candidates(keys, descending, stop)
    keys = keys[candidates]
    if descending:
        keys = -keys if keys.dtype.kind == "f" else ~keys
    first, last = np.partition(keys, [start, stop - 1])[[start, stop - 1]]
    # Runs of ties are already in row order, so only what lies between them needs a sort.
    between = np.flatnonzero((keys > first) & (keys < last))
    runs = [np.flatnonzero(keys == first), between[np.argsort(keys[between], kind="stable")]]
    if last != first:
        runs.append(np.flatnonzero(keys == last))
    before = int(np.count_nonzero(keys < first))
    return candidates[np.concatenate(runs)[start - before : stop - before]]


def _candidates(keys: Array, descending: bool, wanted: int) -> Positions:
    """At least the first `wanted` rows: a sample's wanted-th key cannot beat the table's."""
    sample = np.sort(keys[:: len(keys) // _SAMPLE + 1])
    if wanted > len(sample):
        return np.arange(len(keys))
    return np.flatnonzero(keys >= sample[-wanted] if descending else keys <= sample[wanted - 1])
