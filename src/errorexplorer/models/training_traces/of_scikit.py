"""The traces in scikit-learn's trees, forests, boosting, neighbours and kernel models."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats
from errorexplorer.models.base import comes_from
from errorexplorer.models.training_traces.leaves import Leaves, seen_by_trees, trees_to_read
from errorexplorer.models.training_traces.verdict import ALL_SEEN, NOT_SEEN, Seen, seen_by_matches

_AVERAGES = ("squared_error", "friedman_mse", "poisson", "gini", "entropy", "log_loss")
_FEWEST_STORED = 10
_SMALL_TABLE = 1_000
_TREES_OF_A_SMALL_TABLE = 10


def leaves_traces(estimator: Any) -> bool:
    stored = ("tree_", "_predictors", "_fit_X", "support_vectors_")
    is_ensemble = comes_from(estimator, "sklearn", "BaseForest") or comes_from(
        estimator, "sklearn", "BaseGradientBoosting"
    )
    return is_ensemble or any(hasattr(estimator, name) for name in stored)


def seen_by_scikit(estimator: Any, features: Any, outcomes: Floats) -> Seen | None:
    """`outcomes` are numbers, or the places of the labels among the estimator's classes."""
    if hasattr(estimator, "_fit_X"):
        return _by_neighbours(estimator, features, outcomes)
    if hasattr(estimator, "support_vectors_"):
        return _by_support_vectors(estimator, features)
    if hasattr(estimator, "_predictors"):
        return _by_histogram_boosting(estimator, features, outcomes)
    matrix = (
        features.tocsr().astype(np.float32)
        if hasattr(features, "tocsr")
        else np.asarray(features, np.float32)
    )
    if comes_from(estimator, "sklearn", "BaseGradientBoosting"):
        return _by_boosting(estimator, matrix, outcomes)
    return _by_forest(estimator, matrix, outcomes)


def _last_or_amount(estimator: Any, outcomes: Floats, place: int = -1) -> Floats:
    """For a classifier, whether each row is of one class."""
    classes = getattr(estimator, "classes_", None)
    return outcomes if classes is None else (outcomes == place % len(classes)).astype(np.float64)


def _members_to_read(members: Sequence[Any], rows: int) -> Sequence[int]:
    if rows < _SMALL_TABLE:
        # Each tree then says little, and costs little.
        return range(min(len(members), _TREES_OF_A_SMALL_TABLE))
    return trees_to_read(len(members), members[0].tree_.n_leaves)


def _by_forest(forest: Any, matrix: Any, outcomes: Floats) -> Seen | None:
    members = getattr(forest, "estimators_", [forest])
    is_bootstrapped = getattr(forest, "bootstrap", False)
    rows = len(outcomes)
    trees = []
    for at in _members_to_read(members, len(outcomes)):
        tree = members[at].tree_
        is_leaf = tree.children_left < 0
        values = tree.value[:, 0, -1]
        weights = tree.weighted_n_node_samples * is_leaf
        reached = tree.apply(matrix)
        draws = None
        if is_bootstrapped:
            drawn = np.random.RandomState(members[at].random_state).randint(0, rows, rows)
            draws = np.bincount(drawn, minlength=rows)
        is_unweighted = np.array_equal(np.bincount(reached, draws, len(weights)), weights)
        is_average = forest.criterion in _AVERAGES and is_unweighted
        is_free = getattr(forest, "monotonic_cst", None) is None
        trees.append(
            Leaves(
                reached,
                tree.n_node_samples * is_leaf,
                [values * weights] if is_average and is_free else [],
                values if is_free else None,
                draws,
            )
        )
    grown_on = np.mean([tree.counts.sum() for tree in trees])
    sampled = grown_on / getattr(
        forest, "_n_samples", grown_on / (1 - 1 / math.e) if is_bootstrapped else grown_on
    )
    return seen_by_trees(trees, _last_or_amount(forest, outcomes), min(sampled, 1))


