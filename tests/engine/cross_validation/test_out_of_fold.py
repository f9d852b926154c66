import pickle
import threading
import time

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import model_selection as selection
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.metrics import mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier

from errorexplorer import Analysis, ErrorExplorer
from errorexplorer._utils.progress import in_background
from tests.simulations.training_rows import table
from tests.widget.driver import Driver

FOLDS = selection.KFold(4, shuffle=True, random_state=3)


def forest(kind=RandomForestRegressor):
    return kind(8, random_state=0)


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        Ridge(),
        forest(),
        make_pipeline(StandardScaler(), LGBMRegressor(n_estimators=9, verbose=-1)),
        selection.GridSearchCV(Ridge(), {"alpha": [1, 900]}),
    ],
    ids=lambda model: type(model).__name__,
)
def test_predictions_are_cross_val_predicts(model, is_fitted):
    X, y = table(400, 0, 0)
    given = clone(model).fit(X, y) if is_fitted else clone(model)
    before = pickle.dumps(given)
    rows = Analysis(given, X, y, cv=FOLDS).rows()
    np.testing.assert_allclose(
        rows["predicted"], selection.cross_val_predict(model, X, y, cv=FOLDS)
    )
    assert [np.flatnonzero(rows["fold"] == at).tolist() for at in range(4)] == [
        held.tolist() for _, held in FOLDS.split(X)
    ]
    assert pickle.dumps(given) == before


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        forest(RandomForestClassifier),
        LGBMClassifier(n_estimators=9, verbose=-1),
        XGBClassifier(n_estimators=9),
        CatBoostClassifier(9, silent=True, allow_writing_files=False),
    ],
    ids=lambda model: type(model).__name__,
)
def test_probabilities_are_cross_val_predicts(model, classes):
    X, y = table(400, classes, 0)
    rows = Analysis(model, X, y, cv=FOLDS).rows()
    chances = selection.cross_val_predict(model, X, y, cv=FOLDS, method="predict_proba")
    np.testing.assert_allclose(
        rows["probability"], chances[:, 1] if classes == 2 else chances.max(axis=1), 1e-5
    )
    assert (
        rows["predicted"].tolist()
        == np.ravel(selection.cross_val_predict(model, X, y, cv=FOLDS)).tolist()
    )


def test_scores_are_cross_val_predicts():
    X, y = table(300, 2, 0)
    expected = selection.cross_val_predict(LinearSVC(), X, y, cv=FOLDS, method="decision_function")
    np.testing.assert_allclose(Analysis(LinearSVC(), X, y, cv=FOLDS).rows()["score"], expected)


def test_a_class_that_a_fold_lacks_has_no_chance_there():
    X, y = table(300, 3, 0)
    y = y.map(dict(enumerate("bcd")))
    y[7] = "a"
    analysis = Analysis(LogisticRegression(), X, y, cv=FOLDS)
    with pytest.warns(RuntimeWarning, match="Number of classes"):
        chances = selection.cross_val_predict(
            LogisticRegression(), X, y, cv=FOLDS, method="predict_proba"
        )
    np.testing.assert_allclose(
        analysis.rows()["probability_actual"],
        chances[np.arange(300), pd.factorize(y, sort=True)[0]],
    )


@pytest.mark.parametrize("is_fitted", [False, True])
def test_a_formula_with_an_exposure_is_fitted_on_each_fold(is_fitted):
    X, _ = table(400, 0, 0)
    data = X.assign(years=np.exp(X["e"] / 3))
    data["n"] = np.random.default_rng(0).poisson(data["years"] * np.exp(X["a"] / 2))

    def model_of(rows):
        return smf.glm("n ~ a + b", rows, family=sm.families.Poisson(), exposure=rows["years"])

    expected = np.empty(400)
    for fit, held in FOLDS.split(data):
        expected[held] = (
            model_of(data.iloc[fit])
            .fit()
            .predict(data.iloc[held], exposure=data["years"].iloc[held])
        )
    analysis = Analysis(model_of(data).fit() if is_fitted else model_of(data), cv=FOLDS)
    np.testing.assert_allclose(analysis.rows()["predicted"], expected)
    assert analysis.importance().index[0] in ("a", "years")
    assert analysis.against_training().train_loss < analysis.metrics()["loss"]
    assert len(analysis.learning_curve().table) == 5


