"""A table of features, and analyses of given residuals on it."""

import numpy as np

from errorexplorer import Analysis
from tests.simulations.planted import features

X = features(np.random.default_rng(0), 6_000)

NOISE = np.random.default_rng(1).normal(size=len(X))


def analysis_of(residual, table=X):
    return Analysis.from_predictions(table, np.asarray(residual), np.zeros(len(X)))
