"""Linear models that are right, or wrong in one known way."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.linear_model import LinearRegression

from errorexplorer import Analysis

FAULTS = {
    None: lambda X, rng: rng.normal(size=len(X)),
    "linearity": lambda X, rng: rng.normal(0.5 * X["c"] ** 2),
    "constant_variance": lambda X, rng: rng.normal(0, np.exp(0.4 * X["a"])),
    "normality": lambda X, rng: rng.standard_t(3, len(X)),
    "independence": lambda X, rng: lfilter([1], [1, -0.5], rng.normal(size=len(X))),
}


def fitted(noise, rows, seed):
    rng = np.random.default_rng([seed, rows])
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    y = X["a"] - X["b"] + noise(X, rng)
    return Analysis(LinearRegression().fit(X, y), X, y)


def alarm_rates(fault, rows, seeds):
    """The share of runs in which each check, and any check, raises an alarm."""
    alarms = pd.DataFrame([fitted(FAULTS[fault], rows, seed).checks()["alarm"] for seed in seeds])
    return alarms.assign(any=alarms.any(axis=1)).mean()
