"""A fit's weights, clusters, scale and covariance reach the figures."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from sklearn.linear_model import Ridge

from errorexplorer import Analysis
from errorexplorer.engine.diagnostics.residuals import scaled_residual
from tests.cases import AMOUNT, COUNT, EXPOSURE, FLAG, GROUP, KIND, ROWS, TABLE, X, failures

BINOMIAL, POISSON = sm.families.Binomial(), sm.families.Poisson()
DESIGN = sm.add_constant(X)


def test_a_table_of_counts_gives_the_figures_of_its_cases():
    cases = TABLE.assign(a=TABLE["a"].round())
    counts = cases.groupby(["a", "c", "flag"]).size().rename("n").reset_index()
    short = smf.glm("flag ~ a", counts, family=BINOMIAL, freq_weights=counts["n"]).fit()
    long = Analysis(smf.glm("flag ~ a", cases, family=BINOMIAL).fit())
    for analysis in (Analysis(short), Analysis(short, counts[::-1], "flag")):
        pd.testing.assert_series_equal(analysis.metrics().drop("rows"), long.metrics().drop("rows"))
        figures = ["loss", "loss_low", "loss_high", "bias_low", "bias_high"]
        np.testing.assert_allclose(analysis.by_feature("c")[figures], long.by_feature("c")[figures])
        assert "n" not in analysis.drivers().index


@pytest.mark.parametrize(
    "make",
    [
        lambda: smf.mixedlm("amount ~ a", TABLE, groups="group").fit(method="powell"),
        lambda: smf.gee("count ~ a", "group", TABLE, family=POISSON).fit(),
        lambda: smf.ols("amount ~ a", TABLE).fit(cov_type="cluster", cov_kwds={"groups": GROUP}),
        lambda: smf.ols("amount ~ a", TABLE).fit(
            cov_type="cluster", cov_kwds={"groups": 500 - GROUP}
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ConvergenceWarning")
def test_a_fits_clusters_are_the_groups_here_and_on_other_rows(make):
    fit = make()
    target = fit.model.endog_names
    declared = Analysis(fit, TABLE, target, groups="group").by_feature("b")
    pd.testing.assert_frame_equal(Analysis(fit).by_feature("b"), declared)
    assert "judged as 30 groups" in repr(Analysis(fit, TABLE[:300], target))


@pytest.mark.parametrize("scale", ["X2", "dev", 2.5])
def test_a_quasi_poisson_scale(scale):
    fit = smf.glm("count ~ a", TABLE, family=POISSON).fit(scale=scale)
    cooks = fit.get_influence(observed=False).cooks_distance[0]
    np.testing.assert_allclose(Analysis(fit).influence()["cooks_distance"], cooks, rtol=1e-4)
    assert Analysis(fit).refit([]).model.scale == pytest.approx(fit.scale)


def test_a_rate_with_variance_weights_has_the_residuals_of_its_counts():
    rate = smf.glm("I(count / exposure) ~ a", TABLE, family=POISSON, var_weights=EXPOSURE).fit()
    counts = smf.glm("count ~ a", TABLE, family=POISSON, exposure=EXPOSURE).fit()
    analyses = [Analysis(fit) for fit in (rate, counts)]
    first, second = (scaled_residual(analysis._record).numbers.data for analysis in analyses)
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_noise_that_the_weights_expect_is_no_finding():
    noise = np.random.default_rng(1).normal(size=ROWS) / EXPOSURE
    table = TABLE.assign(amount=X["a"] + noise)[["a", "exposure", "amount"]]
    assert failures(Analysis(smf.ols("amount ~ a", table).fit()))
    weighted = smf.wls("amount ~ a", table, weights=EXPOSURE**2).fit()
    for analysis in (Analysis(weighted), Analysis(weighted, table[:700], "amount")):
        assert failures(analysis) == []
        assert not analysis.checks().loc["constant_variance", "alarm"]


def test_correlated_errors_are_checked_after_whitening():
    y = X["a"] + lfilter([1], [1, -0.7], np.random.default_rng(2).normal(size=ROWS))
    assert Analysis(sm.OLS(y, DESIGN).fit()).checks().loc["independence", "alarm"]
    known = sm.GLS(y, DESIGN, sigma=toeplitz(0.7 ** np.arange(ROWS))).fit()
    for fit in (known, sm.GLSAR(y, DESIGN, 1).iterative_fit(5)):
        check = Analysis(fit).checks().loc["independence"]
        assert check["statistic"] == pytest.approx(sm.stats.durbin_watson(fit.wresid), abs=0.01)
        assert not check["alarm"]
        assert "cooks_distance" not in Analysis(fit).influence()


def test_a_weighted_ridge_has_the_weighted_hat_matrix():
    model = Ridge(300).fit(X, AMOUNT, sample_weight=EXPOSURE)
    rows = DESIGN.to_numpy() * np.sqrt(EXPOSURE.to_numpy())[:, None]
    hat = rows @ np.linalg.solve(rows.T @ rows + np.diag([0, 300, 300, 300]), rows.T)
    leverage = Analysis(model, X, AMOUNT, sample_weight=EXPOSURE).influence()["leverage"]
    np.testing.assert_allclose(leverage, np.diag(hat))


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ModelWarning")
def test_zero_inflation_follows_the_rows():
    y = COUNT * (X["b"] < 1)
    fit = sm.ZeroInflatedPoisson(y[:450], DESIGN[:450], exog_infl=DESIGN[["const", "c"]][:450]).fit(
        disp=0
    )
    expected = fit.predict(DESIGN[450:], exog_infl=DESIGN[["const", "c"]][450:])
    np.testing.assert_allclose(Analysis(fit, X[450:], y[450:]).rows()["predicted"], expected)


def test_an_exposure_that_no_column_holds_stays_with_its_row():
    fit = sm.GLM(COUNT, DESIGN, family=POISSON, exposure=EXPOSURE).fit()
    assert Analysis(fit).importance().index[0] == "a"
    assert Analysis(fit).learning_curve().diagnosis == "good fit"


def test_a_dummy_coded_mnlogit():
    fit = sm.MNLogit(pd.get_dummies(KIND + 5).astype(float), DESIGN).fit(disp=0)
    rows = Analysis(fit).rows()
    assert rows["actual"].tolist() == (KIND + 5).tolist()
    assert rows["predicted"].tolist() == (fit.predict().argmax(axis=1) + 5).tolist()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sm.PHReg(EXPOSURE, X, status=FLAG).fit(), "hazard"),
        (lambda: sm.OrdinalGEE(KIND[:200], X[:200], GROUP[:200]).fit(), "y_proba="),
        (
            lambda: sm.GLMGam.from_formula(
                "amount ~ b", TABLE, smoother=sm.gam.BSplines(X[["a"]], df=[5], degree=[3]), alpha=1
            ).fit(),
            "splines",
        ),
    ],
)
def test_fits_that_predict_no_target_say_so(make, message):
    with pytest.raises(TypeError, match=message):
        Analysis(make())
