"""An unfitted copy of a scikit-learn estimator, and what its `fit` must be told."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from errorexplorer.models.base import CopyInputs, comes_from, limit_threads
from errorexplorer.models.boosters import BOOSTERS, booster_of

_AUTOML = ("flaml", "autosklearn", "tpot", "supervised")


def parts_of(estimator: Any) -> list[Any]:
    """The estimator, and every value among its parameters, at any depth."""
    if not hasattr(estimator, "get_params"):
        return [estimator]
    return [estimator, *estimator.get_params().values()]


def is_fitted(estimator: Any) -> bool:
    if steps := getattr(estimator, "steps", None):
        return is_fitted(steps[-1][1])
    for question in ("__sklearn_is_fitted__", "is_fitted"):
        if callable(answer := getattr(estimator, question, None)):
            return bool(answer())
    return any(
        name.endswith("_") and not name.startswith("__")
        for name in getattr(estimator, "__dict__", ())
    )


def unfitted_copy(fitted: Any, inputs: CopyInputs) -> tuple[Any, dict[str, Any]]:
    """The copy, and the keywords for its `fit`."""
    # A clone of a frozen estimator is the same object, and fitting it does nothing.
    source = fitted.estimator if _is_frozen(fitted) else fitted
    if any(_is_frozen(part) and hasattr(part, "predict") for part in parts_of(source)):
        raise TypeError(
            "The model is frozen inside its wrapper, so a copy would learn nothing. Pass it "
            "unfrozen."
        )
    if any(comes_from(part, package) for part in parts_of(source) for package in _AUTOML):
        raise TypeError(
            "An AutoML search is told its task and its budget in fit, so a copy would not be the "
            "same model. Pass the estimator that it chose."
        )
    copy, options = _copy(source, inputs)
    for part in parts_of(copy):
        _seed(part, inputs)
        limit_threads(part, inputs.threads)
        if _lists_rows(getattr(part, "cv", None)):
            raise TypeError(
                f"The cv of {type(part).__name__} lists rows by position, so it has no meaning on "
                "other rows. Give it a splitter, such as KFold or GroupKFold."
            )
    return copy, options


def _copy(fitted: Any, inputs: CopyInputs) -> tuple[Any, dict[str, Any]]:
    from sklearn.base import clone

    if is_fitted(fitted) and (booster := booster_of(fitted)):
        return booster.unfitted(inputs), _weights(inputs) | booster.fit_options
    if hasattr(fitted, "steps"):
        name, last = fitted.steps[-1]
        inner, options = _copy(last, inputs)
        earlier = [(label, clone(step, safe=False)) for label, step in fitted.steps[:-1]]
        copy = type(fitted)(**fitted.get_params(deep=False) | {"steps": [*earlier, (name, inner)]})
        prefix = "" if _routes_metadata() else f"{name}__"
        return copy, {prefix + key: value for key, value in options.items()}
    if hasattr(fitted, "best_estimator_"):
        best, options = _copy(fitted.best_estimator_, inputs)
        if not _can_search_again(fitted, inputs):
            return best, options
        return clone(fitted), options | _groups(fitted, inputs)
    if hasattr(fitted, "regressor_"):
        inner, options = _copy(fitted.regressor_, inputs)
        return clone(fitted).set_params(regressor=inner), options
    # These two hand their keywords on, so a pipeline inside needs its step's name before them.
    inside = None
    if comes_from(fitted, "sklearn", "BaseSearchCV"):
        inside = fitted.estimator
    elif comes_from(fitted, "sklearn", "TransformedTargetRegressor"):
        inside = fitted.regressor
    options = _copy(inside, inputs)[1] if hasattr(inside, "steps") else _weights(inputs)
    return clone(fitted), options | _groups(fitted, inputs)


def _can_search_again(search: Any, inputs: CopyInputs) -> bool:
    """Where it cannot, the copy keeps the parameters that the search chose."""
    if _lists_rows(search.cv) or (needs_groups(search.cv) and inputs.groups is None):
        return False
    if not (inputs.is_for_a_fold or isinstance(getattr(search, "random_state", 0), int)):
        # It would draw other candidates.
        return False
    boosters = map(booster_of, _fitted_steps(search.best_estimator_))
    return not any(booster and booster.stopped_early for booster in boosters)


def _fitted_steps(fitted: Any) -> Iterator[Any]:
    yield fitted
    if hasattr(fitted, "steps"):
        yield from _fitted_steps(fitted.steps[-1][1])


def _weights(inputs: CopyInputs) -> dict[str, Any]:
    return {} if inputs.weights is None else {"sample_weight": inputs.weights[inputs.rows]}


def _groups(estimator: Any, inputs: CopyInputs) -> dict[str, Any]:
    if inputs.groups is None or not needs_groups(getattr(estimator, "cv", None)):
        return {}
    return {"groups": inputs.groups.iloc[inputs.rows].to_numpy()}


def needs_groups(splitter: Any) -> bool:
    return comes_from(splitter, "sklearn", "GroupsConsumerMixin")


def _lists_rows(splitter: Any) -> bool:
    is_listed = hasattr(splitter, "__iter__") and not isinstance(splitter, str)
    return is_listed or comes_from(splitter, "sklearn", "PredefinedSplit")


def _is_frozen(estimator: Any) -> bool:
    return type(estimator).__name__ == "FrozenEstimator"


def _routes_metadata() -> bool:
    from sklearn import get_config

    return bool(get_config()["enable_metadata_routing"])


def is_seeded(fitted: Any) -> bool:
    source = fitted.estimator if _is_frozen(fitted) else fitted
    return all(
        isinstance(part.random_state, Integral) for part in parts_of(source) if _takes_a_seed(part)
    )


def _takes_a_seed(part: Any) -> bool:
    """Of an estimator or a splitter. A booster with no seed has a fixed one."""
    if any(family.accepts(part) for family in BOOSTERS) or _is_frozen(part):
        return False
    is_fixed_splitter = hasattr(part, "split") and not getattr(part, "shuffle", True)
    return "random_state" in getattr(part, "__dict__", ()) and not is_fixed_splitter


def _seed(part: Any, inputs: CopyInputs) -> None:
    if _takes_a_seed(part) and (part.random_state is None or inputs.replaces_seed):
        part.random_state = inputs.seed
