"""scikit-learn's estimators, pipelines, searches and wrappers, and whatever follows its API."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats, Positions, as_dense
from errorexplorer.data.tables import Table, as_table
from errorexplorer.models.base import CopyInputs, Model, TaskName, comes_from, importances_of
from errorexplorer.models.boosters import Booster, booster_of
from errorexplorer.models.cloning import is_seeded, parts_of, unfitted_copy
from errorexplorer.models.linear import Design, Linear
from errorexplorer.models.objective import SQUARED_ERROR, Objective, objective_named
from errorexplorer.models.training_traces.of_scikit import leaves_traces, seen_by_scikit
from errorexplorer.models.training_traces.verdict import Seen

_LEAST_SQUARES = ("LinearRegression", "Ridge", "RidgeCV")
_ROWS_FOR_SPREAD = 5_000
# A single tree with leaves this large errs on other rows much as on its own.
_ROWS_OF_A_STEADY_LEAF = 100
_ROWS_THAT_SHOW_A_FOLD = 1_000
_DIRECT_SOLVERS = ("cholesky", "svd")


def estimator_type(model: Any) -> str | None:
    from sklearn.utils import get_tags

    # Libraries that predate tags say it in an attribute.
    kind: str | None = get_tags(model).estimator_type or getattr(model, "_estimator_type", None)
    return kind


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


def _members_of(final: Any) -> list[Any]:
    """The fitted estimators of a vote or a stack, or the first of a calibrator's."""
    if calibrated := getattr(final, "calibrated_classifiers_", None):
        return [calibrated[0].estimator]
    return list(final.estimators_) if hasattr(final, "named_estimators_") else []


def _across_folds(seen: Seen, folds: int, rows: int) -> Seen | None:
    """From one of a calibrator's copies, which has seen all folds but one."""
    if abs(seen.share - 1 + 1 / folds) < 0.01:
        return Seen(1, seen.has_outcomes)
    return seen if seen.share or rows >= _ROWS_THAT_SHOW_A_FOLD else None


def _first_reader(model: Any) -> Any:
    """The fitted part that is handed the raw table."""
    steps, final = _unwrapped(model)
    if steps:
        return _first_reader(steps[0])
    if calibrated := getattr(final, "calibrated_classifiers_", None):
        return _first_reader(calibrated[0].estimator)
    if hasattr(final, "named_estimators_"):
        return _first_reader(final.estimators_[0])
    return _first_reader(final.regressor_) if hasattr(final, "regressor_") else final


