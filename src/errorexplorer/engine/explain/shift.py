"""How these rows' features differ from the training rows'."""

from dataclasses import dataclass, replace

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Mask
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Dates, Levels, Numbers
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.explain.contrast import difference
from errorexplorer.engine.explain.shared_rows import fold_rows, is_fine_grained, shared_rows
from errorexplorer.engine.explain.training import training_codes, training_features
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.stats.clusters import count_clusters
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
        in_training = trained.columns.resolve(column.stored_name).values
        unseen, outside = _novelty(column.values, in_training)
        if record.folds:
            outside = outside | _new_to_their_fold(record, column.values, in_training)
            if isinstance(column.values, Levels):
                unseen = [
                    column.values.levels[code] for code in np.unique(column.values.codes[outside])
                ]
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


def _new_to_their_fold(record: Record, here: Numbers | Levels, train: Numbers | Levels) -> Mask:
    is_new = np.zeros(len(record), dtype=bool)
    for held, fitted in fold_rows(record):
        known = fitted[~train.missing[fitted]]
        if isinstance(here, Levels) and isinstance(train, Levels):
            seen = {train.levels[code] for code in np.unique(train.codes[known])}
            is_new[held] = np.array([*(level not in seen for level in here.levels), False])[
                here.codes[held]
            ]
        elif type(here) is Numbers and type(train) is Numbers and len(known):
            is_new[held] = (here.data[held] < train.data[known].min()) | (
                here.data[held] > train.data[known].max()
            )
    return is_new & ~here.missing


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


@depends_on("columns")
def shift_findings(record: Record) -> list[Finding]:
    shifts = find_shifts(all_rows(record))
    shared = shared_rows(record)
    findings = []
    trained = training_features(record)
    # Coarse tables repeat themselves by chance, within each set as much as between them.
    if _NOTABLE_SHARE < shared.mean() < 1 and is_fine_grained(trained):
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
