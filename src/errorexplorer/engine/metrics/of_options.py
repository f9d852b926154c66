"""The metrics that follow from the options: loss, score, baseline and the user's own."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from errorexplorer.engine.aggregate.sums import Term, mean_of
from errorexplorer.engine.metrics.metric import Metric, quotient
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.losses import COST
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.score_pairs import against_baseline

# scikit-learn's names for a metric's second argument, where that is no label.
_WANTS_PROBABILITIES = ("y_score", "y_proba", "y_prob")


def loss_metric(errors: Errors) -> Metric:
    kind = errors.loss_kind
    return Metric(
        "loss",
        kind.mean_name,
        kind.help,
        "any",
        lambda errors: [Term(errors.loss)],
        is_share=kind.is_share,
    )


def _both_scores(errors: Errors) -> list[Term]:
    pair = against_baseline(errors)
    return [Term(pair.ours), Term(pair.theirs)]


def _mean_predicted(errors: Errors) -> list[Term]:
    return [Term(errors.predicted)] if errors.task.has_bias else []


def chosen_metrics(errors: Errors) -> Iterator[Metric]:
    yield Metric(
        "score",
        "Score",
        "The mean of the scoring rule that verdicts go by.",
        "any",
        lambda errors: [Term(errors.scores.values)],
    )
    yield Metric(
        "actual",
        "Actual",
        "The mean outcome.",
        "any",
        lambda errors: [Term(errors.actual)],
        is_listed=False,
        is_by_bin=True,
    )
    yield Metric(
        "predicted",
        "Predicted",
        "The mean prediction.",
        "any",
        _mean_predicted,
        is_listed=False,
        is_by_bin=True,
    )
    name = errors.baseline.name if errors.baseline else "the best constant"
    yield Metric(
        "skill",
        "Skill",
        f"How much better it scores than {name}. Below 0, it is worse.",
        "any",
        _both_scores,
        lambda ours, theirs: 1 - quotient(ours, theirs),
        is_share=True,
        is_by_bin=True,
    )
    if errors.loss_kind == COST:
        yield Metric(
            "total_cost",
            "Total cost",
            "What the mistakes in these rows cost.",
            "any",
            direct=lambda rows: mean_of(rows, rows.errors.loss) * rows.weight if rows.weight else 0,
        )
    for name, function in errors.own_metrics.items():
        yield Metric(
            own_key(name),
            name,
            "Your own metric.",
            "any",
            direct=partial(_own_value, function),
            listed_as=name,
        )


def own_key(name: str) -> str:
    """Apart from ours, which the engine goes on reading under their keys."""
    return f"own {name}"


def check_own_metrics(rows: Subset) -> None:
    for name, function in rows.errors.own_metrics.items():
        try:
            _call(function, rows)
        except Exception as error:
            raise ValueError(
                f"metrics[{name!r}] must take (y_true, y_pred) and give one number. It raised "
                f"{type(error).__name__}: {error}"
            ) from error


def _own_value(function: Callable[..., float], rows: Subset) -> float:
    """It need not be defined on every selection, such as one of a single class."""
    with suppress(ValueError, ArithmeticError, IndexError):
        return _call(function, rows)
    return math.nan


def _call(function: Callable[..., float], rows: Subset) -> float:
    record = rows.record
    actual, predicted = (
        np.array(record.task.exported(record.derived[key], rows.positions))
        for key in ("actual", "predicted")
    )
    parameters = _parameters(function)
    if record.task.has_ranking and parameters[1:2] in [[name] for name in _WANTS_PROBABILITIES]:
        outputs = record.task.outputs[rows.positions]
        # Of two classes, scikit-learn takes the greater label's alone.
        known = record.task.known_classes or []
        predicted = outputs[:, known.index(max(known))] if len(known) == 2 else outputs
    takes_weights = rows.weights is not None and "sample_weight" in parameters
    with warnings.catch_warnings(action="ignore"):
        return float(
            function(
                actual,
                predicted,
                **({"sample_weight": np.array(rows.weights)} if takes_weights else {}),
            )
        )


def _parameters(function: Callable[..., float]) -> list[str]:
    """None are known of a compiled function."""
    with suppress(ValueError):
        return list(inspect.signature(function).parameters)
    return []
