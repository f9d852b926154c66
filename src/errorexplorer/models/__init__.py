"""One adapter for each family of models."""

from typing import Any

from errorexplorer.models.base import (
    CopyInputs,
    FitKnowledge,
    Model,
    Prediction,
    TaskName,
    comes_from,
)
from errorexplorer.models.boosters import BOOSTERS
from errorexplorer.models.outlier_detectors import OutlierDetector
from errorexplorer.models.scikit import Estimator
from errorexplorer.models.statsmodels_fit import StatsmodelsFit

__all__ = [
    "CopyInputs",
    "FitKnowledge",
    "Model",
    "Prediction",
    "StatsmodelsFit",
    "TaskName",
    "adapt",
    "is_model",
]

_LIBRARIES: tuple[type[Model], ...] = (StatsmodelsFit, *BOOSTERS, OutlierDetector, Estimator)
_FAMILIES: tuple[type[Model], ...] = (*_LIBRARIES, Model)
_PREDICTING_METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


def is_model(candidate: Any) -> bool:
    return any(family.accepts(candidate) for family in _FAMILIES)


def adapt(model: Any) -> Model:
    if isinstance(model, type):
        raise TypeError(
            f"model is the class {model.__name__}. Pass a fitted one: {model.__name__}().fit(X, y)."
        )
    if comes_from(model, "torch", "Module") and not hasattr(model, "predict"):
        raise TypeError(
            f"{type(model).__name__} is a torch module, which takes tensors and not tables. Call "
            "model.eval(), and pass a function: lambda X: model(torch.tensor(np.asarray(X), "
            "dtype=torch.float32)).detach().numpy()."
        )
    model = _owner_of(model)
    for family in _FAMILIES:
        if family.accepts(model):
            return family(model)
    raise TypeError(
        f"model is a {type(model).__name__}, which has no predict method and is no function. "
        "Pass a fitted model first, or use from_predictions(X, y, y_pred)."
    )


def _owner_of(model: Any) -> Any:
    """A method such as `model.predict_proba` stands for its model, which knows the names."""
    owner = getattr(model, "__self__", None)
    if owner is None or getattr(model, "__name__", None) not in _PREDICTING_METHODS:
        return model
    is_known = any(family.accepts(owner) for family in _LIBRARIES)
    has_names = hasattr(owner, "classes_") or hasattr(owner, "feature_names_in_")
    return owner if is_known or (has_names and Model.accepts(owner)) else model
