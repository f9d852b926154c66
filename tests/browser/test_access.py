"""Themes, sizes, the keyboard and axe-core."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_violations
from tests.browser.screen import Screen
from tests.browser.test_explore import BOX, IN_BOX, assert_selected, show

TABLE = """
import numpy as np, pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from errorexplorer import ErrorExplorer
rng = np.random.default_rng(0)
X = pd.DataFrame({"a": rng.normal(size=900), "b": rng.integers(4, size=900)})
y = X.a + 2 * (X.b == 1) + rng.normal(size=900) * (1 + X.b)
"""
TASKS = {
    "regression": "ErrorExplorer(LinearRegression().fit(X, y), X, y, train=(X, y))",
    "classes": "ErrorExplorer(LogisticRegression().fit(X, y > 1), X, y > 1)",
}
OVERFLOWING = """(root) => [...root.querySelectorAll(
    ".ee-header, .ee-toolbar, .ee-caption, .ee-verdict")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.innerText)"""


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("theme", "width"), [("dark", 600), ("light", 1200)])
def test_every_tab_is_accessible_and_fits(notebook, task, theme, width):
    screen = Screen.show(notebook, f"{TABLE}ex = {TASKS[task]}; ex")
    notebook.set_theme(theme)
    screen.root.evaluate(f"(root) => (root.style.width = '{width}px')")
    screen.bars("b").nth(1).click()
    faults = []
    for tab in screen.visit_tabs():
        found = serious_violations(notebook.page) + screen.root.evaluate(OVERFLOWING)
        faults += [f"{tab}: {each}" for each in found]
    assert faults == []


def test_a_dense_screen_gets_sharp_points(lab):
    with lab.notebook(scale=2) as notebook:
        screen = show(notebook)
        canvas = screen.view("scatter").locator("canvas")
        assert canvas.evaluate("(canvas) => canvas.width") == round(
            2 * canvas.bounding_box()["width"]
        )
        screen.drag(*BOX)
        assert_selected(screen, IN_BOX)


def test_the_keyboard_selects_zooms_explains_and_undoes(notebook):
    screen, keyboard = show(notebook), notebook.page.keyboard

    def press(*keys):
        for key in keys:
            keyboard.press(key)
            screen.settle()

    screen.bars("shop").first.focus()
    press("ArrowRight", "Enter", "End", "Shift+Enter")
    assert_selected(screen, "shop in ['B', 'D']")
    assert notebook.page.locator(".jp-Cell").count() == 1

    screen.view("scatter").get_by_role("application").focus()
    press("+", "+", "ArrowRight", "Enter")
    assert_selected(screen, "shop in ['B', 'D'] and 8 <= p <= 16 and -2 <= r <= 2")
    press("Control+z")
    assert_selected(screen, "shop in ['B', 'D']")
    press("Escape", "Control+z", "Control+z")
    assert_selected(screen, "shop == 'B'")
    press("Control+Shift+Z")
    assert_selected(screen, "shop in ['B', 'D']")

    screen.root.get_by_role("button", name="RMSE").focus()
    expect(screen.root.get_by_role("tooltip")).to_contain_text("Root mean squared error")


def test_a_whole_drag_is_one_step_back(notebook):
    screen = show(notebook)
    screen.drag(*BOX)
    screen.drag((15.5, -5.5), (17, -4), (18.5, -0.5))
    screen.click("Undo")
    assert_selected(screen, IN_BOX)
    screen.click("Undo")
    assert screen.count == 500
    expect(screen.root.get_by_role("button", name="Undo")).to_be_disabled()
