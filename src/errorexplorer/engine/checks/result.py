"""What one test finds, before the four are judged together."""

import math
from dataclasses import dataclass

from errorexplorer.inputs.columns import Column


@dataclass(frozen=True)
class Outcome:
    test: str
    statistic: float = math.nan
    p_value: float = math.nan
    effect: float = math.nan
    is_sizeable: bool = False
    evidence: str = ""
    """The effect in words; or, with no p-value, why the test does not apply."""
    advice: str = ""
    p_among_units: float = 0
    """The larger p-value that dependent rows call for. `p_value` stays the textbook one."""
    along: Column | None = None
    """The column that shows the departure best."""


def not_applicable(test: str, reason: str) -> Outcome:
    return Outcome(test, evidence=reason)
