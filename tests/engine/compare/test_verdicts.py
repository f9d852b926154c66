import numpy as np

from errorexplorer import Analysis
from tests.engine.plain_faults import ROWS, shops


def test_a_model_that_is_better_overall_shows_where_it_is_worse():
    table, y, rng = shops(0)
    is_worse = table["month"] >= 8
    changes = Analysis.from_predictions(table, y, table["x"]).compare(
        y + rng.normal(size=ROWS) * np.where(is_worse, 1.5, 0.4)
    )
    assert changes.findings[0].text.startswith("The other model is better")
    confirmed = changes.segments.query("confirmed")
    assert confirmed[["rule", "kind"]].to_numpy().tolist() == [
        ["month ≥ 8", "worse"],
        ["month ≤ 7", "better"],
    ]


def test_a_comparisons_verdict_agrees_with_its_interval():
    verdicts = set()
    for seed in range(40):
        rng = np.random.default_rng(seed)
        y, other = rng.normal(size=(2, 60))
        found = Analysis.from_predictions({"x": np.zeros(60)}, y, np.zeros(60)).compare(
            y + 0.8 * other
        )
        low, high = found.metrics.loc["score", ["low", "high"]]
        verdicts.add((found.findings[0].text.startswith("Cannot tell"), low < 0 < high))
        assert (found.verdict == "unclear") == (low < 0 < high)
    assert verdicts == {(True, True), (False, False)}
