"""The Records that go with one: its training rows, and another model on its rows."""

from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer.data.tables import as_table
from errorexplorer.data.vectors import check_length, check_same_rows
from errorexplorer.models import Prediction, adapt, is_model
from errorexplorer.record.record import Record
from errorexplorer.record.unchanged import ModelChanged, unchanged_model
from errorexplorer.record.validation import Options, build, is_name
from errorexplorer.tasks.outputs import misreads, scales


def training_of(record: Record, *, with_model: bool) -> Record:
    """The training rows, under the same model or with only their features meaning anything."""
    source, labels = record.source, record.errors.labels
    assert source.training
    table, target = source.training.table, source.training.target
    table.check_unedited()
    options: Options = {
        "task": "classification" if labels else "regression",
        "random_state": record.random_state,
    }
    carried = {
        "groups": record.groups.label if record.groups else None,
        "time": record.declared_time.label if record.declared_time else None,
        "sample_weight": source.weights_label if with_model else None,
    }
    for name, label in carried.items():
        if label is not None and label in table.frame.columns:
            options[name] = table.frame[label]  # type: ignore[literal-required]
    if not record.is_ordered:
        options["time"] = False
    try:
        if not with_model:
            return build(None, table, target, Prediction(target), None, options, is_users=False)
        options |= {"loss": record.errors.loss_option, "pos_label": record.errors.positive_label}
        classes = labels.classes[: labels.known].tolist() if labels else None
        model = unchanged_model(record)
        return build(model, table, target, None, classes, options, is_users=False)
    except ModelChanged:
        raise
    except ValueError as error:
        raise ValueError(f"In train=: {error}") from error


def other_record(record: Record, other: Any, X: Any, y_proba: Any) -> Record:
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
        judged = origin.with_predictions(
            model.predict(table, rows), everything, model, is_users=True
        )
    else:
        if X is not None or (other is None and y_proba is None):
            raise TypeError(
                "Pass a model, with X= if it takes other columns; or its predictions, with "
                "y_proba=."
            )
        judged = origin.with_predictions(
            _given_for(origin, other, y_proba), everything, is_users=True
        )
    _check_other(judged, is_bare=not is_model(other))
    if lacking := len(origin) - len(judged):
        raise ValueError(
            f"The other model has no finite prediction for {text.count(lacking, 'row')}. "
            "A comparison needs both on the same rows, so leave those out of X and y."
        )
    return judged


def _given_for(record: Record, values: Any, probabilities: Any) -> Prediction:
    """Predictions may be given for the rows of X, or for those of rows()."""

    def of_kept_rows(given: Any, name: str) -> Any:
        if given is None:
            return None
        given = record.table[given] if is_name(given) and given in record.table else given
        table = as_table(given, name)
        is_whole = len(table) != len(record)
        check_same_rows(given, name, record.table.index if is_whole else record.index)
        check_length(len(table), name, len(record.table) if is_whole else len(record))
        return table.for_model(record.kept_positions if is_whole else None)

    return Prediction(of_kept_rows(values, "other"), of_kept_rows(probabilities, "y_proba"))


def _check_other(other_model: Record, *, is_bare: bool) -> None:
    """Its task and its classes' order were taken from this model, so they too are a guess."""
    errors, model = other_model.errors, other_model.source.model
    if errors.labels is None:
        scales.check_scale(errors.actual, errors.predicted, is_regressor=True, anyway="")
    elif (is_bare or (model and model.classes is None)) and not errors.labels.has_named_columns:
        misreads.check_other_order(errors.labels)
