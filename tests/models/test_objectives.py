import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from sklearn import ensemble, linear_model, metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from errorexplorer import Analysis

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(400, 2)), columns=["a", "b"])
Y = 1 + RNG.poisson(np.exp(1 + X["a"] / 2))
TABLE = X.assign(y=Y)


def deviance(power):
    return lambda y, predicted: metrics.mean_tweedie_deviance(y, predicted, power=power)


def pinball(level):
    return lambda y, predicted: metrics.mean_pinball_loss(y, predicted, alpha=level)


def light(objective, **options):
    return lightgbm.LGBMRegressor(objective=objective, n_estimators=5, verbose=-1, **options)


def extreme(objective, **options):
    return xgboost.XGBRegressor(objective=objective, n_estimators=5, **options)


def cat(loss):
    return catboost.CatBoostRegressor(
        20, loss_function=loss, learning_rate=0.3, verbose=0, allow_writing_files=False
    )


def histogram(loss, **options):
    return ensemble.HistGradientBoostingRegressor(loss=loss, max_iter=5, **options)


def logged(inner):
    return TransformedTargetRegressor(inner, func=np.log, inverse_func=np.exp)


SQUARED, ABSOLUTE = metrics.mean_squared_error, metrics.mean_absolute_error
ESTIMATORS = [
    (linear_model.Ridge(), SQUARED),
    (linear_model.PoissonRegressor(), deviance(1)),
    (linear_model.GammaRegressor(), deviance(2)),
    (linear_model.TweedieRegressor(power=1.3), deviance(1.3)),
    (linear_model.TweedieRegressor(power=0), SQUARED),
    (linear_model.QuantileRegressor(quantile=0.8, alpha=0), pinball(0.8)),
    (histogram("poisson"), deviance(1)),
    (histogram("absolute_error"), ABSOLUTE),
    (histogram("quantile", quantile=0.25), pinball(0.25)),
    (ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.7, n_estimators=5), pinball(0.7)),
    (ensemble.RandomForestRegressor(3, criterion="poisson"), deviance(1)),
    (ensemble.BaggingRegressor(linear_model.GammaRegressor(), 2), deviance(2)),
    (DummyRegressor(strategy="quantile", quantile=0.6), pinball(0.6)),
    (make_pipeline(StandardScaler(), linear_model.PoissonRegressor()), deviance(1)),
    (GridSearchCV(light("gamma"), {"num_leaves": [3]}, cv=2), deviance(2)),
    (logged(linear_model.Ridge()), SQUARED),
    (logged(light("quantile", alpha=0.9)), pinball(0.9)),
    (light("regression"), SQUARED),
    (light("mae"), ABSOLUTE),
    (light("poisson"), deviance(1)),
    (light("tweedie", tweedie_variance_power=1.2), deviance(1.2)),
    (light("quantile", alpha=0.975), pinball(0.975)),
    (extreme("reg:squarederror"), SQUARED),
    (extreme("reg:absoluteerror"), ABSOLUTE),
    (extreme("count:poisson"), deviance(1)),
    (extreme("reg:gamma"), deviance(2)),
    (extreme("reg:tweedie", tweedie_variance_power=1.7), deviance(1.7)),
    (extreme("reg:quantileerror", quantile_alpha=0.9), pinball(0.9)),
    (cat("RMSE"), SQUARED),
    (cat("MAE"), ABSOLUTE),
    (cat("Poisson"), deviance(1)),
    (cat("Tweedie:variance_power=1.4"), deviance(1.4)),
    (cat("Quantile:alpha=0.1"), pinball(0.1)),
]
LOG = sm.families.links.Log()
FITS = [
    (lambda: smf.ols("y ~ a", TABLE).fit(), SQUARED),
    (lambda: smf.quantreg("y ~ a", TABLE).fit(q=0.9), pinball(0.9)),
    (lambda: smf.poisson("y ~ a", TABLE).fit(disp=0), deviance(1)),
    (
        lambda: smf.glm("y ~ a", TABLE, family=sm.families.NegativeBinomial(alpha=1)).fit(),
        deviance(1),
    ),
    (lambda: smf.glm("y ~ a", TABLE, family=sm.families.Gamma(LOG)).fit(), deviance(2)),
    (lambda: smf.glm("y ~ a", TABLE, family=sm.families.InverseGaussian(LOG)).fit(), deviance(3)),
    (
        lambda: smf.glm("y ~ a", TABLE, family=sm.families.Tweedie(var_power=1.6)).fit(),
        deviance(1.6),
    ),
]


def check(analysis, oracle):
    rows = analysis.rows()
    assert analysis.metrics()["score"] == pytest.approx(
        oracle(rows["actual"], rows["predicted"]), rel=1e-9
    )


@pytest.mark.parametrize(("model", "oracle"), ESTIMATORS, ids=range(len(ESTIMATORS)))
def test_an_estimator_is_scored_by_its_objective(model, oracle):
    check(Analysis(model.fit(X, Y), X, Y), oracle)


@pytest.mark.parametrize(("fit", "oracle"), FITS, ids=range(len(FITS)))
def test_a_statsmodels_fit_is_scored_by_its_family(fit, oracle):
    check(Analysis(fit()), oracle)


def test_native_boosters_say_their_objective_too():
    settings = {"objective": "quantile", "alpha": 0.3, "verbose": -1}
    check(Analysis(lightgbm.train(settings, lightgbm.Dataset(X, Y), 3), X, Y), pinball(0.3))
    booster = xgboost.train({"objective": "count:poisson"}, xgboost.DMatrix(X, Y), 3)
    check(Analysis(booster, X, Y), deviance(1))


def test_the_users_word_comes_first():
    model = linear_model.PoissonRegressor().fit(X, Y)
    check(Analysis(model, X, Y, loss="absolute"), ABSOLUTE)
    check(Analysis(model, X, Y, loss="gamma"), deviance(2))
    check(Analysis(model, X, Y, quantile=0.4), pinball(0.4))
    # No Poisson deviance exists for these.
    check(Analysis(model, X, Y - 3), SQUARED)


def test_a_model_of_the_log_is_checked_on_that_scale():
    y = np.exp(11 + X["a"] / 2 + 0.3 * np.random.default_rng(1).normal(size=len(X)))
    analysis = Analysis(logged(linear_model.LinearRegression()).fit(X, y), X, y)
    assert not analysis.checks()["alarm"].any()
    assert "the log" not in " ".join(map(str, analysis.findings()))
