"""Each prediction is the mean of an amount."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer.tasks.losses import LossName
from errorexplorer.tasks.regression import Regression


@dataclass(frozen=True, eq=False)
class Mean(Regression):
    family = "means"
    has_spread = True
    is_about_events = False
    bias_cause = "a transformed target or an offset that the predictions leave out"

    @property
    def default_loss(self) -> LossName:
        return "absolute"

    @property
    def default_score(self) -> LossName:
        return "squared"

    @cached_property
    def check_residual(self) -> Floats:
        """On the scale on which the model was fitted, where these rows all have a place on it."""
        if (transform := self.objective.transform) is None:
            return self.residual
        residual = transform(self.actual) - transform(self.predicted)
        return residual if np.isfinite(residual).all() else self.residual

    @property
    def may_take_logs(self) -> bool:
        return self.objective.transform is None and self.actual.min() > 0

    @property
    def _own_metrics(self) -> tuple[str, ...]:
        return "mae", "rmse", "r2", "bias"

    @property
    def segment_metrics(self) -> tuple[str, ...]:
        return super().segment_metrics or ("median_error",)

    @property
    def bias_name(self) -> str:
        return "Bias"

    @property
    def bias_meaning(self) -> str:
        return "Mean of actual minus predicted. Above 0, the model predicts too low."
