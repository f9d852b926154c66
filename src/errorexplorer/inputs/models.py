"""Gets a model's name and predictions, and leaves the model and the data as they were."""

import copy
from typing import Any

import pandas as pd


def name_of(model: Any) -> str:
    return type(_final_step(model)).__name__


def _final_step(model: Any) -> Any:
    if steps := getattr(model, "steps", None):
        return _final_step(steps[-1][1])
    if (best := getattr(model, "best_estimator_", None)) is not None:
        return _final_step(best)
    return model


def check_regressor(model: Any) -> None:
    if isinstance(model, type):
        raise TypeError(
            f"model is the class {model.__name__}. Pass a fitted one: {model.__name__}().fit(X, y)."
        )
    if not callable(getattr(model, "predict", None)):
        raise TypeError(
            f"model is a {type(model).__name__}, which has no predict method. Pass a fitted "
            "model first, or use from_predictions(X, y, y_pred)."
        )
    if hasattr(model, "classes_"):
        raise TypeError(
            f"{name_of(model)} is a classifier, and only regression is supported. To explore "
            "its probabilities as numbers, use from_predictions(X, y == label, probability)."
        )


def predict(model: Any, X: Any) -> Any:
    # A copy, because a step such as StandardScaler(copy=False) writes into what it is given.
    features = copy.deepcopy(_own_columns(model, X))
    try:
        return model.predict(features)
    except Exception as error:
        from sklearn.exceptions import NotFittedError

        if isinstance(error, NotFittedError):
            raise ValueError(
                f"{name_of(model)} is not fitted. Call model.fit(X_train, y_train) first."
            ) from error
        raise ValueError(
            f"{name_of(model)} could not predict on X. Pass X as the model takes it, and any "
            f"other columns as extra=. It raised {type(error).__name__}: {error}"
        ) from error


def _own_columns(model: Any, X: Any) -> Any:
    """The columns that the model was fitted on, in its order; the rest are only to slice by."""
    names = getattr(model, "feature_names_in_", None)
    if names is None or not isinstance(X, pd.DataFrame) or list(names) == list(X.columns):
        return X
    if all(name in X.columns for name in names):
        return X[list(names)]
    # Some libraries rewrite names, so a mismatch is the model's own to refuse.
    return X
