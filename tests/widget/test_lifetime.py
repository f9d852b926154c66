import gc
import json
import weakref
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from ipywidgets import Widget
from sklearn.preprocessing import StandardScaler

from errorexplorer import Analysis, ErrorExplorer
from errorexplorer._utils.results import ResultOwner
from errorexplorer.data import tables
from errorexplorer.ui.protocol.wire import to_wire
from tests.widget import examples
from tests.widget.driver import Driver

VIEW = "application/vnd.jupyter.widget-view+json"


def explorer_of(rows, name="$shop$ <b>"):
    rng = np.random.default_rng(0)
    X = {name: rng.choice(["A", "B"], rows), "x": rng.normal(size=rows)}
    y = rng.normal(size=rows) + 3 * (X[name] == "B")
    return ErrorExplorer.from_predictions(X, y, rng.normal(size=rows))


def test_close_lets_go_of_the_rows_and_keeps_the_selection():
    explorer = explorer_of(100_000)
    Driver(explorer).send("brush", view="scatter", x=[0, 1], y=[0, 1])
    stored, loss = explorer.selection, weakref.ref(explorer.analysis._record.errors.loss)
    gc.disable()
    try:
        explorer.close()
    finally:
        gc.enable()
    assert loss() is None
    assert explorer.selection == stored != []
    with pytest.raises(ValueError, match="closed"):
        explorer.to_frame()
    with capture_output() as captured:
        shown, _ = DisplayFormatter().format(explorer)
    assert (list(shown), captured.stdout + captured.stderr) == (["text/plain"], "")


@pytest.mark.parametrize("is_large", [False, True])
def test_a_scaler_that_writes_into_the_table_changes_no_answer(monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(tables, "_MOST_CELLS_COPIED", 100)
    X = pd.DataFrame(np.random.default_rng(0).normal(50, 10, (500, 2)), columns=["a", "b"])
    explorer, before = ErrorExplorer.from_predictions(X, X["a"], X["b"]), X.copy()
    analysis = explorer.analysis
    StandardScaler(copy=False).fit_transform(X)
    for rows in (explorer.to_frame, analysis.rows):
        if is_large and tables._COPIES_ON_WRITE and not X.equals(before):
            with pytest.raises(ValueError, match="overwritten in place"):
                rows()
        else:
            assert rows()[["a", "b"]].equals(before)


def test_pandas_own_edits_of_a_shared_table_do_not_reach_it(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_CELLS_COPIED", 100)
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["a", "b"])
    analysis, before = Analysis.from_predictions(X, X["a"], X["b"]), X.copy()
    X.loc[:, "a"] = 0.0
    X *= 2
    assert analysis.rows()[["a", "b"]].equals(before)


@pytest.mark.parametrize("panel", ["segments", "rows", "findings", "drivers", "contrast"])
def test_a_moving_threshold_and_selection_leave_no_columns_behind(panel):
    rng = np.random.default_rng(0)
    x, chance = rng.normal(size=5_000), rng.random(5_000)
    y = rng.random(5_000) < chance + 0.3 * (x > 1)
    explorer = ErrorExplorer.from_predictions({"x": x}, y, y_proba=chance)
    Driver(explorer).open("panel", panel)
    columns = []
    gc.disable()
    try:
        for step in range(10):
            explorer.threshold = 0.3 + step / 100
            explorer.select(f"x > {step / 10}" if step % 2 else [])
            columns.append(weakref.ref(explorer.analysis._record.errors.loss))
        assert [each() is not None for each in columns[:-2]] == [False] * 8
    finally:
        gc.enable()


def test_analyses_made_in_a_loop_do_not_pile_up():
    x = np.random.default_rng(0).normal(size=1_000)
    columns = []
    with no_collector():
        for slope in range(4):
            analysis = Analysis.from_predictions({"x": x}, x**2, slope * x)
            analysis.findings()
            columns.append(weakref.ref(analysis._record.errors.loss))
        assert [column() is not None for column in columns] == [False, False, False, True]


@pytest.mark.parametrize("task", ["regression", "binary", "classes"])
def test_results_form_no_cycles(task, tmp_path):
    with no_collector():
        explorer = examples.explorer_of(task, 600, has_training=True)
        driver = Driver(explorer)
        analysis = explorer.analysis
        analysis.headroom(), analysis.learning_curve(), analysis.importance()
        explorer.compare(analysis.rows()["actual"].to_numpy())
        explorer.add_column("new", np.arange(600) % 3)
        if task == "binary":
            explorer.threshold = 0.3
        driver.bars("a", 0, 4)
        explorer.keep("mine")
        driver.visit_everything()
        explorer.save_html(tmp_path / "report.html", rows=5)
        explorer.close()
        del explorer, driver, analysis
        gc.set_debug(gc.DEBUG_SAVEALL)
        gc.collect()
        gc.set_debug(0)
        left = {type(found).__name__ for found in gc.garbage if isinstance(found, ResultOwner)}
        gc.garbage.clear()
    assert left == set()


@contextmanager
def no_collector():
    gc.collect()
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def test_an_analysis_outlives_later_thresholds():
    rng = np.random.default_rng(1)
    chance = rng.random(500)
    y = rng.random(500) < chance
    analysis = Analysis.from_predictions({"x": rng.normal(size=500)}, y, y_proba=chance)
    first = analysis.with_threshold(0.2)
    before = first.by_feature("x")
    for threshold in (0.4, 0.6, 0.8):
        analysis.with_threshold(threshold).metrics()
    assert first.by_feature("x").equals(before)
    assert first.metrics()["accuracy"] == pytest.approx(np.mean((chance >= 0.2) == y))


@pytest.mark.parametrize("rows", [6_000, 300_000])
def test_a_brush_and_the_saved_state_are_small(rows):
    explorer = explorer_of(rows)
    frame = Driver(explorer).send("brush", view="scatter", x=[-1, 1], y=[-9, 9])
    assert len(to_wire(frame)) < 60_000
    assert len(json.dumps(Widget.get_manager_state(widgets=[explorer]))) < 300_000


@pytest.mark.parametrize(("rows", "count"), [(500, 1), (60_000, 2)])
def test_with_no_kernel_a_notebook_shows_the_metrics_and_findings(rows, count):
    explorer, shell = explorer_of(rows), InteractiveShell.instance(warn_venv=False)
    shell.user_ns["explorer"] = explorer
    try:
        with capture_output() as captured:
            shell.run_cell("display(explorer)")
    finally:
        InteractiveShell.clear_instance()
    outputs = [each.data for each in captured.outputs]
    assert len(outputs) == count
    assert outputs[0][VIEW]["model_id"] == explorer.model_id
    # A live page shows a widget for each output, and so never the summary.
    assert all(VIEW in each for each in outputs)
    html, plain = ("".join(each[kind] for each in outputs) for kind in ("text/html", "text/plain"))
    assert f"MAE {explorer.analysis.metrics()['mae']:.2f}" in plain
    assert "Where $shop$ <b> = B, predictions are too low" in plain
    assert "Where <span>$</span>shop<span>$</span> &lt;b&gt; = B" in html
    assert not explorer._saved_frame["is_partial"]
