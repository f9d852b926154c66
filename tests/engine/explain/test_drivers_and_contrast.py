import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from errorexplorer import Analysis
from tests.engine.noisy import NOISE, X, analysis_of


@pytest.mark.parametrize(
    ("name", "residual", "direction", "cause"),
    [
        ("share", NOISE * (0.3 + X["share"]), "rises with it", "spread that grows"),
        ("share", NOISE * (1 + 8 * (X["share"] - 0.5) ** 2), "higher at both ends", None),
        ("calls", NOISE * (1 + (X["calls"] > 3)), "higher at ≥ 4", None),
        ("rating", NOISE * (1 + X["rating"].isna()), "higher where missing", "missing values"),
        ("gauss2", NOISE + X["gauss2"] ** 2 - 1, "higher at both ends", "a non-linear effect"),
        (
            "five",
            NOISE + 2 * (X["five"] == "k3"),
            "highest at k3",
            "an effect that the model misses",
        ),
        ("fifty", NOISE * (1 + 4 * (X["fifty"] == "k20")), "highest at k20", "rare levels"),
    ],
)
def test_drivers_see_any_shape_and_name_its_cause(name, residual, direction, cause):
    drivers = analysis_of(residual).drivers()
    top = drivers.iloc[0]
    assert (top.name, top["direction"], top["confirmed"]) == (name, direction, True)
    assert pd.isna(top["cause"]) if cause is None else top["cause"] == cause


def test_drivers_group_features_that_say_the_same():
    drivers = analysis_of(NOISE * np.exp(0.4 * X["gauss1"]) * (1 + (X["two"] == "k1"))).drivers()
    groups = drivers.query("confirmed")["group"].to_dict()
    assert groups == {"gauss1": "gauss1", "echo1": "gauss1", "two": "two"}


def test_a_driver_must_add_to_the_predictions_level():
    predicted = np.exp(X["gauss1"])
    assert (
        not Analysis.from_predictions(X, predicted * (1 + NOISE / 10), predicted)
        .drivers()["confirmed"]
        .any()
    )


def test_contrast_agrees_with_scipy():
    table = X[["two", "three", "five", "eight"]]
    chosen = ((table["three"] == "k1") & (NOISE > -1)) | (NOISE > 1)
    contrast = analysis_of(NOISE, table).contrast(chosen)
    raw = [
        stats.chi2_contingency(pd.crosstab(chosen, table[name]), correction=False).pvalue
        for name in table
    ]
    np.testing.assert_allclose(
        contrast["p_value"][table.columns], multipletests(raw, method="holm")[1], atol=1e-12
    )
    shares = pd.crosstab(chosen, table["three"], normalize="index")
    top = contrast.iloc[0]
    assert (top.name, top["rule"]) == ("three", "three = k1")
    assert top["effect"] == pytest.approx(shares.diff().abs().sum().sum() / 2, abs=0.005)
    assert [top["share_rest"], top["share_selected"]] == pytest.approx(shares["k1"].tolist())


def test_contrast_takes_the_worst_rows_by_default_and_sees_a_u():
    analysis = analysis_of(NOISE * (1 + 3 * X["gauss2"].abs()))
    worst = analysis.rows()["loss"].rank(pct=True) > 0.75
    pd.testing.assert_frame_equal(analysis.contrast(worst=0.25), analysis.contrast(worst))
    assert analysis.contrast().index[0] == "gauss2"


@pytest.mark.parametrize("selected", [3, 300])
def test_contrast_is_silent_on_random_rows(selected):
    analysis, rng = analysis_of(NOISE), np.random.default_rng(2)
    alarms = [
        (analysis.contrast(rng.permutation(len(X)) < selected)["p_value"] < 0.05).any()
        for _ in range(60)
    ]
    assert np.mean(alarms) <= 0.1


def test_pairs_agree_with_pandas():
    analysis = analysis_of(NOISE)
    table = analysis.by_pair("three", "five").set_index(["first", "second"])
    expected = analysis.rows().groupby(["three", "five"])["loss"].agg(["size", "mean"])
    np.testing.assert_allclose(table[["rows", "loss"]], expected)
    assert analysis.mask(table["selection"].iloc[7]).sum() == expected["size"].iloc[7]
