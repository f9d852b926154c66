import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn import model_selection
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from errorexplorer import Analysis
from errorexplorer.engine.improve.folds import splits
from tests.engine.curved import TRAIN, TRUTH, X, Y, encoded
from tests.tables import small_classification


def test_a_linear_model_is_told_what_it_lacks():
    analysis = Analysis(encoded(LinearRegression()).fit(*TRAIN), X, Y, train=TRAIN)
    sentences = [each.text for each in analysis.findings()]
    assert any("curve in x2" in each for each in sentences)
    assert any("x3" in each and "spread" in each for each in sentences)
    headroom = analysis.headroom()
    possible = 1 - np.mean((Y - TRUTH) ** 2) / analysis.metrics()["rmse"] ** 2
    assert 0.85 * possible < headroom.low < headroom.estimate < possible + 0.01
    assert headroom.features.index[0] == "x2"
    assert analysis.learning_curve().diagnosis == "high bias"
    assert not analysis.learning_curve().more_data_helps


@pytest.mark.parametrize(
    ("estimator", "diagnosis"),
    [(DecisionTreeRegressor(random_state=0), "high variance"), (DummyRegressor(), "high bias")],
)
def test_diagnoses(estimator, diagnosis):
    curve = Analysis(encoded(estimator).fit(X, Y), X, Y).learning_curve()
    assert (curve.diagnosis, curve.more_data_helps) == (diagnosis, diagnosis == "high variance")


def test_the_true_formula_has_nothing_left_to_learn():
    analysis = Analysis(smf.ols("y ~ x1 * x4 + I(x2 ** 2) + x3 + kind", X.assign(y=Y)).fit())
    assert analysis.learning_curve().diagnosis == "good fit"
    assert analysis.headroom().low == 0 <= analysis.headroom().high < 0.02
    assert "looks like noise" in analysis.headroom().findings[0].text


def test_learning_scores_agree_with_scikit_learn():
    model = encoded(DecisionTreeRegressor(max_depth=4, random_state=0)).fit(X, Y)
    analysis = Analysis(model, X, Y)
    table = analysis.learning_curve().table
    folds = splits(analysis._record)
    _, train, validation = model_selection.learning_curve(
        model, X, Y, cv=folds, train_sizes=table["rows"], scoring="neg_mean_squared_error"
    )
    np.testing.assert_allclose(
        table[["train", "validation"]].T, [-train.mean(axis=1), -validation.mean(axis=1)]
    )


def test_folds_keep_groups_whole_and_run_forward():
    who, when = np.arange(len(X)) % 200, np.random.default_rng(0).integers(0, 90, len(X))
    for options in ({"groups": who}, {"time": when}, {"groups": who, "time": when}):
        for fit, judge in splits(Analysis.from_predictions(X, Y, TRUTH, **options)._record):
            assert "groups" not in options or not set(who[fit]) & set(who[judge])
            assert "time" not in options or when[fit].max() < when[judge].min()


def test_what_a_group_shares_is_no_headroom():
    rng = np.random.default_rng(0)
    who = np.arange(2_000) % 100
    table, y = (
        pd.DataFrame(rng.normal(size=(100, 3))[who]),
        rng.normal(size=100)[who] + rng.normal(size=2_000),
    )
    assert Analysis.from_predictions(table, y, 0 * y).headroom().low > 0.2
    assert Analysis.from_predictions(table, y, 0 * y, groups=who).headroom().low == 0


@pytest.mark.parametrize("classes", [("no", "yes"), ("a", "b", "c")])
def test_classifiers_go_round_the_loop(classes):
    table, y, chances = small_classification(classes, 1_500)
    numbers = table[["age", "size", "hour"]]
    analysis = Analysis(
        DecisionTreeClassifier(random_state=0).fit(numbers[:700], y[:700]),
        numbers[700:],
        y[700:],
        train=(numbers[:700], y[:700]),
    )
    assert analysis.learning_curve().diagnosis == "high variance"
    assert analysis.headroom().low > 0.1
    assert analysis.importance().index[0] == "age"
    assert "is better" in analysis.compare(y_proba=chances[700:]).findings[0].text


def test_what_cannot_run_says_what_to_pass():
    analysis = Analysis.from_predictions(X, Y, TRUTH)
    for use, fix in (
        (analysis.shift, "train="),
        (analysis.importance, "model itself"),
        (analysis.learning_curve, "model itself"),
    ):
        with pytest.raises(ValueError, match=fix):
            use()


def test_interrupted_work_starts_afresh_and_is_then_kept():
    calls = []

    def model(table):
        calls.append(len(table))
        if len(calls) == 5:
            raise KeyboardInterrupt
        return 3 * table["x1"]

    analysis = Analysis(model, X, Y)
    with pytest.raises(KeyboardInterrupt):
        analysis.importance()
    first, count = analysis.importance(), len(calls)
    assert first.equals(analysis.importance())
    assert len(calls) == count
