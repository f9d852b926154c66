"""The residual that suits the model: near a standard normal when the model is right."""

from functools import partial

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import later
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.engine.diagnostics.influence.fit import deletion_fit, fit_of
from errorexplorer.engine.diagnostics.influence.measures import classical
from errorexplorer.models.linear import Linear
from errorexplorer.record.record import Record, depends_on

# Keeps a quantile residual finite where the model gives the outcome no chance at all.
_LEAST_CHANCE = 1e-15


def pearson_residual(record: Record) -> Floats:
    """On the scale that the fit minimised: weighted for WLS, over the family's spread for a GLM."""
    fit = fit_of(record)
    if fit:
        return fit.linear.pearson
    residual = record.errors.residual
    precisions = record.errors.precisions
    return residual if precisions is None else residual * np.sqrt(precisions)


@depends_on("predictions")
def scaled_residual(record: Record) -> Column:
    fit = fit_of(record)
    trained = deletion_fit(record)
    if fit and fit.linear.family in ("bernoulli", "poisson"):
        return numbers_column(
            "quantile residual", later(partial(_quantile_residual, fit.linear), record)
        )
    if fit and (deviance := fit.linear.deviance) is not None:
        return numbers_column("deviance residual", lambda: _over_spread(deviance))
    if trained:
        return numbers_column("standardised residual", lambda: classical(trained).standardized)
    return numbers_column("standardised residual", later(_scaled_pearson, record))


def _scaled_pearson(record: Record) -> Floats:
    return _over_spread(pearson_residual(record))


def _over_spread(residual: Floats) -> Floats:
    return np.asarray((residual - residual.mean()) / (residual.std() or 1))


def _quantile_residual(linear: Linear, record: Record) -> Floats:
    """Dunn and Smyth's: a random place within the outcome's step of the fitted distribution."""
    from scipy.special import ndtri, pdtr

    count = record.errors.actual
    mean = record.errors.predicted
    if linear.family == "bernoulli":
        below, up_to = count * (1 - mean), np.where(count == 1, 1, 1 - mean)
    else:
        exposure = 1 if linear.precisions is None else linear.precisions
        count = np.round(count * exposure)
        mean = mean * exposure
        below, up_to = (
            np.where(count >= 1, pdtr(np.maximum(count - 1, 0), mean), 0),
            pdtr(count, mean),
        )
    place = below + (up_to - below) * np.random.default_rng([record.data.random_state, 1]).random(
        len(count)
    )
    return np.asarray(ndtri(place.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)), dtype=np.float64)


def normal_quantiles(values: Floats) -> Floats:
    """Where each value would lie in a normal sample, by R's `ppoints`."""
    from scipy.special import ndtri

    known = np.flatnonzero(~np.isnan(values))
    offset = 3 / 8 if len(known) <= 10 else 0.5
    quantiles = np.full(len(values), np.nan)
    shares = (np.arange(1, len(known) + 1) - offset) / (len(known) + 1 - 2 * offset)
    quantiles[known[np.argsort(values[known])]] = ndtri(shares)
    return quantiles


def normal_band(rows: int) -> tuple[Floats, Floats, Floats]:
    """Quantiles, and the band that holds the whole of a normal sample about 95 times in 100."""
    from scipy.special import betaincinv, ndtr, ndtri

    reach = ndtri(1 - 0.5 / max(rows, 2))
    ranks = np.unique((ndtr(np.linspace(-reach, reach, 61)) * rows + 0.5).round().clip(1, rows))
    # Every rank gets the same small share of the 5%.
    level = 0.05 / max(2 * np.log(rows) * np.log(max(np.log(rows), 1)), 1)
    low, high = (
        ndtri(betaincinv(ranks, rows + 1 - ranks, share)) for share in (level / 2, 1 - level / 2)
    )
    return ndtri((ranks - 0.5) / rows), low, high
