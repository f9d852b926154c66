"""What a model's output means: classes and their order, scores, links and codes."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xgboost
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from errorexplorer import Analysis, ErrorExplorer
from tests.cases import (
    AMOUNT,
    CAT,
    CHANCE,
    COUNT,
    EXPOSURE,
    FLAG,
    GROUP,
    KIND,
    LIGHT,
    ROWS,
    WORD,
    X,
    said,
)
from tests.widget.driver import Driver

MODEL = LogisticRegression().fit(X, WORD)
CHANCES = pd.DataFrame(MODEL.predict_proba(X), columns=MODEL.classes_)[["mid", "high", "low"]]
AUC = metrics.roc_auc_score(WORD, MODEL.predict_proba(X), multi_class="ovr")
FRAUD = np.where(FLAG, "fraud", "legit")
NAMED = {
    "pandas": CHANCES,
    "polars": pl.from_pandas(CHANCES),
    "pyarrow": pa.table(CHANCES),
    "prefixed": CHANCES.add_prefix("p_"),
    "wrapped": CHANCES.rename(columns=lambda name: f"P({name.upper()})"),
}


@pytest.mark.parametrize("name", NAMED)
def test_named_columns_are_read_by_name_in_any_call(name):
    given = NAMED[name]
    for analysis in (
        Analysis.from_predictions(X, WORD, y_proba=given),
        Analysis.from_predictions(X, WORD, y_proba=given, classes=["low", "mid", "high"]),
        Analysis.from_predictions(X, WORD, given),
        Analysis(lambda rows: given, X, WORD),
    ):
        assert analysis.metrics()["auc"] == pytest.approx(AUC)
    assert Analysis(MODEL, X, WORD).compare(y_proba=given).metrics.loc[
        "auc", "other"
    ] == pytest.approx(AUC)


@pytest.mark.parametrize(("y", "names"), [(FLAG, ["1", "0"]), (FLAG == 1, ["true", "false"])])
def test_names_that_a_library_holds_as_text(y, names):
    given = pl.DataFrame(dict(zip(names, [CHANCE, 1 - CHANCE], strict=True)))
    np.testing.assert_allclose(
        Analysis.from_predictions(X, y, y_proba=given).rows()["probability"], CHANCE
    )


def test_numbered_columns_follow_the_classes_given():
    chances = LogisticRegression().fit(X, KIND).predict_proba(X)
    given = pd.DataFrame(chances[:, [2, 0, 1]])
    analysis = Analysis.from_predictions(X, KIND, y_proba=given, classes=[2, 0, 1])
    assert analysis.rows()["predicted"].tolist() == chances.argmax(axis=1).tolist()


def test_columns_in_another_order_are_refused_with_the_right_one():
    given = CHANCES.to_numpy()
    for labels in (None, MODEL.predict(X)):
        with pytest.raises(ValueError, match=r"classes=\['mid', 'high', 'low'\]"):
            Analysis.from_predictions(X, WORD, labels, y_proba=given)
    with pytest.raises(ValueError, match="named for each class"):
        Analysis(MODEL, X, WORD).compare(y_proba=given)


def test_the_other_classs_probability_is_refused_and_the_remedy_works():
    with pytest.raises(ValueError, match="pos_label='fraud'"):
        Analysis.from_predictions(X, FRAUD, y_proba=CHANCE)
    right = Analysis.from_predictions(X, FRAUD, y_proba=CHANCE, pos_label="fraud")
    assert right.metrics()["auc"] == pytest.approx(metrics.roc_auc_score(FLAG, CHANCE))
    stated = Analysis.from_predictions(X, FRAUD, y_proba=CHANCE, pos_label="legit")
    assert "classes look mixed up" in stated.findings()[0].text


@pytest.mark.parametrize(("rows", "classes"), [(30, 2), (400, 2), (400, 3), (3_000, 40)])
def test_a_useless_model_is_not_taken_for_a_misordered_one(rows, classes):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        y, chances = (
            rng.integers(classes, size=rows),
            softmax(rng.normal(size=(rows, classes)), axis=1),
        )
        analysis = Analysis.from_predictions(np.zeros((rows, 1)), y, y_proba=chances)
        assert analysis.metrics()["accuracy"] == pytest.approx(np.mean(chances.argmax(axis=1) == y))


@pytest.mark.parametrize("method", ["predict", "predict_proba", "predict_log_proba"])
def test_a_method_stands_for_its_model(method):
    bound = getattr(MODEL, method)
    assert Analysis(bound, X[["c", "b", "a"]], WORD).metrics()["auc"] == pytest.approx(AUC)
    assert Analysis(lambda rows: bound(rows), X, WORD).metrics()["accuracy"] == MODEL.score(X, WORD)


@pytest.mark.parametrize("positive", ["fraud", "legit"])
@pytest.mark.parametrize("estimator", [LinearSVC(), RidgeClassifier()])
def test_scores_give_curves_and_a_threshold(estimator, positive):
    model = estimator.fit(X, FRAUD)
    scores = model.decision_function(X) * (1 if positive == "legit" else -1)
    is_positive, analysis = positive == FRAUD, Analysis(model, X, FRAUD, pos_label=positive)
    assert analysis.metrics()["auc"] == pytest.approx(metrics.roc_auc_score(is_positive, scores))
    np.testing.assert_allclose(analysis.rows()["score"], scores)
    alarms, recall, _ = metrics.roc_curve(is_positive, scores, drop_intermediate=False)
    np.testing.assert_allclose(
        analysis.curves()[["false_positive_rate", "recall"]].T, [alarms[1:], recall[1:]]
    )
    moved = analysis.with_threshold(-0.3)
    assert moved.metrics()["recall"] == pytest.approx(
        metrics.recall_score(is_positive, scores >= -0.3)
    )

    def cost(threshold):
        return np.sum((scores >= threshold) & ~is_positive) + 4 * np.sum(
            (scores < threshold) & is_positive
        )

    assert cost(analysis.cheapest_threshold(1, 4)) == min(map(cost, scores))


def test_scores_have_their_views_on_screen():
    explorer = ErrorExplorer(LinearSVC().fit(X, FLAG), X, FLAG)
    driver = Driver(explorer)
    topics = [tab["key"] for tab in driver.open("page", "diagnostics")["topics"]]
    assert topics[:3] == ["ranking", "gains", "threshold"]
    driver.open("topic", "threshold")
    driver.send("set", key="threshold", value=-0.5)
    assert explorer.threshold == -0.5
    assert {"scatter", "roc", "precision_recall", "cost"} <= set(explorer.figure_names)


def test_scores_for_each_pair_of_classes_are_not_read_as_the_classes():
    model = SVC(decision_function_shape="ovo").fit(X, WORD)
    assert np.isnan(Analysis(model, X, WORD).metrics()["auc"])


def test_an_outlier_detector_is_a_classifier_of_its_own_code():
    is_odd = X["a"].abs() > 2
    model = IsolationForest(n_estimators=20, random_state=0).fit(X[["a"]])
    found = Analysis(model, X[["a"]], np.where(is_odd, -1, 1)).metrics()
    assert found["auc"] == pytest.approx(
        metrics.roc_auc_score(is_odd, -model.score_samples(X[["a"]]))
    )
    with pytest.raises(ValueError, match=r"np.where\(is_outlier, -1, 1\)"):
        Analysis(model, X[["a"]], is_odd)


@pytest.mark.parametrize(
    ("y", "predicted", "message"),
    [
        (FLAG, 2 * X["a"], "scores or ranks"),
        (2 * FLAG - 1, X["a"], "scores or ranks"),
        (1 * (X["a"] > -0.8), 0.6 + X["a"] / 1.7, "scores or ranks"),
        (np.exp(10 + X["b"] / 2), 10 + X["a"] / 50, r"np.exp\("),
        (FLAG, X["a"].rank(), "scores or ranks"),
        (FRAUD, 100 * CHANCE, "scores or ranks"),
        (FLAG, 1 - 2 * FLAG, "another code"),
        (KIND + 1, KIND, "another code"),
        (COUNT, np.log(EXPOSURE) + 1 + X["a"] / 2, r"np.exp\("),
        (np.exp(AMOUNT), 1 + 2 * X["a"] - X["b"], r"np.exp\("),
        (10 ** (5 + AMOUNT / 9), 5.1 + X["a"] / 4.5, r"10 \*\*"),
        (AMOUNT, np.exp(1 + 2 * X["a"]), r"np.log\("),
        (expit(AMOUNT), 1 + 2 * X["a"], "expit"),
    ],
)
def test_another_scale_or_code_never_opens_as_a_regression(y, predicted, message):
    with pytest.raises(ValueError, match=message):
        Analysis.from_predictions(X, y, predicted)


def test_the_user_has_the_last_word_on_the_task():
    margins = 2 * X["a"]
    assert Analysis.from_predictions(X, FLAG, margins, task="regression").metrics()["r2"] < 0
    found = Analysis.from_predictions(X, FLAG, margins, task="classification").metrics()
    assert found["accuracy"] == pytest.approx(np.mean((margins > 0) == FLAG))


RARE = np.exp(X["a"] / 2 - 1.5)


def test_poor_regressions_still_open():
    for y, predicted in (
        (FLAG, LinearRegression().fit(X, FLAG).predict(X)),
        (AMOUNT + 50, AMOUNT),
        (COUNT, COUNT / 2),
        (COUNT, X["b"]),
        (np.random.default_rng(0).poisson(1.4 * RARE), RARE),
    ):
        found = Analysis.from_predictions(X, y, predicted).metrics()
        assert found["r2"] == pytest.approx(metrics.r2_score(y, predicted))


@pytest.mark.parametrize("loss", ["Poisson", "Tweedie:variance_power=1.5", "LogLinQuantile"])
def test_catboosts_log_link_is_undone(loss):
    model = catboost.train(catboost.Pool(X, COUNT), {"loss_function": loss, **CAT})
    predicted = Analysis(model, X, COUNT).rows()["predicted"]
    np.testing.assert_allclose(predicted, np.exp(model.predict(X, "RawFormulaVal")), rtol=1e-6)


def logistic_objective(y, margin):
    return expit(margin) - y, expit(margin) * expit(-margin)


@pytest.mark.parametrize(
    "estimator",
    [
        lightgbm.LGBMClassifier(objective=logistic_objective, **LIGHT),
        xgboost.XGBClassifier(objective="binary:logitraw", n_estimators=9, n_jobs=1),
        xgboost.XGBClassifier(objective="binary:hinge", n_estimators=9, n_jobs=1),
    ],
)
def test_a_classifier_that_gives_margins(estimator):
    model = estimator.fit(X, FLAG)
    is_lightgbm = hasattr(model, "booster_")
    margins = (
        model.booster_.predict(X)
        if is_lightgbm
        else model.get_booster().predict(xgboost.DMatrix(X), output_margin=True)
    )
    found = Analysis(model, X, FLAG).metrics()
    assert found["accuracy"] == pytest.approx(np.mean((margins > 0) == FLAG))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(FLAG, margins))


OFFSET = np.log(EXPOSURE).to_numpy()
REFUSED = {
    "ranking": [
        lambda: lightgbm.LGBMRanker(**LIGHT).fit(X, KIND, group=[10] * (ROWS // 10)),
        lambda: xgboost.train({"objective": "rank:ndcg"}, xgboost.DMatrix(X, KIND, qid=GROUP), 2),
        lambda: catboost.CatBoostRanker(**CAT).fit(X, KIND, group_id=GROUP),
    ],
    "survival": [
        lambda: make_pipeline(
            StandardScaler(), xgboost.XGBRegressor(objective="survival:cox", n_estimators=2)
        ).fit(X, EXPOSURE),
        lambda: catboost.CatBoostRegressor(loss_function="Cox", **CAT).fit(X, EXPOSURE),
    ],
    "init_score": [
        lambda: lightgbm.LGBMRegressor(objective="poisson", **LIGHT).fit(
            X, COUNT, init_score=OFFSET
        ),
        lambda: lightgbm.train({"verbose": -1}, lightgbm.Dataset(X, COUNT, init_score=EXPOSURE), 2),
    ],
    "base_margin": [
        lambda: xgboost.XGBRegressor(objective="count:poisson", n_estimators=2).fit(
            X, COUNT, base_margin=OFFSET
        ),
    ],
    "baseline": [lambda: catboost.CatBoostRegressor(**CAT).fit(X, COUNT, baseline=OFFSET)],
}


@pytest.mark.parametrize(
    ("word", "make"), [(word, make) for word in REFUSED for make in REFUSED[word]]
)
def test_a_booster_whose_output_is_no_prediction_is_refused(word, make):
    with pytest.raises(ValueError, match=word):
        Analysis(make(), X, COUNT)


@pytest.mark.parametrize(
    ("estimator", "y"),
    [
        (lightgbm.LGBMClassifier(**LIGHT), 1 * (AMOUNT.median() < AMOUNT)),
        (lightgbm.LGBMRegressor(objective="l1", **LIGHT), COUNT * (X["a"] > 0.5)),
        (lightgbm.LGBMRegressor(boosting_type="dart", **LIGHT), AMOUNT),
        (lightgbm.LGBMRegressor(boost_from_average=False, **LIGHT), AMOUNT),
        (xgboost.XGBRegressor(n_estimators=5, subsample=0.5), AMOUNT),
        (xgboost.XGBRegressor(n_estimators=5), AMOUNT + 1e6),
        (xgboost.XGBClassifier(n_estimators=5, scale_pos_weight=3), FLAG),
        (catboost.CatBoostRegressor(boost_from_average=False, **CAT), AMOUNT),
    ],
)
def test_boosters_that_only_look_as_if_they_had_an_offset(estimator, y):
    model = estimator.fit(X, y)
    np.testing.assert_allclose(Analysis(model, X, y).rows()["predicted"], model.predict(X))


def test_a_booster_inside_a_search_gets_its_columns_by_name():
    named = X.set_axis(["f0", "f1", "the c"], axis=1)
    model = GridSearchCV(lightgbm.LGBMRegressor(**LIGHT), {"num_leaves": [4]}, cv=2).fit(
        named, AMOUNT
    )
    found = Analysis(model, named.iloc[:, ::-1], AMOUNT).rows()["predicted"]
    np.testing.assert_array_equal(found, model.predict(named))
    with pytest.raises(ValueError, match="lacks: f0"):
        Analysis(model, named.rename(columns={"f0": "other"}), AMOUNT)


class Handmade:
    feature_importances_ = pd.Series({"b": 1.0, "a": 3.0})

    def predict(self, rows):
        return 1 + 2 * rows["a"] - rows["b"]

    def predict_proba(self, rows):
        raise AssertionError("Only for classification.")


class Tagged(Handmade, RegressorMixin, BaseEstimator):
    def predict(self, rows):
        return super().predict(rows).round()


@pytest.mark.parametrize("model", [Handmade(), Tagged()])
def test_a_regressor_with_predict_proba_and_named_importances(model):
    built_in = Analysis(model, X, AMOUNT).importance()["built_in"]
    assert built_in.to_dict() == {"a": 0.75, "b": 0.25, "c": 0}


@pytest.mark.parametrize(
    "predict",
    [
        lambda rows: pd.Series(2 * rows["a"].to_numpy()),
        lambda rows: 2 * rows["a"].sort_index(),
        lambda rows: 2 * rows["a"].sort_values(ascending=False),
    ],
)
def test_a_fresh_index_pairs_by_position_and_a_reordered_one_by_label(predict):
    rows = X.sort_values("b")
    np.testing.assert_array_equal(
        Analysis(predict, rows, AMOUNT[rows.index]).rows()["predicted"], 2 * rows["a"]
    )


def test_a_random_predict_is_named_as_such():
    rng = np.random.default_rng(0)
    analysis = Analysis(lambda rows: rows["a"] + rng.normal(size=len(rows)), X, AMOUNT)
    with pytest.raises(ValueError, match="predicts at random"):
        analysis.importance()
    assert "predictions are too low" in said(analysis)


@pytest.mark.parametrize("columns", [["a", "b", "c"], ["a"]])
def test_findings_and_the_report_outlast_a_model_fitted_again(columns, tmp_path):
    model = LinearRegression().fit(X[:400][["a", "c"]], AMOUNT[:400])
    train = X[:400], AMOUNT[:400]
    before = Analysis(model, X[400:], AMOUNT[400:], train=train).segments()["rule"].tolist()
    explorer = ErrorExplorer(model, X[400:], AMOUNT[400:], train=train)
    explorer.compare(model.fit(X[:400][columns], AMOUNT[:400]))
    assert before[0] in said(explorer.analysis)
    explorer.save_html(tmp_path / "report.html")
    verdicts = [
        frame["verdict"]
        for frame in Driver(explorer).visit_everything()
        if frame["topic"] == "training"
    ]
    assert "fitted again" in str(verdicts)


def test_training_rows_that_the_model_cannot_read_are_refused_at_once():
    with pytest.raises(ValueError, match="In train="):
        Analysis(MODEL, X, WORD, train=(X.drop(columns="b"), WORD))
