import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from errorexplorer import ErrorExplorer
from tests.browser.axe import serious_violations
from tests.browser.hosts import Tab
from tests.browser.screen import Screen

NAME = "</script><img src=x onerror=alert(1)>"
rng = np.random.default_rng(0)
X = pd.DataFrame({NAME: rng.choice(list("ABCD"), 20_000), "age": rng.integers(90, size=20_000)})
X = X.assign(**{f"noise {at}": rng.normal(size=len(X)) for at in range(6)})
PREDICTED = rng.normal(size=len(X))
Y = PREDICTED + rng.normal(size=len(X)) * (1 + 2 * (X["age"] > 70)) + 2 * (X[NAME] == "B")


@pytest.fixture
def opened(browser, tmp_path):
    def open_report(explorer, **options):
        explorer.save_html(tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return Screen(tab)

    with browser.new_page(offline=True) as page:
        tab = Tab(page, tmp_path.as_uri())
        yield open_report
        assert tab.errors == tab.outside_requests == []


def test_a_segment_filters_the_charts_and_the_tables_sort(opened):
    explorer = ErrorExplorer.from_predictions(X, Y, PREDICTED)
    screen, segments = opened(explorer, rows=25), explorer.analysis.segments()
    assert screen.count == len(X)
    assert screen.root.locator("img").count() == 0

    confirmed = segments[segments["confirmed"]]
    for is_ascending in (False, True):
        screen.view("segments").get_by_role("button", name="rows").click()
        ordered = confirmed.sort_values("rows", ascending=is_ascending)["rule"].tolist()
        assert screen.table_column("segment", "segments")[: len(ordered)] == ordered

    first, picture = segments.iloc[0], screen.view("scatter").screenshot()
    screen.click(first["rule"])
    assert screen.count == first["rows"]
    assert screen.view("scatter").screenshot() != picture
    bars = explorer.analysis.by_feature(NAME, first["selection"])
    screen.root.get_by_role("listbox", name=NAME).get_by_role("option").nth(1).hover()
    expect(screen.root.get_by_role("tooltip")).to_contain_text(f"Rows{bars['rows'][1]:,}")

    screen.open("Rows")
    worst = explorer.analysis.rows().nlargest(25, "loss")
    inside = worst[explorer.analysis.mask(first["selection"])[worst.index]]
    assert screen.table_column("row") == inside.index[:10].astype(str).tolist()
    screen.click("Clear")
    screen.view("rows").get_by_role("button", name="age").click()
    screen.click("Next rows")
    assert list(map(int, screen.table_column("age"))) == sorted(worst["age"])[::-1][10:20]

    screen.click("Bias")
    screen.click("Next charts")
    assert screen.view("deciles").locator("figcaption").count() == 3


def test_hover_and_zoom_need_no_kernel(opened):
    screen = opened(ErrorExplorer.from_predictions(X, Y, PREDICTED))
    screen.page.mouse.move(*screen.pixel(0, 0))
    expect(screen.root.get_by_role("tooltip")).to_contain_text("rows in all")
    worst = (Y - PREDICTED).argmax()
    x, y = PREDICTED[worst], (Y - PREDICTED)[worst]
    screen.drag((x - 0.5, y - 3), (x + 0.5, y + 0.4))
    shown = screen.view("scatter").locator(".ee-axes").evaluate("(plot) => plot.layout.xaxis.range")
    np.testing.assert_allclose(shown, [x - 0.5, x + 0.5], atol=0.03)
    across, down = screen.pixel(x, y)
    screen.page.mouse.move(across, down)
    expect(screen.root.get_by_role("tooltip")).to_contain_text(f"residual{y:.2f}")
    opacity = """(canvas, [x, y]) => {
        const { left, top } = canvas.getBoundingClientRect();
        return canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data[3];
    }"""
    assert screen.view("scatter").locator("canvas").last.evaluate(opacity, [across, down]) > 50


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_classifier_opens_on_its_selection_in_the_readers_theme(opened, theme):
    explorer = ErrorExplorer.from_predictions(X, Y > 0, y_proba=1 / (1 + np.exp(-PREDICTED)))
    explorer.select("age < 30")
    screen = opened(explorer, rows=5)
    screen.page.emulate_media(color_scheme=theme)
    expect(screen.root).to_have_attribute("data-theme", theme)
    assert screen.count == (X["age"] < 30).sum()
    assert [each for _ in screen.visit_tabs() for each in serious_violations(screen.page)] == []
