"""One adapter for each family of models."""

from typing import Any

from errorexplorer.inputs.models.base import Model, Prediction, Task
from errorexplorer.inputs.models.boosters import CatBoost, LightGBMBooster, XGBoostBooster
from errorexplorer.inputs.models.scikit import Estimator
from errorexplorer.inputs.models.statsmodels_fit import StatsmodelsFit

__all__ = ["Model", "Prediction", "StatsmodelsFit", "Task", "adapt", "is_model"]

_FAMILIES: tuple[type[Model], ...] = (
    StatsmodelsFit,
    LightGBMBooster,
    XGBoostBooster,
    CatBoost,
    Estimator,
    Model,
)


def is_model(candidate: Any) -> bool:
    return any(family.accepts(candidate) for family in _FAMILIES)


def adapt(model: Any) -> Model:
    if isinstance(model, type):
        raise TypeError(
            f"model is the class {model.__name__}. Pass a fitted one: {model.__name__}().fit(X, y)."
        )
    for family in _FAMILIES:
        if family.accepts(model):
            return family(model)
    raise TypeError(
        f"model is a {type(model).__name__}, which has no predict method and is no function. "
        "Pass a fitted model first, or use from_predictions(X, y, y_pred)."
    )
