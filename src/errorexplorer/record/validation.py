"""Checks what the user passed and builds the Record."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, cast

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.data import groups_and_time
from errorexplorer.data.columns import MadeFrom
from errorexplorer.data.dataset import Dataset, Training
from errorexplorer.data.tables import Table, as_extra, as_table, check_width
from errorexplorer.data.vectors import as_cells, as_numbers, check_same_rows
from errorexplorer.models import FitKnowledge, Model, Prediction, StatsmodelsFit, TaskName, adapt
from errorexplorer.models.objective import Objective
from errorexplorer.record.record import Record
from errorexplorer.record.yardsticks import read_interval, read_level, read_loss, read_metrics
from errorexplorer.tasks.detect_objective import stated_objective
from errorexplorer.tasks.detect_task import Judge
from errorexplorer.tasks.losses import Costs, GivenLoss
from errorexplorer.tasks.task import Task

_TRAINING_ROWS_TRIED = 8


class Options(TypedDict, total=False):
    task: TaskName | None
    loss: GivenLoss | None
    quantile: float | None
    interval: tuple[Any, Any, float] | None
    baseline: Any
    metrics: Mapping[str, Callable[..., float]] | None
    sample_weight: Any
    pos_label: Any
    extra: Any
    groups: Any
    time: Any
    train: tuple[Any, Any] | None
    in_sample: bool | None
    random_state: int


def options_among(arguments: Mapping[str, Any]) -> Options:
    """Picks them from a constructor's `locals()`."""
    return cast(Options, {name: arguments[name] for name in Options.__annotations__})


def from_model(fitted: Any, X: Any, y: Any, options: Options) -> Record:
    model = adapt(fitted)
    if X is None and y is None and isinstance(model, StatsmodelsFit):
        X, y = model.own_rows()
    if X is None or y is None:
        raise TypeError(
            "Pass the rows to explore: (model, X, y). Only a statsmodels fit brings its own."
        )
    return build(model, X, y, None, None, options)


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
    _check_options(options)
    table = X if isinstance(X, Table) else as_table(X)
    if len(table) == 0:
        raise ValueError("X has no rows. Check the filter or split that made it.")
    rows = table.frame.index
    target = target_of(table, y, "y")
    extra = as_extra(options.get("extra"), rows)
    check_width(table.frame.shape[1] + extra.shape[1], "X with extra")
    weights = _weights(options.get("sample_weight"), table)
    groups, time = (
        groups_and_time.find(options.get(name), name, table.frame, extra)
        for name in ("groups", "time")
    )
    training = _training(options.get("train"))
    known = FitKnowledge()
    if model:
        model.hidden = y if is_name(y) else model.hidden
        model.check_target(table, target)
        known = model.knowledge(table)
    numbers = partial(_numbers, table, extra)
    loss, power = read_loss(options.get("loss"), numbers)
    interval = read_interval(options.get("interval"), numbers)
    own_metrics = read_metrics(options.get("metrics"))
    level = None if options.get("quantile") is None else read_level(options["quantile"], "quantile")
    objective = stated_objective(
        loss, level, power, objective or (model.objective if model else None)
    )
    judge = Judge(
        model, classes, options.get("task"), loss, options.get("pos_label"), is_users, objective
    )
    judge.check(target)

    made_from: dict[Hashable, MadeFrom] = {}
    made_from |= dict.fromkeys(filter(is_name, (options.get("interval") or ())[:2]), "prediction")
    exposure = known.precisions if weights is None else weights
    frequencies = known.frequencies if weights is None else None
    if frequencies is not None:
        weights = frequencies.fillna(0).to_numpy(np.float64)
    if known.frequencies is not None:
        # In a table of counts, the likelier outcome has the larger count.
        made_from[known.frequencies.name] = "target"
    if groups is None:
        groups = known.clusters

    # Last, so that a slip in any other argument costs no slow prediction.
    if model:
        prediction = model.predict(table)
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
    kept, target, errors = judge.measure(target, prediction, weights, exposure, interval)
    if isinstance(errors.loss_option, Costs):
        errors.loss_option.checked()
    stated = errors.task.stated_interval
    errors = replace(
        errors, own_metrics=own_metrics, precisions=stated.precisions if stated else None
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
        extra,
        made_from,
        training,
        weights,
        weights_label=_column_label(options.get("sample_weight"), table),
        groups_marker=groups,
        time_marker=time,
        is_ordered=options.get("time") is not False,
        random_state=options.get("random_state", 0),
    )
    # Read now, so that a time that holds no dates or numbers is refused now.
    _ = data.groups, data.declared_time
    inputs = tuple(model.known_inputs(table)) if model else ()
    return Record(data, errors, model, inputs, options.get("in_sample"))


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


def is_name(given: object) -> bool:
    return isinstance(given, str | int)


def target_of(table: Table, given: Any, name: str) -> "pd.Series[Any]":
    """One value for each row, or the name of a column of the table."""
    if is_name(given):
        if list(table.frame.columns).count(given) != 1:
            columns = text.listing(list(map(str, table.frame.columns)), 8)
            raise ValueError(
                f"{name} is {given!r}, which does not name one column of X ({columns}). "
                "Pass a column's name, or one value for each row."
            )
        given = table.frame[given]
    return as_cells(given, name, table.frame.index)


def _numbers(table: Table, extra: pd.DataFrame, given: Any, name: str) -> Floats:
    """One for each row, or the name of a column of X or of extra."""
    if is_name(given) and given in extra.columns:
        given = extra[given]
    return np.array(as_numbers(target_of(table, given, name), name, len(table)))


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
    if not isinstance(options.get("in_sample"), bool | np.bool_ | None):
        raise TypeError(f"in_sample is {options['in_sample']!r}. Use True, False or None.")
    seed: object = options.get("random_state", 0)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"random_state is {seed!r}, but must be a whole number of 0 or more.")
