"""A flexible model of our own, as a yardstick for what the features can explain."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer._utils.parallel import edges_reached, parallel_map
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Levels, Numbers
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.explain.ranking import rank_columns
from errorexplorer.engine.metrics.curves import labels_of
from errorexplorer.record.record import Record

_MOST_COLUMNS, _MOST_LEVELS = 200, 200
_MOST_ROWS = 100_000
# Boosting is judged after each of these, and stops at the first that is worse than an earlier one.
_ROUNDS, _FEWEST_ROUNDS = (3, 10, 20, 40, 80, 150, 300), 10
# As fine as boosting cuts a column. Given no more values, it spends no time on cutting.
_QUANTILES, _ROWS_FOR_QUANTILES = np.arange(1, 254) / 254, 50_000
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
        matrix = np.zeros((len(record), max(len(columns), 1)), dtype=np.float32, order="F")
        for at, codes in enumerate(parallel_map(_coded, columns, len(record))):
            matrix[:, at] = codes
            if isinstance(values := columns[at].values, Numbers) and values.has_missing:
                matrix[values.missing, at] = np.nan
        return cls(columns, matrix)

    @property
    def is_level(self) -> list[bool]:
        return [isinstance(each.values, Levels) for each in self.columns] or [False]


def _coded(column: Column) -> Array:
    values = column.values
    if isinstance(values, Levels):
        return bin_column(column, _MOST_LEVELS).codes
    present = values.present()
    ordered = np.sort(present[:: len(present) // _ROWS_FOR_QUANTILES + 1])
    edges = np.unique(ordered)[1:]
    if len(edges) > len(_QUANTILES):
        edges = np.unique(ordered[(_QUANTILES * len(ordered)).astype(np.intp)])
    return edges_reached(values.data, edges)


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
        model = HistGradientBoostingRegressor(
            early_stopping=False, warm_start=True, **_options(record, features, len(fit))
        )
        # With no round at all, the best constant.
        self._constant = float(np.average(target[fit], weights=weights[fit] + 1e-12))
        self._model, least = None, weights[held] @ (target[held] - self._constant) ** 2
        given = features.matrix[fit], target[fit]
        for rounds in _ROUNDS:
            model.set_params(max_iter=rounds)
            model.fit(*given, None if record.errors.weights is None else weights[fit])
            left = weights[held] @ (target[held] - model.predict(features.matrix[held])) ** 2
            if left < least:
                self._model, least = copy.deepcopy(model), left
            elif rounds >= _FEWEST_ROUNDS:
                break

    def predict(self, matrix: Array) -> Floats:
        if self._model is None:
            return np.full(len(matrix), self._constant)
        return np.asarray(self._model.predict(matrix))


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
    fit = fit[: _MOST_ROWS // 4]
    fitted, judged = (np.nan_to_num(features.matrix[each], nan=-1) for each in (fit, judge))
    weights = record.errors.weights
    model.fit(fitted, labels.actual[fit], None if weights is None else weights[fit])
    chances = np.zeros((len(judge), len(labels.classes)))
    chances[:, model.classes_] = model.predict_proba(judged)
    return chances
