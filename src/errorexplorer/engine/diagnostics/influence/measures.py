"""Leverage, standardised residuals, Cook's distance, DFFITS and DFBETAS, as R defines them."""

from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Floats, ratio
from errorexplorer._utils.results import remember
from errorexplorer.data.dataset import Training
from errorexplorer.data.vectors import as_numbers
from errorexplorer.engine.diagnostics.influence.factor import blocks, factorise
from errorexplorer.engine.diagnostics.influence.fit import Fit

# A row this close to leverage 1 alone determines a coefficient, and its measures are undefined.
_FULL_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Classical:
    leverage: Floats
    standardized: Floats
    studentized: Floats
    cooks_distance: Floats
    dffits: Floats
    max_dfbetas: Floats
    parameters: float
    """The rank; with a penalty, the effective number."""
    rows: int
    """Those with a weight above 0."""


@remember()
@np.errstate(divide="ignore", invalid="ignore")
def classical(fit: Fit) -> Classical:
    linear = fit.linear
    design = fit.linear.design
    factor = fit.factor
    leverage, pull = np.empty((2, design.shape[0]))
    in_errors = factor.root.T / factor.unit_errors
    for block in blocks(design):
        rotated = factor.rotated(design.weighted(block))
        leverage[block] = np.einsum("ij,ij->i", rotated, rotated)
        pull[block] = np.abs(in_errors.T @ rotated.T).max(axis=0, initial=0)
    leverage[leverage > _FULL_LEVERAGE] = 1
    slack = np.where(leverage < 1, 1 - leverage, np.nan)

    pearson = linear.pearson
    rows = design.shape[0] if design.weights is None else int((design.weights > 0).sum())
    parameters = float(len(factor.kept) if linear.penalty is None else leverage.sum())
    freedom = np.float64(rows - parameters)
    if linear.in_sample and linear.dispersion is not None:
        scale = np.sqrt(linear.dispersion)
    else:
        scale = np.sqrt(pearson @ pearson / freedom) if linear.has_dispersion else np.float64(1)
    deviance = pearson if linear.deviance is None else linear.deviance
    scale_without = (
        np.sqrt((deviance @ deviance - deviance**2 / slack) / (freedom - 1))
        if linear.has_dispersion
        else scale
    )

    standardized = pearson / (scale * np.sqrt(slack))
    studentized = (
        np.sign(deviance) * np.sqrt(deviance**2 + leverage * pearson**2 / slack) / scale_without
    )
    # A GLM's are the one-step Pearson forms, which lie closer to real refits than R's own.
    shift = pearson / slack / (scale_without if linear.deviance is None else scale)
    return Classical(
        leverage,
        standardized,
        studentized,
        standardized**2 * leverage / (parameters * slack),
        shift * np.sqrt(leverage),
        np.abs(shift) * pull,
        parameters,
        rows,
    )


@dataclass(frozen=True, eq=False)
class HeldOut:
    extrapolation: Floats
    """x'(X'X)⁻¹x with the training design. It may exceed 1."""
    prediction_z: Floats
    """The residual over its standard error as a prediction."""


@remember()
def held_out(fit: Fit, training: Training | None) -> HeldOut | None:
    linear = fit.linear
    if linear.training is None:
        return None
    factor = factorise(linear.training, linear.penalty)
    reach = np.concatenate(
        [
            (factor.rotated(linear.design.dense(block)) ** 2).sum(axis=1)
            for block in blocks(linear.design)
        ]
    )
    dispersion = linear.dispersion
    if dispersion is None and training and linear.coefficients is not None:
        fitted = np.concatenate(
            [
                linear.training.dense(block) @ linear.coefficients
                for block in blocks(linear.training)
            ]
        )
        residual = as_numbers(training.target, "y_train", len(fitted)) - fitted
        dispersion = float(np.nansum(residual**2)) / max(len(fitted) - len(factor.kept), 1)
    return HeldOut(reach, ratio(linear.pearson, np.sqrt((dispersion or 0) * (1 + reach))))
