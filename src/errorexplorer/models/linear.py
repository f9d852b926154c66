"""A fitted model seen as a generalised linear one, which is what influence is defined for."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from errorexplorer._utils.arrays import Floats, as_dense

Distribution = Literal["gaussian", "bernoulli", "poisson", "other"]


@dataclass(frozen=True, eq=False)
class Design:
    matrix: Any
    """Rows by columns, dense or sparse."""
    adds_constant: bool = False
    """Whether a column of ones goes before `matrix`."""
    weights: Floats | None = None
    """Of each row in the last step of the fit: its prior weight, times a GLM's working weight."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape[0], self.matrix.shape[1] + self.adds_constant

    def dense(self, rows: Any) -> Floats:
        part = as_dense(self.matrix[rows], np.float64)
        return np.column_stack([np.ones(len(part)), part]) if self.adds_constant else part

    def weighted(self, rows: Any) -> Floats:
        part = self.dense(rows)
        return part if self.weights is None else part * np.sqrt(self.weights[rows])[:, None]


@dataclass(frozen=True, eq=False)
class Linear:
    design: Design
    pearson: Floats
    """Residuals over their modelled spread, before any dispersion."""
    family: Distribution = "gaussian"
    deviance: Floats | None = None
    """Deviance residuals; None for least squares, where they are the Pearson ones."""
    has_dispersion: bool = True
    penalty: Floats | None = None
    """Each coefficient's L2 penalty."""
    coefficients: Floats | None = None
    in_sample: bool | None = None
    """Where the model itself can tell."""
    training: Design | None = None
    dispersion: float | None = None
    """Of the training fit."""
    precisions: Floats | None = None
    """Variance weights. A Poisson rate times its weight is a count."""
    is_whitened: bool = False
    """Whether each row mixes in its neighbours, so that none can be left out alone."""
    is_iterative: bool = False
    """Whether the solver stops near the optimum, and not at it."""
    fitted_rank: int | None = None
    assumes_normality: bool = False
