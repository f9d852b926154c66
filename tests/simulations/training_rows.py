"""Models of each family, and tables that are or are not the rows that they were fitted on."""

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, neighbors, svm, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor

_LIGHT = {"n_estimators": 30, "verbose": -1, "n_jobs": 1}
_CAT = {"iterations": 30, "silent": True, "allow_writing_files": False, "thread_count": 1}
_FORESTS = (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier)
_BOOSTING = (ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier)
_HISTOGRAM = (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier)
FAMILIES = {
    "forest": (_FORESTS, {"n_estimators": 10, "random_state": 0}),
    "shallow forest": (_FORESTS, {"n_estimators": 10, "max_depth": 5, "random_state": 0}),
    "extra trees": (
        (ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier),
        {"n_estimators": 10, "random_state": 0},
    ),
    "tree": ((tree.DecisionTreeRegressor, tree.DecisionTreeClassifier), {"random_state": 0}),
    "boosting": (_BOOSTING, {"n_estimators": 20, "random_state": 0}),
    "subsampled boosting": (_BOOSTING, {"n_estimators": 20, "subsample": 0.8, "random_state": 0}),
    "histogram boosting": (_HISTOGRAM, {"max_iter": 20}),
    "histogram boosting, stopped early": (
        _HISTOGRAM,
        {"max_iter": 20, "early_stopping": True, "random_state": 0},
    ),
    "LightGBM": ((LGBMRegressor, LGBMClassifier), _LIGHT),
    "bagged LightGBM": (
        (LGBMRegressor, LGBMClassifier),
        _LIGHT | {"subsample": 0.7, "subsample_freq": 1},
    ),
    "XGBoost": ((XGBRegressor, XGBClassifier), {"n_estimators": 20, "n_jobs": 1}),
    "subsampled XGBoost": (
        (XGBRegressor, XGBClassifier),
        {"n_estimators": 20, "n_jobs": 1, "subsample": 0.8},
    ),
    "CatBoost": ((CatBoostRegressor, CatBoostClassifier), _CAT),
    "neighbours": ((neighbors.KNeighborsRegressor, neighbors.KNeighborsClassifier), {}),
    "support vectors": ((svm.SVR, svm.SVC), {}),
}


def table(rows, classes, seed):
    """With 0 classes, the target is an amount."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 5)), columns=list("abcde"))
    return X, outcomes(X, classes, rng)


def outcomes(X, classes, rng):
    y = X["a"] + X["b"] * X["c"] + rng.normal(size=len(X))
    return pd.Series(np.digitize(y, [0] if classes == 2 else [-0.7, 0.7])) if classes else y


def fitted(family, classes, X, y, *, in_a_pipeline=False):
    kinds, options = FAMILIES[family]
    model = kinds[bool(classes)](**options)
    return (make_pipeline(StandardScaler(), model) if in_a_pipeline else model).fit(X, y)
