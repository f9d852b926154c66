"""One table with a target of each kind."""

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS = 900
_rng = np.random.default_rng(0)
X = pd.DataFrame(
    {"a": _rng.normal(size=ROWS), "b": _rng.normal(size=ROWS), "c": _rng.integers(0, 5, ROWS)}
)
EXPOSURE = pd.Series(_rng.uniform(0.2, 3, ROWS), name="exposure")
GROUP = pd.Series(np.arange(ROWS) // 10, name="group")
AMOUNT = (1 + 2 * X["a"] - X["b"] + _rng.normal(size=ROWS)).rename("amount")
COUNT = pd.Series(_rng.poisson(EXPOSURE * np.exp(1 + X["a"] / 2)), name="count")
CHANCE = expit(2 * X["a"]).to_numpy()
FLAG = pd.Series(1 * (_rng.random(ROWS) < CHANCE), name="flag")
KIND = pd.Series(np.digitize(AMOUNT, [0, 2]), name="kind")
WORD = pd.Series(np.array(["low", "mid", "high"])[KIND], name="word")
TABLE = pd.concat([X, EXPOSURE, GROUP, AMOUNT, COUNT, FLAG], axis=1)

LIGHT = {"verbose": -1, "n_jobs": 1, "n_estimators": 15}
CAT = {"iterations": 15, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def said(result):
    findings = result.findings() if callable(result.findings) else result.findings
    return " | ".join(map(str, findings))


def failures(analysis):
    segments = analysis.segments()
    return segments.loc[segments["confirmed"] & (segments["kind"] != "expected"), "rule"].tolist()
