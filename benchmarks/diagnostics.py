"""Influence beside statsmodels, and the checks' alarm rates: python -m benchmarks.diagnostics"""

import time
import tracemalloc

import numpy as np
import pandas as pd
import statsmodels.api as sm

from errorexplorer import Analysis
from tests.simulations.faults import FAULTS, alarm_rates


def ols(rows):
    rng = np.random.default_rng(rows)
    X = pd.DataFrame(rng.normal(size=(rows, 20))).add_prefix("x")
    return sm.OLS(X.sum(axis=1) + rng.normal(size=rows), sm.add_constant(X)).fit()


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return np.median(times)


def speed(rows):
    fit = ols(rows)
    ours = seconds(lambda: Analysis(fit).influence(), 5)
    tracemalloc.start()
    Analysis(fit).influence()
    line = (
        f"influence, {rows:>9,} × 20: {ours:.3f} s, "
        f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
    )
    tracemalloc.stop()
    if rows <= 5_000:
        theirs = seconds(lambda: fit.get_influence().summary_frame(), 1)
        line += f"; statsmodels {theirs:.1f} s, {theirs / ours:.0f} times as long"
    print(line, flush=True)


if __name__ == "__main__":
    for rows in (5_000, 100_000, 1_000_000):
        speed(rows)
    cases = [(None, rows) for rows in (30, 200, 5_000)] + [
        (fault, 500) for fault in FAULTS if fault
    ]
    rates = {
        (fault or "correct", rows): alarm_rates(fault, rows, range(5_000, 5_400))
        for fault, rows in cases
    }
    print(pd.DataFrame(rates).T.round(3).to_string())
