"""How these rows' features differ from the training rows', and which rows are in both."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Dates, Levels, Numbers
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.explain.contrast import difference
from errorexplorer.engine.explain.training import training_codes, training_features
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.stats.clusters import combine, count_clusters
from errorexplorer.engine.stats.intraclass import distinct_codes
from errorexplorer.engine.stats.significance import holm
from errorexplorer.engine.stats.verdict_thresholds import ALPHA, NOTABLE_SHIFT
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.stored import StoredClause
from errorexplorer.selection.subset import Subset, all_rows

_NOTABLE_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Shift:
    column: Column
    distance: float
    p_value: float
    here: Floats
    train: Floats
    unseen: list[object]
    outside: Mask
    """Rows here with an unseen level, or with a value outside the training range."""


@remember()
def find_shifts(rows: Subset) -> list[Shift]:
    record = rows.record
    trained = training_features(rows.record)
    found = []
    # A few customers with many rows each say less than their count.
    repeats = len(record) / count_clusters(all_rows(record))
    for column in record.explanatory if len(rows) else ():
        binning = bin_column(column)
        if column.role != "feature" or (codes := training_codes(trained, binning)) is None:
            continue
        here, train = (
            np.bincount(bin_codes, minlength=len(binning) + 1) / repeats
            for bin_codes in (rows.take(binning.codes), codes)
        )
        gap = difference(binning, here, train)
        unseen, outside = _novelty(
            column.values, trained.columns.resolve(column.stored_name).values
        )
        found.append(
            Shift(
                column,
                gap.effect,
                gap.p_value,
                gap.selected,
                gap.rest,
                unseen,
                outside & rows.as_mask(),
            )
        )
    adjusted = holm(np.array([shift.p_value for shift in found])).tolist()
    return sorted(
        (replace(shift, p_value=p) for shift, p in zip(found, adjusted, strict=True)),
        key=lambda shift: -shift.distance,
    )


def _novelty(here: Numbers | Levels, train: Numbers | Levels) -> tuple[list[object], Mask]:
    if isinstance(here, Levels) and isinstance(train, Levels):
        seen = {level for level, count in zip(train.levels, train.counts, strict=True) if count}
        is_new = np.array([level not in seen for level in here.levels], dtype=bool) & (
            here.counts > 0
        )
        return [here.levels[at] for at in np.flatnonzero(is_new)], np.append(is_new, False)[
            here.codes
        ]
    if isinstance(here, Levels) or isinstance(train, Levels) or train.missing.all():
        return [], ~here.missing
    low, high = (
        float(here.parse(train.store(end))) if isinstance(here, Dates) else end
        for end in train.extent
    )
    return [], ((here.data < low) | (here.data > high)) & ~here.missing


@depends_on("predictions")
def shared_rows(record: Record) -> Mask:
    """Rows whose features and target also occur in the training set."""
    trained = training_features(record)
    by_name = {str(column.reference): column.cells for column in trained.data.features}
    pairs = [
        (column.cells, other)
        for column in record.data.features
        if column.role == "feature" and column.cells is not None and not record.made_from(column)
        if (other := by_name.get(str(column.reference))) is not None
    ]
    if not pairs:
        return np.zeros(len(record), dtype=bool)
    targets = record.data.target[record.data.kept], trained.data.target[trained.data.kept]
    here, there = np.arange(len(record)), np.arange(len(trained))
    codes = np.zeros(len(here) + len(there), dtype=np.intp)
    # Each column rules out more rows, and the next is read for the rest alone.
    for ours, theirs in [targets, *pairs]:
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


@depends_on("columns")
def shift_findings(record: Record) -> list[Finding]:
    shifts = find_shifts(all_rows(record))
    shared = shared_rows(record)
    findings = []
    trained = training_features(record)
    # Coarse tables repeat themselves by chance, within each set as much as between them.
    if _NOTABLE_SHARE < shared.mean() < 1 and _is_fine_grained(trained):
        findings.append(
            Finding(
                f"{text.count(int(shared.sum()), 'row')} ({text.percent(shared.mean())}) also "
                "occur in the training set, which flatters the model.",
                "Remove duplicates before the split, or split by group.",
                [store_rows(record, shared, "also in training", outcome=False)],
            )
        )
    if moved := [
        shift for shift in shifts if shift.p_value < ALPHA / 10 and shift.distance > NOTABLE_SHIFT
    ]:
        names = text.listing([f"{shift.column.title} ({shift.distance:.2f})" for shift in moved])
        findings.append(
            Finding(
                f"These rows differ from the training rows in {names}, on a scale from 0 to 1.",
                "Train on rows more like these, or weight the training rows.",
            )
        )
    for shift in sorted(shifts, key=lambda shift: -shift.outside.mean())[:2]:
        if (
            shift.outside.mean() > max(_NOTABLE_SHARE, 10 / len(trained))
            and shift.outside.sum() >= 5
        ):
            what = (
                f"a level of {shift.column.title} that training lacked "
                f"({text.listing([str(level) for level in shift.unseen])})"
                if shift.unseen
                else f"{shift.column.title} outside its training range"
            )
            selection: list[StoredClause] = [
                store_rows(record, shift.outside, f"new {shift.column.title}", outcome=False)
            ]
            findings.append(
                Finding(
                    f"{text.count(int(shift.outside.sum()), 'row')} have {what}.",
                    "The model can only guess there. Gather training rows that cover them.",
                    selection,
                    quotes_cells=bool(shift.unseen),
                )
            )
    return findings


def _is_fine_grained(trained: Record) -> bool:
    rng = np.random.default_rng(trained.data.random_state)
    codes = np.zeros(len(trained), dtype=np.intp)
    for column in (column for column in trained.data.features if column.role == "feature"):
        codes = combine([codes, rng.permutation(distinct_codes(column))])
        if codes.max() + 1 > 0.99 * len(trained):
            return True
    return False
