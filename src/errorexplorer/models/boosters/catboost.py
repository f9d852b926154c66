"""CatBoost's native class and its wrappers."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats
from errorexplorer.data.tables import Table
from errorexplorer.models.base import CopyInputs, Prediction, TaskName, comes_from, not_fitted
from errorexplorer.models.boosters.base import Booster, Unjudged, as_probabilities
from errorexplorer.models.objective import Objective, objective_named
from errorexplorer.models.training_traces.leaves import Leaves, seen_by_trees, trees_to_read
from errorexplorer.models.training_traces.verdict import Seen

_RANKING = ("PairLogit", "YetiRank", "Query", "Stochastic", "LambdaMart", "GroupQuantile")
_SURVIVAL = ("Cox", "SurvivalAft")
_LOG_LINK = ("Poisson", "Tweedie", "LogLinQuantile")
_STARTS_AT_THE_AVERAGE = ("RMSE", "MAE", "Quantile", "MAPE")
_ROUNDS = ("iterations", "n_estimators", "num_boost_round", "num_trees")
_STOPPING = ("early_stopping_rounds", "od_type", "od_wait", "od_pval", "best_model_min_trees")
_LOGGING = ("verbose", "verbose_eval", "silent", "logging_level", "metric_period")


class CatBoost(Booster):
    offset_name = "a baseline"

    def __init__(self, fitted: Any) -> None:
        super().__init__(fitted)
        if not fitted.is_fitted():
            raise not_fitted(self.name)

    @staticmethod
    def accepts(model: Any) -> bool:
        return comes_from(model, "catboost", "CatBoost")

    @cached_property
    def _settings(self) -> Any:
        """As training resolved them. A sum of models has none."""
        return json.loads(self.fitted.get_metadata().get("params", "{}"))

    @property
    def objective_name(self) -> str:
        return str(self._settings.get("loss_function", {}).get("type", ""))

    @property
    def objective(self) -> Objective | None:
        settings = self._settings.get("loss_function", {}).get("params", {})
        return objective_named(
            self.objective_name,
            power=settings.get("variance_power"),
            quantile=settings.get("alpha"),
        )

    @property
    def _unjudged(self) -> Unjudged | None:
        if self.objective_name.startswith(_RANKING):
            return "ranking"
        return "survival" if self.objective_name in _SURVIVAL else None

    def _lacks_its_start(self, target: "pd.Series[Any]") -> bool:
        """A baseline turns off the start from the average, which these losses have by default."""
        return (
            self.objective_name in _STARTS_AT_THE_AVERAGE
            and self._settings.get("boosting_options", {}).get("boost_from_average") is False
            and "boost_from_average" not in self._settings.get("flat_params", {})
            and self._settings.get("task_type") == "CPU"
            and not self.fitted.get_scale_and_bias()[1]
        )

    @property
    def task(self) -> TaskName:
        return "classification" if self.classes else "regression"

    @property
    def feature_names(self) -> Sequence[Any] | None:
        names: Sequence[Any] | None = self.fitted.feature_names_
        return names

    def built_in_importance(self, table: Table) -> Floats:
        importances: Floats = self.fitted.get_feature_importance(type="PredictionValuesChange")
        return importances

    def _predict(self, features: Any) -> Prediction:
        if self.classes:
            chances = self.fitted.predict(features, prediction_type="Probability")
            labels = self.fitted.predict(features, prediction_type="Class")
            return Prediction(labels, as_probabilities(chances))
        scale = "Exponent" if self.objective_name in _LOG_LINK else "RawFormulaVal"
        output = self.fitted.predict(features, prediction_type=scale)
        # Beside the mean, it gives the log of the spread.
        return Prediction(output[:, 0] if self.objective_name == "RMSEWithUncertainty" else output)

    def seen_in(self, features: Any, outcomes: Floats) -> Seen | None:
        """Not with several outputs, nor with categories, which it encodes otherwise in a fit."""
        if len(self.classes or ()) > 2 or self.objective_name.startswith(
            ("Multi", "RMSEWithUncertainty")
        ):
            return None
        fitted = self.fitted
        weights = fitted.get_leaf_weights()
        is_encoded = (
            fitted.get_cat_feature_indices()
            or fitted.get_text_feature_indices()
            or fitted.get_embedding_feature_indices()
        )
        if (
            is_encoded
            or not len(weights)
            or (weights % 1).any()
            or self._settings.get("data_processing_options", {}).get("class_weights")
        ):
            return None
        counts = np.split(weights, np.cumsum(fitted.get_tree_leaf_counts())[:-1])
        trees = [
            Leaves(fitted.calc_leaf_indexes(features, at, at + 1)[:, 0].astype(np.intp), counts[at])
            for at in trees_to_read(len(counts), len(counts[0]))
        ]
        if self.objective_name == "RMSE" and not self._settings["flat_params"].get(
            "monotone_constraints"
        ):
            values = fitted.get_leaf_values()[: len(counts[0])]
            trees[0] = replace(trees[0], terms=[values * counts[0], values])
        return seen_by_trees(trees, outcomes)

    @property
    def stopped_early(self) -> bool:
        return self.fitted.get_best_iteration() is not None

    def unfitted(self, inputs: CopyInputs) -> Any:
        fitted = self.fitted
        options = self.fitted.get_params()
        replaced = [*_LOGGING, *_STOPPING, "use_best_model"]
        changes = {"logging_level": "Silent", "allow_writing_files": False}
        if self.stopped_early:
            # The default learning rate follows from the rounds, so it is pinned with them.
            replaced += [*_ROUNDS, "eta"]
            changes["iterations"] = fitted.tree_count_
            changes["learning_rate"] = fitted.learning_rate_
        if inputs.replaces_seed:
            replaced.append("random_state")
            changes["random_seed"] = inputs.seed
        for kind in ("cat", "text", "embedding"):
            if places := getattr(fitted, f"get_{kind}_feature_indices")():
                changes[f"{kind}_features"] = places
        options = {name: value for name, value in options.items() if name not in replaced} | changes
        is_native = type(fitted).__name__ == "CatBoost"
        return type(fitted)(options) if is_native else type(fitted)(**options)
