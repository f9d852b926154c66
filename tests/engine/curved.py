"""A table with a curve and an interaction, which a linear model misses."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder


def simulate(seed, rows=5_000):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["x1", "x2", "x3", "x4"])
    X["x3"], X["kind"] = rng.uniform(0, 4, rows), rng.choice(list("abc"), rows)
    truth = X.eval("3 * x1 + 2 * x2 ** 2 - 0.5 * x3 + x1 * x4") + X["kind"].map(
        {"a": 0, "b": 1, "c": -1}
    )
    return X, truth + rng.normal(0, 0.3 + 0.5 * X["x3"]), truth


X, Y, TRUTH = simulate(0)

TRAIN = simulate(1)[:2]


def encoded(estimator):
    return make_pipeline(
        make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough"), estimator
    )
