import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from errorexplorer import Analysis
from tests.tables import small_classification, small_regression

X, _, PREDICTED = small_regression()
RNG = np.random.default_rng(2)
Y = RNG.gamma(3, PREDICTED / 3)
WEIGHTS = RNG.integers(1, 5, len(X))
SCORES = [
    ({"loss": "poisson"}, metrics.mean_poisson_deviance, {}),
    ({"loss": "gamma"}, metrics.mean_gamma_deviance, {}),
    ({"loss": "tweedie"}, metrics.mean_tweedie_deviance, {"power": 1.5}),
    ({"loss": {"tweedie": 2.5}}, metrics.mean_tweedie_deviance, {"power": 2.5}),
    ({"loss": "pinball"}, metrics.mean_pinball_loss, {"alpha": 0.5}),
    ({"quantile": 0.9}, metrics.mean_pinball_loss, {"alpha": 0.9}),
    ({"loss": "absolute"}, metrics.mean_absolute_error, {}),
    ({}, metrics.mean_squared_error, {}),
]


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize(("options", "oracle", "settings"), SCORES, ids=range(len(SCORES)))
def test_score_and_skill_agree_with_scikit_learn(options, oracle, settings, weights):
    analysis = Analysis.from_predictions(X, Y, PREDICTED, sample_weight=weights, **options)

    def score(predicted, at=slice(None)):
        own = None if weights is None else weights[at]
        return oracle(Y[at], np.broadcast_to(predicted, len(Y))[at], sample_weight=own, **settings)

    best = (
        min([np.average(Y, weights=weights), *Y], key=score)
        if "deviance" not in oracle.__name__
        else np.average(Y, weights=weights)
    )
    assert analysis.metrics()["skill"] == pytest.approx(
        1 - score(PREDICTED) / score(best), rel=1e-9
    )
    inside = (X["shop"] == "C").to_numpy()
    found = analysis.metrics("shop == 'C'")
    assert found["score"] == pytest.approx(score(PREDICTED, inside), rel=1e-9)
    bar = analysis.by_feature("shop").set_index("bin").loc["C"]
    assert bar["skill"] == pytest.approx(found["skill"], rel=1e-9)
    own = None if weights is None else weights[inside]
    means = [np.average(values[inside], weights=own) for values in (Y, PREDICTED)]
    assert [bar["actual"], bar["predicted"], bar["ratio"]] == pytest.approx(
        [*means, means[0] / means[1]]
    )


def test_coverage_and_width_agree_with_pandas():
    table = X.assign(low=PREDICTED / 2, high=PREDICTED * 1.5)
    analysis = Analysis.from_predictions(table, Y, PREDICTED, interval=("low", "high", 0.8))
    covered = pd.Series(Y, X.index).between(table["low"], table["high"])
    assert analysis.metrics()[["coverage", "width"]].tolist() == pytest.approx(
        [covered.mean(), PREDICTED.mean()]
    )
    np.testing.assert_allclose(
        analysis.by_feature("shop")["coverage"], covered.groupby(X["shop"]).mean()
    )
    assert not {"low", "high"} & set(analysis.drivers().index)
    quantile = Analysis.from_predictions(X, Y, PREDICTED, quantile=0.6)
    assert quantile.metrics()["coverage"] == pytest.approx(np.mean(Y <= PREDICTED))


def test_the_gini_is_the_lorenz_curves():
    analysis = Analysis.from_predictions(X, Y, PREDICTED, loss="gamma", sample_weight=WEIGHTS)
    order = np.argsort(PREDICTED)
    across, up = (np.r_[0, np.cumsum(part[order]) / part.sum()] for part in (WEIGHTS, WEIGHTS * Y))
    assert analysis.metrics()["gini"] == pytest.approx(1 - 2 * metrics.auc(across, up), rel=1e-9)
    found = analysis.calibration()
    bars = analysis.by_feature("predicted")
    np.testing.assert_allclose(found[["predicted", "observed"]], bars[["predicted", "actual"]])


@pytest.mark.parametrize(
    ("draw", "first_fact"),
    [
        (lambda mean: RNG.poisson(mean / 100), "Poisson"),
        (lambda mean: RNG.poisson(mean), "Poisson"),
        (lambda mean: RNG.gamma(RNG.poisson(0.5, len(mean)), 2 * mean), "Tweedie"),
        (lambda mean: RNG.normal(mean * 1_000, 5_000).round(), "better than the mean"),
        (lambda mean: RNG.normal(mean, 1), "better than the mean"),
    ],
)
def test_only_plain_counts_and_costs_are_taken_for_such(draw, first_fact):
    y = draw(PREDICTED)
    analysis = Analysis.from_predictions(X, y, PREDICTED * y.mean() / PREDICTED.mean())
    assert first_fact in repr(analysis).splitlines()[0].split(" · ")[2]


