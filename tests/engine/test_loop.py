import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn import inspection, model_selection
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from errorexplorer import Analysis
from errorexplorer.engine.improve.folds import splits
from tests.tables import small_classification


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
        model, X, Y, cv=folds, train_sizes=table["rows"], scoring="neg_mean_absolute_error"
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


def test_importance_agrees_with_scikit_learn():
    model = encoded(DecisionTreeRegressor(max_depth=7, random_state=0)).fit(*TRAIN)
    analysis = Analysis(model, X, Y)
    for within, rows in ((None, X.index), ("x1 > 0", X.index[X["x1"] > 0])):
        ours = analysis.importance(within).loc[X.columns]
        oracle = inspection.permutation_importance(
            model, X.loc[rows], Y[rows], scoring="neg_mean_absolute_error", random_state=0
        )
        np.testing.assert_allclose(
            ours["permutation"], oracle.importances_mean, rtol=0.05, atol=0.02
        )
    own = model[-1].feature_importances_
    np.testing.assert_allclose(ours["built_in"], [*own[3:], own[:3].sum()], atol=1e-12)


def test_an_ignored_driver_is_a_lead():
    table = Analysis(encoded(LinearRegression()).fit(*TRAIN), X, Y).importance()
    assert table.index[0] == "x1"
    assert table.loc["x2", "lead"]


def test_a_planted_improvement_and_regression_are_both_found():
    fixed, broken = X["kind"] == "a", X["x4"] > 1.5
    comparison = Analysis.from_predictions(X, Y, TRUTH + 2 * fixed).compare(TRUTH + 4 * broken)
    found = comparison.segments.query("confirmed")
    assert {kind: rule.split()[0] for rule, kind in found[["rule", "kind"]].to_numpy()[::-1]} == {
        "better": "kind",
        "worse": "x4",
    }
    ours, theirs = (Y - TRUTH - 2 * fixed).abs(), (Y - TRUTH - 4 * broken).abs()
    line = comparison.metrics.loc["mae"]
    assert [line["low"], line["high"]] == pytest.approx(
        stats.ttest_rel(theirs, ours).confidence_interval()
    )
    np.testing.assert_allclose(
        comparison.by_feature("kind")["other_loss"], theirs.groupby(X["kind"]).mean()
    )


def test_two_seeds_of_a_forest_do_not_differ():
    first, second = (
        encoded(RandomForestRegressor(40, random_state=seed)).fit(*TRAIN) for seed in (0, 1)
    )
    analysis = Analysis(first, X, Y)
    assert not analysis.compare(second).segments["confirmed"].any()
    worst = analysis.compare(second, within="loss > 2")
    assert worst.metrics["low"].isna().all()
    assert "no verdict" in worst.findings[0].text


def test_paired_intervals_match_a_bootstrap():
    table, y, chances = small_classification(rows=1_500)
    numbers = table[["age", "size"]]
    other = LogisticRegression().fit(numbers, y)
    ours = (
        Analysis.from_predictions(table, y, y_proba=chances)
        .compare(other, X=numbers)
        .metrics.drop("rows")
    )
    rng, theirs, draws = np.random.default_rng(0), other.predict_proba(numbers), []
    for _ in range(150):
        at = rng.integers(0, len(y), len(y))
        first, second = (
            Analysis.from_predictions(at, y.to_numpy()[at], y_proba=each[at]).metrics()
            for each in (chances, theirs)
        )
        draws.append(second - first)
    np.testing.assert_allclose(
        (ours["high"] - ours["low"]) / 3.92, pd.DataFrame(draws).std()[ours.index], rtol=0.2
    )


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
