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
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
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
    "formula": statsmodels_fit(
        lambda: smf.poisson("n ~ a + Q('b c')", X.assign(n=AMOUNT)).fit(disp=0), AMOUNT
    ),
    "object": lambda table: (Doubler(), AMOUNT, Doubler().predict(X)),
    "function": lambda table: (Doubler().predict, AMOUNT, Doubler().predict(X)),
}
# What the libraries themselves cannot take.
UNSUPPORTED = {
    "sparse": {"ols", "logit", "formula", "object", "function"},
    "numpy": {"formula"},
    "lists": {"formula"},
    "pyarrow": {"search", "catboost", "catboost regressor"},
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
    ["ridge", "lightgbm", "xgboost", "catboost", "lightgbm booster", "xgboost booster", "ols"],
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
