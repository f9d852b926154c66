"""Findings on the fit as a whole: its checks, and the rows that it is judged on."""

from collections.abc import Iterator

from errorexplorer.engine.checks.verdicts import default_order, run_checks
from errorexplorer.engine.findings.finding import ALPHA, FEWEST_TO_JUDGE, Finding
from errorexplorer.engine.influence.fit import fit_of, in_sample
from errorexplorer.engine.influence.table import caveat
from errorexplorer.engine.selection import Selection

_NAMES = {
    "linearity": "The model misses a term.",
    "constant_variance": "The residuals' spread is not constant.",
    "normality": "The residuals are not normal.",
    "independence": "Neighbouring residuals are alike.",
}


def failed_checks(within: Selection) -> list[Finding]:
    """Normality matters only to a model whose inference assumes it."""
    fit, rows = fit_of(within.record), within.rows
    return [
        Finding(f"{_NAMES[name]} {check.outcome.evidence}", check.advice, within.stored)
        for name, check in run_checks(rows, default_order(rows)).items()
        if check.is_alarm
        and check.adjusted_p < 2 * ALPHA
        and (name != "normality" or (fit and fit.linear.assumes_normality))
    ]


def caveats(within: Selection) -> Iterator[Finding]:
    record, fit = within.record, fit_of(within.record)
    if not within.rows.loss.any() and len(within.rows) >= FEWEST_TO_JUDGE:
        yield Finding(
            "The model makes no error on these rows.",
            "Make sure that it has not seen them, and that no feature gives the target away.",
        )
    elif fit and fit.lost_rank and in_sample(record.origin):
        yield Finding(str(caveat(record)), "Or lower its tol, or fit with statsmodels.")
    elif fit is None and in_sample(record.origin):
        yield Finding(
            "These are the training rows, on which a flexible model flatters itself.",
            "Explore held-out rows, or predictions from cross_val_predict.",
        )
