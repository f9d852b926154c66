import os

import pytest

from tests.browser.hosts import NO_CHROMIUM, chromium, find_chromium
from tests.browser.lab import running_lab


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(NO_CHROMIUM)
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def lab(browser, tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab"), browser) as running:
        yield running


@pytest.fixture(scope="package")
def shared_notebook(lab):
    with lab.notebook() as opened:
        yield opened


@pytest.fixture
def notebook(shared_notebook):
    """One page and kernel for most tests, since opening them takes seconds."""
    shared_notebook.errors.clear()
    yield shared_notebook
    assert shared_notebook.errors == []
    assert shared_notebook.outside_requests == []
