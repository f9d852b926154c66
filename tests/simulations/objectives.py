"""For each thing that a model can estimate: outcomes, and the predictions that are right for them.

Each function takes `inside`, the rows in which the world departs from the model, and gives
`y`, the options of `from_predictions`, and the options that differ for a model that knows better.
"""

import numpy as np
from scipy import stats
from scipy.special import expit

from errorexplorer import Analysis
from tests.simulations.planted import features, segments_of


def _link(X):
    return (0.6 * X["gauss1"] + 0.3 * X["gauss2"]).to_numpy()


def _spread(X):
    return 0.4 + 1.5 * X["share"].to_numpy()


def mean(rng, X, inside):
    truth = _link(X) + inside
    return rng.normal(truth), {"y_pred": _link(X)}, {"other": truth}


def _rates(draw, level, factor, **options):
    def make(rng, X, inside):
        predicted = level * np.exp(_link(X))
        truth = predicted * np.where(inside, factor, 1)
        return draw(rng, truth), {"y_pred": predicted, **options}, {"other": truth}

    return make


def claim_rate(rng, X, inside):
    """Rare events over an exposure, which is also a column."""
    exposure = X["share"].to_numpy().clip(1 / 365)
    make = _rates(
        lambda rng, rate: rng.poisson(rate * exposure) / exposure,
        0.3,
        3,
        sample_weight=exposure,
        loss="poisson",
    )
    return make(rng, X, inside)


def _compound(rng, truth):
    """A Tweedie of power 1.5."""
    return rng.gamma(rng.poisson(np.sqrt(truth) / 20), 20 * np.sqrt(truth))


def _quantile(level):
    def make(rng, X, inside):
        predicted = _link(X) + _spread(X) * stats.gumbel_r.ppf(level)
        shift = 1.5 * _spread(X) * inside
        y = _link(X) + _spread(X) * rng.gumbel(size=len(X)) + shift
        return y, {"y_pred": predicted, "quantile": level}, {"other": predicted + shift}

    return make


def quantile_of_counts(rng, X, inside):
    rate = 2 * np.exp(_link(X))
    truth = rate * np.where(inside, 2.5, 1)
    predicted, better = (stats.poisson.ppf(0.8, means) for means in (rate, truth))
    return rng.poisson(truth), {"y_pred": predicted, "quantile": 0.8}, {"other": better}


def interval(rng, X, inside):
    reach = stats.norm.ppf(0.95) * _spread(X)
    y = rng.normal(_link(X), _spread(X) * np.where(inside, 2.2, 1))
    return y, {"y_pred": _link(X), "interval": (_link(X) - reach, _link(X) + reach, 0.9)}, None


def probability(rng, X, inside):
    truth = expit(2 * _link(X) - 1.5 + 2 * inside)
    return rng.random(len(X)) < truth, {"y_proba": expit(2 * _link(X) - 1.5)}, {"y_proba": truth}


def class_weights(rng, X, inside):
    """Right but for one shift of all the log-odds."""
    y, _, better = probability(rng, X, inside)
    return y, {"y_proba": expit(2 * _link(X))}, better


TASKS = {
    "mean": mean,
    "counts": _rates(lambda rng, rate: rng.poisson(rate), 2, 1.7, loss="poisson"),
    "overdispersed counts": _rates(
        lambda rng, rate: rng.poisson(rate * rng.gamma(2, 0.5, len(rate))), 2, 2.2
    ),
    "claim rate": claim_rate,
    "gamma": _rates(lambda rng, cost: rng.gamma(2, cost / 2), 1_000, 2, loss="gamma"),
    "tweedie": _rates(_compound, 200, 4, loss="tweedie"),
    "median": _quantile(0.5),
    "90% quantile": _quantile(0.9),
    "quantile of counts": quantile_of_counts,
    "90% interval": interval,
    "probability": probability,
    "class weights": class_weights,
}
PLANTED_SHAPES = ("tail", "interval", "level and count", "missing and flag")


def simulate(task, rows, seed, *, is_planted=False):
    """An analysis, the rows of its fault, and what `compare` takes for the true model."""
    rng = np.random.default_rng([seed, list(TASKS).index(task)])
    X = features(rng, rows)
    inside = np.zeros(rows, dtype=bool)
    if is_planted:
        (inside,) = segments_of(PLANTED_SHAPES[seed % len(PLANTED_SHAPES)], X, rng)
    y, options, better = TASKS[task](rng, X, inside)
    return Analysis.from_predictions(X, y, **options), inside, better


def alarms(analysis):
    """The findings that claim a fault. Hard rows, and rows below the threshold, are none."""
    harmless = (
        "No segment stands out",
        "Cannot tell",
        "the model knows it",
        "effect of the threshold",
    )
    found = (finding.text for finding in analysis.findings())
    return [words for words in found if not any(phrase in words for phrase in harmless)]


def recovery(analysis, inside):
    """The best Jaccard overlap of the planted rows with a confirmed fault."""
    found = analysis.segments().query("confirmed and kind != 'expected'")
    masks = map(analysis.mask, found["selection"])
    return max(((mask & inside).sum() / (mask | inside).sum() for mask in masks), default=0)
