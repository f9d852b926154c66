"""A statsmodels fit as a generalised linear one, with its own weights, scale and covariance."""

from dataclasses import replace
from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer.models.linear import Design, Distribution, Linear
from errorexplorer.models.statsmodels_design import Inputs

_LEAST_SQUARES = ("OLS", "WLS", "GLS", "GLSAR")
_NEAREST = 1e-15
_OF_UNIT_SCALE = ("Binomial", "Poisson", "NegativeBinomial")


def family_of(model: Any) -> Any:
    """As a GLM's; None where the fit is no GLM's."""
    from statsmodels.genmod import families

    return {
        **dict.fromkeys(_LEAST_SQUARES, families.Gaussian()),
        "GLM": getattr(model, "family", None),
        "Logit": families.Binomial(),
        "Probit": families.Binomial(families.links.Probit()),
        "Poisson": families.Poisson(),
    }.get(type(model).__name__)


def row_weights(model: Any) -> tuple[Floats | None, Floats | None]:
    """The training rows' frequency weights and variance weights; None for all ones."""
    ones = np.ones(len(model.endog))
    sigma = getattr(model, "sigma", None)
    if type(model).__name__ == "WLS":
        precisions = ones * model.weights
    elif type(model).__name__ == "GLS" and sigma is not None:
        precisions = ones / (np.diag(sigma) if np.ndim(sigma) == 2 else sigma)
    else:
        precisions = ones * getattr(model, "var_weights", 1) * getattr(model, "n_trials", 1)
    frequencies = ones * getattr(model, "freq_weights", 1)
    return _unless_ones(frequencies), _unless_ones(precisions)


def _unless_ones(weights: Floats) -> Floats | None:
    return None if (weights == 1).all() else weights


def as_linear(
    fitted: Any,
    inputs: Inputs,
    response: Floats,
    means: Floats,
    frequencies: Floats | None,
    precisions: Floats | None,
    *,
    is_binary: bool,
    is_flipped: bool,
) -> Linear:
    """`is_flipped` says that the fit models the first of two classes."""
    model = fitted.model
    family = family_of(fitted.model)
    name = type(family).__name__
    observed = 1 - response if is_flipped else response
    prior = _product(len(response), frequencies, precisions)
    trained_prior = _product(len(model.endog), *row_weights(model))
    is_same_size = len(response) == len(model.endog)
    in_sample: bool | None = False
    if is_same_size and inputs.places is not None:
        in_sample = bool(np.allclose(observed, model.endog))
    elif is_same_size and np.allclose(np.sort(prior), np.sort(trained_prior)):
        # They may be the training rows in another order, which the optimum will tell.
        in_sample = None

    is_least_squares = name == "Gaussian" and type(family.link).__name__.lower() == "identity"
    scale = getattr(model, "scaletype", None)
    has_dispersion = name not in _OF_UNIT_SCALE if scale is None else isinstance(scale, str)
    kind: Distribution = "other"
    if is_least_squares:
        kind = "gaussian"
    elif is_binary:
        kind = "bernoulli"
    elif name == "Poisson" and fitted.scale == 1 and _are_counts(observed, precisions):
        kind = "poisson"

    # A separated fit reaches its bounds, where nothing below is defined.
    means = means.clip(_NEAREST, 1 - _NEAREST) if name == "Binomial" else means
    variance = means * (1 - means) if name == "Binomial" else family.variance(means)
    sign = -1 if is_flipped else 1
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = prior / (family.link.deriv(means) ** 2 * variance)
        pearson = sign * (observed - means) * np.sqrt(prior / variance)
        deviance = None if is_least_squares else sign * _deviance(family, observed, means, prior)
    linear = Linear(
        Design(inputs.design, weights=_unless_ones(np.nan_to_num(weights))),
        np.nan_to_num(pearson),
        kind,
        deviance,
        has_dispersion=has_dispersion,
        in_sample=in_sample,
        training=Design(model.exog, weights=trained_prior) if is_least_squares else None,
        dispersion=float(fitted.scale),
        precisions=precisions,
        is_iterative=not is_least_squares,
        assumes_normality=is_least_squares,
    )
    is_correlated = type(model).__name__ == "GLSAR" or np.ndim(getattr(model, "sigma", 0)) == 2
    if not is_correlated:
        return linear
    return _whitened(linear, fitted) if in_sample else replace(linear, training=None)


def _whitened(linear: Linear, fitted: Any) -> Linear:
    """On the scale where the fit takes its errors to be independent."""
    design = np.asarray(fitted.model.wexog)
    residual = np.asarray(fitted.wresid)
    # GLSAR loses its first rows, which stay on their own scale, shrunk to the others' spread.
    first = slice(len(linear.pearson) - len(residual))
    shrink = residual.std() / linear.pearson.std()
    return replace(
        linear,
        design=Design(np.vstack([linear.design.matrix[first] * shrink, design])),
        pearson=np.concatenate([linear.pearson[first] * shrink, residual]),
        training=None,
        is_whitened=True,
    )


def _product(rows: int, *weights: Floats | None) -> Floats:
    return np.asarray(np.prod([np.ones(rows), *(w for w in weights if w is not None)], axis=0))


def _are_counts(rates: Floats, exposures: Floats | None) -> bool:
    counts = rates if exposures is None else rates * exposures
    return bool(np.allclose(counts, counts.round(), 1e-6, 1e-6))


def _deviance(family: Any, observed: Floats, means: Floats, prior: Floats) -> Floats:
    if type(family).__name__ == "Binomial":
        # The fit's own family holds the training rows' numbers of trials.
        family = type(family)()
    return np.asarray(family.resid_dev(observed, means, prior))
