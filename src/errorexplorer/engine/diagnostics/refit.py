"""A copy of the model, fitted without some of its training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.engine.diagnostics.influence.fit import fit_of
from errorexplorer.engine.diagnostics.influence.identification import Unidentified, unidentified
from errorexplorer.engine.diagnostics.training_rows import in_sample, training_fit
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.findings.of_model import of_unidentified
from errorexplorer.engine.improve.model_copies import (
    HOW_TO_MEND,
    Copier,
    UnfaithfulCopy,
    copier_for_training_rows,
)
from errorexplorer.engine.metrics.registry import metric, metric_series
from errorexplorer.models import Model
from errorexplorer.record.record import Record
from errorexplorer.record.unchanged import unchanged_model
from errorexplorer.selection.subset import Subset

# One row can move a fit by little, so the copy must be all but exact.
_TOLERANCE = 1e-3
_NOT_THE_TRAINING_ROWS = (
    "A refit leaves out training rows, and these are not the rows that the model was fitted on."
)


@dataclass(frozen=True, eq=False)
class Refit:
    """A copy of the model, fitted without some rows.

    It is a sensitivity check, not a better model: dropping the worst rows flatters any fit.

    Attributes
    ----------
    model : object
        The copy.
    coefficients : pandas.DataFrame or None
        Of a linear model: `before`, `after`, and `change` in the original's standard
        errors. Where the rows left do not determine one, `after` is NaN and `identified` is
        False.
    metrics : pandas.DataFrame
        `before` and `after`, both on the rows kept.
    findings : list of Finding
        Why some coefficients are not identified, if any is not.

    Examples
    --------
    >>> from errorexplorer import examples
    >>> examples.houses(in_sample=True).refit("age > 70").metrics.columns.tolist()
    ['before', 'after']
    """

    model: Any
    coefficients: pd.DataFrame | None
    metrics: pd.DataFrame
    findings: list[Finding]


def refit_without(without: Subset) -> Refit:
    record = without.record
    model = unchanged_model(without.record)
    kept = Subset(record, ~without.as_mask())
    if not len(kept):
        raise ValueError("That would leave no row to fit on. Select the rows to leave out.")
    copier = _copier(record.as_built)
    _check_enough_rows(kept)
    try:
        refitted = copier.fit(kept.positions)
    except (ValueError, np.linalg.LinAlgError) as error:
        raise ValueError(
            f"{model.name} could not be fitted on the {len(kept):,} rows left. {error}"
        ) from error
    after = record.predicted_by(refitted, kept.positions)
    metrics = metric_series(kept).to_frame("before").assign(after=metric_series(Subset(after)))
    # Against the same baseline as before.
    metrics.loc["skill", "after"] = 1 - (1 - metric(kept, "skill")) * metric(
        Subset(after), "score"
    ) / (metric(kept, "score") or np.nan)
    table = _coefficients(record, model, refitted)
    findings = []
    if table is not None and (lost := _lost(kept, after, table)):
        if lost.separated.any() and lost.either.all():
            raise ValueError(
                f"On the {len(kept):,} rows left, the features separate the outcomes perfectly, "
                "so no coefficient has a finite estimate. Leave out fewer rows, or use a penalty."
            )
        table.loc[lost.either, ["after", "change"]] = np.nan
        findings = list(of_unidentified(lost, table.index, "On the rows left"))
    if table is not None:
        table["identified"] = table["after"].notna()
    return Refit(refitted.fitted, table, metrics, findings)


def _copier(record: Record) -> Copier:
    if record.folds:
        raise ValueError("A refit needs one model on its training rows. Fit it, and leave out cv=.")
    if (is_trained := in_sample(record)) is False:
        raise ValueError(f"{_NOT_THE_TRAINING_ROWS} Explore the training rows.")
    # A tree's leaves show that these are its rows, but not that only their order differs.
    is_trained = is_trained and not (record.seen and record.seen.is_all)
    try:
        return copier_for_training_rows(record, _TOLERANCE, may_be_reordered=bool(is_trained))
    except UnfaithfulCopy as error:
        if is_trained:
            raise
        raise ValueError(
            f"{_NOT_THE_TRAINING_ROWS} If they are, in another order, pass in_sample=True. Or its "
            f"fit was given something that it does not store. {HOW_TO_MEND}"
        ) from error


def _check_enough_rows(kept: Subset) -> None:
    fit = fit_of(kept.record)
    if fit and fit.linear.penalty is None and len(kept) <= (rank := len(fit.factor.kept)):
        raise ValueError(
            f"That would leave {text.count(len(kept), 'row')} for {rank:,} coefficients, so any "
            "fit would be exact and mean nothing. Leave out fewer rows."
        )


def _lost(kept: Subset, after: Record, table: pd.DataFrame) -> Unidentified | None:
    """On the original's design, since a pipeline may encode the rows left in other columns."""
    fit = fit_of(kept.record)
    if fit is None or fit.linear.design.shape[1] != len(table) or len(after) != len(kept):
        return None
    # A penalty settles every coefficient, unless the baseline level has gone with the rows.
    if fit.linear.penalty is not None and table["after"].notna().all():
        return None
    return unidentified(fit.linear, kept.as_mask(), after.errors)


def _coefficients(record: Record, model: Model, refitted: Model) -> pd.DataFrame | None:
    before, after = model.coefficients(), refitted.coefficients()
    if before is None or after is None:
        return None
    same = before.index.equals(after.index)
    table = pd.DataFrame({"before": before["value"]})
    table["after"] = after["value"].to_numpy() if same else after["value"].reindex(before.index)
    errors = (
        before["standard_error"].to_numpy()
        if "standard_error" in before
        else _standard_errors(record, len(table))
    )
    table["standard_error"] = errors
    table["change"] = (table["after"] - table["before"]) / table["standard_error"]
    return table


def _standard_errors(record: Record, count: int) -> Floats:
    errors = np.full(count, np.nan)
    fit = training_fit(record)
    if fit and fit.linear.design.shape[1] == count:
        pearson = fit.linear.pearson
        freedom = len(record) - len(fit.factor.kept)
        scale = (
            np.sqrt(pearson @ pearson / freedom) if fit.linear.has_dispersion and freedom > 0 else 1
        )
        errors[fit.factor.kept] = fit.factor.unit_errors * scale
    return errors
