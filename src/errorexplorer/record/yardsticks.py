"""Reads the options that say how a model is judged: loss, quantile, interval and metrics."""

import math
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer.tasks.interval import Interval
from errorexplorer.tasks.losses import Costs, GivenLoss, LossOption

ReadNumbers = Callable[[Any, str], Floats]
"""From one value for each row, or a column's name, and the option's name."""

_COSTS = ("false_positive", "false_negative")


def read_loss(
    given: GivenLoss | None, numbers: ReadNumbers
) -> tuple[LossOption | None, float | None]:
    """The loss, and a Tweedie's power where that is given."""
    if not isinstance(given, Mapping):
        return given, None
    if set(given) == {"tweedie"}:
        if not (_is_number(given["tweedie"]) and 1 <= given["tweedie"] < math.inf):
            raise ValueError(
                f"The Tweedie power is {given['tweedie']!r}, but must be a number of 1 or more."
            )
        return "tweedie", float(given["tweedie"])
    if set(given) != set(_COSTS):
        raise ValueError(
            f"loss has the keys {list(given)}. Use 'false_positive' and 'false_negative' for "
            "costs, or 'tweedie' for its power."
        )
    first, second = (
        float(given[key]) if _is_number(given[key]) else numbers(given[key], f"loss[{key!r}]")
        for key in _COSTS
    )
    return Costs(first, second, dict(given)), None


def read_level(given: Any, name: str) -> float:
    if not (_is_number(given) and 0 < given < 1):
        raise ValueError(
            f"{name} is {reprlib.repr(given)}, but must lie between 0 and 1: 0.9 is 90%."
        )
    return float(str(given))


def read_interval(given: Any, numbers: ReadNumbers) -> Interval | None:
    if given is None:
        return None
    if not isinstance(given, tuple | list) or len(given) != 3:
        raise TypeError("interval must be (low, high, level), such as ('lower', 'upper', 0.9).")
    low, high, level = given
    return Interval(
        numbers(low, "The interval's low end"),
        numbers(high, "The interval's high end"),
        read_level(level, "The interval's level"),
    )


def read_metrics(given: Any) -> dict[str, Callable[..., float]]:
    if given is None:
        return {}
    if not (
        isinstance(given, Mapping)
        and all(isinstance(name, str) and callable(given[name]) for name in given)
    ):
        raise TypeError(
            "metrics must be a dict of names and functions: {'name': f(y_true, y_pred)}."
        )
    if "rows" in given:
        raise ValueError("metrics() gives the count as 'rows'. Give your metric another name.")
    return dict(given)


def _is_number(given: object) -> bool:
    return isinstance(given, int | float | np.integer | np.floating) and not isinstance(given, bool)
