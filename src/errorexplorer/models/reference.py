"""Flexible models of our own, as a yardstick for what the features can explain."""

import copy
from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Positions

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


class Regressor:
    """Boosted for as many rounds as help on the rows held back, which may be none."""

    def __init__(self, features: CodedFeatures, target: Floats, rows: Positions) -> None:
        from sklearn.ensemble import HistGradientBoostingRegressor

        rows = rows[:_MOST_ROWS]
        held, fit = np.split(rows, [max(round(_HELD_BACK * len(rows)), 1)])
        weights = np.ones(len(target)) if features.weights is None else features.weights
        model = HistGradientBoostingRegressor(
            early_stopping=False,
            warm_start=True,
            categorical_features=features.is_level,
            random_state=features.seed,
            min_samples_leaf=int(np.clip(len(fit) // 20, 3, 20)),
            max_leaf_nodes=15,
        )
        # With no round at all, the best constant.
        self._constant = float(np.average(target[fit], weights=weights[fit] + 1e-12))
        self._model = None
        least = weights[held] @ (target[held] - self._constant) ** 2
        matrix = features.matrix[fit]
        for rounds in _ROUNDS:
            model.set_params(max_iter=rounds)
            model.fit(matrix, target[fit], None if features.weights is None else weights[fit])
            left = weights[held] @ (target[held] - model.predict(features.matrix[held])) ** 2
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
