"""Time and memory near the limits, each case in a fresh process: python -m benchmarks.scale"""

import gc
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pandas as pd

from benchmarks.tables import mixed_table
from errorexplorer import ErrorExplorer


def tall(rows):
    return mixed_table(rows), {}


def wide(columns):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(10_000, columns)))
    return (X, X[0] + rng.normal(size=len(X)) * (1 + (X[1] > 1)), X[0]), {}


def classes(count):
    rng = np.random.default_rng(0)
    X, y = mixed_table(100_000)[0], rng.integers(count, size=100_000)
    chances = rng.random((len(X), count)) ** 4
    chances[np.arange(len(X)), y] *= 1 + 9 * X["flag"]
    return (X, y), {"y_proba": chances / chances.sum(axis=1, keepdims=True)}


CASES = {
    "1,000,000 rows × 20": lambda: tall(1_000_000),
    "10,000,000 rows × 20": lambda: tall(10_000_000),
    "10,000 rows × 500": lambda: wide(500),
    "10,000 rows × 5,000": lambda: wide(5_000),
    "100,000 rows of 100 classes": lambda: classes(100),
    "100,000 rows of 1,000 classes": lambda: classes(1_000),
}


def explore(arguments, options):
    """Seconds to build the widget, to search, and to select."""
    times = [time.perf_counter()]
    explorer = ErrorExplorer.from_predictions(*arguments, **options)
    times.append(time.perf_counter())
    explorer.analysis.segments()
    times.append(time.perf_counter())
    explorer.selection = [{"column": str(arguments[0].columns[1]), "ranges": [{"low": 0}]}]
    times.append(time.perf_counter())
    explorer.close()
    return np.diff(times)


def measure(name):
    arguments, options = CASES[name]()
    data = arguments[0].memory_usage(deep=True).sum() + sum(
        each.nbytes for each in (*arguments[1:], *options.values())
    )
    built, searched, selected = explore(arguments, options)
    gc.collect()
    tracemalloc.start()
    explore(arguments, options)
    peak = tracemalloc.get_traced_memory()[1]
    print(
        f"{name:30} widget {built:.2f} s   segments {searched:.2f} s   select {selected:.2f} s   "
        f"{peak / 1e6:,.0f} MB beyond {data / 1e6:,.0f} MB of data"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        for name in CASES:
            subprocess.run([sys.executable, "-m", "benchmarks.scale", name], check=True)
