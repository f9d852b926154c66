import ast
import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from errorexplorer.tasks.task import Task

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "src/errorexplorer"
LAYERS = [
    "_utils",
    "data",
    "models",
    "tasks",
    "record",
    "selection",
    "engine",
    "tables",
    "comparison",
    "charts",
    "ui",
    "export",
    "analysis",
    "examples",
    "widget",
    "__init__",
]


def layer_of(name):
    return LAYERS.index(name) if name in LAYERS else -1


def test_imports_run_one_way():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    package, layer, *_ = f"{prefix}{alias.name}.".split(".")
                    assert package != "errorexplorer" or layer_of(layer) <= layer_of(own), path
                    assert package not in ("anywidget", "ipywidgets") or own == "widget", path


def test_only_the_tasks_ask_which_task_this_is():
    tasks = "|".join(task.__name__ for task in subclasses(Task))
    asking = re.compile(
        rf"\b({tasks})\b(?!\.log_losses|\])(?=[(.)])|isinstance\([\w.]*task"
        r"|\b(labels|positive|classes) is (not )?None|task\.name (==|!=|in)"
        r"|[=!]= \"(regression|classification)\"|\" in [\w.]*families"
    )
    for path in PACKAGE.rglob("*.py"):
        # An adapter says what its model estimates, and so comes before the tasks.
        if path.relative_to(PACKAGE).parts[0] not in ("tasks", "models"):
            assert not asking.search(path.read_text(encoding="utf-8")), path


def subclasses(parent):
    return [found for child in parent.__subclasses__() for found in (child, *subclasses(child))]


def test_the_engine_knows_nothing_of_the_screen():
    for path in (PACKAGE / "engine").rglob("*.py"):
        names = {
            getattr(node, "id", getattr(node, "attr", ""))
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
        }
        assert not [
            name for name in names if re.search("screen|drag|brush|view$", name) and name != "view"
        ], path


def test_the_tests_are_laid_out_as_the_source_is():
    folders = {path.parent.relative_to(ROOT / "tests") for path in ROOT.glob("tests/**/test_*.py")}
    assert {str(folder) for folder in folders if not (PACKAGE / folder).is_dir()} == {"browser"}


def test_slow_libraries_load_only_when_used():
    slow = {"narwhals", "plotly", "scipy", "sklearn", "statsmodels"}
    code = f"import sys, errorexplorer; print({slow} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_typescript_protocol_is_current():
    writer = runpy.run_path(str(ROOT / "js/write_protocol.py"))
    assert writer["TARGET"].read_text(encoding="utf-8") == writer["source"]()


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_run_and_show_an_explorer(path):
    notebook = nbclient.execute(nbformat.read(path, as_version=4), timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any(
        "application/vnd.jupyter.widget-view+json" in each.get("data", {}) for each in outputs
    )
    assert [each["text"] for each in outputs if each.get("name") == "stderr"] == []


PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


@pytest.mark.parametrize(
    "path", sorted(each for each in PAGES if "```python" in PAGES[each]), ids=lambda path: path.stem
)
def test_the_docs_examples_run(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGES[path], re.DOTALL):
        exec(example, names)
    assert len(names["explorer"].to_frame()) > 0


def test_the_docs_links_lead_somewhere():
    for path, page in PAGES.items():
        for name, section in re.findall(r"\]\(([\w./]+)#?([\w-]*)\)", page):
            assert (target := path.parent / name).exists()
            if section:
                assert f"##-{section}\n" in PAGES[target].casefold().replace(" ", "-")
