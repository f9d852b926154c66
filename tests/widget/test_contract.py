"""Each kind of model against each kind of table."""

import copy
import pickle

import catboost
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from errorexplorer import Analysis, ErrorExplorer
from tests.widget.driver import Driver

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(90, 3)), RNG.permutation(90) // 2, ["a", "b c", "d"])
AMOUNT = (20 + 3 * X["a"] + RNG.normal(size=90)).round().to_numpy()
FLAG, KIND = 1 * (AMOUNT > 20), np.digitize(AMOUNT, [19, 22])
WORD = np.array(["low", "mid", "top"])[KIND]
ORDERED = pd.Categorical(WORD, ["top", "low", "mid"])
QUIET = {"verbose": -1, "min_data_in_leaf": 5, "num_threads": 1}
CAT = {"iterations": 5, "verbose": False, "allow_writing_files": False, "thread_count": 1}

TABLES = {
    "pandas": pd.DataFrame.copy,
    "nullable": lambda table: table.astype("Float64"),
    "polars": pl.from_pandas,
    "pyarrow": lambda table: pa.Table.from_pandas(table, preserve_index=False),
    "numpy": np.array,
    "lists": lambda table: table.to_numpy().tolist(),
    "sparse": lambda table: sparse.csr_matrix(table.to_numpy()),
}
NAMED = ("pandas", "nullable", "polars", "pyarrow")


class Doubler:
    def predict(self, table):
        return 20 + 2 * np.asarray(table, float)[:, 0]


def fitted(estimator, y):
    def make(table):
        model = copy.deepcopy(estimator).fit(table, y)
        return model, y, np.ravel(model.predict(table))

    return make


def labelled(output):
    return output.argmax(axis=1) if output.ndim == 2 else 1 * (output > 0.5)


def lightgbm_booster(y, read, **objective):
    def make(table):
        booster = lightgbm.train(
            QUIET | objective, lightgbm.Dataset(X if is_named(table) else X.to_numpy(), y), 5
        )
        return booster, y, read(booster.predict(X))

    return make


def xgboost_booster(y, read, **objective):
    def make(table):
        matrix = xgboost.DMatrix(X if is_named(table) else X.to_numpy(), y)
        booster = xgboost.train({"nthread": 1, **objective}, matrix, 5)
        return booster, y, read(booster.predict(matrix))

    return make


def is_named(table):
    return isinstance(table, pd.DataFrame | pl.DataFrame | pa.Table)


def statsmodels_fit(make, y, read=np.asarray):
    return lambda table: (fit := make(), y, read(np.asarray(fit.predict())))


MODELS = {
    "ridge": fitted(make_pipeline(StandardScaler(with_mean=False), Ridge()), AMOUNT),
    "search": fitted(GridSearchCV(Ridge(), {"alpha": [1, 9]}, cv=2), AMOUNT),
    "log target": fitted(
        TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp), AMOUNT
    ),
    "logistic": fitted(LogisticRegression(), FLAG == 1),
    "forest": fitted(RandomForestClassifier(5, random_state=0), WORD),
    "margins": fitted(SVC(), WORD),
    "lightgbm": fitted(lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1), WORD),
    "xgboost": fitted(xgboost.XGBRegressor(n_estimators=5, n_jobs=1), AMOUNT),
    "catboost": fitted(catboost.CatBoostClassifier(**CAT), WORD),
    "catboost regressor": fitted(catboost.CatBoostRegressor(**CAT), AMOUNT),
    "catboost counts": fitted(
        catboost.CatBoostRegressor(loss_function="Poisson", **CAT), AMOUNT // 8
    ),
    "xgboost classifier": fitted(xgboost.XGBClassifier(n_estimators=5, n_jobs=1), KIND),
    "wrapped lightgbm": fitted(
        CalibratedClassifierCV(lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1), cv=2),
        FLAG,
    ),
    "lightgbm booster": lightgbm_booster(AMOUNT, np.asarray, objective="l2"),
    "lightgbm binary booster": lightgbm_booster(FLAG, labelled, objective="binary"),
    "lightgbm class booster": lightgbm_booster(KIND, labelled, objective="multiclass", num_class=3),
    "xgboost booster": xgboost_booster(AMOUNT, np.asarray),
    "xgboost binary booster": xgboost_booster(FLAG, labelled, objective="binary:logistic"),
    "xgboost class booster": xgboost_booster(
        KIND, np.asarray, objective="multi:softmax", num_class=3
    ),
    "ols": statsmodels_fit(lambda: sm.OLS(AMOUNT, sm.add_constant(X)).fit(), AMOUNT),
    "logit": statsmodels_fit(
        lambda: sm.Logit(FLAG, sm.add_constant(X)).fit(disp=0), FLAG, labelled
    ),
    "mnlogit": statsmodels_fit(
        lambda: sm.MNLogit(pd.Series(ORDERED, X.index), sm.add_constant(X)).fit(disp=0),
        WORD,
        lambda output: ORDERED.categories[output.argmax(axis=1)],
    ),
    "formula": statsmodels_fit(
        lambda: smf.poisson("n ~ a + Q('b c')", X.assign(n=AMOUNT)).fit(disp=0), AMOUNT
    ),
    "object": lambda table: (Doubler(), AMOUNT, Doubler().predict(X)),
    "function": lambda table: (Doubler().predict, AMOUNT, Doubler().predict(X)),
}
# What the libraries themselves cannot take.
UNSUPPORTED = {
    "sparse": {"ols", "logit", "mnlogit", "formula", "object", "function"},
    "numpy": {"formula"},
    "lists": {"formula"},
    "pyarrow": {"search", "catboost", "catboost regressor", "catboost counts", "wrapped lightgbm"},
}
PAIRS = [
    (model, table)
    for model in MODELS
    for table in TABLES
    if model not in UNSUPPORTED.get(table, ())
]


