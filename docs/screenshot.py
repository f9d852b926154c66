"""Takes the README's picture from the quickstart notebook: python -m docs.screenshot"""

import tempfile
from pathlib import Path

import nbformat

from tests.browser.hosts import chromium
from tests.browser.lab import running_lab
from tests.browser.screen import Screen

HERE = Path(__file__).parent

if __name__ == "__main__":
    cells = nbformat.read(HERE.parent / "notebooks/quickstart.ipynb", as_version=4).cells
    fit, show, *_ = (cell.source for cell in cells if cell.cell_type == "code")
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        running_lab(Path(folder), browser) as lab,
        lab.notebook(width=1280, scale=1.5) as notebook,
    ):
        notebook.run(fit)
        Screen.show(notebook, show).root.screenshot(path=HERE / "explorer.png")
