import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from errorexplorer import ErrorExplorer
from errorexplorer._utils import text
from tests.widget.driver import Driver
from tests.widget.examples import explorer_of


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


def test_each_colour_holds_its_own_rows():
    explorer = explorer_of("regression", 50_000)
    Driver(explorer).encode("colour", "<b>shop</b>")
    figure = explorer.figure("scatter")
    for shop, count in explorer.to_frame()["<b>shop</b>"].value_counts().items():
        assert rows_drawn(figure, [str(shop)]) == count


def test_hover_gives_values_and_never_places():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(50, 3, 20_000).round(1), "shop": ["A", "B"] * 10_000})
    X["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=20_000), "D")
    X.loc[:99, "size"] = np.nan
    explorer = ErrorExplorer.from_predictions(X, rng.normal(size=20_000), rng.normal(size=20_000))
    for column in X:
        Driver(explorer).encode("x", column)
        density, points = (each for each in explorer.figure("scatter").data if each.name == "rows")
        said = {each.partition("<br>")[0].removeprefix(f"{column}: ") for each in points.hovertext}
        assert said <= {"missing", *X[column].dropna().astype(str)}
        assert ("missing" in said) == (column == "size")
        assert "%{x" not in density.hovertemplate


def test_an_axis_of_durations_has_one_unit():
    X = pd.DataFrame({"wait": pd.to_timedelta(np.linspace(0, 30, 200), "h")})
    explorer = ErrorExplorer.from_predictions(X, np.arange(200.0), np.ones(200))
    Driver(explorer).encode("x", "wait")
    axis = explorer.figure("scatter").layout.xaxis
    assert axis.ticktext == tuple(f"{hours} h" for hours in range(0, 31, 5))
    assert axis.tickvals == tuple(3_600 * hours for hours in range(0, 31, 5))


def test_a_figure_obeys_its_own_views_selection():
    explorer = explorer_of("binary", 900)
    driver = Driver(explorer)
    driver.bars("<b>shop</b>", 0)
    (bars,) = explorer.figure("deciles", columns=["<b>shop</b>"]).select_traces(
        {"name": "false positives"}
    )
    assert bars.y == (pytest.approx(explorer.to_frame()["loss"].mean()), None, None)
    explorer.clear()
    driver.send("cells", view="confusion", rows=[0, 0], columns=[1, 1])
    assert explorer.figure("confusion").data[0].z.tolist() == [
        [0, len(explorer.to_frame())],
        [0, 0],
    ]


def test_a_figure_says_which_class_and_which_cells_are_thin():
    explorer = explorer_of("classes", 150)
    assert "Right against wrong" in explorer.figure("roc").layout.title.subtitle.text
    solid, thin = explorer.figure("heatmap").data
    rows = explorer.to_frame()
    counts = pd.crosstab(rows["<b>shop</b>"], pd.qcut(rows["a"], 10)).to_numpy()
    np.testing.assert_array_equal(np.isfinite(solid.z), counts >= 5)
    np.testing.assert_array_equal(np.isfinite(thin.z), (counts > 0) & (counts < 5))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_probabilities_in_hundredths_fill_a_histogram_evenly(dtype):
    chance = (np.arange(4_000) // 2 % 100 / 100).astype(dtype)
    explorer = ErrorExplorer.from_predictions({"x": chance}, [0, 1] * 2_000, y_proba=chance)
    cards = explorer.figure("probabilities").data[-1].hovertext
    assert {each.partition("<br>")[2] for each in cards} == {"1: 100<br>0: 100"}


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


@pytest.mark.parametrize(("unit", "name"), [("s", "s"), ("min", "min"), ("h", "h"), ("D", "d")])
@pytest.mark.parametrize("decimals", [0, 6])
def test_bins_of_durations_are_round_in_one_unit(unit, name, decimals):
    amounts = np.random.default_rng(0).uniform(-5, 45, 2_000).round(decimals)
    X = pd.DataFrame({"wait": pd.to_timedelta(amounts, unit)})
    analysis = ErrorExplorer.from_predictions(X, amounts, 0 * amounts).analysis
    for bin_ in analysis.by_feature("wait").iloc[1:-1].itertuples():
        low, high = re.fullmatch(f"(.+) {name} to (.+) {name}", bin_.bin.replace("−", "-")).groups()
        assert bin_.rows == ((float(low) <= amounts) & (amounts < float(high))).sum()


def test_a_duration_that_is_not_round_is_spelled_out():
    assert text.duration(8_100, 3_600) == "2.25 h"
    assert text.duration(-94_478.5, 3_600) == "−1 d 2 h 14 min 38.5 s"


def test_cells_of_durations_have_one_form_and_few_digits():
    waits = pd.to_timedelta([10_980, 13_620, 972.857142858, 0.0123456, 0, -90], "s")
    driver = Driver(ErrorExplorer.from_predictions({"wait": waits}, [6, 5, 4, 3, 2, 1], [0] * 6))
    shown = [row["cells"][-1] for row in driver.open("panel", "rows")["rows"]["rows"]]
    assert shown == ["3 h 3 min", "3 h 47 min", "16 min 13 s", "0.012 s", "0 s", "−1 min 30 s"]
