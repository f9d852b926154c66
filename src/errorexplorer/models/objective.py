"""What a regressor was fitted to estimate, in words that every library's objective reads into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from errorexplorer._utils.arrays import Array, Floats


@dataclass(frozen=True)
class Objective:
    kind: Literal["squared", "absolute", "deviance", "pinball"]
    power: float = 0
    """Of a deviance: the variance follows the mean to this power. Poisson's is 1, Gamma's 2."""
    quantile: float = 0.5
    assumes_poisson: bool = False
    """Whether it states the counts' whole distribution, and not their mean alone."""
    transform: Callable[[Floats], Array] | None = None
    """Onto the scale on which it was fitted, such as the log."""


SQUARED_ERROR = Objective("squared")
ABSOLUTE_ERROR = Objective("absolute")
POISSON = Objective("deviance", 1, assumes_poisson=True)
MEAN_COUNT = Objective("deviance", 1)
GAMMA = Objective("deviance", 2)

_PLAIN = {
    **dict.fromkeys(
        ["squared_error", "friedman_mse", "regression", "squarederror", "rmse"], SQUARED_ERROR
    ),
    **dict.fromkeys(
        ["absolute_error", "regression_l1", "absoluteerror", "mae", "median"], ABSOLUTE_ERROR
    ),
    "poisson": POISSON,
    "gamma": GAMMA,
}


def objective_named(name: str, *, power: Any = None, quantile: Any = None) -> Objective | None:
    """From a library's word, with its parameters as numbers or as text. None for any other."""
    name = name.casefold()
    if name == "tweedie":
        return tweedie(_as_typed(power))
    if name in ("quantile", "quantileerror", "loglinquantile"):
        return Objective("pinball", quantile=_as_typed(0.5 if quantile is None else quantile))
    return _PLAIN.get(name)


def tweedie(power: float) -> Objective:
    if power < 1:
        return SQUARED_ERROR
    return POISSON if power == 1 else Objective("deviance", power)


def _as_typed(number: Any) -> float:
    """A booster stores 0.9 in single precision, as the text 0.899999976 or [0.899999976]."""
    if not isinstance(number, str):
        return float(number)
    first = float(number.strip("[]()").partition(",")[0])
    return float(str(np.float32(first)))
