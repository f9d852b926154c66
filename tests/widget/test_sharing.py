import base64
import json
import os
import re
import zlib

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from errorexplorer import ErrorExplorer
from errorexplorer.report import file
from tests.widget.driver import Driver


def table(rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=rows), "<b>shop</b>": rng.integers(3, size=rows)})
    return X, X["a"] + rng.normal(size=rows) * (1 + X["<b>shop</b>"])


def explorer_of(task, rows):
    X, y = table(rows)
    y = {"regression": y, "binary": y > 0, "classes": np.digitize(y, [-1, 1])}[task]
    model = LinearRegression() if task == "regression" else LogisticRegression()
    return ErrorExplorer(model.fit(X, y), X, y)


def rows_drawn(figure, names):
    traces = [each for each in figure.data if each.name in names]
    return sum(
        np.nansum(each.z) if each.type == "heatmap" else sum(x is not None for x in each.x)
        for each in traces
    )


@pytest.mark.parametrize("task", ["regression", "binary", "classes"])
@pytest.mark.parametrize("query", [None, "a > 0.5", "loss > 0.5", "a > 99"])
def test_every_figure_stands_alone(task, query):
    explorer = explorer_of(task, 400)
    explorer.compare(explorer.to_frame()["actual"].to_numpy())
    explorer.select(query)
    assert {"scatter", "deciles", "heatmap", "versus"} <= set(explorer.figure_names)
    for name in explorer.figure_names:
        figure = explorer.figure(name)
        assert isinstance(figure, go.Figure)
        layout = figure.layout
        assert all(
            [figure.data, layout.title.text, layout.xaxis.title.text, layout.yaxis.title.text]
        )
        assert (
            f"{len(explorer.to_frame())} of 400" if query else "400 rows"
        ) in layout.title.subtitle.text
        assert "<b>shop" not in json.dumps(json.loads(figure.to_json()))


@pytest.mark.parametrize("rows", [300, 50_000])
def test_a_figure_counts_every_row_once_even_after_a_zoom(rows):
    explorer = explorer_of("regression", rows)
    Driver(explorer).send("zoom", view="scatter", to=[[0, 1], [0, 1]])
    assert rows_drawn(explorer.figure("scatter"), ["rows"]) == rows
    explorer.select("a > 0.5")
    for name in ("scatter", "qq", "leverage"):
        figure, selected = explorer.figure(name), len(explorer.to_frame())
        assert rows_drawn(figure, ["selected"]) == selected
        assert rows_drawn(figure, ["not selected"]) == rows - selected
    classifier = explorer_of("binary", rows)
    results = ["right", "false positive", "false negative"]
    assert rows_drawn(classifier.figure("scatter"), results) == rows


def test_the_bars_and_grids_hold_the_true_figures():
    explorer = explorer_of("regression", 900)
    explorer.select("a > 0")
    figure = explorer.figure("deciles", columns=["<b>shop</b>"])
    heights = {each.name: each.y for each in figure.data}
    for name, rows in (("MAE", explorer.to_frame()), ("all rows", explorer.analysis.rows())):
        np.testing.assert_allclose(heights[name], rows.groupby("<b>shop</b>")["loss"].mean())
    classifier = explorer_of("classes", 900)
    rows = classifier.to_frame()
    counts = pd.crosstab(rows["actual"], rows["predicted"])
    np.testing.assert_array_equal(classifier.figure("confusion").data[0].z, counts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "roc"}, "Use one of: scatter"),
        ({"name": "scatter", "columns": ["a"]}, "for 'deciles' alone"),
        ({"name": "deciles", "columns": ["b"]}, "no column 'b'"),
    ],
)
def test_a_figure_that_cannot_be_drawn(arguments, message):
    with pytest.raises(ValueError, match=message):
        explorer_of("regression", 50).figure(**arguments)


