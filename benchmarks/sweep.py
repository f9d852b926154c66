"""The kernel's milliseconds for every public method and every gesture, on many shapes of table.

python -m benchmarks.sweep [rows ...] [shape ...] [--fits]

--fits adds the methods that fit or predict many times, which takes several times as long.
"""

import contextlib
import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.shapes import SHAPES
from errorexplorer import Analysis, ErrorExplorer
from tests.widget.driver import Driver


def methods(analysis, model, X):
    """In the order that a user might call them, so that each pays only for what is new."""
    first, second = (str(name) for name in analysis.drivers().index[:2])
    number = model.feature_names_in_[0]
    half = [{"column": number, "ranges": [{"low": 0}]}]
    yield "metrics", analysis.metrics
    yield "metrics(half)", lambda: analysis.metrics(half)
    yield "mask(query)", lambda: analysis.mask(f"{number} > 0")
    yield "mask(mask)", lambda: analysis.mask(np.arange(len(X)) % 2 == 0)
    yield "rows(half)", lambda: analysis.rows(half)
    yield "by_feature", lambda: analysis.by_feature(first)
    yield "by_pair", lambda: analysis.by_pair(first, second)
    yield "contrast", lambda: analysis.contrast(half)
    yield "segments(half)", lambda: analysis.segments(half)
    yield "with_column", lambda: analysis.with_column("new", np.arange(len(X)) % 7)
    names = ["segments", "checks", "influence", "findings", "shift", "in_training"]
    if "accuracy" in analysis.metrics():
        names += ["confusion", "by_class", "calibration", "curves"]
        if len(model.classes_) == 2:
            yield "with_threshold", lambda: analysis.with_threshold(0.3).metrics()
            yield "cheapest_threshold", lambda: analysis.cheapest_threshold(1, 5)
    else:
        yield "tolerance", lambda: analysis.tolerance(relative=0.1)
        names += ["tolerance_bands"]
    for name in [*names, *["importance", "headroom", "learning_curve"] * ("--fits" in sys.argv)]:
        yield name, getattr(analysis, name)
    yield "against_training", lambda: analysis.against_training(half)
    yield "compare", lambda: repr(analysis.compare(model))


def gestures(explorer):
    driver = Driver(explorer)
    send, (x, y) = driver.send, (driver.backdrop()[axis] for axis in "xy")
    middle = np.median([row["at"][0] for row in driver.open("panel", "rows")["rows"]["rows"]])
    driver.open("panel", "segments")
    column = driver.frame["deciles"]["charts"][0]["column"]

    def brush(shift):
        return send("brush", view="scatter", x=[middle + shift * np.ptp(x), x[1]], y=y)

    yield "hover", lambda: send("hover", view="scatter", at=[middle, np.mean(y)], reach=[0.1, 0.1])
    yield "brush", lambda: brush(0)
    yield "brush, next step", lambda: brush(0.004)
    corners = [[x[0], y[0]], [middle, y[0]], [middle + np.ptp(x) / 50, y[1]], [x[0], y[1]]]
    yield "lasso", lambda: send("lasso", view="scatter", points=corners)
    yield "bars", lambda: send("bars", column=column, first=0, last=1, mode="click")
    yield "to_frame", explorer.to_frame
    yield "csv, one part", lambda: send("csv", download=None)
    yield "figure(scatter)", lambda: explorer.figure("scatter")
    yield "figure(deciles)", lambda: explorer.figure("deciles")
    with tempfile.TemporaryDirectory() as folder:
        yield "save_html", lambda: explorer.save_html(Path(folder) / "report.html", rows=20)
    yield "undo", explorer.undo
    yield "clear", lambda: send("clear")
    yield "zoom", lambda: send("zoom", view="scatter", to=[[x[0], middle], y])
    yield "zoom out", lambda: send("zoom", view="scatter", to=None)
    for picker in driver.backdrop()["pickers"]:
        channel, choice = picker["channel"], picker["choices"][-1]["column"]
        yield channel, lambda: send("encode", view="scatter", channel=channel, column=choice)  # noqa: B023
        send("encode", view="scatter", channel=channel, column=None)
    yield "next charts", lambda: send("arrange_bars", measure=None, search=None, page=1)
    yield "bias bars", lambda: send("arrange_bars", measure="bias", search=None, page=None)
    send("arrange_bars", measure="loss", search=None, page=0)
    if any(each["controls"] for each in driver.frame["cards"]):
        yield "threshold", lambda: send("set", key="threshold", value=0.4)
        send("set", key="own_threshold", value=0)
    brush(0)
    driver.open("panel", "rows")
    last = driver.frame["rows"]["headings"][-1]["key"]
    yield "sort rows", lambda: send("arrange_rows", sort=last, page=None, column_page=None)
    yield "next rows", lambda: send("arrange_rows", sort=None, page=1, column_page=None)
    yield "pick", lambda: send("pick", rows=[1, 2], leave_out=True)


def tabs(explorer):
    """Each tab's first opening, and then a new selection while it is open."""
    driver, steps = Driver(explorer), iter(range(1_000))
    number = explorer.analysis._record.model.feature_names[0]

    def visit(slot, key):
        yield f"open {key}", lambda: driver.open(slot, key)
        half = [{"column": number, "ranges": [{"low": next(steps) / 1_000}]}]
        yield f"select, {key}", lambda: explorer.select(half)
        explorer.clear()

    for tab in driver.frame["panels"][::-1]:
        yield from visit("panel", tab["key"])
    for page in driver.frame["pages"][1:]:
        yield from visit("page", page["key"])
        for tab in driver.frame["topics"][1:]:
            yield from visit("topic", tab["key"])


def measure(shape, rows):
    model, X, y, options = SHAPES[shape](rows)
    times = {}

    def timed(name, work):
        began = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            result = work()
        times[name] = 1_000 * (time.perf_counter() - began)
        return result

    analysis = timed("Analysis()", lambda: Analysis(model, X, y, **options))
    timed("drivers", analysis.drivers)
    for name, work in methods(analysis, model, X):
        timed(name, work)
    for steps in (gestures, tabs):
        explorer = timed("ErrorExplorer()", lambda: ErrorExplorer(model, X, y, **options))
        timed("segments follow", lambda: Driver(explorer).send("complete"))  # noqa: B023
        for name, work in steps(explorer):
            timed(name, work)
        explorer.close()
    return pd.Series(times)


if __name__ == "__main__":
    sizes = [int(each) for each in sys.argv[1:] if each.isdigit()] or [1_000, 100_000, 1_000_000]
    shapes = [each for each in sys.argv[1:] if each in SHAPES] or SHAPES
    # So that no figure includes an import.
    measure("mixed", 500), measure("binary", 500)
    for rows in sizes:
        table = pd.concat({shape: measure(shape, rows) for shape in shapes}, axis=1)
        print(f"\n{rows:,} rows\n{table.to_string(na_rep='', float_format='{:,.0f}'.format)}")
