"""Every speed target, for us and for the peers, in one run.

python -m benchmarks.speed [imports] [kernel] [memory] [browser] [tasks] [rows ...]
"""

import compileall
import gc
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import median

import pandas as pd

import errorexplorer
from benchmarks import browser, brush_peers
from benchmarks.tables import mixed_table
from errorexplorer import ErrorExplorer
from tests.browser.hosts import chromium
from tests.browser.lab import running_lab
from tests.widget.driver import Driver

SIZES = [int(each) for each in sys.argv[1:] if each.isdigit()] or [10**4, 10**5, 10**6, 10**7]
PEERS_AT = 100_000
# The peers draw with WebGL, which here is software.
FLAGS = ["--disable-gpu", "--enable-unsafe-swiftshader", "--disable-background-networking"]


def milliseconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1_000 * (time.perf_counter() - began)


def imports():
    # pip does this on a plain install, and not on an editable one.
    compileall.compile_dir(Path(errorexplorer.__file__).parent, quiet=1)
    code = "import time; t = time.perf_counter(); import {}; print(time.perf_counter() - t)"
    runs = [
        {
            names: 1e3 * float(subprocess.check_output([sys.executable, "-c", code.format(names)]))
            for names in ("pandas, anywidget", "errorexplorer")
        }
        for _ in range(11)
    ]
    return {"import (ms)": pd.DataFrame(runs).median()}


def brush(driver, low):
    driver.send("brush", view="scatter", x=[low, 140], y=[-25, 25])


def kernel_at(rows):
    data = mixed_table(rows)
    table, driver = brush_peers.prepared(*data), Driver(ErrorExplorer.from_predictions(*data))
    driver.send("complete")

    def with_pandas(low):
        inside = table["predicted"].between(low, 140) & table["residual"].between(-25, 25)
        brush_peers.summaries(table[inside])

    def jump(low):
        """After brushes elsewhere, so that no earlier sums are of use."""
        for step in range(7):
            driver.send("brush", view="scatter", x=[60, 97 + step / 10], y=[-25, 25])
        return milliseconds(brush, driver, low)

    lows = [100 + at / 10 for at in range(9)]
    figures = {
        "pandas groupby (ms)": median(milliseconds(with_pandas, low) for low in lows),
        "ours, a new brush (ms)": median(map(jump, lows)),
        "ours, a drag's next step (ms)": median(milliseconds(brush, driver, low) for low in lows),
    }
    driver.explorer.close()
    return figures


def memory_at(rows):
    X, y, predicted = mixed_table(rows)
    gc.collect()
    tracemalloc.start()
    # With a model, since it is given a copy of the whole table.
    driver = Driver(ErrorExplorer(lambda rows: predicted[: len(rows)], X, y))
    driver.send("complete")
    for step in range(10):
        brush(driver, 100 + step)
    peak = tracemalloc.get_traced_memory()[1]
    driver.explorer.close()
    left = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return {
        "the data (MB)": (X.memory_usage(deep=True).sum() + y.nbytes + predicted.nbytes) / 1e6,
        "peak beyond it, with segments and brushes (MB)": peak / 1e6,
        "left after close() (MB)": left / 1e6,
    }


def in_the_browser():
    figures = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium(FLAGS) as running,
        running_lab(Path(folder), running) as lab,
    ):
        for rows in SIZES:
            figures[f"{rows:,}"] = dict(browser.ours(lab, rows))
            for name in ("figure_widget", "jupyter_scatter") * (rows == PEERS_AT):
                figures[f"{name}, {rows:,}"] = dict(browser.peer(lab, name, rows))
    return figures


def each_task():
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium(FLAGS) as running,
        running_lab(Path(folder), running) as lab,
    ):
        return pd.DataFrame(dict(browser.each_task(lab, 1_000_000))).T


PARTS = {
    "imports": imports,
    "kernel": lambda: {f"{rows:,}": kernel_at(rows) for rows in SIZES},
    "memory": lambda: {f"{max(SIZES):,}": memory_at(max(SIZES))},
    "browser": in_the_browser,
    "tasks": each_task,
}

if __name__ == "__main__":
    for part in [each for each in sys.argv[1:] if each in PARTS] or PARTS:
        table = pd.DataFrame(PARTS[part]())
        print(table.to_string(na_rep="", float_format="{:,.0f}".format), end="\n\n")
