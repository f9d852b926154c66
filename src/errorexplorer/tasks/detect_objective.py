"""Which regression task some predictions are: as the user says, the model says, or they show."""

from dataclasses import replace

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer.models.objective import MEAN_COUNT, SQUARED_ERROR, Objective, tweedie
from errorexplorer.tasks.count import Count, are_whole
from errorexplorer.tasks.interval import Interval
from errorexplorer.tasks.losses import LossOption
from errorexplorer.tasks.mean import Mean
from errorexplorer.tasks.quantile import Quantile
from errorexplorer.tasks.task import Task

_SAMPLE = 50_000
_FEWEST_ROWS = 30
# Whole numbers are plainly counts if some are 0, or if they spread as Poisson counts do.
_SOME_ZEROS = 0.02
_POISSON_LIKE = (0.7, 1.4)
# Past this dispersion they are amounts, such as costs, which are plain only if many are 0.
_MOST_DISPERSION = 20
_MANY_ZEROS = 0.2
DEFAULT_POWER = 1.5


def stated_objective(
    loss: LossOption | None, quantile: float | None, power: float | None, own: Objective | None
) -> Objective | None:
    """The user's word comes before the model's `own`. None leaves it to the values."""
    is_deviance = loss in ("poisson", "gamma", "tweedie")
    if quantile is not None:
        if is_deviance:
            raise ValueError(
                f"loss={loss!r} judges a mean, so it cannot go with quantile=. Leave one out."
            )
        return Objective("pinball", quantile=quantile)
    if loss == "pinball":
        return Objective("pinball", quantile=own.quantile if own else 0.5)
    if not is_deviance:
        return own or (None if loss is None else SQUARED_ERROR)
    if loss == "tweedie" and power is None:
        return own if own and own.kind == "deviance" else tweedie(DEFAULT_POWER)
    wanted = tweedie(power or (1 if loss == "poisson" else 2))
    return own if own and own.power == wanted.power else wanted


def guessed_objective(actual: Floats, predicted: Floats, exposure: Floats | None) -> Objective:
    if len(actual) < _FEWEST_ROWS or actual.min() < 0 or predicted.min() <= 0 or not actual.any():
        return SQUARED_ERROR
    every = slice(None, None, len(actual) // _SAMPLE + 1)
    counts, expected = actual[every], predicted[every]
    zeros = np.mean(counts == 0)
    if exposure is not None and not are_whole(counts):
        counts, expected = counts * exposure[every], expected * exposure[every]
    dispersion = np.sum((counts - expected) ** 2) / (expected.sum() or np.inf)
    is_poisson_like = _POISSON_LIKE[0] < dispersion < _POISSON_LIKE[1]
    if (
        are_whole(counts)
        and dispersion < _MOST_DISPERSION
        and (zeros >= _SOME_ZEROS or is_poisson_like)
    ):
        return MEAN_COUNT
    return tweedie(DEFAULT_POWER) if zeros >= _MANY_ZEROS else SQUARED_ERROR


def why_no_deviance(objective: Objective, actual: Floats) -> str | None:
    needs_positive = objective.power >= 2
    if objective.kind != "deviance" or not (
        bad := int((actual <= 0 if needs_positive else actual < 0).sum())
    ):
        return None
    fix = (
        "use loss='tweedie', which allows 0"
        if needs_positive and actual.min() == 0
        else "use loss='squared'"
    )
    bound = "above 0" if needs_positive else "of 0 or more"
    return (
        f"This deviance needs actual values {bound}, which {bad:,} of the rows lack. Leave those "
        f"out, or {fix}."
    )


def regression_task(
    actual: Floats,
    predicted: Floats,
    objective: Objective,
    interval: Interval | None,
    exposure: Floats | None,
) -> Task:
    if objective.kind == "squared":
        return Mean.of(actual, predicted, objective, interval)
    if objective.kind != "deviance":
        return Quantile.of(actual, predicted, objective, interval)
    # Weights on whole counts say how much each row matters. They are no exposure.
    is_exposure = exposure is not None and not (objective.power == 1 and are_whole(actual))
    return replace(
        Count.of(actual, predicted, objective, interval), exposure=exposure if is_exposure else None
    )
