"""Checks what the user passed and builds the Record."""

from collections import Counter
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from errorexplorer import text
from errorexplorer.arrays import Floats
from errorexplorer.inputs import markers, outcomes
from errorexplorer.inputs.derived import derived_columns
from errorexplorer.inputs.errors import LossOption
from errorexplorer.inputs.models import Model, Prediction, StatsmodelsFit, Task, adapt
from errorexplorer.inputs.record import Record, Source, Training, columns_of
from errorexplorer.inputs.tables import Table, as_extra, as_table, check_width
from errorexplorer.inputs.vectors import as_cells, as_numbers, check_same_rows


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
        model.hidden = y if _is_name(y) else None
        model.check_target(table, target)
    request = outcomes.Request(
        model, classes, options.get("task"), options.get("loss"), options.get("pos_label")
    )
    request.check(target)

    # Last, so that a slip in any other argument costs no slow prediction.
    prediction = model.predict(table) if model else given or Prediction(None)
    if _is_name(prediction.values):
        prediction = Prediction(
            target_of(table, prediction.values, "y_pred"), prediction.probabilities
        )
    kept, target, errors = request.measure(target, prediction, weights)

    seen: Counter[str] = Counter()
    sources = model.target_sources(table) if model else []
    features = [
        column
        for frame, role in ((table.frame, "feature"), (extra, "extra"))
        for column in columns_of(frame, kept, role, seen, target, sources)  # type: ignore[arg-type]
    ]
    return Record(
        Source(model, table, target, training, options.get("in_sample")),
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
