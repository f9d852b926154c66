"""Models with nothing to find: each function gives X, y, predictions and options."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from tests.simulations.planted import features


def _truth(X):
    return np.exp(0.8 * X["gauss1"] + 0.4 * X["gauss2"]).to_numpy()


def _with_noise(draw):
    def make(rng, rows):
        X = features(rng, rows)
        return X, draw(rng, _truth(X)), _truth(X), {}

    return make


def zero_one(rng, rows):
    return features(rng, rows), rng.random(rows) < 0.1, np.zeros(rows), {"task": "regression"}


def weighted(rng, rows):
    X, y, predicted, _ = CASES["multiplicative"](rng, rows)
    return X, y, predicted, {"sample_weight": rng.lognormal(size=rows), "loss": "squared"}


def repeated(rng, rows):
    X, y, predicted, _ = CASES["heavy tails"](rng, rows // 5)
    copies = rng.permutation(np.arange(len(X)).repeat(5))
    return X.iloc[copies], y[copies], predicted[copies], {}


def grouped(rng, rows):
    """Half of the columns describe the customer, who has a bias and a spread of their own."""
    customers = rows // 20
    X, profile, who = (
        features(rng, rows),
        features(rng, customers),
        rng.integers(customers, size=rows),
    )
    for name in X.columns[::2]:
        X[name] = profile[name].to_numpy()[who]
    noise = (
        rng.normal(size=customers)[who]
        + rng.normal(size=rows) * rng.lognormal(0, 0.4, customers)[who]
    )
    return X, _truth(X) + noise, _truth(X), {"groups": who}


def undeclared(rng, rows):
    """The customer's id is a column, and nothing says that it is one."""
    X, y, predicted, options = grouped(rng, rows)
    return X.assign(customer_id=options["groups"]), y, predicted, {}


def autocorrelated(rng, rows):
    """In row order, with columns that drift too."""
    X = features(rng, rows)
    for name in ("score", "share", "percent"):
        X[name] = lfilter([1], [1, -0.98], rng.normal(size=rows))
    noise = lfilter([1], [1, -rng.choice([0.3, 0.6, 0.9, 0.98])], rng.normal(size=rows))
    return X, _truth(X) + noise, _truth(X), {}


def daily(rng, rows):
    """Shuffled rows with a date column, which nothing declares."""
    X, y, predicted, options = grouped(rng, rows)
    return (
        X.assign(day=pd.Timestamp("2024") + pd.to_timedelta(options["groups"], "D")),
        y,
        predicted,
        {},
    )


def own_probabilities(rng, rows):
    X = features(rng, rows)
    chance = 1 / (1 + np.exp(1.5 - 1.5 * X["gauss1"] - (X["three"] == "k0"))).to_numpy()
    return X, rng.random(rows) < chance, None, {"y_proba": chance}


CASES = {
    "0/1 loss": zero_one,
    "heavy tails": _with_noise(lambda rng, mean: mean + rng.standard_t(3, len(mean))),
    "multiplicative": _with_noise(lambda rng, mean: mean * rng.normal(1, 0.08, len(mean))),
    "skewed": _with_noise(lambda rng, mean: mean * rng.lognormal(-0.5, 1, len(mean))),
    "counts": _with_noise(lambda rng, mean: rng.poisson(mean)),
    "weighted, squared loss": weighted,
    "each row five times": repeated,
    "grouped": grouped,
    "autocorrelated": autocorrelated,
    "shared by day": daily,
    "own probabilities": own_probabilities,
    "undeclared ids": undeclared,
}
