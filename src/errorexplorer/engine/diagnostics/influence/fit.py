"""The model as a linear fit on these rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import ResultOwner
from errorexplorer.engine.diagnostics.influence.factor import (
    MOST_COLUMNS,
    Factor,
    blocks,
    factorise,
)
from errorexplorer.models.linear import Linear
from errorexplorer.record.record import Record, depends_on
from errorexplorer.record.unchanged import ModelChanged, unchanged_model

# The step that a refit would take, in standard errors. On held-out rows it is near √(columns).
_EXACT_STEP = 0.005
_CONVERGED_STEP = 0.15


@dataclass(frozen=True, eq=False)
class Fit(ResultOwner):
    linear: Linear

    @cached_property
    def factor(self) -> Factor:
        return factorise(self.linear.design, self.linear.penalty)

    @property
    def lost_rank(self) -> bool:
        """LinearRegression's tolerance can drop a dimension that the design has."""
        rank = self.linear.fitted_rank
        return rank is not None and rank < len(self.factor.kept)

    @cached_property
    def is_at_optimum(self) -> bool:
        linear = self.linear
        design = self.linear.design
        if linear.has_dispersion and not linear.pearson.any():
            return False
        score = np.sum(
            [linear.pearson[block] @ design.weighted(block) for block in blocks(design)], axis=0
        )
        if linear.coefficients is not None and linear.penalty is not None:
            score = score - linear.penalty * linear.coefficients
        dispersion = float(np.mean(linear.pearson**2)) if linear.has_dispersion else 1
        if self.lost_rank and linear.coefficients is not None:
            # Least squares on any subspace still leaves the residuals orthogonal to the fit.
            fitted = design.weighted(slice(None)) @ linear.coefficients
            step = abs(float(score @ linear.coefficients)) / np.linalg.norm(fitted - fitted.mean())
        else:
            step = np.linalg.norm(score[self.factor.kept] @ self.factor.root)
        return bool(
            step < np.sqrt(dispersion) * (_CONVERGED_STEP if linear.is_iterative else _EXACT_STEP)
        )


@depends_on("predictions")
def _fit(record: Record) -> Fit | str | None:
    """Text says why there is none."""
    data = record.data
    if not (
        record.model and record.model.may_be_linear and (fitted_to := record.task.linear_response)
    ):
        return None
    try:
        model = unchanged_model(record)
    except ModelChanged as changed:
        return str(changed)
    response, sign = fitted_to
    training = data.training.table if data.training else None
    linear = model.linear(data.table, data.kept_positions, response, training)
    if linear is None or linear.design.shape[1] > MOST_COLUMNS:
        return None
    if sign < 0:
        # Residuals take their sign from the positive class.
        deviance = None if linear.deviance is None else -linear.deviance
        coefficients = None if linear.coefficients is None else -linear.coefficients
        linear = replace(
            linear, pearson=-linear.pearson, deviance=deviance, coefficients=coefficients
        )
    fit = Fit(linear)
    weights = data.weights
    if weights is not None and linear.coefficients is not None and not fit.is_at_optimum:
        # On the user's own scale, which a penalty is weighed against.
        weighted = Fit(_weighted(linear, weights[record.data.kept]))
        return weighted if weighted.is_at_optimum else fit
    return fit


def fit_of(record: Record) -> Fit | None:
    return fit if isinstance(fit := _fit(record), Fit) else None


def model_change(record: Record) -> str | None:
    """Why there is no fit, if it is because the user has fitted a linear model again."""
    return fit if isinstance(fit := _fit(record), str) else None


def _weighted(linear: Linear, weights: Floats) -> Linear:
    """As if `sample_weight` had been the fit's too, which the optimum then proves or not."""
    design = linear.design
    roots = np.sqrt(weights)
    return replace(
        linear,
        design=replace(
            design, weights=weights if design.weights is None else design.weights * weights
        ),
        pearson=linear.pearson * roots,
        deviance=None if linear.deviance is None else linear.deviance * roots,
    )
