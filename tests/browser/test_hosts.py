"""A brush and an export in each host but JupyterLab, which the other files use."""

import textwrap
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.hosts import Tab, serving
from tests.browser.lab import JUPYTER, Notebook, write_notebook
from tests.browser.screen import Screen

# Large enough that the segments follow the first paint.
TABLE = """
import numpy as np, pandas as pd
from errorexplorer import ErrorExplorer
df = pd.DataFrame({"p": np.arange(60_000) % 21, "r": np.arange(60_000) % 13 - 6})
df["shop"], df["age"] = np.array(list("ABCD"))[df.index % 4], df.index % 50
"""
EXPLORER = 'ErrorExplorer.from_predictions(df[["shop", "age"]], df.p + df.r, df.p)'
ECHO = """
import ipywidgets
echo = ipywidgets.Label()
ex.observe(lambda _: setattr(echo, "value", f"Python has {len(ex.to_frame())}"), "selection")
echo
"""
CELLS = [TABLE, f"ex = {EXPLORER}\nex", ECHO]
MARIMO = f"""
import marimo
app = marimo.App(width="full")

@app.cell
def _():
    import marimo as mo
{textwrap.indent(TABLE, "    ")}
    again = mo.ui.run_button(label="Run again")
    again
    return ErrorExplorer, again, df, mo

@app.cell
def _(ErrorExplorer, again, df, mo):
    again.value
    ex = mo.ui.anywidget({EXPLORER})
    ex
    return (ex,)

@app.cell
def _(ex, mo):
    mo.md(f"Python has {{len(ex.to_frame())}} in {{len(ex.selection)}} clauses")
    return
"""
ROWS = np.arange(60_000)
IN_BOX = ROWS[np.isin(ROWS % 21, range(5, 13)) & np.isin(ROWS % 13 - 6, range(2, 5))]


@contextmanager
def notebook_7(page, folder):
    write_notebook(folder / "host.ipynb", CELLS)
    exposed = "--JupyterNotebookApp.expose_app_in_browser=True"
    with serving(folder, "notebook", *JUPYTER, exposed) as (url, token):
        notebook = Notebook(page, url)
        page.goto(f"{url}/notebooks/host.ipynb?token={token}")
        notebook.wait_for_kernel()
        # Notebook raises one of its own while it starts.
        notebook.errors.clear()
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        yield notebook


@contextmanager
def voila(page, folder):
    write_notebook(folder / "host.ipynb", CELLS)
    options = "--no-browser", "--Voila.ip=127.0.0.1", "--token={token}"
    with serving(folder, "voila", "host.ipynb", *options) as (url, token):
        tab = Tab(page, url)
        page.goto(f"{url}/?token={token}")
        yield tab


@contextmanager
def marimo(page, folder):
    (folder / "host.py").write_text(MARIMO)
    options = "--headless", "--host=127.0.0.1", "--token", "--token-password={token}"
    with serving(folder, "marimo", "run", "host.py", *options) as (url, token):
        tab = Tab(page, url)
        page.goto(f"{url}/?access_token={token}")
        yield tab


def brush_and_export(tab):
    screen = Screen(tab)
    expect(screen.view("segments")).not_to_contain_text("Searching")
    assert screen.count == len(ROWS)
    screen.view("scatter").scroll_into_view_if_needed()
    screen.drag((4.5, 1.5), (12.5, 4.5))
    assert screen.count == len(IN_BOX)
    expect(tab.page.get_by_text(f"Python has {len(IN_BOX)}")).to_be_attached()
    screen.click("Export")
    with tab.page.expect_download() as download:
        screen.click("Download CSV")
    assert pd.read_csv(download.value.path(), index_col=0).index.tolist() == IN_BOX.tolist()
    # The host's own styles must not undo ours, and ours must reach a shadow root.
    assert 600 < screen.root.bounding_box()["height"] < 800
    assert tab.page.get_by_text("Run this cell to explore").count() == 0


@pytest.mark.parametrize("host", [notebook_7, voila, marimo])
def test_brush_and_export(browser, tmp_path, host):
    with (
        browser.new_page(viewport={"width": 1400, "height": 1400}) as page,
        host(page, tmp_path) as tab,
    ):
        brush_and_export(tab)
        if host is marimo:
            page.get_by_role("button", name="Run again").click()
            expect(page.get_by_text(f"Python has {len(ROWS)} in 0")).to_be_visible(timeout=30_000)
            page.wait_for_selector(f"[data-selected-rows='{len(ROWS)}']")
            brush_and_export(tab)
        assert tab.errors == []
