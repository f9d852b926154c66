import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn import inspection
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

from errorexplorer import Analysis
from tests.engine.curved import TRAIN, TRUTH, X, Y, encoded


def test_importance_agrees_with_scikit_learn():
    model = encoded(DecisionTreeRegressor(max_depth=7, random_state=0)).fit(*TRAIN)
    analysis = Analysis(model, X, Y)
    for within, rows in ((None, X.index), ("x1 > 0", X.index[X["x1"] > 0])):
        ours = analysis.importance(within).loc[X.columns]
        oracle = inspection.permutation_importance(
            model, X.loc[rows], Y[rows], scoring="neg_mean_squared_error", random_state=0
        )
        np.testing.assert_allclose(
            ours["permutation"], oracle.importances_mean, rtol=0.1, atol=0.02
        )
    own = model[-1].feature_importances_
    np.testing.assert_allclose(ours["built_in"], [*own[3:], own[:3].sum()], atol=1e-12)


def test_an_ignored_driver_is_a_lead():
    table = Analysis(encoded(LinearRegression()).fit(*TRAIN), X, Y).importance()
    assert table.index[0] == "x1"
    assert table.loc["x2", "lead"]


def test_a_selection_follows_a_segment_to_new_rows():
    stored = Analysis.from_predictions(X, Y, TRUTH).segments()["selection"].iloc[0]
    later = Analysis.from_predictions(*TRAIN, TRAIN[1]).rows(stored)
    assert later["x3"].min() >= stored[0]["ranges"][0]["low"] > 1


def test_shift_names_what_training_lacked():
    keep = (TRAIN[0]["x1"] < 1) & (TRAIN[0]["kind"] != "c")
    train = pd.concat([TRAIN[0][keep], X[:100].query("x1 < 1 and kind != 'c'")]), None
    train = train[0], np.r_[TRAIN[1][keep], Y[train[0].index[keep.sum() :]]]
    analysis = Analysis.from_predictions(X, Y, TRUTH, train=train)
    shift = analysis.shift()
    assert shift.index[:2].tolist() == ["kind", "x1"]
    assert shift.loc["kind", "unseen_levels"] == ["c"]
    assert (
        shift.loc["x1", "outside"]
        == (~X["x1"].between(train[0]["x1"].min(), train[0]["x1"].max())).mean()
    )
    assert (shift["p_value"].iloc[2:] > 0.05).all()
    assert np.flatnonzero(analysis.in_training()).tolist() == train[0].index[keep.sum() :].tolist()
    assert analysis.against_training("x1 > 0.9").verdict == "rare in training"


def test_overfitted_is_told_from_hard_everywhere():
    tree = Analysis(encoded(DecisionTreeRegressor(random_state=0)).fit(*TRAIN), X, Y, train=TRAIN)
    fit = smf.ols("y ~ x1 * x4 + I(x2 ** 2) + x3 + kind", TRAIN[0].assign(y=TRAIN[1])).fit()
    train_test_gap = Analysis(fit, X, Y, train=TRAIN).against_training("x3 > 3")
    assert (tree.against_training("x3 > 3").verdict, train_test_gap.verdict) == (
        "overfitted",
        "hard everywhere",
    )
    assert train_test_gap.train_loss == pytest.approx(fit.resid[TRAIN[0]["x3"] > 3].abs().mean())
