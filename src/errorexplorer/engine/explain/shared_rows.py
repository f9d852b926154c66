"""Which rows are also in the training set."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Mask, Positions
from errorexplorer.engine.explain.training import training_features
from errorexplorer.engine.stats.clusters import combine
from errorexplorer.engine.stats.intraclass import distinct_codes
from errorexplorer.models.training_traces.verdict import ALL_SEEN, NOT_SEEN, Seen
from errorexplorer.record.record import Record, depends_on


@depends_on("predictions")
def shared_rows(record: Record) -> Mask:
    """Rows whose features and target also occur in the training set: with folds, in their own."""
    trained = training_features(record)
    if not record.folds:
        return _occur_among(record, trained, np.arange(len(record)), np.arange(len(trained)))
    shared = np.zeros(len(record), dtype=bool)
    for here, there in fold_rows(record):
        shared |= _occur_among(record, trained, here, there)
    return shared


def fold_rows(record: Record) -> Iterator[tuple[Positions, Positions]]:
    """Each fold's rows among the record's, and its training rows among those of all folds."""
    folds = record.folds
    assert folds
    numbers = folds.of_row[record.data.kept]
    trained = np.flatnonzero(folds.trained_in >= 0)
    for fold, fitted_on in enumerate(folds.fitted_on):
        yield np.flatnonzero(numbers == fold), np.searchsorted(trained, fitted_on)


def _paired_cells(record: Record, trained: Record) -> "list[tuple[pd.Series[Any], pd.Series[Any]]]":
    """The targets, and then each feature that both have."""
    by_name = {str(column.reference): column.cells for column in trained.data.features}
    pairs = [
        (column.cells, other)
        for column in record.data.features
        if column.role == "feature" and column.cells is not None and not record.made_from(column)
        if (other := by_name.get(str(column.reference))) is not None
    ]
    return [(record.data.target[record.data.kept], trained.data.target[trained.data.kept]), *pairs]


def _occur_among(record: Record, trained: Record, here: Positions, there: Positions) -> Mask:
    pairs = _paired_cells(record, trained)
    if len(pairs) == 1:
        return np.zeros(len(record), dtype=bool)
    codes = np.zeros(len(here) + len(there), dtype=np.intp)
    # Each column rules out more rows, and the next is read for the rest alone.
    for ours, theirs in pairs:
        codes = combine([codes, _joint_codes(ours.iloc[here], theirs.iloc[there])])
        sides = np.split(codes, [len(here)])
        stays = [np.isin(own, other, kind="table") for own, other in (sides, sides[::-1])]
        here = here[stays[0]]
        there = there[stays[1]]
        codes = codes[np.concatenate(stays)]
        if not len(here):
            break
    shared = np.zeros(len(record), dtype=bool)
    shared[here] = True
    return shared


def _joint_codes(*parts: "pd.Series[Any]") -> Positions:
    is_numeric = all(cells.dtype.kind in "iufb" for cells in parts)
    return pd.factorize(
        np.concatenate(
            [
                cells.to_numpy(float, na_value=np.nan) if is_numeric else _as_words(cells)
                for cells in parts
            ]
        )
    )[0]


def _as_words(cells: "pd.Series[Any]") -> Array:
    """pandas would decode bytes, which need not be text."""
    is_text = cells.dtype.kind != "O" or pd.api.types.infer_dtype(cells) in (
        "string",
        "categorical",
    )
    is_text &= cells.dtype.kind != "S"
    return (cells.astype(str) if is_text else cells.astype(object).map(str)).to_numpy(object)


def is_fine_grained(trained: Record) -> bool:
    rng = np.random.default_rng(trained.data.random_state)
    codes = np.zeros(len(trained), dtype=np.intp)
    for column in (column for column in trained.data.features if column.role == "feature"):
        codes = combine([codes, rng.permutation(distinct_codes(column))])
        if codes.max() + 1 > 0.99 * len(trained):
            return True
    return False


def seen_in_training_set(record: Record) -> Seen:
    """In a coarse table every row occurs there by chance, so only the very same rows count."""
    training = record.data.training
    assert training
    if training.table.frame.equals(record.data.frame) and len(training.table.frame.columns):
        ours, theirs = np.split(_joint_codes(record.data.target, training.target), 2)
        return ALL_SEEN if np.array_equal(ours, theirs) else NOT_SEEN
    seen = Seen(float(shared_rows(record).mean()))
    if not seen.is_most:
        return NOT_SEEN
    trained = training_features(record)
    if seen.is_all and len(trained) == len(record) and _have_the_same_counts(record, trained):
        return ALL_SEEN
    return seen if is_fine_grained(trained) else record.seen or NOT_SEEN


def _have_the_same_counts(record: Record, trained: Record) -> bool:
    codes = combine([_joint_codes(*pair) for pair in _paired_cells(record, trained)])
    ours, theirs = np.split(codes, 2)
    return np.array_equal(np.sort(ours), np.sort(theirs))
