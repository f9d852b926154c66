"""Each prediction is a quantile: a stated share of the outcomes should lie at or below it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Mask, Positions
from errorexplorer.models.reference import Problem
from errorexplorer.tasks.losses import Loss, LossName, RowLosses
from errorexplorer.tasks.regression import Regression

# Where one value is this share of the outcomes, a quantile may sit on it and cover more than asked.
_COMMON_VALUE = 0.02
# As a share of the mean absolute error: a prediction this near such a value is that value.
_NEAR = 0.05
_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Quantile(Regression):
    family = "quantiles"
    # The spread is the very thing that it models.
    has_spread = False
    is_about_events = True
    leads_with_bias = True
    bias_cause = "overfitting; then calibrate on held-out rows"

    @property
    def _share(self) -> float:
        return self.objective.quantile

    @property
    def _name(self) -> str:
        return "median" if self._share == 0.5 else f"{text.level(self._share)} quantile"

    @property
    def default_loss(self) -> LossName:
        return "absolute" if self.objective.kind == "absolute" else "pinball"

    @property
    def default_score(self) -> LossName:
        return self.default_loss

    def _objective_losses(self) -> RowLosses:
        meaning = f"The mean pinball loss, which the true {self._name} makes least."
        kind = Loss("pinball loss", "Pinball", meaning)
        return RowLosses(kind, np.abs(self.residual * self.signed))

    def _constant_values(self, kind: Loss, weights: Floats | None) -> list[float]:
        if kind.name == "pinball loss":
            return [self._quantile(self._share, weights)]
        return super()._constant_values(kind, weights)

    def constant_name(self, kind: Loss) -> str:
        return "a constant" if kind.name == "pinball loss" else super().constant_name(kind)

    @cached_property
    def signed(self) -> Floats:
        return np.asarray(self._share - (self.residual <= 0))

    @cached_property
    def signed_variance(self) -> Floats:
        return np.broadcast_to(self._share * (1 - self._share), len(self.actual))

    @cached_property
    def ties(self) -> tuple[Mask, Mask] | None:
        sample = self.actual[:: len(self.actual) // _SAMPLE + 1]
        if np.unique(sample, return_counts=True)[1].max() < max(_COMMON_VALUE * len(sample), 5):
            return None
        size = np.abs(self.residual)
        is_near = size <= _NEAR * size.mean()
        return is_near & (self.residual > 0), is_near & (self.residual <= 0)

    def bias_scores(self, at: Positions | slice) -> Floats:
        if self.ties is None:
            return self.signed[at]
        # Tied rows take up, as far as they can, what the others leave.
        scores = self.signed[at].copy()
        is_tied = self.ties[0][at] | self.ties[1][at]
        scores[is_tied] = np.clip(
            -scores[~is_tied].sum() / max(is_tied.sum(), 1), self._share - 1, self._share
        )
        return scores

    def bias_yardstick(self, spread: Any, predicted: Any) -> Any:
        return math.sqrt(self._share * (1 - self._share))

    def bias_unit(self, predicted: Any) -> Any:
        return -1

    @property
    def bias_origin(self) -> float:
        return self._share

    @property
    def check_residual(self) -> Floats:
        return self.signed

    def why_not_checked(self, check: str) -> str | None:
        if check in ("constant_variance", "normality"):
            return "A quantile assumes nothing about the spread or the shape. Read its coverage."
        if self.ties is not None and np.mean(self.ties[0] | self.ties[1]) > 2 * _NEAR:
            return "Many outcomes equal their prediction, so they lie on neither side of it."
        return None

    @property
    def scatter_quantile(self) -> float:
        return self._share

    @property
    def _own_metrics(self) -> tuple[str, ...]:
        return (
            ("rmse", "r2", "coverage") if self.default_loss == "absolute" else ("coverage", "skill")
        )

    @property
    def facts(self) -> list[str]:
        return [self._name, *super().facts]

    @property
    def bias_name(self) -> str:
        return "At or below" if self.interval else "Coverage"

    @property
    def bias_meaning(self) -> str:
        return (
            "The share of actual values at or below the prediction. It should be "
            f"{text.level(self._share)}."
        )

    def describe_bias(self, shown: float) -> str:
        return text.percent(float(np.clip(round(self._share + shown, 12), 0, 1)), 3)

    def bias_evidence(self, shown: float, ends: Sequence[float]) -> str:
        span = f" ({' to '.join(map(self.describe_bias, sorted(ends)))})" if ends else ""
        return (
            f": {self.describe_bias(shown)}{span} of actual values lie at or below them, not "
            f"{text.level(self._share)}"
        )

    def check_as_other_model(self, *, is_order_guessed: bool) -> None:
        """A far quantile lies off the target's usual scale by design."""

    def _problem(self, weights: Floats | None) -> Problem:
        return Problem(self.actual, weights, "quantile", self._share)

    def correction_problem(self, weights: Floats | None) -> Problem:
        return Problem(self.residual, weights, "quantile", self._share)
