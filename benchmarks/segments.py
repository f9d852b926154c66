"""The segment search beside its peers: python -m benchmarks.segments [recovery|silence|speed]"""

import json
import subprocess
import sys
import tracemalloc
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks import segment_peers
from errorexplorer import Analysis
from tests.simulations import noise
from tests.simulations.planted import LOSSES, SHAPES, plant

# The search was tuned on other tables, with seeds below 1,000.
FIRST_SEED = 5_000
ROOT = Path(__file__).parent.parent
OLD_LIBRARIES = [
    "erroranalysis==0.5.5",
    "numpy==1.26.4",
    "pandas==1.5.3",
    "lightgbm",
    "shap==0.49.1",
]


def ours(X, loss, leads=False):
    signs = np.random.default_rng(0).choice([-1, 1], len(loss))
    analysis = Analysis.from_predictions(X, loss * signs, np.zeros(len(loss)))
    found = analysis.segments()
    return map(analysis.mask, found["selection"][found["confirmed"] | leads])


@cache
def _worker():
    environment = ROOT / ".venv-erroranalysis"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", *OLD_LIBRARIES], check=True)
    command = [environment / "bin/python", "-W", "ignore", "-m", "benchmarks.segment_peers"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=ROOT, text=True, **pipes)


def _erroranalysis(job):
    print(json.dumps(job), file=_worker().stdin, flush=True)
    return json.loads(_worker().stdout.readline())


FINDERS = {
    "ours": partial(segment_peers.measure, ours),
    "tree": partial(segment_peers.measure, segment_peers.tree),
    "erroranalysis": _erroranalysis,
    "sliceline": partial(segment_peers.measure, segment_peers.sliceline),
}


def compare(title, jobs, column=0, summarise=np.mean, **replaced):
    """sliceline takes a second or two at 10,000 rows, and gigabytes past 100,000."""
    figures = []
    for name, finder in (FINDERS | replaced).items():
        if name != "sliceline" or jobs[0][1] <= 10_000:
            own = jobs[:: len(jobs) // 18 or 1] if name == "sliceline" else jobs
            figures.append(f"{name} {summarise([finder(job)[column] for job in own]):.3f}")
    print(f"{title:42}", "   ".join(figures), flush=True)


def jobs_of(rows, losses, seeds, lift=3, shapes=SHAPES):
    return [
        (shape, rows, loss, FIRST_SEED + seed, lift)
        for loss in losses
        for seed in range(seeds)
        for shape in shapes
    ]


def recovery():
    for rows, seeds in ((2_000, 10), (10_000, 10), (100_000, 1)):
        for loss in LOSSES:
            compare(f"recovery, {rows:,} rows, {loss} loss", jobs_of(rows, [loss], seeds))
    compare("recovery, rare catastrophes", jobs_of(10_000, ["catastrophes"], 10))
    with_leads = partial(segment_peers.measure, partial(ours, leads=True))
    compare(
        "recovery, 1% errors, lift 5, with leads",
        jobs_of(10_000, ["1% errors"], 10, 5),
        ours=with_leads,
    )
    compare("recovery, 1,000,000 rows, lift 1.3", jobs_of(1_000_000, ["0/1"], 1, 1.3))


def silence():
    compare("share of noise tables with a segment", jobs_of(10_000, LOSSES, 20, shapes=[None]))
    for at, (name, make) in enumerate(noise.CASES.items()):
        rates = []
        for rows, runs in ((300, 200), (2_000, 200), (10_000, 100), (100_000, 10)):
            alarms = 0
            for seed in range(FIRST_SEED, FIRST_SEED + runs):
                X, y, predicted, options = make(np.random.default_rng([seed, rows, at]), rows)
                found = Analysis.from_predictions(X, y, predicted, **options).segments()
                alarms += (found["confirmed"] & (found["kind"] != "expected")).any()
            rates.append(f"{rows:,} rows: {alarms}/{runs}")
        print(f"false alarms, {name:28}", "   ".join(rates), flush=True)


def speed():
    for rows, shapes in ((10_000, SHAPES), (100_000, SHAPES), (1_000_000, SHAPES[1:6:2])):
        for loss in LOSSES:
            compare(
                f"seconds, {rows:,} rows, {loss} loss",
                jobs_of(rows, [loss], 1, shapes=shapes),
                1,
                np.median,
            )
    for shape in ("three segments", None):
        table = plant(shape, 1_000_000, "heavy", FIRST_SEED)
        tracemalloc.start()
        ours(table.X, table.loss)
        print(
            f"peak MB at 1,000,000 rows, {shape or 'noise'}: "
            f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}"
        )
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {"recovery": recovery, "silence": silence, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
