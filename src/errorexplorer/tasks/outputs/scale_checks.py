"""Refuses predictions that are plainly on another scale than the target: margins, ranks, links."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.tasks.outputs.code_checks import ANYWAY

_ROWS = 20_000
_FEWEST_ROWS = 10
# As mean squared errors, over that of the target's own mean.
_A_POOR_ESTIMATE = 0.5
_NO_ESTIMATE = 1.5
_FAR_OFF = 4
_OFTEN_OUTSIDE = 0.25
_OFF_BY = 0.5
# An estimate has the target's mean, and the target rises with it at a slope near 1.
_SAME_MEAN = 0.25
_SLOPES = (0.6, 1.6)
# A plain bias is no link: the other scale must keep this share of the correlation.
_AS_CLOSE = 0.97


@dataclass(frozen=True)
class _Link:
    name: str
    remedy: str
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    highest: float = np.inf

    def joins(self, amounts: Floats, linked: Floats, *, predicts_linked: bool) -> bool:
        """On either scale: a model of logs estimates those, and one with a log link the mean."""
        if amounts.min() < 0 or amounts.max() > self.highest:
            return False
        with np.errstate(all="ignore"):
            plain = [amounts, self.inverse(linked)]
            transformed = [self.forward(amounts), linked]
            if not predicts_linked:
                plain.reverse()
                transformed.reverse()
            least = _AS_CLOSE * np.corrcoef(amounts, linked)[0, 1]
            return _estimates(plain[0], plain[1], float(amounts.mean()), least) or _estimates(
                transformed[0], transformed[1], float(transformed[0].std()), least
            )


_LOG = _Link("log", "np.exp(predictions)", np.log, np.exp)
_LINKS = (
    _Link(
        "logit",
        "expit(predictions)",
        lambda p: np.log(p / (1 - p)),
        lambda z: 1 / (1 + np.exp(-z)),
        1,
    ),
    _LOG,
    _Link("log1p", "np.expm1(predictions)", np.log1p, np.expm1),
    _Link("log to the base 10", "10 ** predictions", np.log10, lambda z: 10**z),
    _Link("log to the base 2", "2 ** predictions", np.log2, np.exp2),
)


def check_scale(
    actual: Floats, predicted: Floats, *, is_regressor: bool, anyway: str = ANYWAY
) -> None:
    """A model that is merely poor passes: another scale must make these predictions good ones."""
    every = slice(None, None, len(actual) // _ROWS + 1)
    actual, predicted = actual[every], predicted[every]
    if len(actual) < _FEWEST_ROWS or not np.ptp(actual) or not np.ptp(predicted):
        return
    low, high = actual.min(), actual.max()
    with np.errstate(all="ignore"):
        missed = np.mean((actual - predicted) ** 2) / actual.var()
    if {low, high} <= {-1, 0, 1, 2} and np.isin(actual, (low, high)).all():
        outside = np.mean((predicted < low) | (predicted > high))
        # An estimate of the share has its mean, unless it comes from a poor regressor.
        is_off = abs(predicted.mean() - actual.mean()) > _SAME_MEAN * actual.std() and missed > 1
        is_margin = missed > _NO_ESTIMATE and outside > _OFTEN_OUTSIDE
        if (
            is_margin
            or (is_off and outside > 0 and not is_regressor)
            or (low == -high and not is_regressor)
        ):
            raise margins_error(predicted)
    is_level = abs(predicted.mean() - actual.mean()) <= _SAME_MEAN * abs(actual.mean())
    # Near 0 a link such as log1p changes little, and a plain bias would pass for it.
    spread = min(abs(actual.mean()), actual.std())
    if (
        is_level
        or not missed > _A_POOR_ESTIMATE
        or abs(predicted.mean() - actual.mean()) < _OFF_BY * spread
    ):
        return
    found = [
        (link.name, link.remedy)
        for link in _LINKS
        if link.joins(actual, predicted, predicts_linked=True)
    ]
    if not found and missed > _NO_ESTIMATE and actual.min() > predicted.max():
        # A model with next to no signal shows its scale by its level alone.
        level = {
            link: abs(link.forward(actual).mean() - predicted.mean()) / link.forward(actual).std()
            for link in _LINKS[1:]
            if actual.min() > 0
        }
        found = [(link.name, link.remedy) for link, gap in level.items() if gap < _SAME_MEAN]
    if missed > _FAR_OFF and _LOG.joins(predicted, actual, predicts_linked=False):
        found.append(("exponential", "np.log(predictions)"))
    if found:
        raise ValueError(
            f"The predictions are not on the scale of y: they look like its {found[0][0]}. Pass "
            f"{found[0][1]} to from_predictions, or y on their scale. {anyway}".strip()
        )


def _estimates(actual: Floats, predicted: Floats, unit: float, least_correlation: float) -> bool:
    """`unit` is what a difference of the means is measured in."""
    if not (np.isfinite(actual).all() and np.isfinite(predicted).all()):
        return False
    (own, shared), (_, theirs) = np.cov(actual, predicted)
    beyond_chance = min(3 / np.sqrt(len(actual)), 0.7)
    is_clear = shared > max(beyond_chance, least_correlation) * np.sqrt(own * theirs)
    is_level = abs(actual.mean() - predicted.mean()) < _SAME_MEAN * unit
    return bool(is_clear and is_level and _SLOPES[0] < shared / theirs < _SLOPES[1])


def margins_error(predicted: Floats) -> ValueError:
    return ValueError(
        f"y holds two classes, but the predictions run from {text.number(np.nanmin(predicted))} to "
        f"{text.number(np.nanmax(predicted))}, so they are scores or ranks, not labels or "
        "probabilities. If they are margins, which call the positive class above 0, pass them to "
        "from_predictions with task='classification'. Otherwise turn them into labels or "
        f"probabilities. {ANYWAY}"
    )
