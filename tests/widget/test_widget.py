import gc
import io
import weakref
from base64 import b64decode

import ipywidgets
import numpy as np
import pandas as pd
import pytest

from errorexplorer import ErrorExplorer
from tests.tables import mixed_case, small_regression
from tests.widget.driver import Driver, inflate

X, Y, PREDICTED = small_regression()
SHOP_A = {"column": "shop", "levels": ["A"]}


@pytest.fixture
def driver():
    return Driver(ErrorExplorer.from_predictions(X, Y, PREDICTED))


def counts(chart):
    return [int(dict(bar["details"])["Rows"].replace(",", "")) for bar in chart["chart"]["bars"]]


def test_the_selection_trait_works_both_ways(driver):
    explorer, seen = driver.explorer, []
    explorer.observe(lambda change: seen.append(len(explorer.to_frame())), "selection")
    explorer.selection = [SHOP_A]
    explorer.selection.clear()
    explorer.selection += [{"column": "hour", "levels": [3]}]
    driver.send("remove", chip="shop = A")
    explorer.clear()
    in_a, at_three = X["shop"] == "A", X["hour"] == 3
    assert seen == [in_a.sum(), (in_a & at_three).sum(), at_three.sum(), len(X)]
    assert explorer.selection == []
    assert explorer.to_code() == "df"


def test_a_query_cannot_be_assigned_or_sent(driver):
    with pytest.raises(ValueError, match="must be a list"):
        driver.explorer.selection = "age > 30"
    assert driver.post({"id": "1", "body": {"type": "select", "what": "age > 30"}})["failure"]
    assert driver.explorer.selection == []


def test_each_chart_obeys_every_clause_but_its_own(driver):
    driver.bars("shop", 2)
    driver.send("brush", view="scatter", x=[30, 60], y=[-99, 99])
    in_box, in_shop = X["age"].between(30, 60), X["shop"] == "C"
    assert driver.frame["header"]["chips"] == ["shop = C", "30 ≤ predicted ≤ 60"]
    assert driver.frame["selected_rows"] == (in_box & in_shop).sum()
    assert counts(driver.chart("shop")) == X[in_box].groupby("shop").size().tolist()
    assert sum(counts(driver.chart("size"))) == (in_box & in_shop).sum()
    states = inflate(driver.frame["plots"]["scatter"]["point_states"])
    np.testing.assert_array_equal(states, in_shop * (1 + in_box))


def test_bars_select_by_click_shift_click_and_drag(driver):
    assert driver.bars("hour", 6, 9, "drag")["header"]["chips"] == ["6 ≤ hour ≤ 9"]
    driver.bars("hour", 20, mode="toggle")
    driver.bars("hour", 7, mode="toggle")
    assert set(driver.explorer.to_frame()["hour"]) == {6, 8, 9, 20}
    assert driver.chart("hour")["chosen"] == [6, 8, 9, 20]
    assert driver.bars("hour", 3)["selected_rows"] == (X["hour"] == 3).sum()
    assert driver.bars("hour", 3)["selected_rows"] == len(X)


def test_rows_sort_page_and_pick(driver):
    driver.send("open", slot="panel", key="rows")
    worst = (Y - PREDICTED).abs().sort_values(ascending=False).index.astype(str)
    assert [row["cells"][0] for row in driver.frame["rows"]["rows"]] == worst[:10].tolist()
    driver.send("arrange_rows", sort="feature 0", page=None, column_page=None)
    rows = driver.send("arrange_rows", sort=None, page=2, column_page=None)["rows"]["rows"]
    assert [row["position"] for row in rows] == np.argsort(-X["age"].to_numpy())[20:30].tolist()
    driver.send("pick", rows=[5], leave_out=True)
    driver.send("pick", rows=[6], leave_out=True)
    driver.send("pick", rows=[4, 5, 6, 7], leave_out=False)
    assert driver.explorer.to_frame().index.equals(X.index[[4, 7]])


def test_every_row_is_drawn_and_zoom_reaches_single_rows():
    X, y, predicted = small_regression(200_000)
    driver = Driver(ErrorExplorer.from_predictions(X, y, predicted))
    backdrop, residual = driver.backdrop(), (y - predicted).to_numpy()
    raster = backdrop["raster"]
    shape, limits = (raster["height"], raster["width"]), [backdrop["y"], backdrop["x"]]
    filled = np.histogram2d(residual, predicted, shape, limits)[0] > 0
    points = np.frombuffer(b64decode(backdrop["points"]), "<u2").reshape(-1, 2) / 65_535
    dotted = np.histogram2d(points[:, 1], points[:, 0], shape, [[0, 1], [0, 1]])[0] > 0
    # A point's place is rounded, which can carry it over a cell's edge.
    assert (filled != (dotted | (inflate(raster["all"]).reshape(shape) > 0))).sum() < 40

    driver.send("zoom", view="scatter", to=[[40, 41], [0, 2]])
    inside = (predicted >= 40) & (predicted <= 41) & (residual >= 0) & (residual <= 2)
    assert driver.backdrop()["raster"] is None
    assert len(b64decode(driver.backdrop()["points"])) == 4 * inside.sum()


