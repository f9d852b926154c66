"""Each prediction is the mean of a count, a rate or a cost, whose spread grows with that mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Positions, ratio
from errorexplorer._utils.parallel import by_row
from errorexplorer.data.columns import Column, derived_column, keyed
from errorexplorer.models.reference import Problem
from errorexplorer.tasks.losses import Loss, LossName, LossOption, RowLosses
from errorexplorer.tasks.quantile_residual import quantile_residual
from errorexplorer.tasks.regression import Regression
from errorexplorer.tasks.task import Task

ACTUAL_OVER_EXPECTED = "Actual over expected. Above 1, the model predicts too little."

# A prediction of 0 or less stands for this share of the mean outcome, so that its loss is finite.
_LEAST_SHARE = 1e-9
# The search clips its scores here, so that one large claim cannot make a segment.
_CLIPPED_SHARE = 0.001
# Single outcomes vary far more than their mean, so a bias is also judged against half of that.
_YARDSTICK_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Count(Regression):
    exposure: Floats | None = None

    family = "counts"
    has_spread = True
    is_about_events = False
    leads_with_bias = True
    has_rates = True
    bias_cause = "an exposure that the predictions leave out"

    @property
    def _distribution(self) -> str:
        return {1.0: "Poisson", 2.0: "Gamma"}.get(self.objective.power, "Tweedie")

    @property
    def default_loss(self) -> LossName:
        return "tweedie"

    @property
    def default_score(self) -> LossName:
        return "tweedie"

    @cached_property
    def _mean(self) -> Floats:
        if self.predicted.min() > 0:
            return self.predicted
        return np.where(
            self.predicted > 0, self.predicted, _LEAST_SHARE * (self.actual.mean() or 1)
        )

    def _objective_losses(self) -> RowLosses:
        name = f"{self._distribution} deviance"
        meaning = f"The mean {name}: the loss that the true rates make least."
        kind = Loss(name, "Deviance", meaning, is_mostly_chance=True)
        return RowLosses(
            kind, by_row(partial(_deviance, self.objective.power), self.actual, self._mean)
        )

    @property
    def row_exposure(self) -> Floats | None:
        return self.exposure

    def _exposed(self, values: Floats, at: Positions | slice = slice(None)) -> Floats:
        return values if self.exposure is None else values * self.exposure[at]

    @cached_property
    def level(self) -> Floats:
        """The expected total, which decides how lumpy a row's outcome is."""
        return self._exposed(self._mean) if self.objective.power < 2 else self._mean

    @cached_property
    def check_residual(self) -> Floats:
        """Pearson's."""
        return np.asarray(self.residual * np.sqrt(self._exposed(self._mean**-self.objective.power)))

    @cached_property
    def signed_variance(self) -> Floats:
        """The dispersion is estimated from the totals, where no tiny prediction can swamp it."""
        variance = self._mean**self.objective.power
        scale = self._mean if self.objective.power > 1 else np.ones(len(variance))
        observed = np.sum(self._exposed(self._exposed((self.residual / scale) ** 2)))
        dispersion = observed / np.sum(self._exposed(variance / scale**2))
        return np.asarray(
            dispersion * variance
            if self.exposure is None
            else ratio(dispersion * variance, self.exposure, 0)
        )

    def bias_scores(self, at: Positions | slice) -> Floats:
        """The likelihood's slope for a factor on the rate, which shows such a factor best."""
        mean = self._mean[at]
        scores = self._exposed(self.residual[at] * mean ** (1 - self.objective.power), at)
        if self.objective.power == 1:
            # Overdispersed counts tell less than their size suggests.
            counts = self._exposed(mean, at)
            extra = max(float(np.sum(scores**2 - counts) / (counts @ counts)), 0)
            scores = scores / (1 + extra * counts)
        reach = max(np.quantile(np.abs(scores), 1 - _CLIPPED_SHARE), 4 * scores.std())
        return np.asarray(scores.clip(-reach, reach) / (reach or 1))

    def bias_yardstick(self, spread: Any, predicted: Any) -> Any:
        return np.minimum(spread, _YARDSTICK_SHARE * predicted)

    def bias_unit(self, predicted: Any) -> Any:
        return predicted

    @property
    def bias_origin(self) -> float:
        return 1

    @cached_property
    def poisson_counts(self) -> tuple[Floats, Floats] | None:
        counts = self._exposed(self.actual)
        if self.objective.power != 1 or not are_whole(counts):
            return None
        return counts.round(), self.level

    def normal_residual(self, rng: np.random.Generator) -> tuple[str, Floats]:
        from scipy.special import pdtr

        if self.poisson_counts is None:
            deviance = self._exposed(self._objective_losses().values)
            signed = np.sign(self.residual) * np.sqrt(deviance)
            return "deviance residual", (signed - signed.mean()) / (signed.std() or 1)
        counts, expected = self.poisson_counts
        below = np.where(counts >= 1, pdtr(np.maximum(counts - 1, 0), expected), 0)
        return "quantile residual", quantile_residual(below, pdtr(counts, expected), rng)

    def why_not_checked(self, check: str) -> str | None:
        if check in ("dispersion", "zeros") and self.poisson_counts is None:
            return "This is a check of counts. For rates, pass the exposure as sample_weight=."
        if (
            check in ("dispersion", "zeros")
            and self.poisson_counts
            and self.poisson_counts[0].max() <= 1
        ):
            return "No row has two events, as where an event ends the row's exposure."
        return {
            "constant_variance": (
                "The variance is meant to follow the mean. Read the plots instead."
            ),
            "normality": "These residuals need not be normal. Read the Q-Q plot instead.",
        }.get(check)

    def columns(self) -> dict[str, Column]:
        return super().columns() | keyed(
            derived_column("pearson_residual", lambda: self.check_residual)
        )

    @property
    def scatter_key(self) -> str:
        return "pearson_residual"

    @property
    def _own_metrics(self) -> tuple[str, ...]:
        return "ratio", "skill"

    @property
    def facts(self) -> list[str]:
        name = self._distribution
        return [
            f"{name}, power {self.objective.power:g}" if name == "Tweedie" else name,
            *super().facts,
        ]

    @property
    def bias_name(self) -> str:
        return "A/E"

    @property
    def bias_meaning(self) -> str:
        return ACTUAL_OVER_EXPECTED

    def describe_bias(self, shown: float) -> str:
        return text.fixed(1 + shown, 2)

    def bias_evidence(self, shown: float, ends: Sequence[float]) -> str:
        span = " to ".join(self.describe_bias(max(end, -1)) for end in sorted(ends))
        evidence = f": actual over expected is {self.describe_bias(shown)}"
        return f"{evidence} ({span})" if ends else evidence

    def check_as_other_model(self, *, is_order_guessed: bool) -> None:
        """Any rate is on the target's scale, however poor."""

    def _problem(self, weights: Floats | None) -> Problem:
        return Problem(self.actual, weights, "poisson")

    def correction_problem(self, weights: Floats | None) -> Problem:
        """A factor on the rate."""
        information = self._mean ** (2 - self.objective.power) * (1 if weights is None else weights)
        return Problem(self.actual / self._mean, information / information.mean(), "poisson")

    def corrected(self, rows: Positions, correction: Floats, option: LossOption) -> Task:
        return self._predicting(rows, self._mean[rows] * correction)


def are_whole(values: Floats) -> bool:
    """A rate times its exposure may have been rounded on its way through a file."""
    parts = (values[:100], values)
    return all(
        bool((np.abs(part - part.round()) <= 1e-3 + 1e-6 * np.abs(part)).all()) for part in parts
    )


def _deviance(power: float, actual: Floats, mean: Floats) -> Floats:
    if power == 1:
        half = actual * np.log(np.where(actual > 0, actual / mean, 1)) - actual + mean
    elif power == 2:
        half = np.log(mean / actual) + actual / mean - 1
    else:
        scaled = mean ** (1 - power)
        half = (
            actual ** (2 - power) / ((1 - power) * (2 - power))
            - actual * scaled / (1 - power)
            + mean * scaled / (2 - power)
        )
    return np.asarray(2 * np.maximum(half, 0))
