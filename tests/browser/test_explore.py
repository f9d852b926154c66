import zlib

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.screen import Screen
from tests.tables import HOSTILE

# Predictions and residuals lie on whole numbers, so a brush between them has one right answer.
LATTICE = """
import numpy as np, pandas as pd
from errorexplorer import ErrorExplorer
rng = np.random.default_rng(0)
df = pd.DataFrame({{"p": rng.integers(0, 21, {rows}), "r": rng.integers(-6, 7, {rows})}})
df["shop"], df["age"] = rng.choice(list("ABCD"), len(df)), rng.permutation(len(df))
df.index = rng.permutation(len(df))
ex = ErrorExplorer.from_predictions(df[["shop", "age"]], df.p + df.r, df.p)
ex
"""
BOX, IN_BOX = ((4.5, 1.5), (12.5, 4.5)), "5 <= p <= 12 and 2 <= r <= 4"


def show(notebook, rows=500):
    screen = Screen.show(notebook, LATTICE.format(rows=rows))
    screen.open("Rows")
    return screen


def assert_selected(screen, query):
    count = screen.count
    expected = screen.notebook.value(f"df.query({query!r}).index.tolist()")
    assert count == len(expected) > 0
    assert screen.notebook.value("ex.to_frame().index.tolist()") == expected
    expect(screen.root.locator(".ee-summary")).to_contain_text(f"{count:,} row")


@pytest.mark.parametrize("rows", [500, 100_000])
def test_box_lasso_bar_and_sort(notebook, rows):
    screen = show(notebook, rows)
    assert screen.count == rows
    assert notebook.page.evaluate("document.createElement('canvas').getContext('webgl')") is None

    screen.drag(*BOX)
    assert_selected(screen, IN_BOX)

    screen.click("Select with a lasso")
    screen.drag((9.5, -5.5), (16, -5.5), (9.5, 1))
    in_lasso = "p >= 10 and r >= -5 and p + r <= 10"
    assert_selected(screen, in_lasso)

    screen.bars("shop").nth(1).click()
    assert_selected(screen, f"{in_lasso} and shop == 'B'")
    screen.bars("shop").nth(3).click(modifiers=["Shift"])
    both = f"{in_lasso} and shop in ['B', 'D']"
    assert_selected(screen, both)

    screen.view("rows").get_by_role("button", name="age").click()
    oldest = notebook.value(f"df.query({both!r}).age.nlargest(10).index.astype(str).tolist()")
    assert screen.table_column("row") == oldest
    assert_selected(screen, both)

    screen.click("Remove shop in {B, D}")
    assert_selected(screen, in_lasso)
    notebook.page.keyboard.press("Escape")
    assert screen.count == rows


def test_nothing_moves_under_a_drag_in_a_narrow_output(notebook):
    screen = show(notebook)
    screen.root.evaluate("(root) => (root.style.width = '600px')")
    notebook.page.wait_for_function("document.querySelector('.ee-axes')._fullLayout.width < 310")
    before = screen.view("scatter").bounding_box()
    screen.bars("shop").nth(1).click()
    screen.drag(*BOX)
    assert_selected(screen, f"{IN_BOX} and shop == 'B'")
    assert screen.view("scatter").bounding_box() == before


def test_views_follow_during_a_drag_and_a_box_slides(notebook):
    screen = show(notebook)
    screen.drag(*BOX, release=False)
    assert_selected(screen, IN_BOX)
    notebook.page.mouse.up()
    screen.settle()
    screen.drag((8, 3), (11, -2))
    assert_selected(screen, "8 <= p <= 15 and -3 <= r <= -1")
    first, last = (screen.bars("shop").nth(at).bounding_box() for at in (0, 2))
    screen.drag_pixels(*((box["x"] + 9, box["y"] + 9) for box in (first, last)))
    assert_selected(screen, "8 <= p <= 15 and -3 <= r <= -1 and shop != 'D'")


def test_zoom_axes_hover_and_picking(notebook):
    screen = show(notebook)
    screen.click("Zoom to a box, or Ctrl and scroll")
    screen.drag((2, -1), (15, 6))
    screen.click("Select a box")
    screen.drag(*BOX)
    assert_selected(screen, IN_BOX)
    p, r = notebook.value(f"df.query({IN_BOX!r})[['p', 'r']].iloc[0].tolist()")
    notebook.page.mouse.move(*screen.pixel(p, r))
    expect(screen.root.get_by_role("tooltip")).to_contain_text(
        f"actual{p + r}predicted{p}residual{r}"
    )

    screen.choose("Horizontal axis", "shop")
    screen.choose("Vertical axis", "absolute error")
    screen.choose("Colour", "age")
    screen.drag((0.6, 2.5), (2.4, 4.5))
    assert_selected(screen, "shop in ['B', 'C'] and 3 <= abs(r) <= 4")

    rows, labels = screen.view("rows").locator("tbody tr"), screen.table_column("row")
    rows.nth(2).click()
    expect(screen.root.locator(".ee-ring")).to_be_visible()
    rows.nth(4).get_by_role("checkbox").check()
    screen.click("Select 2 picked")
    assert_selected(screen, f"index in [{labels[2]}, {labels[4]}]")


