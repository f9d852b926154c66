import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from errorexplorer import Analysis
from errorexplorer.engine.diagnostics.influence.flags import flags
from tests.tables import small_regression

TABLE, Y, _ = small_regression(120)
X = TABLE[["age", "size", "hour"]]
NEW_TABLE, NEW_Y, _ = small_regression(80, seed=1)
NEW = NEW_TABLE[X.columns]


def without(at):
    return np.arange(len(X)) != at


@pytest.mark.parametrize("sparse", [0, 1])
def test_a_pipeline_equals_statsmodels(sparse):
    encode = make_column_transformer(
        (OneHotEncoder(), ["shop"]), remainder=StandardScaler(), sparse_threshold=sparse
    )
    influence = Analysis(
        make_pipeline(encode, LinearRegression()).fit(TABLE, Y), TABLE, Y
    ).influence()
    oracle = sm.OLS(Y, pd.get_dummies(TABLE, dtype=float)).fit().get_influence()
    np.testing.assert_allclose(influence["cooks_distance"], oracle.cooks_distance[0], atol=1e-6)
    np.testing.assert_allclose(
        influence["studentized"], oracle.resid_studentized_external, atol=1e-4
    )
    assert influence.index.equals(X.index)


def test_ridge_leverage_gives_the_exact_left_out_residual():
    model = Ridge(alpha=30).fit(X, Y)
    leverage = Analysis(model, X, Y).influence()["leverage"]
    left_out = [
        Y.iloc[at] - clone(model).fit(X[without(at)], Y[without(at)]).predict(X)[at]
        for at in range(20)
    ]
    np.testing.assert_allclose(((Y - model.predict(X)) / (1 - leverage))[:20], left_out)


def test_penalised_logistic_influence_follows_real_refits():
    scaled, label = StandardScaler().fit_transform(X), (Y - X["age"] > 1).to_numpy()
    penalty = {"alpha": 20} if "alpha" in LogisticRegression().get_params() else {"C": 1 / 20}
    model = LogisticRegression(**penalty, tol=1e-10).fit(scaled, label)
    dffits = Analysis(model, scaled, label).influence()["dffits"]
    moves = [
        (
            model.decision_function(scaled)
            - clone(model).fit(scaled[without(at)], label[without(at)]).decision_function(scaled)
        )[at]
        for at in range(40)
    ]
    assert np.corrcoef(dffits[:40], moves)[0, 1] > 0.95


def test_weights_that_were_the_fits_are_recognised():
    weights = 1 / (0.5 + X["size"])
    model = LinearRegression().fit(X, Y, sample_weight=weights)
    assert Analysis(model, X, Y).in_sample is None
    ours = Analysis(model, X, Y, sample_weight=weights).influence()["cooks_distance"]
    np.testing.assert_allclose(
        ours, Analysis(sm.WLS(Y, sm.add_constant(X), weights).fit()).influence()["cooks_distance"]
    )


def test_held_out_rows_get_their_own_measures():
    fit = sm.OLS(Y, sm.add_constant(X)).fit()
    oracle = fit.get_prediction(sm.add_constant(NEW))
    for analysis in (
        Analysis(fit, NEW, NEW_Y),
        Analysis(LinearRegression().fit(X, Y), NEW, NEW_Y, train=(X, Y)),
    ):
        influence = analysis.influence()
        assert analysis.in_sample is False
        assert "cooks_distance" not in influence
        np.testing.assert_allclose(influence["extrapolation"], oracle.se_mean**2 / fit.scale)
        np.testing.assert_allclose(
            influence["prediction_z"], (NEW_Y - oracle.predicted) / oracle.se_obs
        )
        with pytest.raises(ValueError, match="not the rows"):
            analysis.refit("age > 70")


def test_other_models_get_what_needs_no_design():
    odd = TABLE.assign(size=TABLE["size"].where(without(7), 9))
    analysis = Analysis.from_predictions(odd, Y, X["age"])
    influence, loss = analysis.influence(), analysis.rows()["loss"]
    assert influence.columns.tolist() == ["share_of_loss", "unusualness", "loss_change"]
    assert influence["unusualness"].argmax() == 7
    assert influence["loss_change"].iloc[3] == pytest.approx(loss[without(3)].mean() - loss.mean())


@pytest.mark.parametrize("has_lost_one", [False, True])
def test_a_lost_dimension_is_told(has_lost_one):
    model = LinearRegression().fit(X, Y)
    if has_lost_one:
        # As its solver leaves a column that is on too small a scale, in some versions.
        without = LinearRegression().fit(X.assign(size=0.0), Y)
        model.coef_, model.intercept_, model.rank_ = without.coef_, without.intercept_, 2
    told = [finding.text for finding in Analysis(model, X, Y).findings()]
    assert any("not the least-squares fit" in words for words in told) == has_lost_one


@pytest.mark.parametrize("family", ["Gaussian", "Poisson", "Binomial"])
def test_chance_counts_match_simulation(family):
    rng = np.random.default_rng(0)
    design = sm.add_constant(rng.normal(size=(20_000, 3)))
    link = design @ [0.3, 0.6, -0.4, 0]
    y = {
        "Gaussian": rng.normal(link),
        "Poisson": rng.poisson(np.exp(link)),
        "Binomial": rng.binomial(1, 1 / (1 + np.exp(-link))),
    }
    for flag in flags(
        Analysis(sm.GLM(y[family], design, getattr(sm.families, family)()).fit())._record
    ):
        if family == "Gaussian" or flag.name != "high_leverage":
            assert abs(flag.rows.sum() - flag.by_chance) < 4 * np.sqrt(flag.by_chance + 1), (
                flag.name
            )


@pytest.mark.parametrize(
    "model", [LinearRegression(), Lasso(0.1), RandomForestRegressor(20, random_state=0)]
)
def test_refit_works_on_a_copy(model):
    model = clone(model).fit(X, Y)
    before, kept = model.predict(X), X["age"] <= 70
    refit = Analysis(FrozenEstimator(model), X, Y).refit("age > 70")
    after = clone(model).fit(X[kept], Y[kept]).predict(X[kept])
    np.testing.assert_allclose(refit.model.predict(X[kept]), after)
    np.testing.assert_array_equal(model.predict(X), before)
    expected = [np.abs(Y - before)[kept].mean(), np.abs(Y[kept] - after).mean()]
    assert refit.metrics.loc["mae"].tolist() == pytest.approx(expected)
    with pytest.raises(ValueError, match="not the rows"):
        Analysis(model, NEW, NEW_Y).refit("age > 70")


def test_refit_gives_changes_in_standard_errors():
    design, kept = sm.add_constant(X), X["age"] <= 70
    before, after = sm.OLS(Y, design).fit(), sm.OLS(Y[kept], design[kept]).fit()
    for analysis in (Analysis(before), Analysis(LinearRegression().fit(X, Y), X, Y)):
        np.testing.assert_allclose(
            analysis.refit(~kept).coefficients["change"],
            (after.params - before.params) / before.bse,
        )


def test_a_model_fitted_again_in_place_is_caught():
    model = LinearRegression().fit(X, Y)
    analysis = Analysis(model, X, Y)
    model.fit(NEW, NEW_Y + 5)
    for use in (analysis.influence, lambda: analysis.refit("age > 70")):
        with pytest.raises(ValueError, match="fitted again"):
            use()
    assert analysis.findings()
