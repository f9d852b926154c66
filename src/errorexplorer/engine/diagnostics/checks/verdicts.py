"""Runs the checks, and spends one 5% on them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.engine.diagnostics.checks.counts import (
    are_zeros_from_dispersion,
    dispersion,
    zeros,
)
from errorexplorer.engine.diagnostics.checks.independence import independence
from errorexplorer.engine.diagnostics.checks.linearity import linearity
from errorexplorer.engine.diagnostics.checks.normality import is_normal_at_each_level, normality
from errorexplorer.engine.diagnostics.checks.result import CheckResult, not_applicable
from errorexplorer.engine.diagnostics.checks.variance import constant_variance
from errorexplorer.engine.diagnostics.influence.fit import fit_of
from errorexplorer.engine.diagnostics.residuals import pearson_residual
from errorexplorer.engine.diagnostics.training_rows import FLATTERED, is_flattered
from errorexplorer.engine.stats.significance import holm
from errorexplorer.engine.stats.timeline import time_of
from errorexplorer.engine.stats.verdict_thresholds import ALPHA
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.task import Family

_FEWEST_ROWS = 8


@dataclass(frozen=True)
class _Test:
    name: str
    alarm: str
    """The verdict when it fails."""
    run: Callable[[Subset, Column], CheckResult]
    """On some rows, with a column that orders them."""
    family: Family = "any"


_TESTS = {
    "linearity": _Test("RESET test", "missing term", lambda rows, _: linearity(rows)),
    "constant_variance": _Test(
        "Breusch-Pagan", "unequal variance", lambda rows, _: constant_variance(rows)
    ),
    "normality": _Test("Shapiro-Wilk", "not normal", lambda rows, _: normality(rows)),
    "independence": _Test("Durbin-Watson", "autocorrelated", independence),
    "dispersion": _Test("Dean-Lawless", "not Poisson", lambda rows, _: dispersion(rows), "counts"),
    "zeros": _Test("Count of zeros", "zeros are off", lambda rows, _: zeros(rows), "counts"),
}
_FOR_A_GLM = {
    "constant_variance": "A GLM's variance is meant to follow its mean. Read the plots instead.",
    "normality": "A GLM's residuals need not be normal. Read the Q-Q plot instead.",
    "independence": "Durbin-Watson is for least squares. Read the plots instead.",
}


@dataclass(frozen=True)
class Check:
    outcome: CheckResult
    verdict: str
    is_alarm: bool
    adjusted_p: float
    advice: str


def default_order(rows: Subset) -> Column:
    return time_of(rows.record) or rows.record.derived["row"]


@remember(last=2)
def run_checks(rows: Subset, order: Column) -> dict[str, Check]:
    outcomes = {
        name: _outcome(rows, name, order)
        for name, test in _TESTS.items()
        if test.family in rows.task.families
    }
    adjusted = holm(
        np.array(
            [np.maximum(result.p_value, result.p_among_clusters) for result in outcomes.values()]
        )
    ).tolist()
    checks = {
        name: _judge(name, result, p)
        for (name, result), p in zip(outcomes.items(), adjusted, strict=True)
    }
    has_cause = checks["linearity"].is_alarm or checks["constant_variance"].is_alarm
    if checks["normality"].is_alarm and has_cause and is_normal_at_each_level(rows):
        advice = "Like rows have normal residuals. Mend the curve or the spread first."
        checks["normality"] = replace(
            checks["normality"], verdict="a side effect", is_alarm=False, advice=advice
        )
    is_spread = "dispersion" in checks and checks["dispersion"].is_alarm
    if is_spread and checks["zeros"].is_alarm and are_zeros_from_dispersion(rows):
        advice = "Counts that spread so widely have this many zeros anyway."
        checks["zeros"] = replace(
            checks["zeros"], verdict="a side effect", is_alarm=False, advice=advice
        )
    return checks


@remember(last=12)
def _outcome(rows: Subset, name: str, order: Column) -> CheckResult:
    if reason := _why_not(rows, name):
        return not_applicable(_TESTS[name].name, reason)
    return _TESTS[name].run(rows, order)


def _why_not(rows: Subset, name: str) -> str | None:
    fit = fit_of(rows.record)
    errors = rows.errors
    if rows.on_outcome:
        return "These rows were chosen by their error, which would decide the result."
    if is_flattered(rows.record):
        return FLATTERED
    if not fit and (reason := errors.task.why_checks_need_a_fit):
        return reason
    if reason := errors.task.why_not_checked(name):
        return reason
    if len(rows) < _FEWEST_ROWS:
        return f"It needs at least {_FEWEST_ROWS} rows."
    if (
        rows.take(errors.residual).std() <= 1e-10 * np.abs(rows.take(errors.actual)).mean()
        or not rows.take(pearson_residual(rows.record)).std()
    ):
        return "The residuals are all the same."
    return _FOR_A_GLM.get(name) if fit and fit.linear.deviance is not None else None


def _judge(name: str, outcome: CheckResult, adjusted: float) -> Check:
    if np.isnan(adjusted):
        return Check(outcome, "not applicable", False, adjusted, outcome.evidence)
    if adjusted >= ALPHA and outcome.p_value < ALPHA and outcome.is_sizeable:
        reason = (
            "rows that are not independent"
            if outcome.p_among_clusters > outcome.p_value * 1.01
            else "running several checks"
        )
        return Check(
            outcome,
            "unclear",
            False,
            adjusted,
            f"Cannot tell: it could be chance, after allowing for {reason}. More "
            "rows or groups would settle it.",
        )
    if adjusted >= ALPHA:
        return Check(outcome, "ok", False, adjusted, "No departure beyond chance.")
    if not outcome.is_sizeable:
        return Check(
            outcome, "ok", False, adjusted, "The departure is real, but too small to matter."
        )
    return Check(outcome, _TESTS[name].alarm, True, adjusted, outcome.advice)


def check_table(checks: dict[str, Check]) -> pd.DataFrame:
    lines = {
        name: {
            "test": check.outcome.test,
            "statistic": check.outcome.statistic,
            "p_value": check.outcome.p_value,
            "effect": check.outcome.effect,
            "verdict": check.verdict,
            "alarm": check.is_alarm,
            "evidence": check.outcome.evidence,
            "advice": check.advice,
        }
        for name, check in checks.items()
    }
    return pd.DataFrame.from_dict(lines, orient="index")
