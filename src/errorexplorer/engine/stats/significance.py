"""Corrections and tail areas that several questions share."""

import numpy as np

from errorexplorer._utils.arrays import Floats


def holm(p_values: Floats) -> Floats:
    """As R's `p.adjust(method = "holm")`. NaN stays NaN, and is not counted."""
    known = np.flatnonzero(~np.isnan(p_values))
    order = known[np.argsort(p_values[known])]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def chi_squared_tail(statistic: float, freedom: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(freedom, max(statistic, 0))) if freedom > 0 else 1.0
