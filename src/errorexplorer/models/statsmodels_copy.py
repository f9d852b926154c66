"""Fits a statsmodels model as an earlier fit was made: constraints, scale and covariance."""

import warnings
from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Mask
from errorexplorer.models.statsmodels_design import part_of

# What a fit notes about its covariance, beside the keywords that it was given.
_NOTES = ("description", "use_t", "adjust_df")


def fit_like(fitted: Any, model: Any, kept: Mask) -> Any:
    """`model` holds the training rows that are `kept`."""
    from statsmodels.tools.sm_exceptions import ModelWarning, PerfectSeparationError

    options = _options(fitted, kept)
    # The caller finds a singular or separated fit, and says so in its result.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", ModelWarning)
        warnings.filterwarnings("ignore", module="statsmodels")
        try:
            if constraints := getattr(fitted, "constraints", None):
                return model.fit_constrained((constraints.coefs, constraints.constants), **options)
            return model.fit(**options)
        except PerfectSeparationError as error:
            raise ValueError("Its features separate the classes perfectly there.") from error
        except ZeroDivisionError as error:
            raise ValueError("There are too few rows or clusters for its covariance.") from error


def _options(fitted: Any, kept: Mask) -> dict[str, Any]:
    kind = type(fitted.model).__name__
    if kind == "QuantReg":
        return {"q": fitted.q}
    # A constrained fit keeps its covariance on the fit of the free parameters.
    source = getattr(fitted, "results_constrained", fitted)
    options: dict[str, Any] = {"use_t": source.use_t}
    if kind == "GLM":
        options["scale"] = getattr(source.model, "scaletype", None)
    if kind in ("Logit", "Probit", "Poisson", "NegativeBinomial"):
        settings = getattr(source, "mle_settings", {})
        options |= {"disp": 0, "maxiter": settings.get("maxiter", 35)}
        options["method"] = settings.get("optimizer", "newton")
    if source.cov_type != "nonrobust":
        keywords = {
            name: part_of(value, kept)
            for name, value in source.cov_kwds.items()
            if name not in _NOTES and value is not None
        }
        if "groups" in keywords or "time" in keywords:
            keywords["df_correction"] = source.cov_kwds["adjust_df"]
        options |= {"cov_type": source.cov_type, "cov_kwds": keywords}
    return options
