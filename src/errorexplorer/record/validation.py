"""Predicts once, and builds the Record."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer.data.columns import MadeFrom
from errorexplorer.data.dataset import Dataset, Training
from errorexplorer.data.tables import Table, as_table
from errorexplorer.data.vectors import check_same_rows
from errorexplorer.models import Model, Prediction, StatsmodelsFit, adapt
from errorexplorer.models.objective import Objective
from errorexplorer.record.inputs import Options, is_name, read_inputs, target_of
from errorexplorer.record.record import Record
from errorexplorer.record.seen_rows import seen_by
from errorexplorer.tasks.detect_task import Judge
from errorexplorer.tasks.losses import Costs
from errorexplorer.tasks.task import Task

_TRAINING_ROWS_TRIED = 8
_YARDSTICKS = ("task", "loss", "quantile", "interval", "baseline", "metrics", "pos_label")


def from_model(fitted: Any, X: Any, y: Any, options: Options) -> Record:
    model = adapt(fitted)
    return build(model, *rows_of(model, X, y), None, None, options)


def rows_of(model: Model, X: Any, y: Any) -> tuple[Any, Any]:
    if X is None and y is None and isinstance(model, StatsmodelsFit):
        X, y = model.own_rows()
    if X is None or y is None:
        raise TypeError(
            "Pass the rows to explore: (model, X, y). Only a statsmodels fit brings its own."
        )
    return X, y


def from_predictions(
    X: Any, y: Any, y_pred: Any, y_proba: Any, classes: Any, options: Options
) -> Record:
    if y_pred is None and y_proba is None:
        raise TypeError("Pass the predictions: y_pred, y_proba= or both.")
    if isinstance(y, pd.Series | pd.DataFrame):
        for name, given in (("y_pred", y_pred), ("y_proba", y_proba)):
            check_same_rows(given, name, y.index, owner="y")
    return build(None, X, y, Prediction(y_pred, y_proba), classes, options)


def build(
    model: Model | None,
    X: Any,
    y: Any,
    given: Prediction | None,
    classes: Any,
    options: Options,
    *,
    is_users: bool = True,
    objective: Objective | None = None,
) -> Record:
    """`objective` stands in for the model's own."""
    table = X if isinstance(X, Table) else as_table(X)
    inputs = read_inputs(model, table, y, options)
    training = _training(options.get("train"))
    known = inputs.known
    weights = inputs.weights
    objective = inputs.objective(objective or (model.objective if model else None))
    judge = Judge(
        model,
        classes,
        options.get("task"),
        inputs.loss,
        options.get("pos_label"),
        is_users,
        objective,
    )
    judge.check(inputs.target)

    made_from: dict[Hashable, MadeFrom] = {}
    made_from |= dict.fromkeys(filter(is_name, (options.get("interval") or ())[:2]), "prediction")
    exposure = known.precisions if weights is None else weights
    frequencies = known.frequencies if weights is None else None
    if frequencies is not None:
        weights = frequencies.fillna(0).to_numpy(np.float64)
    if known.frequencies is not None:
        # In a table of counts, the likelier outcome has the larger count.
        made_from[known.frequencies.name] = "target"

    # Last, so that a slip in any other argument costs no slow prediction.
    if model:
        prediction = given or model.predict(table)
        made_from |= dict.fromkeys(model.target_sources(table), "target")
    else:
        assert given
        parts = {"y_pred": given.values, "y_proba": given.probabilities}
        prediction = Prediction(
            *(
                target_of(table, part, name) if is_name(part) else part
                for name, part in parts.items()
            )
        )
        made_from |= dict.fromkeys(filter(is_name, parts.values()), "prediction")
        made_from |= dict.fromkeys(filter(is_name, [y]), "target")
    if exposure is not None and not np.isfinite(exposure).all():
        exposure = np.nan_to_num(exposure, nan=0, posinf=0, neginf=0)
    kept, target, errors = judge.measure(
        inputs.target, prediction, weights, exposure, inputs.interval
    )
    if isinstance(errors.loss_option, Costs):
        errors.loss_option.checked()
    stated = errors.task.stated_interval
    errors = replace(
        errors, own_metrics=inputs.own_metrics, precisions=stated.precisions if stated else None
    )
    if frequencies is not None and weights is not None:
        errors = replace(errors, cases_a_row=float(weights[kept].mean()))
    if known.precisions is not None and np.isfinite(known.precisions[kept]).all():
        errors = replace(errors, precisions=known.precisions[kept])
    if training:
        _try_training(model, training, errors.task)

    data = Dataset(
        table,
        target,
        kept,
        inputs.extra,
        made_from,
        training,
        weights,
        weights_label=_column_label(options.get("sample_weight"), table),
        groups_marker=inputs.groups,
        time_marker=inputs.time,
        is_ordered=options.get("time") is not False,
        random_state=options.get("random_state", 0),
    )
    # Read now, so that a time that holds no dates or numbers is refused now.
    _ = data.groups, data.declared_time
    if model is None:
        return Record(data, errors, declared_in_sample=options.get("in_sample"))
    # Now, while the model is surely the one that has predicted.
    is_asked = is_users and options.get("in_sample") is None
    return Record(
        data,
        errors,
        model,
        tuple(model.known_inputs(table)),
        options.get("in_sample"),
        seen=seen_by(model, table, data) if is_asked else None,
        yardsticks={name: options.get(name) for name in _YARDSTICKS} if model.is_flexible else {},
    )


def _try_training(model: Model | None, training: Training, task: Task) -> None:
    """On a few rows, so that a table that the model cannot read is refused now and not later."""
    try:
        if model:
            model.predict(training.table, np.arange(min(len(training.table), _TRAINING_ROWS_TRIED)))
        task.check_target(training.target, "y_train")
    except ValueError as error:
        raise ValueError(f"In train=: {error}") from error


def _column_label(given: Any, table: Table) -> Hashable | None:
    """Of the column of the table that `given` names, or is."""
    label: Any = given if is_name(given) else getattr(given, "name", None)
    if list(table.frame.columns).count(label) != 1:
        return None
    return label if is_name(given) or np.array_equal(table.frame[label], given) else None


def _training(given: Any) -> Training | None:
    if given is None:
        return None
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise TypeError(
            f"train is a {type(given).__name__}, but must be a pair: (X_train, y_train)."
        )
    table = as_table(given[0], "X_train")
    if len(table) == 0:
        raise ValueError("X_train has no rows.")
    return Training(table, target_of(table, given[1], "y_train"))