class Estimator(Model):
    def __init__(self, fitted: Any) -> None:
        super().__init__(fitted)
        self._steps, self._final = _unwrapped(fitted)
        self.checks_names = not comes_from(_first_reader(fitted), "lightgbm")

    @staticmethod
    def accepts(model: Any) -> bool:
        return comes_from(model, "sklearn", "BaseEstimator") and hasattr(model, "predict")

    @property
    def name(self) -> str:
        return type(self._final).__name__

    @property
    def task(self) -> TaskName | None:
        kind = estimator_type(self.fitted)
        if kind in ("clusterer", "density_estimator", "DensityEstimator"):
            raise TypeError(f"{self.name} predicts no target. Pass a regressor or a classifier.")
        if kind == "regressor":
            return "regression"
        return "classification" if kind == "classifier" else super().task

    @property
    def objective(self) -> Objective | None:
        return _objective_of(self._final) if self.task == "regression" and self._is_fitted else None

    @property
    def feature_names(self) -> Sequence[Any] | None:
        """A wrapper may not pass on those of the booster inside it."""
        booster = booster_of(_first_reader(self.fitted)) if self._is_fitted else None
        return booster.feature_names if booster else super().feature_names

    @property
    def _is_fitted(self) -> bool:
        return not hasattr(self._final, "__sklearn_is_fitted__") or bool(
            self._final.__sklearn_is_fitted__()
        )

    @property
    def _booster(self) -> Booster | None:
        inner = getattr(self._final, "regressor_", self._final)
        return booster_of(_unwrapped(inner)[1])

    @property
    def _gives_scores(self) -> bool:
        """Not where there is one for each pair of classes."""
        is_pairwise = getattr(self._final, "decision_function_shape", None) == "ovo"
        return super()._gives_scores and not (is_pairwise and len(self.classes or ()) > 2)

    def check_target(self, table: Table, target: "pd.Series[Any]") -> None:
        if booster := self._booster:
            booster.check_target(table, target)

    def _prepared(self, table: Table, rows: Positions | None = None) -> Any:
        features = self.features(table, rows)
        with self.configured():
            for step in self._steps:
                features = step.transform(features)
        return features

    def transformed(self, table: Table) -> Array | None:
        return as_dense(self._prepared(table)) if self._steps else None

    def built_in_importance(self, table: Table) -> Floats | None:
        if not hasattr(self._final, "coef_"):
            used = [table.frame.columns[at] for at in self.used_columns(table)]
            return importances_of(self._final, self._step_names() if self._steps else used)
        slopes = np.abs(np.atleast_2d(as_dense(self._final.coef_))).mean(axis=0)
        some = self._prepared(table, np.arange(min(len(table), _ROWS_FOR_SPREAD)))
        # A model that encodes its own categories has coefficients that no column matches.
        is_encoded = (
            isinstance(some, pd.DataFrame)
            and some.select_dtypes(["number", "bool"]).shape != some.shape
        )
        if is_encoded or np.shape(some)[1:] != slopes.shape:
            return None
        return np.asarray(slopes * np.nanstd(as_dense(some, np.float64), axis=0))

    def _design(self, table: Table, rows: Positions | None) -> Design:
        features = self._prepared(table, rows)
        matrix = (
            features.tocsr()
            if hasattr(features, "tocsr")
            else np.asarray(features, dtype=np.float64)
        )
        return Design(matrix, self._final.fit_intercept)

    @property
    def is_seeded(self) -> bool:
        return is_seeded(self.fitted)

    @property
    def is_ensemble(self) -> bool:
        final = _unwrapped(getattr(self._final, "regressor_", self._final))[1]
        return type(final).__module__.startswith(
            ("sklearn.ensemble", "lightgbm", "xgboost", "catboost")
        )

    @property
    def is_flexible(self) -> bool:
        final = _unwrapped(getattr(self._final, "regressor_", self._final))[1]
        if members := _members_of(final):
            return any(Estimator(member).is_flexible for member in members)
        if tree := getattr(final, "tree_", None):
            return bool(tree.n_node_samples[0] < _ROWS_OF_A_STEADY_LEAF * tree.n_leaves)
        booster = booster_of(final)
        return (
            booster.is_flexible
            if booster
            else not (hasattr(final, "coef_") or type(final).__name__.startswith("Dummy"))
        )

    def seen_among(self, table: Table, rows: Positions, outcomes: Floats) -> Seen | None:
        if self._has_target_encoder or self._resamples:
            return None
        final = self._final
        if hasattr(final, "regressor_"):
            inner = Estimator(final.regressor_)
            prepared = as_table(self._prepared(table, rows))
            return inner.seen_among(
                prepared, np.arange(len(rows)), _transformed(final.transformer_, outcomes)
            )
        if members := _members_of(final):
            prepared = as_table(self._prepared(table, rows))
            verdicts = (
                Estimator(member).seen_among(prepared, np.arange(len(rows)), outcomes)
                for member in members
            )
            seen = next(filter(None, verdicts), None)
            folds = len(getattr(final, "calibrated_classifiers_", ()))
            return _across_folds(seen, folds, len(rows)) if seen and folds > 1 else seen
        with self.configured():
            if booster := booster_of(final):
                return booster.seen_in(self._prepared(table, rows), outcomes)
            return (
                seen_by_scikit(final, self._prepared(table, rows), outcomes)
                if leaves_traces(final)
                else None
            )

    @property
    def _has_target_encoder(self) -> bool:
        """Its `transform` is not what it handed on while fitting."""
        return any(
            type(part).__name__ == "TargetEncoder"
            for step in self._steps
            for part in parts_of(step)
        )

    @property
    def _resamples(self) -> bool:
        return any(hasattr(step, "fit_resample") for _, step in getattr(self.fitted, "steps", ()))

    @property
    def can_be_copied(self) -> bool:
        return True

    @property
    def may_be_linear(self) -> bool:
        return self.name in (*_LEAST_SQUARES, "LogisticRegression")

    def linear(
        self, table: Table, rows: Positions, response: Floats, training: Table | None
    ) -> Linear | None:
        final = self._final
        kind = type(self._final).__name__
        is_logistic = kind == "LogisticRegression" and len(final.classes_) == 2
        if (
            self._has_target_encoder
            or not (kind in _LEAST_SQUARES or is_logistic)
            or getattr(final, "positive", False)
        ):
            return None
        strength = (
            _l2_strength(final)
            if is_logistic
            else np.ravel(getattr(final, "alpha_", getattr(final, "alpha", 0)))[0]
        )
        if strength is None:
            return None
        design = self._design(table, rows)
        slopes = np.ravel(final.coef_).astype(np.float64)
        intercept = float(np.ravel(final.intercept_)[0])
        scores = design.matrix @ slopes + intercept
        is_liblinear = getattr(final, "solver", None) == "liblinear"
        scaling = getattr(final, "intercept_scaling", "")
        on_intercept = is_liblinear * strength / (1 if isinstance(scaling, str) else scaling**2)
        shared: dict[str, Any] = {
            "penalty": np.r_[
                ([on_intercept] if design.adds_constant else []), np.full(len(slopes), strength)
            ]
            if strength
            else None,
            "coefficients": np.r_[([intercept] if design.adds_constant else []), slopes],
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

    def fit_copy(self, inputs: CopyInputs) -> Model:
        with self.configured():
            copy, options = unfitted_copy(self.fitted, inputs)
            copy.fit(self.features(inputs.table, inputs.rows), inputs.y, **options)
        return self.like(copy)

    def coefficients(self) -> pd.DataFrame | None:
        final = self._final
        slopes = getattr(final, "coef_", None) if comes_from(final, "sklearn") else None
        if slopes is None or np.size(slopes) != np.shape(slopes)[-1]:
            return None
        names = self._step_names()
        if names is None or len(names) != np.size(slopes):
            names = [f"x{at}" for at in range(np.size(slopes))]
        values = pd.Series(np.ravel(slopes), names)
        if getattr(final, "fit_intercept", False):
            values = pd.concat([pd.Series(np.ravel(final.intercept_), ["Intercept"]), values])
        return values.to_frame("value")

    def _step_names(self) -> list[str] | None:
        """Of the columns that the last step sees; None where an earlier one gives no names."""
        names = self.feature_names
        try:
            for step in self._steps:
                names = step.get_feature_names_out(names)
        except AttributeError:
            return None
        return None if names is None else list(map(str, names))


def _objective_of(final: Any) -> Objective | None:
    if booster := booster_of(final):
        return booster.objective
    if hasattr(final, "regressor_"):
        inner = _objective_of(_unwrapped(final.regressor_)[1])
        # A quantile survives the transform and its inverse. A mean does not.
        is_quantile = inner and inner.kind in ("absolute", "pinball")
        return (
            inner
            if is_quantile
            else Objective("squared", transform=partial(_transformed, final.transformer_))
        )
    if not comes_from(final, "sklearn", "RegressorMixin") or not type(final).__module__.startswith(
        "sklearn"
    ):
        return None
    name = type(final).__name__
    if name in ("BaggingRegressor", "StackingRegressor", "VotingRegressor"):
        last = getattr(final, "final_estimator_", None)
        parts = getattr(final, "estimators_", []) if last is None else [last]
        found = {_objective_of(_unwrapped(part)[1]) for part in parts}
        return found.pop() if len(found) == 1 else SQUARED_ERROR
    stated = (getattr(final, key, None) for key in ("loss", "criterion", "strategy"))
    word = next((word for word in stated if isinstance(word, str)), name.removesuffix("Regressor"))
    level = getattr(final, "quantile", getattr(final, "alpha", None))
    return (
        objective_named(word, power=getattr(final, "power", None), quantile=level) or SQUARED_ERROR
    )


def _transformed(transformer: Any, target: Floats) -> Array:
    with np.errstate(all="ignore"):
        return np.ravel(transformer.transform(target[:, None]))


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
