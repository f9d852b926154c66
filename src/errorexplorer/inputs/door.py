"""Checks what the user passed and builds the Record."""

from collections import Counter
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from errorexplorer import text
from errorexplorer.arrays import Floats
from errorexplorer.inputs import markers, outcomes
from errorexplorer.inputs.columns import columns_of
from errorexplorer.inputs.derived import derived_columns
from errorexplorer.inputs.errors import LossOption
from errorexplorer.inputs.models import Model, Prediction, StatsmodelsFit, Task, adapt, is_model
from errorexplorer.inputs.record import Record, Source, Training
from errorexplorer.inputs.tables import Table, as_extra, as_table, check_width
from errorexplorer.inputs.vectors import as_cells, as_numbers, check_length, check_same_rows


class Options(TypedDict, total=False):
    task: Task | None
    loss: LossOption | None
    sample_weight: Any
    pos_label: Any
    extra: Any
    groups: Any
    time: Any
    train: tuple[Any, Any] | None
    in_sample: bool | None
    random_state: int


def from_model(fitted: Any, X: Any, y: Any, options: Options) -> Record:
    model = adapt(fitted)
    if X is None and y is None and isinstance(model, StatsmodelsFit):
        X, y = model.own_rows()
    if X is None or y is None:
        raise TypeError(
            "Pass the rows to explore: (model, X, y). Only a statsmodels fit brings its own."
        )
    return _build(model, X, y, None, None, options)


def from_predictions(
    X: Any, y: Any, y_pred: Any, y_proba: Any, classes: Any, options: Options
) -> Record:
    if y_pred is None and y_proba is None:
        raise TypeError("Pass the predictions: y_pred, y_proba= or both.")
    if isinstance(y, pd.Series | pd.DataFrame):
        for name, given in (("y_pred", y_pred), ("y_proba", y_proba)):
            check_same_rows(given, name, y.index, owner="y")
    return _build(None, X, y, Prediction(y_pred, y_proba), classes, options)


def training_of(record: Record) -> Record:
    """The training rows under the same model. With no model, only their features mean anything."""
    source, labels = record.source, record.errors.labels
    assert source.training
    table, target = source.training.table, source.training.target
    table.check_unedited()
    options: Options = {
        "task": "classification" if labels else "regression",
        "random_state": record.random_state,
    }
    for name, column in (("groups", record.groups), ("time", record.declared_time)):
        if column and column.label in table.frame.columns:
            options[name] = column.label  # type: ignore[literal-required]
    if source.model is None:
        return _build(None, table.native, target, Prediction(target), None, options)
    options |= {"loss": record.errors.loss_option, "pos_label": record.errors.positive_label}
    model = record.unchanged_model()
    try:
        return _build(model.like(model.fitted), table.native, target, None, None, options)
    except ValueError as error:
        raise ValueError(f"In train=: {error}") from error


def rival_of(record: Record, other: Any, X: Any, y_proba: Any) -> Record:
    """Another model, or its predictions, on exactly the same rows."""
    origin, everything = record.origin, np.arange(len(record))
    source, rows = origin.source, origin.kept_positions
    if is_model(other):
        model, table = adapt(other), source.table
        model.hidden = source.model.hidden if source.model else None
        if X is not None:
            check_same_rows(X, "The other X", origin.table.index)
            check_length(len(table := as_table(X)), "The other X", len(source.table))
        if model.task not in (None, "classification" if origin.errors.labels else "regression"):
            raise ValueError(f"{model.name} does {model.task}, and this model does not.")
        model.check_target(table, source.target)
        judged = origin.judged(model.predict(table, rows), everything, model)
    else:
        if X is not None or (other is None and y_proba is None):
            raise TypeError(
                "Pass a model, with X= if it takes other columns; or its predictions, with "
                "y_proba=."
            )
        # Predictions may be given for the rows of X, or for those of rows().
        index = (
            origin.index
            if len(other if y_proba is None else y_proba) == len(origin)
            else origin.table.index
        )
        check_same_rows(y_proba, "y_proba", index)
        at = everything if len(index) == len(origin) else rows
        values = None if other is None else as_cells(other, "other", index).iloc[at].array
        chances = None if y_proba is None else np.asarray(y_proba)[at]
        labels = origin.errors.labels
        judged = origin.judged(
            Prediction(values, chances),
            everything,
            classes=labels.classes[: labels.known] if labels else None,
        )
    if lacking := len(origin) - len(judged):
        raise ValueError(
            f"The other model has no finite prediction for {text.count(lacking, 'row')}. "
            "A comparison needs both on the same rows, so leave those out of X and y."
        )
    return judged