def test_a_baseline_may_lack_rows():
    last = np.where(np.arange(len(X)) < 50, np.nan, PREDICTED * 1.2)
    analysis = Analysis.from_predictions(X, Y, PREDICTED, extra={"last": last}, baseline="last")
    ours, theirs = (metrics.mean_squared_error(Y[50:], values[50:]) for values in (PREDICTED, last))
    assert analysis.metrics()["skill"] == pytest.approx(1 - ours / theirs, rel=1e-9)
    assert "better than last" in repr(analysis)


def test_own_metrics_get_labels_probabilities_and_weights():
    table, y, chances = small_classification()
    own = {
        "kappa": metrics.cohen_kappa_score,
        "auc": metrics.roc_auc_score,
        "n": lambda a, b: len(a),
    }
    analysis = Analysis.from_predictions(
        table, y, y_proba=chances, metrics=own, sample_weight="size"
    )
    rows = analysis.rows("age > 40")
    weights = {"sample_weight": rows["size"]}
    expected = [
        metrics.cohen_kappa_score(rows["actual"], rows["predicted"], **weights),
        metrics.roc_auc_score(rows["actual"], rows["probability"], **weights),
        len(rows),
    ]
    assert analysis.metrics("age > 40")[list(own)].tolist() == pytest.approx(expected)
    assert np.isnan(analysis.metrics("actual == 'yes'")["auc"])
    assert analysis.compare(y.to_numpy()).metrics.loc["kappa", "other"] == 1
    assert "kappa" in repr(analysis).splitlines()[1]


@pytest.mark.parametrize("by_row", [False, True])
def test_costs_are_the_loss_and_choose_the_threshold(by_row):
    table, y, chances = small_classification()
    missed = table["age"] if by_row else 20
    costs = {"false_positive": 2, "false_negative": "age" if by_row else missed}
    analysis = Analysis.from_predictions(table, y, y_proba=chances, loss=costs)

    def total(is_called):
        return np.sum(2 * (is_called & (y == "no")) + missed * (~is_called & (y == "yes")))

    assert analysis.metrics()["total_cost"] == pytest.approx(total(chances[:, 1] > chances[:, 0]))
    best = analysis.with_threshold(analysis.cheapest_threshold())
    assert best.metrics()["total_cost"] == pytest.approx(
        min(total(chances[:, 1] >= at) for at in chances[:, 1])
    )
    assert "would cost" in " ".join(finding.text for finding in analysis.findings())
    assert "threshold" not in " ".join(map(str, best.findings()))


def test_gains_and_lift():
    table, y, chances = small_classification()
    line = Analysis.from_predictions(table, y, y_proba=chances).curves().iloc[40]
    is_called = chances[:, 1] >= line["threshold"]
    assert line["share_of_rows"] == pytest.approx(is_called.mean())
    assert line["lift"] == pytest.approx(np.mean(y[is_called] == "yes") / np.mean(y == "yes"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quantile": 90}, "between 0 and 1"),
        ({"quantile": 0.9, "loss": "poisson"}, "cannot go with quantile"),
        ({"interval": (PREDICTED, PREDICTED + 1)}, "low, high, level"),
        ({"interval": (PREDICTED + 1, PREDICTED, 0.9)}, "lies above"),
        ({"interval": (PREDICTED * np.nan, PREDICTED, 0.9)}, "missing or infinite end"),
        ({"interval": ("lower", "age", 0.9)}, "does not name one column"),
        ({"loss": {"false_positive": 1}}, "Use 'false_positive' and 'false_negative'"),
        ({"loss": {"tweedie": 0.5}}, "1 or more"),
        ({"baseline": "last"}, "In baseline="),
        ({"baseline": PREDICTED[:9]}, "In baseline="),
        ({"metrics": [max]}, "dict of names"),
        ({"metrics": {"each": np.subtract}}, "give one number"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Analysis.from_predictions(X, Y, PREDICTED, **options)


def test_outcomes_that_a_loss_cannot_judge_are_refused():
    with pytest.raises(ValueError, match="above 0, which 1 of the rows"):
        Analysis.from_predictions(X, np.r_[0, Y[1:]], PREDICTED, loss="gamma")
    table, y, chances = small_classification(list("abc"))
    with pytest.raises(ValueError, match="need two classes"):
        Analysis.from_predictions(
            table, y, y_proba=chances, loss={"false_positive": 1, "false_negative": 2}
        )
    with pytest.raises(ValueError, match="for a regression"):
        Analysis.from_predictions(table, y, y_proba=chances, interval=("age", "age", 0.9))