def as_pandas(table):
    if isinstance(table, pl.DataFrame | pa.Table):
        return table.to_pandas()
    return pd.DataFrame(table.toarray() if sparse.issparse(table) else table)


@pytest.mark.parametrize(("model_name", "table_name"), PAIRS)
def test_contract(model_name, table_name):
    table = TABLES[table_name](X)
    model, y, predicted = MODELS[model_name](table)
    is_estimator = type(model).__module__.startswith("sklearn")
    before = pickle.dumps(model) if is_estimator else None
    explorer = ErrorExplorer(model, table, y, extra={"half": np.arange(90) % 2})
    driver = Driver(explorer)
    driver.bars("half", 1) if table_name != "sparse" else explorer.select("half == 1")
    if table_name == "pandas":
        driver.visit_everything()

    exported = explorer.to_frame()
    assert type(exported) is (type(table) if table_name in NAMED else pd.DataFrame)
    exported = as_pandas(exported)
    assert exported["actual"].tolist() == list(y[1::2])
    assert exported["predicted"].tolist() == pytest.approx(list(predicted[1::2]))
    if table_name != "sparse":
        np.testing.assert_array_equal(exported.iloc[:, :3].astype(float), X.iloc[1::2])
    np.testing.assert_array_equal(as_pandas(table).astype(float), X)
    assert not is_estimator or pickle.dumps(model) == before


@pytest.mark.parametrize(
    "name",
    [
        "ridge",
        "lightgbm",
        "xgboost",
        "catboost",
        "lightgbm booster",
        "xgboost booster",
        "ols",
        "wrapped lightgbm",
    ],
)
def test_models_get_their_own_columns_in_their_own_order(name):
    model, y, predicted = MODELS[name](X)
    shuffled = X[["d", "a", "b c"]].assign(note="text", target=y)
    assert ErrorExplorer(model, shuffled, "target").to_frame()[
        "predicted"
    ].tolist() == pytest.approx(list(predicted))
    with pytest.raises(ValueError, match=r"lacks|could not predict"):
        ErrorExplorer(model, X.rename(columns={"a": "z"}), y)


@pytest.mark.parametrize("table_name", [name for name in TABLES if name != "sparse"])
def test_any_table_can_be_shuffled_and_refitted(table_name):
    def results(table):
        analysis = Analysis(MODELS["ridge"](table)[0], table, AMOUNT)
        refit = analysis.refit(AMOUNT > 23).coefficients["after"]
        return [*analysis.importance()["permutation"], *refit]

    assert results(TABLES[table_name](X)) == pytest.approx(results(X))


def own_outputs(model):
    """A column for each class, and the classes, as the library itself gives them."""
    if isinstance(model, lightgbm.Booster | xgboost.Booster):
        is_lightgbm = isinstance(model, lightgbm.Booster)
        output = (
            model.predict(X)
            if is_lightgbm
            else model.predict(xgboost.DMatrix(X), output_margin=True)
        )
        output = output if is_lightgbm or output.ndim == 1 else softmax(output, axis=1)
        return output, list(range(2 if output.ndim == 1 else output.shape[1]))
    if not hasattr(model, "classes_"):
        output = np.asarray(model.predict())
        return output, [0, 1] if output.ndim == 1 else list(ORDERED.categories)
    method = getattr(model, "predict_proba", None) or model.decision_function
    return method(X), list(model.classes_)


CLASSIFIERS = [
    *("logistic", "forest", "margins", "lightgbm", "catboost", "xgboost classifier"),
    *("wrapped lightgbm", "lightgbm binary booster", "lightgbm class booster"),
    *("xgboost binary booster", "xgboost class booster", "logit", "mnlogit"),
]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classes_and_their_outputs_are_the_librarys_own(name):
    model, y, _ = MODELS[name](X)
    (output, classes), analysis = own_outputs(model), Analysis(model, X, y)
    assert analysis.confusion().index.tolist() == classes
    columns = np.column_stack([-output, output]) if output.ndim == 1 else output
    areas = [roc_auc_score(y == label, columns[:, at]) for at, label in enumerate(classes)]
    assert analysis.metrics()["auc"] == pytest.approx(np.mean(areas))


WITHOUT = np.arange(90) % 9 == 0
OWN_REFITS = {
    "ols": lambda y: sm.OLS(y, sm.add_constant(X[~WITHOUT])).fit(),
    "logit": lambda y: sm.Logit(y, sm.add_constant(X[~WITHOUT])).fit(disp=0),
    "formula": lambda y: smf.poisson("n ~ a + Q('b c')", X[~WITHOUT].assign(n=y)).fit(disp=0),
}
UNCOPIED = [name for name in MODELS if "booster" in name] + ["mnlogit", "object", "function"]


@pytest.mark.parametrize("name", MODELS)
def test_a_refit_is_the_librarys_own_or_is_refused(name):
    model, y, _ = MODELS[name](X)
    analysis = Analysis(model, X, y)
    if name in UNCOPIED:
        with pytest.raises(TypeError, match="cannot be fitted again"):
            analysis.refit(WITHOUT)
        return
    ours = analysis.refit(WITHOUT).model
    if name in OWN_REFITS:
        np.testing.assert_allclose(ours.params, OWN_REFITS[name](y[~WITHOUT]).params, rtol=1e-6)
        return
    theirs = clone(model).fit(X[~WITHOUT], y[~WITHOUT])
    method = next(
        each for each in ("predict_proba", "decision_function", "predict") if hasattr(theirs, each)
    )
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), rtol=1e-6)