def test_weights_reach_the_copies_that_take_them():
    X, y = table(300, 0, 0)
    weights = np.exp(X["d"].to_numpy())
    for model, target, params in (
        (PoissonRegressor(), y.abs(), {"sample_weight": weights}),
        (KNeighborsRegressor(), y, {}),
    ):
        found = Analysis(model, X, target, cv=FOLDS, sample_weight=weights).rows()["predicted"]
        np.testing.assert_allclose(
            found, selection.cross_val_predict(model, X, target, cv=FOLDS, params=params)
        )


def test_a_number_shuffles_and_keeps_the_classes_even():
    X, y = table(500, 3, 0)
    order = np.argsort(y.to_numpy())
    rows = Analysis(LogisticRegression(), X.iloc[order], y.iloc[order], cv=5).rows()
    counts = pd.crosstab(rows["fold"], rows["actual"])
    assert (counts.max() - counts.min()).max() <= 1


@pytest.mark.parametrize("is_declared", [False, True])
def test_a_number_keeps_groups_whole(is_declared):
    X, y = table(600, 0, 0)
    patient = np.arange(600) % 60
    y = y + 2 * np.random.default_rng(1).normal(size=60)[patient]
    analysis = Analysis(
        Ridge(), X, y, cv=5, extra={"patient": patient}, groups="patient" if is_declared else None
    )
    assert analysis.rows().groupby("patient")["fold"].nunique().max() == 1
    assert "5-fold by patient" in repr(analysis)


def test_a_number_runs_forward_in_time_and_counts_what_is_left_out():
    X, y = table(600, 0, 0)
    days = (
        pd.Series(pd.date_range("2020", periods=60))
        .sample(600, replace=True, random_state=0)
        .reset_index(drop=True)
    )
    analysis = Analysis(Ridge(), X, y, cv=5, extra={"day": days}, time="day")
    rows = analysis.rows()
    assert analysis.left_out == (days < rows["day"].min()).sum() > 50
    for _, fold in rows.groupby("fold"):
        earlier = days < fold["day"].min()
        np.testing.assert_allclose(
            fold["predicted"], Ridge().fit(X[earlier], y[earlier]).predict(fold[X.columns])
        )
    assert f"{analysis.left_out} left out (in no fold)" in repr(analysis)
    assert analysis.compare(LinearRegression()).verdict == "same"
    latest = [{"column": "day", "ranges": [{"low": "2020-02-25"}]}]
    assert analysis.against_training(latest).verdict == "rare in training"
    assert Driver(ErrorExplorer(analysis)).visit_everything()


