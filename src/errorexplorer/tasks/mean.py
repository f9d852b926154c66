"""A regression: each prediction is the mean of an amount."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Positions, ratio
from errorexplorer.data.columns import Column, derived_column, keyed
from errorexplorer.data.exact_relations import FEW_VALUES
from errorexplorer.data.vectors import as_numbers
from errorexplorer.models.base import Prediction
from errorexplorer.models.reference import CodedFeatures, Regressor
from errorexplorer.tasks.losses import (
    ABSOLUTE,
    PERCENT,
    SQUARED,
    Loss,
    LossOption,
    RowLosses,
    custom_losses,
    loss_named,
)
from errorexplorer.tasks.outputs import scale_checks
from errorexplorer.tasks.task import DiscreteOutcomes, Task

# A fit this close, against the target's range, is perfect but for rounding.
_ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Mean(Task):
    name = "regression"
    families = ("any", "amounts")
    has_spread = True
    is_about_events = False
    losses: ClassVar[Mapping[str, Loss]] = {
        "absolute": ABSOLUTE,
        "squared": SQUARED,
        "percent": PERCENT,
    }
    bias_name = "Bias"
    bias_cause = "a transformed target or an offset that the predictions leave out"
    squared_error_name = "squared error"

    @classmethod
    def of(cls, actual: Floats, predicted: Floats) -> Self:
        residual = actual - predicted
        if np.abs(residual).max() <= _ROUNDING * np.ptp(actual):
            residual = np.zeros(len(actual))
        return cls(actual, predicted, residual)

    def row_losses(self, option: LossOption | None) -> RowLosses:
        kind = loss_named(option, self.losses)
        if callable(option):
            return RowLosses(kind, custom_losses(option, self.actual.copy(), self.predicted.copy()))
        if kind is not PERCENT:
            return RowLosses(kind, self.residual**2 if kind is SQUARED else np.abs(self.residual))
        if zeros := int((self.actual == 0).sum()):
            raise ValueError(
                f"loss='percent' divides by the actual value, which is 0 in "
                f"{text.count(zeros, 'row')}. Use loss='absolute', or leave those rows out."
            )
        return RowLosses(kind, np.abs(self.residual / self.actual))

    def columns(self) -> dict[str, Column]:
        actual = self.actual
        predicted = self.predicted
        residual = self.residual
        relative = cache(lambda: ratio(residual, np.abs(actual)))
        return keyed(
            derived_column("predicted", lambda: predicted, "prediction"),
            derived_column("actual", lambda: actual),
            derived_column("residual", lambda: residual),
            derived_column("absolute_error", lambda: np.abs(residual), title="absolute error"),
            derived_column("percent_error", relative, title="percentage error", style="percent"),
            derived_column(
                "absolute_percent_error",
                lambda: np.abs(relative()),
                title="absolute percentage error",
                style="percent",
            ),
        )

    @property
    def headline_metrics(self) -> tuple[str, ...]:
        return "mae", "rmse", "r2", "bias"

    @property
    def segment_metrics(self) -> tuple[str, ...]:
        return ("median_error",)

    @property
    def bias_meaning(self) -> str:
        return "Mean of actual minus predicted. Above 0, the model predicts too low."

    def bias_claim(self, *, is_low: bool) -> str:
        return f"predictions are too {'low' if is_low else 'high'}"

    def check_target(self, target: "pd.Series[Any]", name: str) -> None:
        as_numbers(target, name, len(target))

    def check_as_other_model(self, *, is_order_guessed: bool) -> None:
        scale_checks.check_scale(self.actual, self.predicted, is_regressor=True, anyway="")

    def reference_predictions(
        self, features: CodedFeatures, fit: Positions, judge: Positions
    ) -> tuple[Prediction, Prediction]:
        weights = None if features.weights is None else features.weights[fit] + 1e-12
        constant = np.full(len(judge), np.average(self.actual[fit], weights=weights))
        flexible = Regressor(features, self.actual, fit).predict(features.matrix[judge])
        return Prediction(constant), Prediction(flexible)

    @property
    def linear_response(self) -> tuple[Floats, int]:
        return self.actual, 1

    def discrete_outcomes(self, rows: Positions) -> DiscreteOutcomes:
        return DiscreteOutcomes(
            _codes_of_few(self.actual[rows]), _codes_of_few(self.predicted[rows])
        )

    def error_measures(self, rows: Positions, other_predictions: list[Floats]) -> list[Floats]:
        actual = self.actual[rows]
        own = self.residual[rows]
        size = np.abs(self.predicted[rows])
        residuals = [own, *(actual - other for other in other_predictions)]
        residuals += [ratio(residual, np.abs(actual)) for residual in residuals]
        residuals += [ratio(own, scale) for scale in (size, np.sqrt(size), size + np.abs(actual))]
        return [*residuals, *map(np.abs, residuals)]


def _codes_of_few(values: Floats) -> Positions | None:
    distinct, codes = np.unique(values, return_inverse=True)
    return codes if len(distinct) <= FEW_VALUES else None
