"""A real JupyterLab in a real Chromium, offline and with WebGL off."""

import ast
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
import uuid
from contextlib import contextmanager

import nbformat
from playwright.sync_api import sync_playwright

NO_CHROMIUM = (
    "Browser tests need Chromium. Install it (on Debian: apt-get install chromium), "
    "or set ERROREXPLORER_CHROMIUM to a Chromium or Chrome executable."
)
FLAGS = ["--disable-3d-apis", "--disable-gpu", "--disable-background-networking"]
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}
KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"


def find_chromium():
    names = [
        os.environ.get("ERROREXPLORER_CHROMIUM"),
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


@contextmanager
def running_lab(folder, flags=FLAGS):
    """A server with its own settings and runtime folders, on a free loopback port."""
    for plugin, values in SETTINGS.items():
        path = folder / "settings" / (plugin.replace(":", "/") + ".jupyterlab-settings")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "IPYTHONDIR": "ipython",
    }
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", f"--port={port}", f"--ServerApp.root_dir={folder}"),
        *("--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"),
    ]
    environment = os.environ | {name: str(folder / sub) for name, sub in folders.items()}
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(
            command, env=environment | {"JUPYTER_TOKEN": token}, stdout=log, stderr=log
        )
    try:
        url = f"http://127.0.0.1:{port}"
        _wait_for(url, folder)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
            yield Lab(browser, url, token, folder)
            browser.close()
    finally:
        server.terminate()
        server.wait(30)


def _wait_for(url, folder):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(300):
        try:
            with direct.open(f"{url}/api", timeout=5):
                return
        except OSError:
            time.sleep(0.2)
    raise RuntimeError("JupyterLab did not start:\n" + (folder / "server.log").read_text())


class Lab:
    def __init__(self, browser, url, token, folder):
        self.browser, self.url, self.token, self.folder = browser, url, token, folder

    @contextmanager
    def notebook(self, width=1400, height=1000, scale=1):
        name = uuid.uuid4().hex[:8]
        kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        content = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell()], metadata={"kernelspec": kernelspec}
        )
        nbformat.write(content, self.folder / f"{name}.ipynb")
        context = self.browser.new_context(
            viewport={"width": width, "height": height},
            device_scale_factor=scale,
            permissions=["clipboard-read", "clipboard-write"],
        )
        notebook = Notebook(context.new_page(), self.url)
        notebook.page.goto(f"{self.url}/lab/workspaces/{name}/tree/{name}.ipynb?token={self.token}")
        notebook.wait_for_kernel()
        notebook.page.evaluate("jupyterapp.shell.collapseLeft()")
        try:
            yield notebook
        finally:
            notebook.shut_down()
            context.close()


class Notebook:
    def __init__(self, page, url):
        self.page = page
        self.errors, self.outside_requests = [], []
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.route(lambda address: not address.startswith(url), self._refuse)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            f"window.jupyterapp && {KERNEL}?.connectionStatus === 'connected'", timeout=90_000
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        self.run("pass")

    def run(self, code, expression="None"):
        """Runs `code` outside any cell, and returns the value of `expression`."""
        reply = self.page.evaluate(
            f"async (request) => (await {KERNEL}.requestExecute(request).done).content",
            {"code": code, "user_expressions": {"value": f"repr({expression})"}},
        )
        result = reply if reply["status"] != "ok" else reply["user_expressions"]["value"]
        if result["status"] != "ok":
            raise RuntimeError("\n".join(result.get("traceback", [str(result)])))
        return ast.literal_eval(ast.literal_eval(result["data"]["text/plain"]))

    def value(self, expression):
        return self.run("", expression)

    def start(self, code):
        """Keeps the kernel busy with `code`, without waiting for it."""
        self.page.evaluate(f"(code) => void {KERNEL}.requestExecute({{ code }})", code)

    def run_cell(self, code):
        """Runs `code` as the first cell, whose output replaces the last one's."""
        self.page.evaluate(
            """async (code) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = 0;
                notebook.activeCell.model.sharedModel.setSource(code);
                await jupyterapp.commands.execute("notebook:run-cell");
            }""",
            code,
        )
        if (error := self.page.locator(".jp-OutputArea [data-mime-type$='stderr']")).count():
            raise RuntimeError(error.first.inner_text())

    def reload(self):
        self.page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        self.page.reload()
        self.wait_for_kernel()

    def shut_down(self):
        self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
