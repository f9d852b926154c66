"""Checks what the user passed and builds the Record."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from errorexplorer import text
from errorexplorer.arrays import Floats, Mask
from errorexplorer.inputs import models
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.errors import LossOption, measure_errors
from errorexplorer.inputs.record import Record, columns_of, derived_columns, unlisted
from errorexplorer.inputs.tables import as_cells, as_extra, as_numbers, as_table, check_same_rows
from errorexplorer.inputs.values import Levels

Marker: TypeAlias = "int | pd.Series[Any] | None"


class Options(TypedDict, total=False):
    task: Literal["regression"] | None
    loss: LossOption | None
    sample_weight: Any
    extra: Any
    groups: Any
    time: Any
    random_state: int


def from_model(model: Any, X: Any, y: Any, options: Options) -> Record:
    models.check_regressor(model)

    def predict(rows: pd.Index) -> Floats:
        return as_numbers(models.predict(model, X), "The model's prediction", len(rows))

    return _build(models.name_of(model), X, y, predict, options)


def from_predictions(X: Any, y: Any, y_pred: Any, options: Options) -> Record:
    if isinstance(y, pd.Series | pd.DataFrame):
        check_same_rows(y_pred, "y_pred", y.index, owner="y")
    return _build(None, X, y, lambda rows: _per_row(y_pred, "y_pred", rows), options)


def _build(
    model_name: str | None, X: Any, y: Any, predict: Callable[[pd.Index], Floats], options: Options
) -> Record:
    _check_options(options)
    table = as_table(X)
    if len(table) == 0:
        raise ValueError("X has no rows. Check the filter or split that made it.")
    rows = table.index
    actual = _per_row(y, "y", rows)
    extra = as_extra(options.get("extra"), rows)
    weights = options.get("sample_weight")
    if weights is not None:
        weights = _per_row(weights, "sample_weight", rows)

    groups, time = (_marker(options.get(name), name, table, extra) for name in ("groups", "time"))

    # Last, so that a slip in any other argument costs no slow prediction.
    predicted = predict(rows)
    kept = np.isfinite(actual) & np.isfinite(predicted)
    if not kept.any():
        raise ValueError(
            "Every row has a missing or infinite target or prediction, so there is no error to "
            "explore. Check y and the model's predictions."
        )
    loss = options.get("loss")
    errors = measure_errors(
        actual[kept],
        predicted[kept],
        "absolute" if loss is None else loss,
        None if weights is None else weights[kept],
    )
    seed = options.get("random_state", 0)
    seen: Counter[str] = Counter()
    features = columns_of(table, kept, "feature", seen, errors.actual)
    features += columns_of(extra, kept, "extra", seen, errors.actual)
    group_column, time_column = (
        _marker_column(*each, features, kept) for each in ((groups, "group"), (time, "time"))
    )
    if time_column and isinstance(time_column.values, Levels):
        raise ValueError(
            f"time must hold dates or numbers, but {time_column.title!r} holds values such as "
            f"{time_column.values.levels[:1]}. Convert it with pd.to_datetime, giving its format."
        )
    return Record(
        model_name,
        table,
        actual,
        kept,
        errors,
        tuple(features),
        derived_columns(errors),
        seed,
        group_column,
        time_column,
    )


def _marker(given: Any, name: str, table: pd.DataFrame, extra: pd.DataFrame) -> Marker:
    """`groups` or `time`: a column's place among those of X and extra, or one value a row."""
    labels = [*table.columns, *extra.columns]
    if given is None:
        return None
    if not isinstance(given, Hashable) or (isinstance(given, tuple) and given not in labels):
        return as_cells(given, name, table.index)
    if given in labels:
        return labels.index(given)
    if given in table.index.names:
        return table.index.get_level_values(table.index.names.index(given)).to_series()
    raise ValueError(
        f"{name} is {given!r}, which is not a column of X or extra. Pass a column's name "
        f"({text.listing([str(label) for label in labels], 8)}) or one value for each row."
    )


def _marker_column(marker: Marker, title: str, features: list[Column], kept: Mask) -> Column | None:
    if not isinstance(marker, pd.Series):
        return None if marker is None else features[marker]
    cells = marker[kept]
    for column in features:
        if (
            column.cells is not None
            and column.cells.name == cells.name
            and column.cells.equals(cells)
        ):
            return column
    return unlisted(title if cells.name is None else str(cells.name), cells)


def _per_row(cells: Any, name: str, rows: pd.Index) -> Floats:
    check_same_rows(cells, name, rows)
    return as_numbers(cells, name, len(rows))


def _check_options(options: Options) -> None:
    for name in options:
        if name not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"{name!r} is not an option. The options are: {known}.")
    if options.get("task") not in (None, "regression"):
        raise ValueError(f"task is {options['task']!r}, but only 'regression' is supported.")
    seed: object = options.get("random_state", 0)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"random_state is {seed!r}, but must be a whole number of 0 or more.")
