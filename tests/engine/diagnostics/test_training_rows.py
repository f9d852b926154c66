import itertools

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

from errorexplorer import Analysis
from tests.simulations.training_rows import FAMILIES, fitted, outcomes, table


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("family", FAMILIES)
def test_training_rows_are_told_from_others(family, classes):
    X, y = table(1_500, classes, 0)
    model = fitted(family, classes, X, y, in_a_pipeline=classes == 2)
    order = np.random.default_rng(0).permutation(len(X))
    can_tell = (family, classes) != ("CatBoost", 3)
    found = Analysis(model, X.iloc[order], y.iloc[order]).in_sample
    # Only its first tree counts rows, and one subsampled tree may prove too little.
    is_faint = family == "subsampled XGBoost" and classes
    assert found in ((True, None) if is_faint else (True if can_tell else None,))
    for rows in (400, 1_500, 4_000):
        assert Analysis(model, *table(rows, classes, 1)).in_sample is (False if can_tell else None)


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize(
    "family",
    [
        "forest",
        "shallow forest",
        "extra trees",
        "boosting",
        "histogram boosting",
        "bagged LightGBM",
        "LightGBM",
        "XGBoost",
        "neighbours",
    ],
)
def test_the_same_features_with_other_outcomes_are_other_rows(family, classes):
    X, y = table(1_500, classes, 0)
    again = outcomes(X, classes, np.random.default_rng(9))
    assert Analysis(fitted(family, classes, X, y), X, again).in_sample is False


@pytest.mark.parametrize("family", ["forest", "LightGBM", "XGBoost", "neighbours"])
def test_the_whole_table_of_a_split_is_mostly_training_rows(family):
    X, y = table(2_000, 0, 0)
    analysis = Analysis(fitted(family, 0, X[:1_500], y[:1_500]), X, y)
    assert analysis.in_sample is False
    assert analysis.findings()[0].text.startswith(
        "About 75% of these are the model's training rows"
    )


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (XGBClassifier(n_estimators=5, scale_pos_weight=2.7), 2),
        (XGBClassifier(n_estimators=5, scale_pos_weight=3), 2),
        (CalibratedClassifierCV(RandomForestClassifier(5, random_state=0)), 2),
        *(
            (
                kind(
                    [
                        ("line", LogisticRegression()),
                        ("forest", RandomForestClassifier(5, random_state=0)),
                    ]
                ),
                2,
            )
            for kind in (VotingClassifier, StackingClassifier)
        ),
        (XGBRegressor(n_estimators=5, objective="reg:tweedie"), 0),
        (XGBRegressor(n_estimators=5, objective="count:poisson"), 0),
        (LGBMRegressor(n_estimators=5, objective="l1", verbose=-1), 0),
        (LGBMRegressor(n_estimators=5, objective="poisson", reg_lambda=5, verbose=-1), 0),
        (LGBMRegressor(n_estimators=5, reg_alpha=5, verbose=-1), 0),
        (
            TransformedTargetRegressor(
                DecisionTreeRegressor(), func=np.log1p, inverse_func=np.expm1
            ),
            0,
        ),
    ],
)
def test_other_objectives_leave_traces_too(model, classes):
    (X, y), (held, truth) = table(1_500, classes, 0), table(1_500, classes, 1)
    model.fit(X, y.abs())
    assert Analysis(model, X, y.abs()).in_sample is True
    assert Analysis(model, held, truth.abs()).in_sample is False


@pytest.mark.parametrize(
    "family", ["forest", "extra trees", "boosting", "histogram boosting", "LightGBM"]
)
def test_weights_do_not_hide_training_rows(family):
    X, y = table(1_500, 0, 0)
    kinds, options = FAMILIES[family]
    assert Analysis(kinds[0](**options).fit(X, y, sample_weight=np.exp(X["d"])), X, y).in_sample


