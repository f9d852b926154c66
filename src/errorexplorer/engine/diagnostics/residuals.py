"""The residual that suits the model: near a standard normal when the model is right."""

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import later
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.engine.diagnostics.influence.fit import fit_of
from errorexplorer.engine.diagnostics.influence.measures import classical
from errorexplorer.engine.diagnostics.training_rows import deletion_fit
from errorexplorer.record.record import Record, depends_on


def pearson_residual(record: Record) -> Floats:
    """On the scale that the fit minimised: weighted for WLS, over the family's spread for a GLM."""
    fit = fit_of(record)
    if fit and not record.task.stated_interval:
        return fit.linear.pearson
    residual = record.task.check_residual
    precisions = record.errors.precisions
    is_plain = residual is record.errors.residual
    return residual * np.sqrt(precisions) if is_plain and precisions is not None else residual


@depends_on("predictions")
def scaled_residual(record: Record) -> Column:
    fit = fit_of(record)
    trained = deletion_fit(record)
    if fit and fit.linear.family == "other" and (deviance := fit.linear.deviance) is not None:
        return numbers_column("deviance residual", lambda: _over_spread(deviance))
    if fit or record.task.has_rates:
        own = record.task.normal_residual(np.random.default_rng([record.data.random_state, 1]))
        if own:
            return numbers_column(own[0], lambda: own[1])
    if trained:
        return numbers_column("standardised residual", lambda: classical(trained).standardized)
    return numbers_column("standardised residual", later(_scaled_pearson, record))


def _scaled_pearson(record: Record) -> Floats:
    if record.task.scatter_quantile is None:
        return _over_spread(pearson_residual(record))
    # Not centred: it is a quantile of them that should be 0.
    return np.asarray(record.errors.residual / (record.errors.residual.std() or 1))


def _over_spread(residual: Floats) -> Floats:
    return np.asarray((residual - residual.mean()) / (residual.std() or 1))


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
