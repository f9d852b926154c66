import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks import noise
from benchmarks.planted import features
from errorexplorer import Analysis
from tests.tables import small_regression

X = features(np.random.default_rng(0), 6_000)
NOISE = np.random.default_rng(1).normal(size=len(X))


def analysis_of(residual, table=X):
    return Analysis.from_predictions(table, np.asarray(residual), np.zeros(len(X)))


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


def test_findings_state_their_evidence_and_select():
    table, y, predicted = small_regression(2_000)
    analysis = Analysis.from_predictions(table, y, predicted)
    finding = next(each for each in analysis.findings() if each.text.startswith("Where shop = C,"))
    residual = (y - predicted)[table["shop"] == "C"]
    low, high = stats.ttest_1samp(residual, 0).confidence_interval()
    assert (
        f"too low by {residual.mean():.2f} ({low:.2f} to {high:.2f}) on average; {len(residual)} "
        "rows" in finding.text
    )
    assert analysis.rows(finding.selection).index.equals(residual.index)


def test_findings_name_a_code_among_the_worst_rows():
    coded = np.arange(len(X)) % 400 == 0
    analysis = analysis_of(NOISE * (1 + 20 * coded), X.assign(score=X["score"].mask(coded, -999)))
    (finding,) = (each for each in analysis.findings() if each.text.startswith("Suspect"))
    assert "score is −999 in 15 rows" in finding.text
    np.testing.assert_array_equal(analysis.mask(finding.selection), coded)


@pytest.mark.parametrize("case", ["heavy tails", "each row five times", "grouped"])
def test_findings_are_silent_on_noise(case):
    alarms = 0
    for seed in range(20):
        table, y, predicted, options = noise.CASES[case](np.random.default_rng(seed), 1_000)
        findings = Analysis.from_predictions(table, y, predicted, **options).findings()
        alarms += any(not each.text.startswith("No segment stands out") for each in findings)
    assert alarms <= 2


def test_few_rows_are_said_to_be_few():
    assert "too few" in Analysis.from_predictions(*small_regression(12)).findings()[0].text