def _by_boosting(model: Any, matrix: Any, outcomes: Floats) -> Seen | None:
    stages = model.estimators_[:, -1]
    trees = []
    for at in trees_to_read(len(stages), stages[0].tree_.n_leaves):
        tree = stages[at].tree_
        counts = tree.n_node_samples * (tree.children_left < 0)
        is_plain = at == 0 and model.loss in _AVERAGES and model.init is None
        is_unweighted = np.array_equal(tree.n_node_samples, tree.weighted_n_node_samples)
        terms = [tree.value[:, 0, 0] * counts] if is_plain and is_unweighted else []
        trees.append(Leaves(tree.apply(matrix), counts, terms))
    held_back = 0 if model.n_iter_no_change is None else model.validation_fraction
    return seen_by_trees(trees, _last_or_amount(model, outcomes), model.subsample * (1 - held_back))


def _by_histogram_boosting(model: Any, features: Any, outcomes: Floats) -> Seen | None:
    """It has no `apply`, so a copy predicts with trees whose values are their leaves' numbers."""
    stages = [stage[-1] for stage in model._predictors]
    chosen = [stages[at] for at in trees_to_read(len(stages), stages[0].get_n_leaf_nodes())]
    numbered = copy.deepcopy(chosen)
    for tree in numbered:
        tree.nodes["value"] = np.arange(len(tree.nodes))
    reader = copy.copy(model)
    reader._predictors = [numbered]
    reader.n_trees_per_iteration_ = len(chosen)
    reader._baseline_prediction = np.zeros((1, len(chosen)))
    trees = [
        Leaves(reached, tree.nodes["count"] * tree.nodes["is_leaf"].astype(np.float64))
        for tree, reached in zip(
            chosen, reader._raw_predict(features).T.astype(np.intp), strict=True
        )
    ]
    first = trees[0]
    is_weighted = getattr(model, "_fitted_with_sw", False) or getattr(model, "class_weight", None)
    if model.loss in _AVERAGES and not is_weighted and model.monotonic_cst is None:
        values = chosen[0].nodes["value"] * chosen[0].nodes["is_leaf"]
        trees[0] = replace(first, terms=[values * first.counts, values])
    held_back = (model.validation_fraction or 0) if model.do_early_stopping_ else 0
    sampled = (
        1 - held_back if held_back < 1 else first.counts.sum() / (first.counts.sum() + held_back)
    )
    return seen_by_trees(trees, _last_or_amount(model, outcomes), sampled)


def _row_hashes(matrix: Any, *more: Array) -> Array:
    """Single precision, since a step's `transform` may round otherwise than its `fit_transform`."""
    if hasattr(matrix, "tocsr"):
        matrix = matrix @ np.random.default_rng(0).random((matrix.shape[1], 3))
    cells = np.column_stack([np.asarray(matrix, np.float64), *more]).round(9).astype(np.float32) + 0
    words = cells.view(np.uint32).astype(np.uint64)
    multipliers = np.random.default_rng(0).integers(2**63, size=words.shape[1], dtype=np.uint64)
    return np.asarray((words ^ (words >> np.uint64(16))) @ (2 * multipliers + 1))


def _by_neighbours(model: Any, features: Any, outcomes: Floats) -> Seen | None:
    if model.metric == "precomputed" or np.ndim(getattr(model, "_y", 0)) != 1:
        return None
    ours, stored = _row_hashes(features, outcomes), _row_hashes(model._fit_X, model._y)
    if len(ours) == len(stored) and np.array_equal(np.sort(ours), np.sort(stored)):
        return ALL_SEEN
    # Other rows match a stored row about as often as the stored rows match each other.
    by_chance = float(pd.Series(stored).duplicated(keep=False).mean())
    return seen_by_matches(float(pd.Series(ours).isin(stored).mean()), by_chance)


def _by_support_vectors(model: Any, features: Any) -> Seen | None:
    vectors = model.support_vectors_
    if (
        model.kernel == "precomputed"
        or callable(model.kernel)
        or hasattr(vectors, "tocsr") != hasattr(features, "tocsr")
    ):
        return None
    stored, ours = _row_hashes(vectors), _row_hashes(features)
    if len(np.unique(stored)) < max(_FEWEST_STORED, 0.9 * len(stored)):
        return None
    is_found = np.isin(stored, ours)
    if is_found.mean() > 0.99:
        return Seen(min(model.shape_fit_[0] / len(ours), 1), has_outcomes=False)
    return None if is_found.mean() > 0.1 else NOT_SEEN