def _build(
    model: Model | None, X: Any, y: Any, given: Prediction | None, classes: Any, options: Options
) -> Record:
    _check_options(options)
    table = as_table(X)
    if len(table) == 0:
        raise ValueError("X has no rows. Check the filter or split that made it.")
    rows, target = table.frame.index, target_of(table, y, "y")
    extra = as_extra(options.get("extra"), rows)
    check_width(table.frame.shape[1] + extra.shape[1], "X with extra")
    weights = _weights(options.get("sample_weight"), table)
    groups, time = (
        markers.find(options.get(name), name, table.frame, extra) for name in ("groups", "time")
    )
    training = _training(options.get("train"))
    if model:
        model.hidden = y if _is_name(y) else model.hidden
        model.check_target(table, target)
    request = outcomes.Request(
        model, classes, options.get("task"), options.get("loss"), options.get("pos_label")
    )
    request.check(target)

    # Last, so that a slip in any other argument costs no slow prediction.
    prediction = model.predict(table) if model else given or Prediction(None)
    parts = {"y_pred": prediction.values, "y_proba": prediction.probabilities}
    prediction = Prediction(
        *(target_of(table, each, name) if _is_name(each) else each for name, each in parts.items())
    )
    kept, target, errors = request.measure(target, prediction, weights)

    seen: Counter[str] = Counter()
    sources = model.target_sources(table) if model else list(filter(_is_name, parts.values()))
    features = [
        column
        for frame, role in ((table.frame, "feature"), (extra, "extra"))
        for column in columns_of(frame, kept, role, seen, target, sources)  # type: ignore[arg-type]
    ]
    return Record(
        Source(model, table, target, training, options.get("in_sample"), weights),
        kept,
        errors,
        tuple(features),
        derived_columns(errors),
        options.get("random_state", 0),
        markers.as_column(groups, "group", features, kept),
        markers.as_time(time, features, kept),
    )


def _is_name(given: object) -> bool:
    return isinstance(given, str | int)


def target_of(table: Table, given: Any, name: str) -> "pd.Series[Any]":
    """One value for each row, or the name of a column of the table."""
    if _is_name(given):
        if list(table.frame.columns).count(given) != 1:
            columns = text.listing([str(each) for each in table.frame.columns], 8)
            raise ValueError(
                f"{name} is {given!r}, which does not name one column of X ({columns}). "
                "Pass a column's name, or one value for each row."
            )
        given = table.frame[given]
    return as_cells(given, name, table.frame.index)


def _weights(given: Any, table: Table) -> Floats | None:
    if given is None:
        return None
    return as_numbers(target_of(table, given, "sample_weight"), "sample_weight", len(table))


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


def _check_options(options: Options) -> None:
    for name in options:
        if name not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"{name!r} is not an option. The options are: {known}.")
    if options.get("task") not in (None, "regression", "classification"):
        raise ValueError(f"task is {options['task']!r}. Use 'regression' or 'classification'.")
    if not isinstance(options.get("in_sample"), bool | np.bool_ | None):
        raise TypeError(f"in_sample is {options['in_sample']!r}. Use True, False or None.")
    seed: object = options.get("random_state", 0)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"random_state is {seed!r}, but must be a whole number of 0 or more.")
