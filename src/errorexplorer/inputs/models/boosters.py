"""Native boosters, whose output means what their objective says."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer.arrays import Floats, Positions
from errorexplorer.inputs.models.base import Model, Prediction, Task, comes_from
from errorexplorer.inputs.models.scikit import given_names
from errorexplorer.inputs.tables import Table


class _Booster(Model):
    checks_names = False

    @property
    @abstractmethod
    def _class_count(self) -> int | None:
        """0 for a regression objective; None for the user's own."""

    @property
    def classes(self) -> list[Any] | None:
        return list(range(self._class_count or 0)) or None

    @property
    def task(self) -> Task | None:
        return (
            None
            if self._class_count is None
            else "classification"
            if self.classes
            else "regression"
        )

    def _read(self, output: Any) -> Prediction:
        if not self.classes:
            return Prediction(output)
        if np.ndim(output) == 1:
            return Prediction(None, np.column_stack([1 - output, output]))
        # One-against-rest objectives do not add up to 1.
        return Prediction(None, output / output.sum(axis=1, keepdims=True))


class LightGBMBooster(_Booster):
    @staticmethod
    def accepts(model: Any) -> bool:
        return comes_from(model, "lightgbm", "Booster")

    @cached_property
    def _class_count(self) -> int | None:
        description = self.fitted.dump_model(num_iteration=1)
        objective = description.get("objective", "custom").split()[0]
        if objective in ("custom", "cross_entropy"):
            return None
        return (
            2
            if objective == "binary"
            else description["num_class"] * objective.startswith("multiclass")
        )

    @property
    def feature_names(self) -> Sequence[Any] | None:
        return given_names(self.fitted.feature_name())

    def built_in_importance(self, table: Table) -> Floats:
        return np.asarray(self.fitted.feature_importance("gain"), dtype=np.float64)

    def _predict(self, features: Any) -> Prediction:
        return self._read(self.fitted.predict(features))


class XGBoostBooster(_Booster):
    @staticmethod
    def accepts(model: Any) -> bool:
        return comes_from(model, "xgboost", "Booster")

    @cached_property
    def _learner(self) -> Any:
        return json.loads(self.fitted.save_config())["learner"]

    @property
    def _class_count(self) -> int:
        kind = self._learner["objective"]["name"].partition(":")[0]
        return 2 if kind == "binary" else int(self._learner["learner_model_param"]["num_class"])

    @property
    def feature_names(self) -> Sequence[Any] | None:
        return given_names(self.fitted.feature_names)

    def built_in_importance(self, table: Table) -> Floats:
        gains = self.fitted.get_score(importance_type="total_gain")
        names = self.fitted.feature_names or [f"f{at}" for at in range(self.fitted.num_features())]
        return np.array([gains.get(name, 0.0) for name in names])

    def _predict(self, features: Any) -> Prediction:
        from scipy.special import expit, softmax
        from xgboost import DMatrix

        # As the wrapper does: after early stopping, only the trees up to the best.
        trees = (0, int(self.fitted.attr("best_iteration") or -1) + 1)
        objective = self._learner["objective"]["name"]
        features = np.asarray(features) if isinstance(features, list | tuple) else features
        output = self.fitted.predict(
            DMatrix(features, enable_categorical=True),
            output_margin=objective == "multi:softmax",
            iteration_range=trees,
        )
        if objective == "binary:hinge":
            return Prediction(output)
        if objective == "multi:softmax":
            return self._read(softmax(output, axis=1))
        return self._read(expit(output) if objective == "binary:logitraw" else output)


class CatBoost(Model):
    """The native class and its two wrappers."""

    checks_names = False

    @staticmethod
    def accepts(model: Any) -> bool:
        return comes_from(model, "catboost", "CatBoost")

    @property
    def task(self) -> Task | None:
        if not self.fitted.is_fitted():
            raise ValueError(f"{self.name} is not fitted. Call model.fit(X_train, y_train) first.")
        return "classification" if self.classes else "regression"

    @property
    def feature_names(self) -> Sequence[Any] | None:
        return given_names(self.fitted.feature_names_)

    def fit_copy(
        self, table: Table, target: "pd.Series[Any]", rows: Positions, weights: Floats | None = None
    ) -> Model:
        options = self.fitted.get_params() | {"cat_features": self.fitted.get_cat_feature_indices()}
        is_native = type(self.fitted).__name__ == "CatBoost"
        fresh = type(self.fitted)(options) if is_native else type(self.fitted)(**options)
        return self.like(
            fresh.fit(
                self.features(table, rows),
                target.to_numpy()[rows],
                sample_weight=None if weights is None else weights[rows],
                verbose=False,
            )
        )

    def _predict(self, features: Any) -> Prediction:
        if not self.classes:
            return Prediction(self.fitted.predict(features))
        chances = self.fitted.predict(features, prediction_type="Probability")
        labels = self.fitted.predict(features, prediction_type="Class")
        return Prediction(labels, chances / chances.sum(axis=1, keepdims=True))
