"""The rules of thumb, each with the count that a correct model would flag by chance."""

from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Floats, Mask
from errorexplorer.engine.diagnostics.influence.fit import Fit
from errorexplorer.engine.diagnostics.influence.measures import Classical, classical
from errorexplorer.engine.diagnostics.training_rows import deletion_fit
from errorexplorer.record.record import Record, depends_on

# The chance count is a mean over rows, which this many settle.
_SAMPLE = 2_000


@dataclass(frozen=True, eq=False)
class Flag:
    name: str
    rule: str
    rows: Mask
    by_chance: float


@depends_on("predictions")
def flags(record: Record) -> list[Flag]:
    if not (fit := deletion_fit(record)):
        return []
    measures = classical(fit)
    rows = measures.rows
    parameters = measures.parameters
    leverage = measures.leverage
    size = np.abs(measures.standardized)
    with np.errstate(divide="ignore"):
        for_cook = np.sqrt(4 / rows * parameters * (1 - leverage) / leverage)

    def beyond(limits: Floats | float) -> float:
        return _count_beyond(record, fit, measures, np.broadcast_to(limits, size.shape))

    return [
        Flag(
            "high_leverage",
            "leverage > twice the mean",
            leverage > 2 * parameters / rows,
            _high_leverage(rows, parameters),
        ),
        Flag("outlier", "|standardised residual| > 2", size > 2, beyond(2.0)),
        Flag("far_outlier", "|standardised residual| > 3", size > 3, beyond(3.0)),
        Flag(
            "influential",
            "Cook's distance > 4/n",
            measures.cooks_distance > 4 / rows,
            beyond(for_cook),
        ),
    ]


def _high_leverage(rows: int, parameters: float) -> float:
    """If the features were normal."""
    from scipy.special import betaincc

    if parameters <= 1 or 2 * parameters >= rows:
        return 0
    return rows * float(
        betaincc((parameters - 1) / 2, (rows - parameters) / 2, (2 * parameters - 1) / (rows - 1))
    )


def _count_beyond(record: Record, fit: Fit, measures: Classical, limits: Floats) -> float:
    """The expected number of rows whose standardised residual passes its own limit."""
    from scipy.special import betaincc, ndtr, pdtr, pdtrc

    every = slice(None, None, len(limits) // _SAMPLE + 1)
    limits = limits[every]
    leverage = measures.leverage[every]
    mean = record.errors.predicted[every]
    with np.errstate(invalid="ignore"):
        raw = np.nan_to_num(limits * np.sqrt(1 - leverage), posinf=1e9, nan=1e9)
    freedom = measures.rows - measures.parameters
    if fit.linear.family == "bernoulli":
        odds = np.sqrt(mean.clip(1e-15) / (1 - mean).clip(1e-15))
        chances = mean * (1 / odds > raw) + (1 - mean) * (odds > raw)
    elif fit.linear.family == "poisson":
        mean = mean if fit.linear.precisions is None else mean * fit.linear.precisions[every]
        reach = raw * np.sqrt(mean)
        below = np.ceil(mean - reach) - 1
        chances = pdtrc(np.floor(mean + reach), mean) + np.where(
            below >= 0, pdtr(below.clip(0), mean), 0
        )
    elif fit.linear.family == "gaussian" and freedom > 1:
        chances = betaincc(0.5, (freedom - 1) / 2, (limits**2 / freedom).clip(0, 1))
    else:
        chances = 2 * ndtr(-limits)
    return float((chances * (leverage < 1)).mean()) * len(measures.leverage)
