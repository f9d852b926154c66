"""A real JupyterLab."""

import ast
import json
import uuid
from contextlib import contextmanager

import nbformat

from tests.browser.hosts import Tab, serving

SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}
JUPYTER = "--no-browser", "--allow-root", "--ip=127.0.0.1"
KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"


@contextmanager
def running_lab(folder, browser):
    for plugin, values in SETTINGS.items():
        path = folder / "settings" / (plugin.replace(":", "/") + ".jupyterlab-settings")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    options = "--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"
    with serving(folder, "jupyterlab", *JUPYTER, *options) as (url, token):
        yield Lab(browser, url, token, folder)


def write_notebook(path, sources):
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = list(map(nbformat.v4.new_code_cell, sources))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), path)


class Lab:
    def __init__(self, browser, url, token, folder):
        self.browser, self.url, self.token, self.folder = browser, url, token, folder

    @contextmanager
    def notebook(self, width=1400, height=1000, scale=1, cells=("",)):
        name = uuid.uuid4().hex[:8]
        write_notebook(self.folder / f"{name}.ipynb", cells)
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


class Notebook(Tab):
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

    def set_theme(self, name):
        self.page.evaluate(
            "(theme) => jupyterapp.commands.execute('apputils:change-theme', { theme })",
            f"JupyterLab {name.capitalize()}",
        )
        self.page.locator(f".errorexplorer[data-theme='{name}']").wait_for()
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def reload(self):
        self.page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        self.page.reload()
        self.wait_for_kernel()

    def shut_down(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
