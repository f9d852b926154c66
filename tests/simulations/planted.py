"""Tables whose loss is raised inside known segments. Needs only numpy and pandas."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

SHAPES = (
    "tail",
    "interval",
    "missing and flag",
    "level and count",
    "level set and half",
    "three conditions",
    "tiny",
    "three segments",
    "pure interaction",
)
LOSSES = ("0/1", "heavy")
CONTINUOUS = ("gauss1", "gauss2", "score", "wage", "share", "percent")


@dataclass
class Planted:
    X: pd.DataFrame
    loss: np.ndarray
    truth: list

    def recovery(self, masks):
        """The mean, over the true segments, of the best Jaccard overlap among five masks."""
        overlaps = [
            [(true & mask).sum() / (true | mask).sum() for mask in masks[:5]] for true in self.truth
        ]
        return float(np.mean([max(each, default=0) for each in overlaps]))


def features(rng, rows):
    """13 numeric and 7 text columns, with skew, ties, gaps and correlation."""

    def words(levels, skew):
        odds = 1 / np.arange(1, levels + 1) ** skew
        return np.array([f"k{at}" for at in range(levels)], object)[
            rng.choice(levels, rows, p=odds / odds.sum())
        ]

    first, second = rng.normal(size=(2, rows))
    X = pd.DataFrame(
        {
            "gauss1": first,
            "gauss2": second,
            "score": rng.normal(50, 12, rows),
            "wage": rng.lognormal(10, 1, rows).round(),
            "share": rng.random(rows),
            "percent": rng.uniform(0, 100, rows),
            "echo1": rng.normal(0.9 * first, 0.44),
            "echo2": rng.lognormal(0.7 * second, 0.71),
            "months": rng.integers(73, size=rows),
            "refund": rng.exponential(500, rows) * (rng.random(rows) < 0.3),
            "calls": rng.poisson(3, rows),
            "rating": rng.normal(size=rows),
            "loan": rng.lognormal(size=rows),
        }
    )
    levels = {"two": (2, 0.6), "three": (3, 0.8), "five": (5, 0.5), "eight": (8, 0.3)}
    levels |= {"twelve": (12, 0.7), "fifty": (50, 0.7), "hundreds": (500, 0.9)}
    X = X.assign(**{name: words(*shape) for name, shape in levels.items()})
    for name, share in {"rating": 0.13, "loan": 0.04, "twelve": 0.06}.items():
        X[name] = X[name].mask(rng.random(rows) < share)
    return X


def segments_of(shape, X, rng):
    ranks = iter(X[name].rank(pct=True).to_numpy() for name in rng.permutation(CONTINUOUS))

    def tail(share):
        rank = next(ranks)
        return (rank if rng.random() < 0.5 else 1 - rank) < share + rng.uniform(-0.015, 0.015)

    def interval(share):
        return np.abs(next(ranks) - rng.uniform(0.3, 0.7)) < share / 2

    def among(name, candidates, size=1):
        return (
            X[name]
            .isin([f"k{at}" for at in rng.choice(candidates, size, replace=False)])
            .to_numpy()
        )

    return {
        None: list,
        "tail": lambda: [tail(0.045)],
        "interval": lambda: [interval(0.07)],
        "missing and flag": lambda: [X["rating"].isna().to_numpy() & among("two", [1])],
        "level and count": lambda: [among("three", [0]) & (X["months"] < 6).to_numpy()],
        "level set and half": lambda: [among("fifty", range(1, 12), 3) & tail(0.45)],
        "three conditions": lambda: [tail(0.35) & interval(0.28) & among("five", 5, 2)],
        "tiny": lambda: [tail(0.055) & among("eight", [5, 6, 7])],
        "three segments": lambda: [
            tail(0.25) & tail(0.35),
            X["loan"].isna().to_numpy(),
            among("eight", 8, 2) & tail(0.25) & among("three", [1]),
        ],
        "pure interaction": lambda: [tail(0.24), tail(0.24)],
    }[shape]()


def plant(shape, rows, loss, seed, lift=3.0):
    """Planted rows have `lift` times the loss of the others; twice that in a tiny segment."""
    rng = np.random.default_rng([seed, (None, *SHAPES).index(shape)])
    X = features(rng, rows)
    truth = segments_of(shape, X, rng)
    if shape == "pure interaction":
        first, second = ((side - side.mean()) / (1 - side.mean()) for side in truth)
        scale, truth = np.maximum(1 + (lift - 1) * first * second, 0), [truth[0] & truth[1]]
    else:
        scale = np.where(np.any(truth, axis=0), lift * (1 + (shape == "tiny")), np.ones(rows))
    size = np.abs(rng.standard_t(3, rows))
    losses = {
        "0/1": lambda: rng.random(rows) < 0.1 * scale,
        "1% errors": lambda: rng.random(rows) < 0.01 * scale,
        "heavy": lambda: size * scale,
        "log-normal": lambda: rng.lognormal(0, 2, rows) * scale,
        "catastrophes": lambda: size * np.where((scale > 1.5) & (rng.random(rows) < 0.1), 30, 1),
    }
    return Planted(X, losses[loss]().astype(float), truth)
