"""What one test finds, before all are judged together."""

import math
from dataclasses import dataclass

from errorexplorer.data.columns import Column


@dataclass(frozen=True)
class CheckResult:
    test: str
    statistic: float = math.nan
    p_value: float = math.nan
    effect: float = math.nan
    is_sizeable: bool = False
    evidence: str = ""
    """The effect in words; or, with no p-value, why the test does not apply."""
    advice: str = ""
    p_among_clusters: float = 0
    """The larger p-value that dependent rows call for. `p_value` stays the textbook one."""
    along: Column | None = None
    """The column that shows the departure best."""


def not_applicable(test: str, reason: str) -> CheckResult:
    return CheckResult(test, evidence=reason)
