"""The columns that follow from the model's errors."""

from collections.abc import Callable

import numpy as np

from errorexplorer._utils.arrays import Array
from errorexplorer.data.columns import Column, Role
from errorexplorer.data.values import Levels, Numbers, Style
from errorexplorer.tasks.errors import PERCENT, Errors
from errorexplorer.tasks.outputs.labels import Labels

EXPORTED = ("actual", "predicted", "residual", "probability", "probability_actual", "score", "loss")


def numbers_column(
    title: str,
    make: Callable[[], Array],
    role: Role = "outcome",
    *,
    key: str | None = None,
    style: Style = "plain",
) -> Column:
    """Without a `key`, no stored clause can name it."""

    def load() -> Numbers:
        data = make()
        return Numbers(data, np.isnan(data), style=style)

    return Column(title, None if key is None else {"derived": key}, role, load)


def derived_columns(errors: Errors) -> dict[str, Column]:
    columns = (
        _of_regression(errors) if errors.labels is None else _of_classes(errors, errors.labels)
    )
    style: Style = "percent" if errors.loss_kind is PERCENT else "plain"
    columns["loss"] = numbers_column("loss", lambda: errors.loss, key="loss", style=style)
    columns["row"] = numbers_column("row order", lambda: np.arange(len(errors)), "order", key="row")
    return columns


def _of_regression(errors: Errors) -> dict[str, Column]:
    recipes: dict[str, tuple[str, Callable[[], Array], Style]] = {
        "predicted": ("predicted", lambda: errors.predicted, "plain"),
        "actual": ("actual", lambda: errors.actual, "plain"),
        "residual": ("residual", lambda: errors.residual, "plain"),
        "absolute_error": ("absolute error", lambda: np.abs(errors.residual), "plain"),
        "percent_error": ("percentage error", lambda: errors.relative_residual, "percent"),
        "absolute_percent_error": (
            "absolute percentage error",
            lambda: np.abs(errors.relative_residual),
            "percent",
        ),
    }
    return {
        key: numbers_column(
            title, make, "prediction" if key == "predicted" else "outcome", key=key, style=style
        )
        for key, (title, make, style) in recipes.items()
    }


def _of_classes(errors: Errors, labels: Labels) -> dict[str, Column]:
    classes = labels.classes.tolist()
    is_plain = all(isinstance(each, str | int | float) for each in classes)
    levels = classes if is_plain else [str(each) for each in classes]
    reading = "{}" if is_plain else "{}.map('{{!s}}'.format)"
    columns = {
        "predicted": Column(
            "predicted",
            {"derived": "predicted"},
            "prediction",
            lambda: Levels(labels.predicted, levels, reading),
        ),
        "actual": Column(
            "actual",
            {"derived": "actual"},
            "outcome",
            lambda: Levels(labels.actual, levels, reading),
        ),
        "result": Column("result", None, "outcome", lambda: _results(labels), is_result=True),
    }
    if labels.probabilities is not None:
        columns["probability"] = numbers_column(
            "probability", lambda: errors.predicted, "prediction", key="probability"
        )
        if labels.positive is None:
            columns["probability_actual"] = numbers_column(
                "probability_actual",
                lambda: labels.output_for(labels.actual),
                key="probability_actual",
            )
    elif labels.scores is not None:
        columns["score"] = numbers_column("score", lambda: errors.level, "prediction", key="score")
    return columns


def _results(labels: Labels) -> Levels:
    wrong = (labels.actual != labels.predicted).view(np.int8)
    if labels.positive is None:
        return Levels(wrong, ["right", "wrong"])
    return Levels(
        wrong << (labels.actual == labels.positive).view(np.int8),
        ["right", "false positive", "false negative"],
    )
