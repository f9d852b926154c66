"""For each task: false findings of a right model, recovery of a planted fault, and verdicts.

python -m benchmarks.objectives [runs] [first seed]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from tests.simulations.objectives import TASKS, alarms, recovery, simulate


def measure(task, seeds):
    # The shift of a class-weighted model is one true finding.
    allowed = 1 if task == "class weights" else 0
    figures = {
        f"false at {rows:,}": np.mean(
            [len(alarms(simulate(task, rows, seed)[0])) > allowed for seed in seeds]
        )
        for rows in (1_000, 10_000)
    }
    planted = [simulate(task, 10_000, seed, is_planted=True) for seed in seeds[: len(seeds) // 2]]
    figures["recovery"] = np.mean([recovery(analysis, inside) for analysis, inside, _ in planted])
    verdicts = [
        analysis.compare(**true).verdict == "better" for analysis, _, true in planted if true
    ]
    figures["truth is better"] = np.mean(verdicts) if verdicts else np.nan
    return figures


if __name__ == "__main__":
    runs, first = (
        int(sys.argv[at]) if len(sys.argv) > at else usual for at, usual in ((1, 100), (2, 1_000))
    )
    with ProcessPoolExecutor() as pool:
        lines = pool.map(partial(measure, seeds=range(first, first + runs)), TASKS)
        print(pd.DataFrame(lines, list(TASKS)).round(3).to_string())
