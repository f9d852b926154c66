"""What all tasks share whose outcome is an amount."""

from abc import abstractmethod
from collections.abc import Iterator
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
from errorexplorer.models.objective import Objective
from errorexplorer.models.reference import CodedFeatures, Problem, Regressor
from errorexplorer.tasks.interval import Interval
from errorexplorer.tasks.losses import (
    ABSOLUTE,
    CUSTOM,
    PERCENT,
    SQUARED,
    Loss,
    LossOption,
    RowLosses,
    custom_losses,
)
from errorexplorer.tasks.outputs import scale_checks
from errorexplorer.tasks.task import DiscreteOutcomes, Family, Task

REGRESSION_LOSSES = ("absolute", "squared", "percent", "poisson", "gamma", "tweedie", "pinball")
# A fit this close, against the target's range, is perfect but for rounding.
_ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Regression(Task):
    objective: Objective
    interval: Interval | None = None

    name = "regression"
    is_amount = True
    family: ClassVar[Family]

    @classmethod
    def of(
        cls, actual: Floats, predicted: Floats, objective: Objective, interval: Interval | None
    ) -> Self:
        residual = actual - predicted
        if np.abs(residual).max() <= _ROUNDING * np.ptp(actual):
            residual = np.zeros(len(actual))
        return cls(actual, predicted, residual, objective, interval)

    @property
    def families(self) -> tuple[Family, ...]:
        own: tuple[Family, ...] = ("any", "amounts", self.family)
        return (*own, "intervals") if self.interval else own

    @property
    def aim(self) -> Objective:
        return self.objective

    @property
    def stated_interval(self) -> Interval | None:
        return self.interval

    def row_losses(self, option: LossOption) -> RowLosses:
        if callable(option):
            return RowLosses(
                CUSTOM, custom_losses(option, self.actual.copy(), self.predicted.copy())
            )
        if option == "squared":
            return RowLosses(SQUARED, self.residual**2)
        if option == "absolute":
            return RowLosses(ABSOLUTE, np.abs(self.residual))
        if option != "percent":
            return self._objective_losses()
        if zeros := int((self.actual == 0).sum()):
            raise ValueError(
                f"loss='percent' divides by the actual value, which is 0 in "
                f"{text.count(zeros, 'row')}. Use loss='absolute', or leave those rows out."
            )
        return RowLosses(PERCENT, np.abs(self.residual / self.actual))

    def _objective_losses(self) -> RowLosses:
        """For a loss whose very name chooses the task."""
        raise NotImplementedError

    def constants(self, kind: Loss, weights: Floats | None) -> Iterator[Task]:
        for value in self._constant_values(kind, weights):
            yield self._predicting(slice(None), np.broadcast_to(value, len(self.actual)))

    def _constant_values(self, kind: Loss, weights: Floats | None) -> list[float]:
        if kind == PERCENT:
            return [self._quantile(0.5, (1 if weights is None else weights) / np.abs(self.actual))]
        if kind == ABSOLUTE:
            return [self._quantile(0.5, weights)]
        mean = float(np.average(self.actual, weights=weights))
        return (
            [mean, self._quantile(self.objective.quantile, weights)] if kind == CUSTOM else [mean]
        )

    def _quantile(self, share: float, weights: Floats | None) -> float:
        return float(np.quantile(self.actual, share, method="inverted_cdf", weights=weights))

    def constant_name(self, kind: Loss) -> str:
        return {ABSOLUTE: "the median", PERCENT: "a constant", CUSTOM: "a constant"}.get(
            kind, "the mean"
        )

    def _predicting(self, rows: Positions | slice, predicted: Floats) -> Self:
        actual = self.actual[rows]
        return type(self)(actual, predicted, actual - predicted, self.objective)

    def corrected(self, rows: Positions, correction: Floats, option: LossOption) -> Task:
        return self._predicting(rows, self.predicted[rows] + correction)

    def columns(self) -> dict[str, Column]:
        actual = self.actual
        predicted = self.predicted
        residual = self.residual
        relative = cache(lambda: ratio(residual, np.abs(actual)))
        columns = keyed(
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
        if interval := self.interval:
            columns |= keyed(
                derived_column("interval_low", lambda: interval.low, "prediction"),
                derived_column("interval_high", lambda: interval.high, "prediction"),
            )
        return columns

    @property
    @abstractmethod
    def _own_metrics(self) -> tuple[str, ...]: ...

    @property
    def headline_metrics(self) -> tuple[str, ...]:
        if self.interval:
            return tuple(dict.fromkeys(["coverage", "width", *self._own_metrics]))
        return self._own_metrics

    @property
    def segment_metrics(self) -> tuple[str, ...]:
        return ("coverage",) if self.interval else ()

    @property
    def facts(self) -> list[str]:
        return [self.interval.name] if self.interval else []

    def bias_claim(self, *, is_low: bool) -> str:
        return f"predictions are too {'low' if is_low else 'high'}"

    def check_target(self, target: "pd.Series[Any]", name: str) -> None:
        as_numbers(target, name, len(target))

    def check_as_other_model(self, *, is_order_guessed: bool) -> None:
        scale_checks.check_scale(self.actual, self.predicted, is_regressor=True, anyway="")

    def _problem(self, weights: Floats | None) -> Problem:
        return Problem(self.actual, weights)

    def reference_predictions(
        self, features: CodedFeatures, fit: Positions, judge: Positions
    ) -> tuple[Prediction, Prediction]:
        problem = self._problem(features.weights)
        flexible = Regressor(features, problem, fit).predict(features.matrix[judge])
        return Prediction(np.full(len(judge), problem.best_constant(fit))), Prediction(flexible)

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
