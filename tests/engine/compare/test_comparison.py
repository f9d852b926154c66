import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression

from errorexplorer import Analysis
from tests.engine.curved import TRAIN, TRUTH, X, Y, encoded
from tests.tables import small_classification


def test_a_planted_improvement_and_regression_are_both_found():
    fixed, broken = X["kind"] == "a", X["x4"] > 1.5
    comparison = Analysis.from_predictions(X, Y, TRUTH + 2 * fixed).compare(TRUTH + 4 * broken)
    found = comparison.segments.query("confirmed")
    assert {kind: rule.split()[0] for rule, kind in found[["rule", "kind"]].to_numpy()[::-1]} == {
        "better": "kind",
        "worse": "x4",
    }
    ours, theirs = (Y - TRUTH - 2 * fixed).abs(), (Y - TRUTH - 4 * broken).abs()
    line = comparison.metrics.loc["mae"]
    assert [line["low"], line["high"]] == pytest.approx(
        stats.ttest_rel(theirs, ours).confidence_interval()
    )
    np.testing.assert_allclose(
        comparison.by_feature("kind")["other_loss"], theirs.groupby(X["kind"]).mean()
    )


def test_two_seeds_of_a_forest_do_not_differ():
    first, second = (
        encoded(RandomForestRegressor(40, random_state=seed)).fit(*TRAIN) for seed in (0, 1)
    )
    analysis = Analysis(first, X, Y)
    assert not analysis.compare(second).segments["confirmed"].any()
    worst = analysis.compare(second, within="loss > 2")
    assert worst.metrics["low"].isna().all()
    assert "no verdict" in worst.findings[0].text


def test_paired_intervals_match_a_bootstrap():
    table, y, chances = small_classification(rows=1_500)
    numbers = table[["age", "size"]]
    other = LogisticRegression().fit(numbers, y)
    ours = (
        Analysis.from_predictions(table, y, y_proba=chances)
        .compare(other, X=numbers)
        .metrics.drop("rows")
    )
    rng, theirs, draws = np.random.default_rng(0), other.predict_proba(numbers), []
    for _ in range(150):
        at = rng.integers(0, len(y), len(y))
        first, second = (
            Analysis.from_predictions(at, y.to_numpy()[at], y_proba=each[at]).metrics()
            for each in (chances, theirs)
        )
        draws.append(second - first)
    np.testing.assert_allclose(
        (ours["high"] - ours["low"]) / 3.92, pd.DataFrame(draws).std()[ours.index], rtol=0.2
    )
