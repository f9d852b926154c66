"""A flexible model of our own, as a yardstick for what the features can explain."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from errorexplorer.arrays import Array, Floats, Positions
from errorexplorer.engine.binning import bin_column
from errorexplorer.engine.curves import labels_of
from errorexplorer.engine.ranking import rank_columns
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.record import Record
from errorexplorer.inputs.values import Levels

_MOST_COLUMNS, _MOST_LEVELS = 200, 200
_MOST_ROWS = 100_000
_ROUNDS, _PATIENCE = 300, 12
_HELD_BACK = 0.2


@dataclass(frozen=True, eq=False)
class Features:
    columns: list[Column]
    matrix: Array

    @classmethod
    def of(cls, record: Record, *more: Column) -> "Features":
        """The model's own columns, since `extra` ones are not there to learn from."""
        usable = set(record.explanatory)
        columns = [
            each
            for each in rank_columns(record).columns
            if each in usable and each.role == "feature"
        ]
        columns = [*columns[:_MOST_COLUMNS], *more]
        matrix = np.zeros((len(record), max(len(columns), 1)), dtype=np.float32)
        for at, column in enumerate(columns):
            values = column.values
            if isinstance(values, Levels):
                matrix[:, at] = bin_column(column, _MOST_LEVELS).codes
            else:
                # From 0 to 1, so that dates keep their detail as float32.
                low, high = map(float, values.extent)
                matrix[:, at] = ((values.as_floats() - low) / (high - low or 1)).clip(-1, 2)
        return cls(columns, matrix)

    @property
    def is_level(self) -> list[bool]:
        return [isinstance(each.values, Levels) for each in self.columns] or [False]


def _options(record: Record, features: Features, rows: int) -> dict[str, Any]:
    return {
        "categorical_features": features.is_level,
        "random_state": record.random_state,
        "min_samples_leaf": int(np.clip(rows // 20, 3, 20)),
        "max_leaf_nodes": 15,
    }


class Regressor:
    """Boosted for as many rounds as help on the rows held back, which may be none."""

    def __init__(self, record: Record, features: Features, target: Floats, rows: Positions) -> None:
        from sklearn.ensemble import HistGradientBoostingRegressor

        held, fit = np.split(
            rows[:_MOST_ROWS], [max(round(_HELD_BACK * min(len(rows), _MOST_ROWS)), 1)]
        )
        weights = np.ones(len(record)) if record.errors.weights is None else record.errors.weights
        self._model = HistGradientBoostingRegressor(
            early_stopping=False, warm_start=True, **_options(record, features, len(fit))
        )
        # Round 0 is the best constant.
        self._constant = float(np.average(target[fit], weights=weights[fit] + 1e-12))
        scores = [float(weights[held] @ (target[held] - self._constant) ** 2)]
        while len(scores) <= _ROUNDS and len(scores) - int(np.argmin(scores)) <= _PATIENCE:
            self._model.set_params(max_iter=2 * len(scores) + _PATIENCE)
            self._model.fit(
                features.matrix[fit],
                target[fit],
                None if record.errors.weights is None else weights[fit],
            )
            stages = self._model.staged_predict(features.matrix[held])
            scores[1:] = [float(weights[held] @ (target[held] - each) ** 2) for each in stages]
        self._rounds = int(np.argmin(scores))

    def predict(self, matrix: Array) -> Floats:
        if not self._rounds:
            return np.full(len(matrix), self._constant)
        return np.asarray(next(islice(self._model.staged_predict(matrix), self._rounds - 1, None)))


def class_probabilities(
    record: Record, features: Features, fit: Positions, judge: Positions
) -> Floats:
    """A column for each of the record's classes."""
    from sklearn.ensemble import ExtraTreesClassifier

    labels = labels_of(record.errors)
    # A forest's cost hardly grows with the number of classes, as boosting's does.
    model = ExtraTreesClassifier(
        60, min_samples_leaf=3, max_features=0.6, random_state=record.random_state
    )
    matrix, fit = np.nan_to_num(features.matrix, nan=-2), fit[: _MOST_ROWS // 4]
    model.fit(matrix[fit], labels.actual[fit])
    chances = np.zeros((len(judge), len(labels.classes)))
    chances[:, model.classes_] = model.predict_proba(matrix[judge])
    return chances
