import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter

from errorexplorer import Analysis
from errorexplorer.engine.stats.timeline import time_order
from tests.tables import small_regression

INTERVALS = ["loss_low", "loss_high", "bias_low", "bias_high"]


def test_copies_give_the_intervals_of_the_originals():
    X, y, predicted = small_regression()
    copies = np.random.default_rng(0).permutation(np.arange(len(X)).repeat(5))
    once = Analysis.from_predictions(X, y, predicted).by_feature("shop")
    repeated = Analysis.from_predictions(
        X.iloc[copies], y.iloc[copies], predicted[copies]
    ).by_feature("shop")
    pd.testing.assert_frame_equal(repeated[INTERVALS], once[INTERVALS])
    assert repeated["units"].tolist() == once["rows"].tolist()


@pytest.mark.parametrize("unit", ["s", "ns"])
def test_time_order_is_a_stable_sort(unit):
    rng = np.random.default_rng(0)
    when = pd.to_datetime(rng.choice(rng.integers(0, 10**18, 50), 400)).as_unit(unit)
    record = Analysis.from_predictions(*small_regression(), time=when)._record
    np.testing.assert_array_equal(time_order(record), np.argsort(when.to_numpy(), kind="stable"))


def test_chance_repeats_are_evidence():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 3, (2_000, 3)))
    table = Analysis.from_predictions(X, rng.integers(0, 2, 2_000), X[0] / 2).by_feature(1)
    assert table["units"].tolist() == table["rows"].tolist()


@pytest.mark.parametrize("as_column", [False, True])
def test_groups_give_cluster_robust_intervals(as_column):
    rng = np.random.default_rng(0)
    who = rng.permutation(np.arange(40).repeat(10))
    X = pd.DataFrame({"arm": who % 2, "who": who})
    y = rng.normal(size=40)[who] + rng.normal(size=400)
    analysis = Analysis.from_predictions(X, y, 0 * y, groups="who" if as_column else who)
    for row in analysis.by_feature("arm").itertuples():
        inside = who % 2 == row.Index
        fit = sm.OLS(y[inside], np.ones(200)).fit(
            cov_type="cluster", cov_kwds={"groups": who[inside]}, use_t=True
        )
        assert [row.bias_low, row.bias_high] == pytest.approx(fit.conf_int()[0])
        assert row.units == 20
    worst = analysis.by_group().iloc[0]
    totals = pd.Series(np.abs(y)).groupby(who).sum()
    assert worst["group"] == str(totals.idxmax())
    np.testing.assert_array_equal(analysis.mask(worst["selection"]), who == totals.idxmax())


@pytest.mark.parametrize("memory", [0.5, 0.9])
def test_intervals_cover_under_autocorrelation(memory):
    covered = []
    for seed in range(60):
        y = lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=3_000))
        X = pd.DataFrame({"half": np.arange(3_000) < 1_500})
        table = Analysis.from_predictions(X, y, 0 * y).by_feature("half")
        covered += list((table["bias_low"] < 0) & (table["bias_high"] > 0))
    assert np.mean(covered) > 0.9


def test_a_date_index_orders_the_rows_and_gives_the_worst_days():
    rng = np.random.default_rng(0)
    hours = pd.date_range("2024-03-01", periods=2_400, freq="h", tz="Europe/Paris")
    y = pd.Series(rng.normal(size=2_400), hours)
    X = pd.DataFrame({"hour": hours.hour}, hours)
    table = Analysis.from_predictions(X, y, 0 * y).by_feature("hour")
    assert table["units"].tolist() == table["rows"].tolist()
    y.loc["2024-03-31"] += 9
    for options in ({}, {"extra": {"when": hours}, "time": "when"}):
        analysis = Analysis.from_predictions(X, y, 0 * y, **options)
        worst = analysis.by_group().iloc[0]
        assert (worst["group"], worst["rows"]) == ("2024-03-31", 23)
        assert analysis.rows(worst["selection"]).index.equals(y.loc["2024-03-31"].index)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"groups": "nope"}, "not a column"), ({"time": "shop"}, "dates or numbers")],
)
def test_bad_markers_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        Analysis.from_predictions(*small_regression(), **options)
