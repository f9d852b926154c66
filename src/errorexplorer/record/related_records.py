"""The Records that go with one: its training rows, and another model on its rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.progress import with_progress
from errorexplorer.data.tables import as_table
from errorexplorer.data.vectors import check_length, check_same_rows
from errorexplorer.models import Prediction, adapt, is_model
from errorexplorer.models.base import CopyInputs
from errorexplorer.models.fold_fitting import CROSS_VALIDATING, fit_folds
from errorexplorer.models.unfitted import adapt_for_copies
from errorexplorer.record.inputs import Options, is_name, target_of
from errorexplorer.record.record import Record
from errorexplorer.record.seen_rows import seen_by
from errorexplorer.record.unchanged import ModelChanged, unchanged_model
from errorexplorer.record.validation import build
from errorexplorer.tasks.detect_task import Judge
from errorexplorer.tasks.losses import Costs
from errorexplorer.tasks.row_errors import Baseline


def training_of(record: Record, *, with_model: bool) -> Record:
    """The training rows, under the same model or with only their features meaning anything."""
    data = record.data
    task = record.task
    if data.training is None:
        raise ValueError("This needs the training rows. Pass train=(X_train, y_train).")
    table = data.training.table
    target = data.training.target
    table.check_unedited()
    options: Options = {"task": task.name, "random_state": data.random_state}
    carried = {
        "groups": record.data.groups.label if record.data.groups else None,
        "time": record.data.declared_time.label if record.data.declared_time else None,
        "sample_weight": data.weights_label if with_model else None,
    }
    for name, label in carried.items():
        if label is not None and label in table.frame.columns:
            options[name] = table.frame[label]  # type: ignore[literal-required]
    if record.folds:
        is_trained = record.folds.trained_in >= 0
        options["extra"] = data.extra[is_trained]
        options["sample_weight"] = None if data.weights is None else data.weights[is_trained]
    if not record.data.is_ordered:
        options["time"] = False
    try:
        if not with_model:
            return build(None, table, target, Prediction(target), None, options, is_users=False)
        loss = record.errors.loss_option
        options |= {
            "loss": loss.given if isinstance(loss, Costs) else loss,
            "pos_label": record.task.positive_label,
        }
        model = unchanged_model(record).on_training_rows
        return build(
            model,
            table,
            target,
            None,
            task.known_classes,
            options,
            is_users=False,
            objective=task.aim,
        )
    except ModelChanged:
        raise
    except ValueError as error:
        raise ValueError(f"In train=: {error}") from error


def other_record(record: Record, other: Any, X: Any, y_proba: Any) -> Record:
    """Another model, or its predictions, on exactly the same rows and by the same measures."""
    judged = _judged(record.as_built, other, X, y_proba)
    if lacking := len(record) - len(judged):
        raise ValueError(
            f"The other model has no finite prediction for {text.count(lacking, 'row')}. "
            "A comparison needs both on the same rows, so leave those out of X and y."
        )
    return replace(judged, errors=replace(judged.errors, baseline=record.errors.baseline))


def with_baseline(record: Record, given: Any) -> Record:
    """It may lack some rows, as last year's value does in the first year."""
    if given is None:
        return record
    try:
        judged = _judged(record, given, None, None)
    except (TypeError, ValueError) as error:
        raise ValueError(f"In baseline=: {error}") from error
    if judged.is_seen_by_a_flexible_model and not record.is_seen_by_a_flexible_model:
        raise ValueError(
            f"In baseline=: {judged.model_name} was fitted on these rows, so its errors flatter "
            "it. Explore held-out rows, or pass cv=5."
        )
    name = "the baseline"
    if judged.model:
        name = judged.model_name if judged.model_name != record.model_name else name
    elif is_name(given):
        name = str(given)
    rows = None if len(judged) == len(record) else judged.data.kept[record.data.kept]
    return replace(
        record, errors=replace(record.errors, baseline=Baseline(name, judged.errors, rows))
    )


def _judged(record: Record, other: Any, X: Any, y_proba: Any) -> Record:
    data = record.data
    everything = np.arange(len(record))
    if is_model(other):
        model = adapt_for_copies(other) if record.folds else adapt(other)
        table = data.table
        if record.model:
            # A copy that is fitted here would take the left of a formula for a feature.
            model.hidden = (
                tuple(record.model.target_sources(table)) if record.folds else record.model.hidden
            )
        if X is not None:
            check_same_rows(X, "The other X", record.data.frame.index)
            check_length(len(table := as_table(X)), "The other X", len(data.table))
        Judge.like(record.errors, model, everything, is_users=True)
        model.check_target(table, data.target)
        if record.folds and model.can_be_copied:
            inputs = CopyInputs(
                table,
                data.target,
                data.kept_positions,
                data.weights,
                data.group_cells,
                data.random_state,
            )
            model, whole = with_progress(CROSS_VALIDATING, fit_folds(model, inputs, record.folds))
            prediction = whole.of_rows(data.kept_positions)
        else:
            prediction = model.predict(table, data.kept_positions)
        judged = record.with_predictions(prediction, everything, model, is_users=True)
        judged = replace(judged, seen=seen_by(model, table, judged.data))
    else:
        if X is not None or (other is None and y_proba is None):
            raise TypeError(
                "Pass a model, with X= if it takes other columns; or its predictions, with "
                "y_proba=."
            )
        judged = record.with_predictions(
            _given_for(record, other, y_proba), everything, is_users=True
        )
    # Its task and its classes' order were taken from this model, so they too are a guess.
    judged.task.check_as_other_model(is_order_guessed=not judged.model or not judged.model.classes)
    return judged


def _given_for(record: Record, values: Any, probabilities: Any) -> Prediction:
    """Predictions may be given for the rows of X, or for those of rows()."""

    def of_kept_rows(given: Any, name: str) -> Any:
        if given is None:
            return None
        if is_name(given):
            extra = record.data.extra
            given = (
                extra[given]
                if given in extra.columns
                else target_of(record.data.table, given, name)
            )
        table = as_table(given, name)
        is_whole = len(table) != len(record)
        check_same_rows(given, name, record.data.frame.index if is_whole else record.data.index)
        check_length(len(table), name, len(record.data.frame) if is_whole else len(record))
        return table.for_model(record.data.kept_positions if is_whole else None)

    return Prediction(of_kept_rows(values, "other"), of_kept_rows(probabilities, "y_proba"))
