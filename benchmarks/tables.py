"""The table that the speed benchmarks use."""

import numpy as np
import pandas as pd


def mixed_table(rows, seed=0):
    """X with 20 mixed columns, y, and predictions."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({f"normal{at}": rng.normal(size=rows) for at in range(6)})
    for at in range(3):
        X[f"skewed{at}"] = rng.lognormal(size=rows)
        X[f"count{at}"] = rng.integers(0, (7, 24, 5_000)[at], rows)
    for at, levels in enumerate((3, 12, 200)):
        codes = rng.integers(0, levels, rows)
        X[f"category{at}"] = pd.Categorical.from_codes(codes, [f"c{n}" for n in range(levels)])
    X["word"] = np.array(["north", "south", "east", "west"], dtype=object)[rng.integers(0, 4, rows)]
    X["flag"] = rng.random(rows) < 0.2
    X["gaps"] = np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows))
    X["mostly_zero"] = rng.exponential(size=rows) * (rng.random(rows) < 0.2)
    X["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 10**7, rows), "s")
    predicted = 100 + 10 * X["normal0"] + 5 * X["normal1"]
    noise = rng.normal(size=rows) * (3 + 2 * X["flag"] + (X["count1"] > 20))
    return X, predicted + noise + 2 * (X["word"] == "east"), predicted
