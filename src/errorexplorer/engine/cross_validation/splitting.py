"""The folds that `cv=` stands for."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Positions
from errorexplorer.data.columns import Column
from errorexplorer.engine.stats.groups import (
    codes_as_groups,
    group_codes,
    guessed_groups,
    is_named_like_a_unit,
    with_own_groups,
)
from errorexplorer.engine.stats.timeline import is_time_order, time_of
from errorexplorer.models.base import CopyInputs, Prediction
from errorexplorer.models.cloning import needs_groups
from errorexplorer.models.out_of_fold import Folds
from errorexplorer.record.inputs import Options
from errorexplorer.record.record import Record
from errorexplorer.record.validation import build

MOST_FOLDS = 2_000
_FEWEST_GUESSED_GROUPS = 30

Split = tuple[Positions, Positions]


def folds_for(cv: Any, inputs: CopyInputs, options: Options, *, has_classes: bool) -> Folds:
    """`inputs.rows` are those with a target. No other is fitted on or predicted."""
    if not len(inputs.rows):
        raise ValueError("y has no value in any row, so there is nothing to fit on. Check y.")
    manner = ""
    if isinstance(cv, Integral) and not isinstance(cv, bool):
        splits, manner = _by_number(int(cv), inputs, options, has_classes=has_classes)
    elif hasattr(cv, "split") and not isinstance(cv, str | bytes | type):
        splits = _by_splitter(cv, inputs)
    elif isinstance(cv, Iterable) and not isinstance(cv, str | bytes):
        splits = cv
    else:
        raise TypeError(
            f"cv is {cv!r}. Pass a number of folds, a splitter such as KFold(5), or pairs of "
            "positions to fit on and to predict."
        )
    return _checked(splits, inputs, manner)


def _by_splitter(splitter: Any, inputs: CopyInputs) -> Iterable[Split]:
    groups = None
    if needs_groups(splitter) and inputs.groups is None:
        raise ValueError(f"{type(splitter).__name__} needs to know the groups. Pass groups=.")
    # scikit-learn's other splitters would warn of them.
    takes_groups = needs_groups(splitter) or not type(splitter).__module__.startswith("sklearn")
    if inputs.groups is not None and takes_groups:
        cells = inputs.groups
        groups = with_own_groups(pd.factorize(cells)[0]) if cells.hasnans else cells.to_numpy()
    # Rows with no target keep their places, which a splitter may count on.
    places = np.full(len(inputs.target), inputs.rows[0])
    places[inputs.rows] = inputs.rows
    target = replace(inputs, rows=places).y
    splits: Iterable[Split] = splitter.split(inputs.table.for_model(), target, groups)
    return splits


def _by_number(
    count: int, inputs: CopyInputs, options: Options, *, has_classes: bool
) -> tuple[Iterable[Split], str]:
    if not 2 <= count <= min(len(inputs.rows), MOST_FOLDS):
        raise ValueError(
            f"cv is {count}, but must lie from 2 to {min(len(inputs.rows), MOST_FOLDS):,}."
        )
    record = _before_any_model(inputs, options)
    rows = record.data.kept_positions
    time = time_of(record)
    if time and is_time_order(record):
        splits = _forward(count, time, group_codes(record) if record.data.groups else None)
        return [(rows[fit], rows[held]) for fit, held in splits], "forward in time"
    rng = np.random.default_rng(inputs.seed)
    classes = record.errors.actual if has_classes else np.zeros(len(rows))
    manner = ""
    if column := record.data.groups or _plain_id(record):
        codes = codes_as_groups(column)
        if (groups := int(codes.max()) + 1) < count:
            raise ValueError(f"There are {text.count(groups, 'group')}, too few for {count} folds.")
        # Dealt like cards, after sorting by the classes, so that each fold has its share of each.
        classes = np.bincount(codes, classes) / np.bincount(codes)
        manner = f"by {text.shorten(column.title, 20)}"
    else:
        codes = np.arange(len(rows))
    dealt = np.empty(len(classes), dtype=np.intp)
    dealt[np.lexsort([rng.random(len(classes)), classes])] = np.arange(len(classes)) % count
    fold_of = dealt[codes]
    return ((rows[fold_of != fold], rows[fold_of == fold]) for fold in range(count)), manner


def _plain_id(record: Record) -> Column | None:
    """By its name, since with no model yet any column that bears on the target looks like one."""
    column = guessed_groups(record, filter(is_named_like_a_unit, record.data.features))
    return (
        column if column and codes_as_groups(column).max() + 1 >= _FEWEST_GUESSED_GROUPS else None
    )


def _before_any_model(inputs: CopyInputs, options: Options) -> Record:
    """The target, as numbers, against its mean: enough to tell the groups and the time."""
    target = inputs.target.iloc[inputs.rows]
    numbers = np.full(len(inputs.target), np.nan)
    numbers[inputs.rows] = (
        target.to_numpy(float) if target.dtype.kind in "iufb" else pd.factorize(target)[0]
    )
    plain: Options = {
        "task": "regression",
        "loss": "squared",
        "groups": inputs.groups,
        "time": options.get("time"),
        "extra": options.get("extra"),
    }
    mean = Prediction(np.full(len(numbers), np.nanmean(numbers)))
    return build(None, inputs.table, numbers, mean, None, plain, is_users=False)


def _forward(count: int, time: Column, groups: Positions | None) -> list[Split]:
    """Each stretch of time is predicted from all before it. No moment is split."""
    moments = time.numbers.as_floats() if time.values.has_missing else time.numbers.data
    dated = np.flatnonzero(~time.values.missing)
    _, ranks, sizes = np.unique(moments[dated], return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise ValueError(
            f"Folds run forward in {time.title}, which has one value. Pass time=False."
        )
    stretches = np.unique(
        (np.cumsum(sizes) - sizes // 2 - 1) * (count + 1) // len(dated), return_inverse=True
    )[1][ranks]
    splits = [
        (dated[stretches < at], dated[stretches == at]) for at in range(1, stretches.max() + 1)
    ]
    if groups is None:
        return splits
    # Visits or sessions stay on one side. Series that run throughout cannot.
    apart = [(fit[~np.isin(groups[fit], groups[held])], held) for fit, held in splits]
    is_affordable = all(
        2 * len(left) >= len(fit) for (left, _), (fit, _) in zip(apart, splits, strict=True)
    )
    return apart if is_affordable else splits


def _checked(splits: Iterable[Any], inputs: CopyInputs, manner: str) -> Folds:
    rows = len(inputs.table)
    has_target = np.zeros(rows, dtype=bool)
    has_target[inputs.rows] = True
    is_predicted = np.zeros(rows, dtype=bool)
    fitted_on, held_out = [], []
    for split in splits:
        fit, held = _positions(split, rows)
        if is_predicted[held].any() or len(np.unique(held)) < len(held):
            raise ValueError(
                "cv predicts some rows more than once, as ShuffleSplit and repeated splitters "
                "do, and a row can have only one error. Use KFold, or another splitter whose "
                "test sets do not overlap."
            )
        if np.isin(held, fit, kind="table").any():
            raise ValueError(
                "cv has a fold that predicts rows on which it is fitted, so its errors would "
                "flatter the model. Keep the two apart."
            )
        is_predicted[held] = True
        if has_target[held].any():
            fitted_on.append(fit[has_target[fit]])
            held_out.append(held[has_target[held]])
        if len(held_out) > MOST_FOLDS:
            raise ValueError(
                f"cv has over {MOST_FOLDS:,} folds, and each keeps a copy of the model. Pass cv=10."
            )
    if not held_out:
        raise ValueError("cv gives no fold. If it is a generator, it may have been used up.")
    return Folds(fitted_on, held_out, rows, manner)


def _positions(split: Any, rows: int) -> Split:
    try:
        fit, held = (
            np.arange(rows)[np.asarray(part)] if len(part) else np.arange(0) for part in split
        )
    except (TypeError, ValueError, IndexError) as error:
        raise ValueError(
            f"Each fold of cv must be a pair of positions among the {rows:,} rows: to fit on, and "
            f"to predict. Index labels will not do. ({error})"
        ) from error
    return fit, held
