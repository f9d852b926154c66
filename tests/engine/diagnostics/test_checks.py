import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from errorexplorer import Analysis
from errorexplorer.engine.diagnostics.residuals import normal_band
from tests.simulations.faults import FAULTS, alarm_rates, fitted


@pytest.mark.parametrize("rows", [30, 400])
def test_a_correct_model_rarely_raises_an_alarm(rows):
    assert alarm_rates(None, rows, range(150))["any"] <= 0.06


@pytest.mark.parametrize("fault", list(filter(None, FAULTS)))
def test_each_fault_raises_its_own_alarm(fault):
    rates = alarm_rates(fault, 600, range(25))
    assert rates[fault] >= 0.9
    assert rates.drop([fault, "any"]).max() <= 0.25


def test_a_harmless_deviation_in_many_rows_is_no_alarm():
    def noise(X, rng):
        return rng.standard_t(30, len(X)) * (1 + 0.02 * X["a"]) + 0.03 * X["c"] ** 2

    checks = fitted(noise, 300_000, 0).checks()
    assert (checks["p_value"].iloc[:2] < 1e-6).all()
    assert not checks["alarm"].any()


def test_normality_is_a_finding_only_where_inference_assumes_it():
    linear = fitted(FAULTS["normality"], 2_000, 0)
    rows = linear.rows()
    other = Analysis.from_predictions(rows[list("abc")], rows["actual"], rows["predicted"])
    told = [
        any("not normal" in each.text for each in analysis.findings())
        for analysis in (linear, other)
    ]
    assert told == [True, False]
    assert other.checks().loc["normality", "alarm"]


def test_durbin_watson_takes_an_order_and_ignores_bias():
    rows = (
        fitted(FAULTS["independence"], 1_000, 0)
        .rows()
        .assign(step=range(1_000))
        .sample(frac=1, random_state=0)
    )
    analysis = Analysis.from_predictions(rows[["a", "step"]], rows["actual"] + 9, rows["predicted"])
    assert analysis.checks().loc["independence", "statistic"] == pytest.approx(2, abs=0.2)
    ordered = analysis.checks(order="step").loc["independence"]
    assert ordered["statistic"] == pytest.approx(1, abs=0.2)
    assert "step" in ordered["test"]
    assert (analysis.checks("loss > 1")["verdict"] == "not applicable").all()


@pytest.mark.parametrize("rows", [30, 2_000])
def test_the_quantile_band_holds_whole_normal_samples(rows):
    places, low, high = normal_band(rows)
    ranks = (ndtr(places) * rows - 0.5).round().astype(int)
    samples = np.sort(np.random.default_rng(0).normal(size=(1_000, rows)))[:, ranks]
    assert 0.92 < ((samples > low) & (samples < high)).all(axis=1).mean() < 0.99


def test_tolerance_counts_every_row():
    actual, predicted = [100, 100, 100, -100, 100, 0, 0], [100, 115, 92, -121, 300, 0, 1]
    analysis = Analysis.from_predictions(
        pd.DataFrame(index=range(7)), actual, predicted, task="regression"
    )
    assert analysis.tolerance(relative=0.15) == pytest.approx(4 / 7)
    assert analysis.tolerance(absolute=8) == pytest.approx(4 / 7)
    bands = analysis.tolerance_bands()
    assert bands["rows"].tolist() == [1, 1, 1, 0, 1, 0, 1, 2]
    assert [analysis.mask(each).sum() for each in bands["selection"]] == bands["rows"].tolist()
    assert bands["cumulative"].iloc[-1] == pytest.approx(1)
    with pytest.raises(ValueError, match="exactly one"):
        analysis.tolerance(relative=0.1, absolute=1)