@pytest.mark.parametrize("rows", [1, 2, 300, 9_000])
def test_any_column_can_be_an_axis_or_a_colour(rows):
    table = mixed_case(0, rows)[0].rows()
    explorer = ErrorExplorer.from_predictions(
        table.iloc[:, :-4], table["actual"], table["predicted"]
    )
    driver = Driver(explorer)
    for tab in driver.frame["panels"]:
        driver.send("open", slot="panel", key=tab["key"])
    driver.send("open", slot="panel", key="rows")
    for choice in driver.backdrop()["pickers"][1]["choices"]:
        driver.send("encode", view="scatter", channel="x", column=choice["column"])
        if choice["title"] != "predicted":
            driver.send("encode", view="scatter", channel="colour", column=choice["column"])
        (left, right), (foot, top) = driver.backdrop()["x"], driver.backdrop()["y"]
        places = np.frombuffer(b64decode(driver.backdrop()["points"]), "<u2").reshape(-1, 2)
        assert rows > 6_000 or len(places) == rows
        middle = (left + right) / 2
        halves = [
            driver.send(
                "lasso", view="scatter", points=[[x, foot], [x, top], [middle, top], [middle, foot]]
            )
            for x in (left, right)
        ]
        assert sum(frame["selected_rows"] for frame in halves) == rows, choice
        frame = driver.send("brush", view="scatter", x=[middle, right], y=[foot, top])
        assert frame["selected_rows"] == explorer.analysis.mask(explorer.selection).sum()
        assert frame["plots"]["scatter"]["outline"] or not explorer.selection
        driver.send("zoom", view="scatter", to=[[left, middle], [foot, top]])


def test_a_box_can_take_in_the_missing_values():
    table = X.assign(age=X["age"].mask(X["hour"] < 4))
    driver = Driver(ErrorExplorer.from_predictions(table, Y, PREDICTED))
    driver.encode("x", "age")
    frame = driver.send("brush", view="scatter", x=[70, 999], y=[-99, 99])
    assert frame["header"]["chips"] == ["age ≥ 70 or missing"]
    assert frame["selected_rows"] == (~(table["age"] < 70)).sum()


def test_hover_gives_the_nearest_row(driver):
    at = [PREDICTED[9], (Y - PREDICTED).iloc[9]]
    card = driver.send("hover", view="scatter", at=at, reach=[1, 1])
    assert card["title"] == f"Row {X.index[9]}"
    assert dict(card["details"])["shop"] == X["shop"].iloc[9]
    assert driver.send("hover", view="scatter", at=[0, 99], reach=[1, 1]) is None


@pytest.mark.parametrize("loss", ["absolute", "squared", "percent"])
@pytest.mark.parametrize(("y", "predicted"), [(Y, Y), (Y * 0 + 5, Y * 0 + 4), (Y * 1e-9, Y * 2e-9)])
def test_degenerate_errors_display(y, predicted, loss):
    driver = Driver(ErrorExplorer.from_predictions(X, y, predicted, loss=loss))
    for measure in ("bias", "rows", "loss"):
        driver.send("arrange_bars", measure=measure, search=None, page=None)
    for query in ("age > 0", "age < 0"):
        driver.explorer.select(query)
        for tab in driver.frame["panels"]:
            driver.send("open", slot="panel", key=tab["key"])
    assert driver.frame["header"]["summary"] == "No rows match"
    assert {metric["selected"] for metric in driver.frame["header"]["metrics"]} == {"–"}


def test_add_column_keeps_the_selection(driver):
    explorer = driver.explorer
    explorer.selection = [SHOP_A]
    before = explorer.analysis
    for limit in (30, 50):
        explorer.add_column("old", X["age"] > limit)
        assert explorer.to_frame()["old"].equals((X["age"] > limit)[X["shop"] == "A"])
    assert sum(counts(driver.chart("old"))) == (X["shop"] == "A").sum()
    assert "old" not in before.rows()
    with pytest.raises(ValueError, match="already has"):
        explorer.add_column("age", Y)


def test_csv_holds_the_selection_in_parts():
    X, y, predicted = small_regression(60_000)
    driver = Driver(ErrorExplorer.from_predictions(X, y, predicted))
    driver.explorer.selection = [SHOP_A]
    read = pd.read_csv(io.BytesIO(driver.csv()), index_col=0).rename_axis(None)
    pd.testing.assert_frame_equal(read, driver.explorer.to_frame(), check_dtype=False)


def test_csv_text_never_runs_as_a_formula():
    cells = ["=1+1", "+A1", "-A1", "@SUM(1)", " =1", "\t=1", "a;=1", "a\r=1", "-5", "plain"]
    table = pd.DataFrame({"=name": cells, "kind": pd.Categorical(cells), "n": -1}, index=cells)
    driver = Driver(ErrorExplorer.from_predictions(table.rename_axis("@id"), range(10), range(10)))
    read = pd.read_csv(io.BytesIO(driver.csv()))
    assert read.columns[:2].tolist() == ["'@id", "'=name"]
    safe = ["'=1+1", "'+A1", "'-A1", "'@SUM(1)", "' =1", "'\t'=1", "a;'=1", "a\r'=1", "-5", "plain"]
    assert [read.iloc[:, at].tolist() for at in range(4)] == [safe, safe, safe, [-1] * 10]


def test_explorers_share_plotly_and_outlive_close_all(driver):
    second = ErrorExplorer.from_predictions(X, Y, PREDICTED)
    assert second._plotly is driver.explorer._plotly
    ipywidgets.Widget.close_all()
    assert ErrorExplorer.from_predictions(X, Y, PREDICTED)._plotly.comm is not None


def test_closing_frees_the_rows():
    explorer = ErrorExplorer.from_predictions(X, Y, PREDICTED)
    record = weakref.ref(explorer.analysis._record)
    explorer.close()
    del explorer
    gc.collect()
    gc.collect()
    assert record() is None
