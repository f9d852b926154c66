import numpy as np
import pytest
from sklearn import metrics

from errorexplorer import Analysis
from tests.tables import small_regression


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("within", [None, "shop == 'C'"])
def test_metrics_agree_with_scikit_learn(weighted, within):
    X, y, predicted = small_regression()
    weights = np.random.default_rng(0).integers(0, 4, len(X)) if weighted else None
    analysis = Analysis.from_predictions(X, y, predicted, sample_weight=weights)
    inside = analysis.mask(within)
    pair, w = (y[inside], predicted[inside]), weights[inside] if weighted else None
    absolute = np.abs(pair[0] - pair[1])
    expected = {
        "rows": inside.sum(),
        "loss": np.average(absolute, weights=w),
        "mae": metrics.mean_absolute_error(*pair, sample_weight=w),
        "median_error": np.median(np.repeat(absolute, w) if weighted else absolute),
        "p90_error": np.quantile(np.repeat(absolute, w), 0.9, method="averaged_inverted_cdf")
        if weighted
        else np.quantile(absolute, 0.9),
        "rmse": metrics.root_mean_squared_error(*pair, sample_weight=w),
        "r2": metrics.r2_score(*pair, sample_weight=w),
        "bias": np.average(pair[0] - pair[1], weights=w),
        "mape": metrics.mean_absolute_percentage_error(*pair, sample_weight=w),
        "wape": np.average(absolute, weights=w) / np.average(pair[0].abs(), weights=w),
        "ratio": np.average(pair[0], weights=w) / np.average(pair[1], weights=w),
        "score": metrics.mean_squared_error(*pair, sample_weight=w),
    }
    constant = np.full(inside.sum(), np.average(y, weights=weights))
    expected["skill"] = 1 - expected["score"] / metrics.mean_squared_error(
        pair[0], constant, sample_weight=w
    )
    assert analysis.metrics(within).to_dict() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("squared", [1, 4]),
        ("percent", [0.5, 0.5]),
        (lambda actual, predicted: np.maximum(actual - predicted, 0), [1, 0]),
    ],
)
def test_losses(loss, expected):
    analysis = Analysis.from_predictions([[0], [1]], [2, 4], [1, 6], loss=loss)
    assert analysis.rows()["loss"].tolist() == expected
    assert analysis.metrics()["loss"] == np.mean(expected)


def test_undefined_figures_are_nan():
    analysis = Analysis.from_predictions([[0], [1], [2]], [0, 0, 0], [1, 2, 3])
    assert analysis.metrics().isna().loc[lambda flags: flags].index.tolist() == [
        "r2",
        "mape",
        "wape",
        "skill",
    ]
    empty = analysis.metrics("x0 > 5")
    assert empty["rows"] == 0
    assert empty.drop("rows").isna().all()
