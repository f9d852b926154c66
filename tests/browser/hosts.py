"""A notebook server with its own folders, and a real Chromium that is offline, with WebGL off."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NO_CHROMIUM = (
    "Browser tests need Chromium. Install it (on Debian: apt-get install chromium), "
    "or set ERROREXPLORER_CHROMIUM to a Chromium or Chrome executable."
)
FLAGS = ["--disable-3d-apis", "--disable-gpu", "--disable-background-networking"]
FOLDERS = {
    "JUPYTERLAB_SETTINGS_DIR": "settings",
    "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
    "JUPYTER_CONFIG_DIR": "config",
    "JUPYTER_DATA_DIR": "data",
    "JUPYTER_RUNTIME_DIR": "runtime",
    "IPYTHONDIR": "ipython",
    "XDG_CONFIG_HOME": "config",
    "XDG_STATE_HOME": "state",
}


def find_chromium():
    names = [
        os.environ.get("ERROREXPLORER_CHROMIUM"),
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


@contextmanager
def chromium(flags=FLAGS):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        yield browser
        browser.close()


@contextmanager
def serving(folder, *arguments):
    """`python -m` with these arguments, on a free loopback port. Gives its address and token."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url, token = f"http://127.0.0.1:{port}", secrets.token_hex()
    command = [sys.executable, "-m", *(each.format(token=token) for each in arguments)]
    environment = os.environ | {name: str(folder / sub) for name, sub in FOLDERS.items()}
    environment |= {"JUPYTER_TOKEN": token, "MARIMO_SKIP_UPDATE_CHECK": "1"}
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(
            [*command, f"--port={port}"], cwd=folder, env=environment, stdout=log, stderr=log
        )
    try:
        _wait_for(port, folder)
        yield url, token
    finally:
        server.terminate()
        server.wait(30)


def _wait_for(port, folder):
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError("The server did not start:\n" + (folder / "server.log").read_text())


class Tab:
    """A page that can reach `url` alone, and that notes its errors."""

    def __init__(self, page, url):
        self.page = page
        self.errors, self.outside_requests = [], []
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.route(lambda address: not address.startswith(url), self._refuse)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()
