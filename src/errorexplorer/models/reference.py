"""Flexible models of our own, as a yardstick for what the features can explain."""

import copy
from dataclasses import dataclass
from typing import Literal

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer._utils.quantiles import quantile

_MOST_ROWS = 100_000
# Boosting is judged after each of these, and stops at the first that is worse than an earlier one.
_ROUNDS = (3, 10, 20, 40, 80, 150, 300)
_FEWEST_ROUNDS = 10
_HELD_BACK = 0.2


@dataclass(frozen=True, eq=False)
class CodedFeatures:
    matrix: Array
    """Rows by columns, as small whole numbers; NaN where a number is missing."""
    is_level: list[bool]
    weights: Floats | None
    seed: int


@dataclass(frozen=True, eq=False)
class Problem:
    """What a reference regressor is to learn."""

    target: Floats
    weights: Floats | None
    loss: Literal["squared_error", "poisson", "quantile"] = "squared_error"
    quantile: float | None = None

    def weights_of(self, rows: Positions) -> Floats:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows] + 1e-12

    def best_constant(self, rows: Positions) -> float:
        if self.quantile is not None:
            return quantile(self.target[rows], self.weights_of(rows), self.quantile)
        return float(np.average(self.target[rows], weights=self.weights_of(rows)))

    def total_loss(self, rows: Positions, predicted: Floats) -> float:
        """Up to a constant."""
        residual = self.target[rows] - predicted
        if self.quantile is not None:
            losses = residual * (self.quantile - (residual < 0))
        elif self.loss == "poisson":
            losses = predicted - self.target[rows] * np.log(np.maximum(predicted, 1e-300))
        else:
            losses = residual**2
        return float(self.weights_of(rows) @ losses)


class Regressor:
    """Boosted for as many rounds as help on the rows held back, which may be none."""

    def __init__(self, features: CodedFeatures, problem: Problem, rows: Positions) -> None:
        from sklearn.ensemble import HistGradientBoostingRegressor

        rows = rows[:_MOST_ROWS]
        held, fit = np.split(rows, [max(round(_HELD_BACK * len(rows)), 1)])
        model = HistGradientBoostingRegressor(
            loss=problem.loss,
            quantile=problem.quantile,
            early_stopping=False,
            warm_start=True,
            categorical_features=features.is_level,
            random_state=features.seed,
            min_samples_leaf=int(np.clip(len(fit) // 20, 3, 20)),
            max_leaf_nodes=15,
        )
        # With no round at all, the best constant.
        self._constant = problem.best_constant(fit)
        self._model = None
        if problem.loss == "poisson" and not self._constant:
            return
        least = problem.total_loss(held, self.predict(features.matrix[held]))
        matrix = features.matrix[fit]
        weights = None if problem.weights is None else problem.weights[fit]
        for rounds in _ROUNDS:
            model.set_params(max_iter=rounds)
            model.fit(matrix, problem.target[fit], weights)
            left = problem.total_loss(held, model.predict(features.matrix[held]))
            if left < least:
                self._model = copy.deepcopy(model)
                least = left
            elif rounds >= _FEWEST_ROUNDS:
                break

    def predict(self, matrix: Array) -> Floats:
        if self._model is None:
            return np.full(len(matrix), self._constant)
        return np.asarray(self._model.predict(matrix))


def class_probabilities(
    features: CodedFeatures, codes: Positions, classes: int, fit: Positions, judge: Positions
) -> Floats:
    """For the rows `judge`, a column for each class."""
    from sklearn.ensemble import ExtraTreesClassifier

    # A forest's cost hardly grows with the number of classes, as boosting's does.
    model = ExtraTreesClassifier(
        60, min_samples_leaf=3, max_features=0.6, random_state=features.seed
    )
    fit = fit[: _MOST_ROWS // 4]
    weights = None if features.weights is None else features.weights[fit]
    model.fit(np.nan_to_num(features.matrix[fit], nan=-1), codes[fit], weights)
    chances = np.zeros((len(judge), classes))
    chances[:, model.classes_] = model.predict_proba(np.nan_to_num(features.matrix[judge], nan=-1))
    return chances