def test_python_drives_the_screen_and_the_menu_exports(notebook):
    screen = show(notebook)
    notebook.run("ex.select('age < 0')")
    expect(screen.view("rows")).to_contain_text("No row meets every condition")
    notebook.run("ex.selection = [{'column': 'shop', 'levels': ['C']}]")
    expect(screen.root.locator(".ee-chips")).to_have_text("shop = C")
    screen.click("Export")
    screen.click("Copy code")
    assert notebook.page.evaluate("navigator.clipboard.readText()") == notebook.value(
        "ex.to_code()"
    )
    with notebook.page.expect_download() as download:
        screen.click("Download CSV")
    saved = pd.read_csv(download.value.path(), index_col=0)
    assert saved.index.tolist() == notebook.value("df.index[df.shop == 'C'].tolist()")


def test_typing_never_reaches_the_notebook(notebook):
    screen = show(notebook)
    cells = notebook.page.locator(".jp-Cell")
    screen.drag(*BOX)
    notebook.page.keyboard.type("ddabx", delay=20)
    screen.root.get_by_label("Find a column").press_sequentially("ag", delay=20)
    screen.settle()
    assert screen.view("deciles").locator("figcaption").all_inner_texts() == ["age"]
    assert cells.count() == 1


def test_users_text_stays_text(notebook):
    names = [*HOSTILE, "<img src=x onerror=alert(1)>"]
    screen = Screen.show(
        notebook,
        f"import pandas as pd; from errorexplorer import ErrorExplorer\nnames = {names!r}\n"
        "X = pd.DataFrame({name: names * 3 for name in names}, index=names * 3)\n"
        "ErrorExplorer.from_predictions(X, range(30), [3] * 30)",
    )
    for name in ("<b>x</b>", "%{x}", "$x$"):
        screen.choose("Horizontal axis", name)
        assert screen.view("scatter").locator(".xtitle").text_content() == name
    screen.bars("<b>x</b>").first.click()
    assert screen.chips == ["<b>x</b> = $x$"]
    assert screen.root.locator("img, b, a").count() == 0


def test_class_labels_stay_text(notebook):
    labels = ["<b>%{x}</b>", "<img src=x onerror=alert(1)>"]
    screen = Screen.show(
        notebook,
        f"import numpy as np; from errorexplorer import ErrorExplorer\ny = {labels!r} * 20\n"
        "ErrorExplorer.from_predictions({'<i>c</i>': y[::-1]}, y, y_proba=np.linspace(0, 1, 40))",
    )
    assert screen.view("scatter").locator(".ytick").first.text_content() == labels[0]
    screen.view("confusion").get_by_role("button", name="true negative").hover()
    expect(screen.root.get_by_role("tooltip")).to_contain_text(f"actual: {labels[0]}")
    screen.open("Diagnostics")
    assert labels[1] in screen.view("probabilities").locator(".textpoint").all_text_contents()
    assert screen.root.locator("img, b, a, i:not(:empty), tspan[style]").count() == 0


def test_a_busy_kernel_and_an_error_in_python_are_shown(notebook):
    screen = show(notebook)
    # The widget's lock holds the brush up whether or not the kernel has subshells.
    notebook.start("import time\nwith ex._lock: time.sleep(2.5)")
    notebook.page.wait_for_timeout(300)
    screen.drag(*BOX, release=False)
    notebook.page.mouse.up()
    expect(screen.root.locator("[data-notice='busy']")).to_be_visible()
    assert_selected(screen, IN_BOX)

    notebook.run("ex.observe(lambda change: 1 / 0, 'selection')")
    screen.click("Clear")
    expect(screen.root.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    assert screen.count == 500


@pytest.mark.parametrize("end", ["restart", "shutdown"])
def test_a_reload_restores_the_brush_and_a_dead_kernel_is_shown(lab, end):
    with lab.notebook() as notebook:
        screen = show(notebook)
        screen.drag(*BOX)
        notebook.reload()
        screen = Screen(notebook)
        assert_selected(screen, IN_BOX)
        brush = screen.root.locator(".ee-brush").bounding_box()
        np.testing.assert_allclose([brush["x"], brush["y"]], screen.pixel(4.5, 4.5), atol=3)
        screen.drag((15.5, -3.5), (18.5, -0.5))
        assert_selected(screen, "16 <= p <= 18 and -3 <= r <= -1")

        notebook.page.evaluate(
            f"jupyterapp.shell.currentWidget.sessionContext.session.kernel.{end}()"
        )
        expect(screen.root.locator("[data-notice='gone']")).to_be_visible(timeout=20_000)


def test_the_state_that_jupyterlab_saves_holds_no_cell_of_the_rows_tab(notebook):
    code = """
import numpy as np
from errorexplorer import ErrorExplorer
x = np.arange(200) % 13
names = {"name": [f"person-{n}" for n in range(200)]}
ex = ErrorExplorer.from_predictions(names, x + x % 3, x + 0.5)
ex
"""
    screen = Screen.show(notebook, code)
    screen.open("Rows")
    assert "person-" in screen.view("rows").inner_text()
    notebook.run("ex.select('predicted > 6')")
    expect(screen.root).to_have_attribute("data-selected-rows", "105")
    buffers = notebook.value(
        "[ex.get_state(key)[key] for key in ex.keys if key.startswith('_saved')]"
    )
    saved = [zlib.decompress(each).decode() for each in buffers]
    assert "person-" not in "".join(saved)
    assert '"selected_rows":105' in "".join(saved)
