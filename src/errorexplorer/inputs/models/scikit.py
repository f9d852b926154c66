"""scikit-learn's estimators, pipelines, searches and wrappers, and whatever follows its API."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer.arrays import Array, Floats, Positions, as_dense
from errorexplorer.inputs.models.base import Model, Task, comes_from
from errorexplorer.inputs.models.linear import Design, Linear
from errorexplorer.inputs.tables import Table

_LEAST_SQUARES = ("LinearRegression", "Ridge", "RidgeCV")
_ROWS_FOR_SPREAD = 5_000
_DIRECT_SOLVERS = ("cholesky", "svd")


def given_names(names: Sequence[Any] | None) -> Sequence[Any] | None:
    """None for the names that boosters make up when they are fitted on an array."""
    if names is None or all(
        re.fullmatch(rf"(Column_|f)?{at}", str(name)) for at, name in enumerate(names)
    ):
        return None
    return names


def _unwrapped(model: Any) -> tuple[list[Any], Any]:
    """The steps that prepare the features, and the estimator at the end."""
    if steps := getattr(model, "steps", None):
        earlier, final = _unwrapped(steps[-1][1])
        return [step for _, step in steps[:-1] if hasattr(step, "transform")] + earlier, final
    if type(model).__name__ == "FrozenEstimator":
        return _unwrapped(model.estimator)
    if type(model).__name__ in ("FixedThresholdClassifier", "TunedThresholdClassifierCV"):
        return _unwrapped(getattr(model, "estimator_", model.estimator))
    if (best := getattr(model, "best_estimator_", None)) is not None:
        return _unwrapped(best)
    return [], model


def _parts(estimator: Any) -> list[Any]:
    return (
        [estimator, *estimator.get_params().values()]
        if hasattr(estimator, "get_params")
        else [estimator]
    )


class Estimator(Model):
    def __init__(self, fitted: Any) -> None:
        super().__init__(fitted)
        self._steps, self._final = _unwrapped(fitted)
        self.checks_names = not comes_from(fitted, "lightgbm")

    @staticmethod
    def accepts(model: Any) -> bool:
        return comes_from(model, "sklearn", "BaseEstimator") and hasattr(model, "predict")

    @property
    def name(self) -> str:
        return type(self._final).__name__

    @property
    def task(self) -> Task | None:
        from sklearn.utils import get_tags

        kind = get_tags(self.fitted).estimator_type
        if kind in ("clusterer", "density_estimator", "DensityEstimator"):
            raise TypeError(f"{self.name} predicts no target. Pass a regressor or a classifier.")
        return {"regressor": "regression", "classifier": "classification"}.get(kind, super().task)  # type: ignore[return-value]

    @property
    def feature_names(self) -> Sequence[Any] | None:
        names = super().feature_names
        return names if self.checks_names else given_names(names)

    def _prepared(self, table: Table, rows: Positions | None = None) -> Any:
        features = self.features(table, rows)
        for step in self._steps:
            features = step.transform(features)
        return features

    def transformed(self, table: Table) -> Array | None:
        return as_dense(self._prepared(table)) if self._steps else None

    def built_in_importance(self, table: Table) -> Floats | None:
        if (importances := getattr(self._final, "feature_importances_", None)) is not None:
            return np.asarray(importances, dtype=np.float64)
        if (slopes := getattr(self._final, "coef_", None)) is None:
            return None
        some = self._prepared(table, np.arange(min(len(table), _ROWS_FOR_SPREAD)))
        spread = as_dense(some, np.float64).std(axis=0)
        return np.asarray(np.abs(np.atleast_2d(slopes)).mean(axis=0) * spread)

    def _design(self, table: Table, rows: Positions | None) -> Design:
        features = self._prepared(table, rows)
        matrix = (
            features.tocsr()
            if hasattr(features, "tocsr")
            else np.asarray(features, dtype=np.float64)
        )
        return Design(matrix, self._final.fit_intercept)

    def linear(
        self, table: Table, rows: Positions, response: Floats, training: Table | None
    ) -> Linear | None:
        final, kind = self._final, type(self._final).__name__
        # A target encoder's `transform` is not the design that it handed on while fitting.
        is_encoded = any(
            type(part).__name__ == "TargetEncoder" for step in self._steps for part in _parts(step)
        )
        is_logistic = kind == "LogisticRegression" and len(final.classes_) == 2
        if (
            is_encoded
            or not (kind in _LEAST_SQUARES or is_logistic)
            or getattr(final, "positive", False)
        ):
            return None
        if (
            strength := _l2_strength(final)
            if is_logistic
            else np.ravel(getattr(final, "alpha_", getattr(final, "alpha", 0)))[0]
        ) is None:
            return None
        design = self._design(table, rows)
        slopes, intercept = (
            np.ravel(final.coef_).astype(np.float64),
            float(np.ravel(final.intercept_)[0]),
        )
        scores = design.matrix @ slopes + intercept
        is_liblinear = getattr(final, "solver", None) == "liblinear"
        scaling = getattr(final, "intercept_scaling", "")
        on_intercept = is_liblinear * strength / (1 if isinstance(scaling, str) else scaling**2)
        shared: dict[str, Any] = {
            "penalty": np.r_[[on_intercept] * design.adds_constant, np.full(len(slopes), strength)]
            if strength
            else None,
            "coefficients": np.r_[[intercept] * design.adds_constant, slopes],
        }
        if is_logistic:
            return _logistic(final, design, scores, response, shared)
        is_dense = isinstance(design.matrix, np.ndarray)
        return Linear(
            design,
            response - scores,
            training=None if training is None else self._design(training, None),
            is_iterative=not is_dense or getattr(final, "solver_", "svd") not in _DIRECT_SOLVERS,
            fitted_rank=final.rank_ + design.adds_constant if hasattr(final, "rank_") else None,
            assumes_normality=kind == "LinearRegression",
            **shared,
        )

    def fit_copy(
        self, table: Table, target: "pd.Series[Any]", rows: Positions, weights: Floats | None = None
    ) -> Model:
        from sklearn.base import clone

        # A clone of a frozen estimator is the same object, and fitting it does nothing.
        source = (
            self.fitted.estimator
            if type(self.fitted).__name__ == "FrozenEstimator"
            else self.fitted
        )
        if any(
            type(part).__name__ == "FrozenEstimator" and hasattr(part, "predict")
            for part in _parts(source)
        ):
            raise TypeError(
                f"{self.name} is frozen inside its wrapper, so a refit would change nothing. Pass "
                "it unfrozen."
            )
        last_step = f"{source.steps[-1][0]}__" if hasattr(source, "steps") else ""
        options = {} if weights is None else {f"{last_step}sample_weight": weights[rows]}
        return self.like(
            clone(source).fit(self.features(table, rows), target.to_numpy()[rows], **options)
        )

    def coefficients(self) -> pd.DataFrame | None:
        final = self._final
        slopes = getattr(final, "coef_", None) if comes_from(final, "sklearn") else None
        if slopes is None or np.size(slopes) != np.shape(slopes)[-1]:
            return None
        values = pd.Series(np.ravel(slopes), self._coefficient_names(np.size(slopes)))
        if getattr(final, "fit_intercept", False):
            values = pd.concat([pd.Series(np.ravel(final.intercept_), ["Intercept"]), values])
        return values.to_frame("value")

    def _coefficient_names(self, count: int) -> list[str]:
        names = self.feature_names
        for step in self._steps:
            names = (
                step.get_feature_names_out(names)
                if hasattr(step, "get_feature_names_out")
                else None
            )
        return (
            [f"x{at}" for at in range(count)]
            if names is None or len(names) != count
            else list(map(str, names))
        )


def _l2_strength(logistic: Any) -> float | None:
    """None where the penalty has an L1 part."""
    penalty = getattr(logistic, "penalty", "deprecated")
    # scikit-learn 1.10 writes 1 / C as alpha.
    strength: float = (
        logistic.alpha if isinstance(getattr(logistic, "C", ""), str) else 1 / logistic.C
    )
    if penalty is None or not strength:
        return 0.0
    is_l2 = penalty == "l2" or (penalty in ("deprecated", "elasticnet") and not logistic.l1_ratio)
    return strength if is_l2 else None


def _logistic(
    final: Any, design: Design, scores: Floats, response: Floats, shared: dict[str, Any]
) -> Linear:
    """`response` is 1 for the model's last class."""
    from scipy.special import expit
    from sklearn.utils.class_weight import compute_sample_weight

    prior = compute_sample_weight(final.class_weight, final.classes_[response.astype(int)])
    chance = expit(scores).clip(1e-15, 1 - 1e-15)
    variance = chance * (1 - chance)
    surprise = -2 * prior * np.log(np.where(response == 1, chance, 1 - chance))
    return Linear(
        Design(design.matrix, design.adds_constant, prior * variance),
        (response - chance) * np.sqrt(prior / variance),
        "bernoulli",
        np.sign(response - chance) * np.sqrt(surprise),
        has_dispersion=False,
        is_iterative=True,
        **shared,
    )
