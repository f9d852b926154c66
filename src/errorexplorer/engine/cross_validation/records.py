"""The record of a cross-validation: asked for with `cv=`, or made from one of training rows."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from errorexplorer._utils.progress import Steps, in_background, with_progress
from errorexplorer.data import groups_and_time
from errorexplorer.data.dataset import Training
from errorexplorer.data.tables import Table, as_table
from errorexplorer.engine.cross_validation.splitting import folds_for
from errorexplorer.engine.long_work import Work
from errorexplorer.models.base import CopyInputs, Model
from errorexplorer.models.fold_fitting import CROSS_VALIDATING, fit_folds
from errorexplorer.models.unfitted import adapt_for_copies
from errorexplorer.record.inputs import Options, read_inputs
from errorexplorer.record.record import Record
from errorexplorer.record.related_records import with_baseline
from errorexplorer.record.unchanged import unchanged_model
from errorexplorer.record.validation import build, rows_of
from errorexplorer.tasks.detect_task import Judge

_FOLDS_OF_THE_BUTTON = 5


def cross_validated(estimator: Any, X: Any, y: Any, cv: Any, options: Options) -> Record:
    if options.get("train") is not None or options.get("in_sample"):
        raise ValueError(
            "With cv=, each row is predicted by a copy that is fitted on the other folds, so "
            "train= and in_sample=True have no meaning. Leave them out."
        )
    model = adapt_for_copies(estimator)
    X, y = rows_of(model, X, y)
    return with_progress(CROSS_VALIDATING, _steps(model, as_table(X), y, cv, options))


def _steps(model: Model, table: Table, y: Any, cv: Any, options: Options) -> Steps[Record]:
    given = read_inputs(model, table, y, options)
    target = given.target
    # Before the slow part, so that a slip in an option costs no fit.
    Judge(model, None, options.get("task"), given.loss, options.get("pos_label")).check(target)
    has_target = target.notna().to_numpy()
    if target.dtype.kind == "f":
        has_target = np.isfinite(target.to_numpy(float, na_value=np.nan))
    groups = groups_and_time.as_cells_of(given.groups, table.frame, given.extra)
    inputs = CopyInputs(
        table,
        target,
        np.flatnonzero(has_target),
        given.weights,
        groups,
        options.get("random_state", 0),
    )
    folds = folds_for(cv, inputs, options, has_classes=model.predicts_classes)
    copies, prediction = yield from fit_folds(model, inputs, folds)
    record = build(copies, table, y, prediction, None, options | {"in_sample": False})
    trained = np.flatnonzero(folds.trained_in >= 0)
    is_whole = len(trained) == len(table)
    training = Training(table if is_whole else table.take(trained), target.iloc[trained])
    return replace(record, data=replace(record.data, training=training))


def cross_validation(record: Record) -> Work[Record]:
    """Of the same model on the same rows, by the same yardsticks."""
    owner = record.as_built
    return Work(CROSS_VALIDATING, owner, lambda: in_background(_again(owner)))


def _again(record: Record) -> Steps[Record]:
    data = record.data
    time = groups_and_time.as_cells_of(data.time_marker, data.frame, data.extra)
    groups = len(record) if data.group_cells is None else data.group_cells.nunique()
    folds = max(min(_FOLDS_OF_THE_BUTTON, groups), 2)
    options = record.yardsticks | {
        "extra": data.extra,
        "groups": data.group_cells,
        "time": time if data.is_ordered else False,
        "sample_weight": data.weights
        if data.weights_label is None
        else data.frame[data.weights_label],
        "random_state": data.random_state,
    }
    found = yield from _steps(
        unchanged_model(record),
        data.table,
        data.target,
        folds,
        cast(Options, options),
    )
    return with_baseline(found, record.yardsticks.get("baseline"))
