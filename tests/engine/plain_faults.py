"""Helpers for tests that a plain fault is found."""

import numpy as np
import pandas as pd

ROWS = 2_000


def shops(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "x": rng.normal(size=ROWS),
            "age": rng.integers(18, 80, ROWS),
            "region": rng.choice(list("ABCDEFGHIJKL"), ROWS),
            "month": rng.integers(12, size=ROWS),
        }
    )
    return table, table["x"] + rng.normal(size=ROWS), rng
