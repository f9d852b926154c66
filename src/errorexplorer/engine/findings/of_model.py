"""Findings on the fit as a whole: its checks, and the rows that it is judged on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer.engine.diagnostics.checks.verdicts import default_order, run_checks
from errorexplorer.engine.diagnostics.influence.fit import fit_of
from errorexplorer.engine.diagnostics.influence.identification import Unidentified, unidentified
from errorexplorer.engine.diagnostics.influence.table import caveat
from errorexplorer.engine.diagnostics.training_rows import in_sample, seen_rows, training_fit
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.stats.verdict_thresholds import FEWEST_ROWS_TO_JUDGE, FINDING_ALPHA
from errorexplorer.record.record import Record, depends_on
from errorexplorer.record.unchanged import ModelChanged, unchanged_model
from errorexplorer.selection.selection import Selection

_NOTABLY_SEEN = 0.1
_NAMES = {
    "linearity": "The model misses a term.",
    "constant_variance": "The residuals' spread is not constant.",
    "normality": "The residuals are not normal.",
    "independence": "Neighbouring residuals are alike.",
    "dispersion": "A Poisson distribution does not fit.",
    "zeros": "The zeros are off.",
}


def failed_checks(within: Selection) -> list[Finding]:
    """A distribution matters only to a model whose inference assumes it."""
    fit = fit_of(within.record)
    rows = within.rows
    is_poisson = bool(rows.task.aim and rows.task.aim.assumes_poisson)
    assumed = {
        "normality": bool(fit and fit.linear.assumes_normality),
        "dispersion": is_poisson,
        "zeros": is_poisson,
    }
    return [
        Finding(f"{_NAMES[name]} {check.outcome.evidence}", check.advice, within.stored)
        for name, check in run_checks(rows, default_order(rows)).items()
        if check.is_alarm and check.adjusted_p < 2 * FINDING_ALPHA and assumed.get(name, True)
    ]


def caveats(within: Selection) -> Iterator[Finding]:
    record = within.record
    fit = fit_of(within.record)
    if not within.rows.loss.any() and len(within.rows) >= FEWEST_ROWS_TO_JUDGE:
        yield Finding(
            "The model makes no error on these rows.",
            "Make sure that it has not seen them, and that no feature gives the target away.",
        )
    elif fit and fit.lost_rank and in_sample(record):
        yield Finding(str(caveat(record)), "Or lower its tol, or fit with statsmodels.")
    elif record.model is None and in_sample(record):
        yield Finding(
            "These are the training rows, on which a flexible model flatters itself.",
            "Explore held-out rows, or pass the model itself with cv=5.",
        )
    elif (
        record.model
        and record.model.is_flexible
        and (seen := seen_rows(record))
        and seen.share > _NOTABLY_SEEN
    ):
        yield flattery(record)


def flattery(record: Record) -> Finding:
    seen = seen_rows(record)
    assert seen
    assert record.model
    which = "These are" if seen.is_all else f"About {text.percent(seen.share)} of these are"
    headline = f"{'These are' if seen.is_all else 'Mostly'} training rows, which flatter the model"
    cure = ", or pass cv=5 for out-of-fold errors" if record.model.can_be_copied else ""
    return Finding(
        f"{which} the model's training rows, so these errors flatter it: on new rows they may be "
        "larger, and lie elsewhere.",
        f"Explore held-out rows{cure}.",
        headline=headline if seen.is_most else None,
    )


@depends_on("predictions")
def unidentified_terms(record: Record) -> list[Finding]:
    fit = training_fit(record)
    if fit is None or fit.linear.penalty is not None:
        return []
    # scikit-learn's one-hot columns are singular by design, and it offers no inference to spoil.
    is_full_rank = (
        len(fit.factor.kept) == fit.linear.design.shape[1] or fit.linear.dispersion is None
    )
    everything = np.ones(len(record), dtype=bool)
    lost = unidentified(fit.linear, everything, record.errors, is_full_rank=is_full_rank)
    if not lost.either.any():
        return []
    try:
        coefficients = unchanged_model(record).coefficients()
    except ModelChanged:
        return []
    return (
        []
        if coefficients is None
        else list(of_unidentified(lost, coefficients.index, "On these rows"))
    )


def of_unidentified(lost: Unidentified, terms: pd.Index, place: str) -> Iterator[Finding]:
    separated, singular = (
        text.listing([str(term) for term in terms[which]])
        for which in (lost.separated, lost.singular)
    )
    if separated:
        yield Finding(
            f"{place} the outcome is separated: some rows are predicted perfectly, so there is no "
            f"finite coefficient for {separated}.",
            "Pool the levels that have only one outcome, or fit with a penalty.",
            quotes_cells=True,
        )
    if singular:
        yield Finding(
            f"{place} the design is singular, so no coefficient is identified for {singular}.",
            "A level may have no rows, or a term may repeat others. The predictions still hold.",
            quotes_cells=True,
        )
