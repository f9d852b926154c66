"""A copy of the model, fitted without some of its training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer.arrays import Floats
from errorexplorer.engine.influence.fit import in_sample, training_fit
from errorexplorer.engine.metrics import metric_series
from errorexplorer.engine.subset import Subset
from errorexplorer.inputs.errors import Errors
from errorexplorer.inputs.models import Model
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

# A copy counts as the same fit if it lies no further off than this many reseeded copies do.
_SEEDS_APART, _AS_GOOD = 1.5, 0.1


@dataclass(frozen=True, eq=False)
class Refit:
    """A sensitivity check, not a better model: dropping the worst rows flatters any fit."""

    model: Any
    coefficients: pd.DataFrame | None
    """`before`, `after`, and `change` in the original's standard errors. None unless linear."""
    metrics: pd.DataFrame
    """`before` and `after`, both on the rows kept."""


@remember()
def refit_without(without: Subset) -> Refit:
    record = without.record
    model, source = record.unchanged_model(), record.source
    kept = Subset(record, ~without.as_mask())
    if not len(kept):
        raise ValueError("That would leave no row to fit on. Select the rows to leave out.")
    try:
        weights = _training_weights(record.origin)
        refitted = model.fit_copy(
            source.table, source.target, record.kept_positions[kept.positions], weights
        )
    except (ValueError, np.linalg.LinAlgError) as error:
        raise ValueError(
            f"{model.name} could not be fitted on the {len(kept):,} rows left. {error}"
        ) from error
    after = record.predicted_by(refitted, kept.positions)
    metrics = pd.DataFrame({"before": metric_series(kept), "after": metric_series(Subset(after))})
    return Refit(refitted.fitted, _coefficients(record, model, refitted), metrics)


@remember()
def _training_weights(record: Record) -> Floats | None:
    """Makes sure that these are the training rows, and finds whether the fit had their weights."""
    known, weights = in_sample(record), record.source.weights
    if known and weights is None:
        return None
    for candidate in () if known is False else [None, *([] if weights is None else [weights])]:
        if _fits_alike(record, candidate):
            return candidate
    if known:
        return weights
    raise ValueError(
        "A refit leaves out training rows, and these are not the rows that the model was "
        "fitted on. Explore the training rows or, if these are they, pass in_sample=True."
    )


def _fits_alike(record: Record, weights: Floats | None) -> bool:
    """Whether a copy fitted on these rows errs as the model does, up to its random seed."""
    model, source, everything = record.unchanged_model(), record.source, np.arange(len(record))

    def misses(errors: Errors) -> Floats:
        return errors.residual if errors.has_bias else errors.loss

    def fit_again() -> Floats:
        copy = model.fit_copy(source.table, source.target, record.kept_positions, weights)
        return misses(record.predicted_by(copy, everything).errors)

    own, first = misses(record.errors), fit_again()
    size, gap = np.linalg.norm(own), np.linalg.norm(first - own)
    if gap <= 1e-3 * size:
        return True
    is_as_good = abs(np.linalg.norm(first) - size) <= _AS_GOOD * size
    return bool(is_as_good and gap <= _SEEDS_APART * np.linalg.norm(first - fit_again()))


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
    errors, fit = np.full(count, np.nan), training_fit(record)
    if fit and fit.linear.design.shape[1] == count:
        pearson, freedom = fit.linear.pearson, len(record) - len(fit.factor.kept)
        scale = (
            np.sqrt(pearson @ pearson / freedom) if fit.linear.has_dispersion and freedom > 0 else 1
        )
        errors[fit.factor.kept] = fit.factor.unit_errors * scale
    return errors