def test_rows_with_no_target_are_neither_fitted_nor_predicted():
    X, y = table(300, 2, 0)
    y = y.astype(bool).astype(object).where(np.arange(300) % 10 > 0)
    for cv in (3, selection.StratifiedKFold(3)):
        assert Analysis(LogisticRegression(), X, y, cv=cv).left_out == 30


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cv": selection.ShuffleSplit(random_state=0)}, "more than once"),
        ({"cv": selection.RepeatedKFold()}, "more than once"),
        ({"cv": [(range(100), range(50, 150))]}, "on which it is fitted"),
        ({"cv": [([0, 1], [900])]}, "positions among"),
        ({"cv": iter([])}, "used up"),
        ({"cv": 1}, "from 2 to"),
        ({"cv": "5"}, "number of folds"),
        ({"cv": selection.GroupKFold()}, "groups="),
        ({"cv": 5, "in_sample": True}, "no meaning"),
    ],
)
def test_folds_that_cannot_give_each_row_one_honest_error_are_refused(options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        Analysis(Ridge(), *table(200, 0, 0), **options)


def test_a_function_cannot_be_cross_validated():
    with pytest.raises(TypeError, match="cannot be fitted again"):
        Analysis(lambda X: X["a"], *table(200, 0, 0), cv=3)


def test_each_row_goes_to_its_own_folds_model():
    """A tree that had seen a row would lean on noise to recall it."""
    X, y = table(600, 0, 0)
    analysis = Analysis(DecisionTreeRegressor(), X, y, cv=FOLDS)
    importance = analysis.importance()["permutation"]
    assert importance[["d", "e"]].abs().max() < importance["a"] / 5
    gap = analysis.against_training()
    assert (gap.train_loss, gap.verdict, analysis.in_sample) == (0, "overfitted", False)
    assert analysis.learning_curve().diagnosis == "high variance"


def test_the_other_folds_are_a_rows_training_set():
    X, y = table(300, 0, 0)
    X, y = (pd.concat([part, part[:20]], ignore_index=True) for part in (X, y))
    analysis = Analysis(Ridge(), X, y, cv=FOLDS)
    fold = analysis.rows()["fold"].to_numpy()
    is_apart = fold[:20] != fold[300:]
    assert analysis.in_training().tolist() == [*is_apart, *[False] * 280, *is_apart]
    assert (analysis.shift()["outside"] > 0).all()


@pytest.mark.parametrize("is_fitted", [False, True])
def test_another_model_and_a_baseline_get_the_same_folds(is_fitted):
    X, y = table(400, 0, 0)
    other = forest().fit(X, y) if is_fitted else forest()
    expected = mean_squared_error(y, selection.cross_val_predict(forest(), X, y, cv=FOLDS))
    analysis = Analysis(Ridge(), X, y, cv=FOLDS, baseline=other)
    assert analysis.compare(other).metrics.loc["rmse", "other"] == pytest.approx(expected**0.5)
    assert analysis.metrics()["skill"] == pytest.approx(1 - analysis.metrics()["score"] / expected)


def test_the_header_has_the_spread_and_the_result_pickles():
    X, y = table(400, 0, 0)
    analysis = pickle.loads(pickle.dumps(Analysis(Ridge(), X.assign(y=y), "y", cv=FOLDS)))
    losses = analysis.rows().groupby("fold")["loss"].mean()
    assert f"4-fold: MAE {losses.min():.3g} to {losses.max():.3g}" in repr(analysis)
    assert analysis.importance().index[0] == "a"


class Slow(RegressorMixin, BaseEstimator):
    def __init__(self, interrupts=False):
        self.interrupts = interrupts

    def fit(self, X, y):
        if self.interrupts:
            raise KeyboardInterrupt
        time.sleep(0.15)
        self.inner_ = Ridge().fit(X, y)
        return self

    def predict(self, X):
        return self.inner_.predict(X)


def test_slow_fits_go_to_other_processes_and_a_log_gets_no_progress(capsys, monkeypatch):
    monkeypatch.setattr("errorexplorer._utils.progress._QUIET_SECONDS", 0)
    X, y = table(200, 0, 0)
    found = Analysis(Slow(), X, y, cv=FOLDS).rows()["predicted"]
    np.testing.assert_allclose(found, selection.cross_val_predict(Ridge(), X, y, cv=FOLDS))
    assert capsys.readouterr().out == ""
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    Analysis(Ridge(), X, y, cv=FOLDS)
    assert "Cross-validating [############            ] 50%" in capsys.readouterr().out


def test_an_interrupt_passes_through():
    with pytest.raises(KeyboardInterrupt):
        Analysis(Slow(interrupts=True), *table(200, 0, 0), cv=3)


def test_work_in_the_background_ends_when_it_is_dropped():
    has_ended = threading.Event()

    def endless():
        try:
            while True:
                yield 0.5
                time.sleep(0.001)
        finally:
            has_ended.set()

    steps = in_background(endless())
    next(steps)
    steps.close()
    assert has_ended.wait(30)


def test_the_left_of_a_formula_is_no_feature_of_another_model():
    X, y = table(300, 0, 0)
    analysis = Analysis(smf.ols("np.exp(y) ~ a", X.assign(y=np.log(y + 20))), cv=FOLDS)
    expected = mean_squared_error(y, selection.cross_val_predict(Ridge(), X, y, cv=FOLDS))
    assert analysis.compare(Ridge()).metrics.loc["rmse", "other"] == pytest.approx(expected**0.5)


@pytest.mark.parametrize(
    "fit",
    [
        lambda rows: smf.wls("y ~ a", rows, weights=rows["w"]).fit(),
        lambda rows: smf.glm("y ~ a", rows, var_weights=rows["w"]).fit(),
        lambda rows: smf.glm("y ~ a", rows, freq_weights=rows["w"]).fit(),
        lambda rows: smf.ols("y ~ a", rows).fit(cov_type="cluster", cov_kwds={"groups": rows["g"]}),
        lambda rows: smf.glm("n + w ~ a", rows, family=sm.families.Binomial()).fit(),
        lambda rows: smf.quantreg("y ~ a", rows).fit(q=0.8),
        lambda rows: smf.negativebinomial("n ~ a", rows).fit(disp=0),
    ],
)
def test_a_statsmodels_copy_keeps_what_its_fit_was_told(fit):
    X, y = table(300, 0, 0)
    data = X.assign(y=y, w=np.arange(300) % 3 + 1, g=np.arange(300) % 40, n=(y**2).round())
    expected = np.empty(300)
    for rows, held in FOLDS.split(data):
        expected[held] = fit(data.iloc[rows]).predict(data.iloc[held])
    analysis = Analysis(fit(data), cv=FOLDS)
    np.testing.assert_allclose(analysis.rows()["predicted"], expected, 1e-5)
    assert analysis.against_training().train_loss > 0
    assert len(analysis.learning_curve().table)


def test_a_fitted_random_search_is_run_again():
    X, y = table(200, 0, 0)
    search = selection.RandomizedSearchCV(
        Ridge(), {"alpha": np.geomspace(1, 900, 30)}, n_iter=3
    ).fit(X, y)
    expected = selection.cross_val_predict(clone(search).set_params(random_state=0), X, y, cv=FOLDS)
    np.testing.assert_allclose(Analysis(search, X, y, cv=FOLDS).rows()["predicted"], expected)


@pytest.mark.parametrize(
    "wrap",
    [
        TransformedTargetRegressor,
        lambda inner: selection.GridSearchCV(inner, {"ridge__alpha": [1]}),
    ],
)
@pytest.mark.filterwarnings("ignore:The scoring")
def test_weights_reach_a_pipeline_inside_an_unfitted_wrapper(wrap):
    X, y = table(200, 0, 0)
    weights = np.exp(X["d"].to_numpy())
    model = wrap(make_pipeline(StandardScaler(), Ridge()))
    expected = selection.cross_val_predict(
        model, X, y, cv=FOLDS, params={"ridge__sample_weight": weights}
    )
    np.testing.assert_allclose(
        Analysis(model, X, y, cv=FOLDS, sample_weight=weights).rows()["predicted"], expected
    )


def test_a_mask_or_a_fold_can_be_held_against_training():
    X, y = table(200, 0, 0)
    analysis = Analysis(Ridge(), X, y, cv=selection.TimeSeriesSplit(3))
    assert analysis.against_training("fold == 1").train_share == pytest.approx(1 / 3)
    assert analysis.against_training(X["a"] > 0).train_share > 0
