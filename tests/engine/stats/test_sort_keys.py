"""A table sorted by its outcome gives what the same rows give in any other order."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from errorexplorer import Analysis

ROWS = 3_000
KEYS = {
    "actual value": lambda y, residual: y,
    "residual": lambda y, residual: residual,
    "absolute error": lambda y, residual: -np.abs(residual),
    "percentage error": lambda y, residual: residual / y,
    "absolute percentage error": lambda y, residual: -np.abs(residual / y),
}


def shops(rng):
    return pd.DataFrame({"size": rng.normal(size=ROWS), "shop": rng.choice(list("ABCD"), ROWS)})


def confirmed(analysis):
    found = analysis.segments()
    return found["rule"][found["confirmed"] & (found["kind"] != "expected")].tolist()


def is_independent(analysis):
    bins = analysis.by_feature("shop")
    return bins["units"].tolist() == bins["rows"].tolist()


@pytest.mark.parametrize("has_days", [False, True])
@pytest.mark.parametrize("key", KEYS)
def test_a_sorted_regression_keeps_its_segment_and_intervals(key, has_days):
    rng = np.random.default_rng(0)
    X = shops(rng)
    if has_days:
        X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(80, size=ROWS), "D")
    predicted = 20 + X["size"]
    y = predicted + rng.normal(size=ROWS) + 0.6 * (X["shop"] == "C")
    at = np.argsort(KEYS[key](y, y - predicted).to_numpy())
    plain = Analysis.from_predictions(X, y, predicted)
    ordered = Analysis.from_predictions(X.iloc[at], y.iloc[at], predicted.iloc[at])
    assert confirmed(ordered) == confirmed(plain) == ["shop = C"]
    columns = ["bin", "units", "loss_low", "bias_high"]
    pd.testing.assert_frame_equal(*(each.by_feature("shop")[columns] for each in (ordered, plain)))
    check = ordered.checks().loc["independence"]
    assert check["verdict"] == ("ok" if has_days else "not applicable")
    assert has_days or f"sorted by their {key}," in check["evidence"]


def test_a_classifier_sorted_worst_first_keeps_its_segment():
    rng = np.random.default_rng(1)
    X = shops(rng)
    chance = 1 / (1 + np.exp(-X["size"]))
    y = rng.logistic(size=ROWS) < X["size"] + 1.5 * (X["shop"] == "C")
    at = np.argsort(-np.abs(y - chance).to_numpy())
    analysis = Analysis.from_predictions(X.iloc[at], y.iloc[at], y_proba=chance.iloc[at])
    assert is_independent(analysis)
    assert confirmed(analysis) == ["shop = C"]


def test_rows_listed_class_by_class_are_independent():
    rng = np.random.default_rng(2)
    y = rng.permutation(30).repeat(ROWS // 30)
    predicted = np.where(rng.random(ROWS) < rng.uniform(0, 0.8, 30)[y], (y + 1) % 30, y)
    assert is_independent(
        Analysis.from_predictions(shops(rng), y, predicted, task="classification")
    )


@pytest.mark.parametrize("memory", [0.5, 0.95])
@pytest.mark.parametrize("seed", range(5))
def test_a_running_total_stays_dependent(seed, memory):
    rng = np.random.default_rng(seed)
    y = rng.exponential(size=ROWS).cumsum()
    predicted = y + lfilter([1], [1, -memory], rng.normal(size=ROWS))
    analysis = Analysis.from_predictions(shops(rng), y, predicted)
    assert not is_independent(analysis)
    assert analysis.checks().loc["independence", "verdict"] == "autocorrelated"
