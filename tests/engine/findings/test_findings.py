import numpy as np
import pytest
from scipy import stats

from errorexplorer import Analysis
from tests.engine.noisy import NOISE, X, analysis_of
from tests.simulations import noise
from tests.tables import small_regression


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
