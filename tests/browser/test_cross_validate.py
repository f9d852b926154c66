from playwright.sync_api import expect

from tests.browser.screen import Screen

FOREST = """
import numpy as np, pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from errorexplorer import ErrorExplorer
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(2_000, 3)), columns=list("abc"))
y = X.a + rng.normal(size=2_000) * np.where(X.b > 1, 4, 1)
forest = RandomForestRegressor(30, random_state=0).fit(X, y)
ex = ErrorExplorer(forest, X, y)
ex
"""
IS_OUT_OF_FOLD = """bool(np.allclose(
    ex.to_frame().predicted,
    cross_val_predict(forest, X, y, cv=PredefinedSplit(ex.analysis.rows().fold))[X.c > 0],
))"""


def test_from_a_forests_training_rows_to_out_of_fold_errors_and_back(notebook):
    screen = Screen.show(notebook, FOREST)
    summary = screen.root.locator(".ee-summary")
    expect(summary).to_contain_text("training rows")
    notebook.run("ex.select('c > 0')")
    selected = notebook.value("int((X.c > 0).sum())")

    screen.root.get_by_role("button", name="Cross-validate").click()
    expect(screen.root.locator(".ee-model")).to_contain_text("5-fold", timeout=60_000)
    assert screen.count == selected
    assert notebook.value(IS_OUT_OF_FOLD)
    screen.click("Clear")
    expect(summary).to_contain_text("where b")

    screen.click("Back to training errors")
    expect(summary).to_contain_text("training rows")
    assert notebook.value("bool(np.allclose(ex.to_frame().predicted, forest.predict(X)))")