@pytest.mark.parametrize(
    "family", ["forest", "boosting", "histogram boosting", "LightGBM", "XGBoost", "neighbours"]
)
def test_a_balanced_design_is_not_taken_for_its_replicate(family):
    grid = pd.DataFrame(itertools.product(range(5), range(4), range(3)), columns=list("abc"))
    rng = np.random.default_rng(0)
    X = pd.concat([grid] * 10, ignore_index=True)
    model = fitted(family, 0, X, outcomes(X, 0, rng))
    for repeats in (4, 10, 13):
        X = pd.concat([grid] * repeats, ignore_index=True)
        analysis = Analysis(model, X, outcomes(X, 0, rng))
        assert not analysis.in_sample
        assert "training rows" not in repr(analysis)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_only_the_training_set_tells_for_a_model_with_no_traces():
    X, y = table(600, 0, 0)
    model = MLPRegressor(max_iter=30, random_state=0).fit(X[:400], y[:400])
    train = X[:400], y[:400]
    assert Analysis(model, *train).in_sample is None
    assert Analysis(model, X[399::-1], y[399::-1], train=train).in_sample is True
    assert Analysis(model, X[:100], y[:100], train=train).in_sample is True
    assert Analysis(model, X[400:], y[400:], train=train).in_sample is False


def test_coarse_rows_that_occur_in_training_by_chance_are_other_rows():
    X, y = table(2_000, 2, 0)
    X = (X[["a", "b"]] > 0).astype(int)
    train = X[:1_000], y[:1_000]
    model = fitted("LightGBM", 2, *train)
    assert Analysis(model, X[1_000:], y[1_000:], train=train).in_sample is False
    assert Analysis(model, X[999::-1], y[999::-1], train=train).in_sample is True


def noisy_corner():
    X, y = table(3_000, 0, 0)
    return X, y + 4 * (X["d"] > 1) * np.random.default_rng(1).normal(size=len(X))


def test_nothing_is_confirmed_or_advised_on_a_forests_training_rows():
    X, y = noisy_corner()
    analysis = Analysis(fitted("forest", 0, X, y), X, y)
    (finding,) = analysis.findings()
    assert "training rows, so these errors flatter it" in finding.text
    assert len(analysis.segments())
    assert not analysis.segments()["confirmed"].any()
    assert not analysis.drivers()["confirmed"].any()
    assert not analysis.checks()["alarm"].any()
    assert analysis.headroom().findings[0].text.startswith("Cannot tell")
    assert analysis.compare(LinearRegression().fit(X, y)).verdict == "unclear"


@pytest.mark.parametrize("model", [LinearRegression(), DecisionTreeRegressor(max_depth=3)])
def test_a_stiff_model_is_judged_on_its_training_rows(model):
    X, y = noisy_corner()
    analysis = Analysis(model.fit(X, y), X, y)
    assert analysis.in_sample
    assert analysis.segments()["confirmed"].any()
    assert "flatter" not in repr(analysis)
    assert analysis.compare(fitted("forest", 0, X, y)).verdict == "unclear"


def test_a_replicate_is_no_yes_where_outcomes_cannot_be_checked():
    X = pd.DataFrame([*itertools.product(range(5), range(4), range(3))] * 10, columns=list("abc"))
    rng = np.random.default_rng(0)
    model = LGBMRegressor(n_estimators=9, objective="l1", verbose=-1).fit(X, outcomes(X, 0, rng))
    assert Analysis(model, X, outcomes(X, 0, rng)).in_sample is None


@pytest.mark.parametrize(
    ("family", "classes"),
    [("forest", 0), ("extra trees", 2), ("LightGBM", 0), ("XGBoost", 0), ("XGBoost", 2)],
)
def test_most_of_the_training_rows_are_not_called_other_rows(family, classes):
    X, y = table(3_000, classes, 0)
    assert Analysis(fitted(family, classes, X, y), X[:2_000], y[:2_000]).in_sample is not False


def test_a_baseline_that_has_seen_the_rows_is_refused():
    X, y = table(300, 0, 0)
    with pytest.raises(ValueError, match="fitted on these rows"):
        Analysis(LinearRegression().fit(X, y), X, y, baseline=fitted("forest", 0, X, y))