def contents(path):
    """All that the file says, with its packed frames opened."""
    page = path.read_text(encoding="utf-8")
    packed = re.search(r'id="report">(.*?)</script>', page)[1]
    frames = json.loads(zlib.decompress(base64.b64decode(packed)))
    return page[: page.index("<style>")] + json.dumps(frames, ensure_ascii=False)


def test_a_report_holds_no_rows_cells_unless_asked(tmp_path):
    X, y = table(600)
    X.index = y.index = [f"label-{at}" for at in range(600)]
    X["name"], X["town"] = [f"person-{at}" for at in range(600)], ["Leeds", "York"] * 300
    X["children"], X["salary"] = np.arange(600) % 3, np.arange(600) + 1_000
    X["size"] = (np.arange(600) % 50).astype(str)
    X.loc["label-7", ["town", "children", "salary", "size"]] = ["Hamlet", 7_391, 9_876, "3 acres"]
    y["label-7"] = 500
    explorer = ErrorExplorer.from_predictions(X, y, X["a"], train=(X[10:], y[10:]))
    assert any("9,876" in each.text for each in explorer.analysis.findings())
    explorer.select("name == 'person-7'")
    explorer.keep("mine")
    explorer.select([{"column": "name", "levels": ["person-7"]}])
    Driver(explorer).encode("x", "salary")

    secrets = ["label-7", "person-7", "Hamlet", r"7,?391", r"9,?876", "3 acres", r"9\.88k"]
    explorer.save_html(tmp_path / "plain.html")
    said = contents(tmp_path / "plain.html")
    assert [each for each in secrets if re.search(rf"(?<![\d.]){each}(?!\w)", said)] == []
    assert "Leeds" in said
    assert "1 chosen row" in said

    explorer.save_html(tmp_path / "worst.html", rows=3)
    said = contents(tmp_path / "worst.html")
    assert set(re.findall(r"label-\d+", said)) == set((y - X["a"]).abs().nlargest(3).index)
    assert "Hamlet" in said


def test_a_report_stays_small_by_dropping_its_last_charts(tmp_path, monkeypatch):
    X, y = table(100_000)
    X = X.join(pd.DataFrame(np.random.default_rng(1).integers(30, size=(len(X), 30))))
    explorer, path = ErrorExplorer.from_predictions(X, y, X["a"]), tmp_path / "report.html"
    explorer.save_html(path)
    whole = path.stat().st_size
    assert whole < 5_000_000
    monkeypatch.setattr(file, "MOST_BYTES", whole)
    explorer.save_html(path)
    assert path.stat().st_size < whole
    assert "19–24 of" not in contents(path)


def test_a_failed_report_leaves_the_old_file(tmp_path, monkeypatch):
    explorer, path = explorer_of("regression", 20_000), tmp_path / "report.html"
    path.write_text("old")
    for rows, message in ((-1, "whole number"), (True, "whole number"), (20_000, "at most")):
        with pytest.raises(ValueError, match=message):
            explorer.save_html(path, rows=rows)
    with pytest.raises(FileNotFoundError, match="no folder"):
        explorer.save_html(tmp_path / "absent" / "report.html")

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        explorer.save_html(path)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


def test_undo_steps_back_through_gestures_and_python_alike():
    explorer = explorer_of("binary", 300)
    driver, seen = Driver(explorer), []
    explorer.select("a > 0")
    queried = explorer.selection
    for step in range(3):
        driver.send("brush", continues=step > 0, view="scatter", x=[0.2, 0.5 + step / 10], y=[0, 1])
    brushed = explorer.selection
    explorer.threshold = 0.4
    driver.open("panel", "rows")
    explorer.selection = []
    explorer.observe(lambda change: seen.append(change["new"]), "selection")
    for _ in range(4):
        explorer.undo()
    assert seen == [brushed, queried, []]
    assert not driver.frame["can_undo"]
    assert driver.send("undo", again=True)["can_redo"]
    assert explorer.selection == queried
    explorer.clear()
    assert not driver.frame["can_redo"]
