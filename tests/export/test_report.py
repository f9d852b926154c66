import base64
import json
import os
import re
import zlib

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from errorexplorer import ErrorExplorer
from errorexplorer.export.report import file
from tests.widget.driver import Driver, from_wire
from tests.widget.examples import explorer_of, table


def contents(path):
    """All that the file says, with its packed frames opened."""
    page = path.read_text(encoding="utf-8")
    packed = re.search(r'id="report">(.*?)</script>', page)[1]
    frames = json.loads(zlib.decompress(base64.b64decode(packed)))
    return page[: page.index("<style>")] + json.dumps(frames, ensure_ascii=False)


def test_a_report_holds_no_rows_cells_unless_asked(tmp_path):
    X, y = table(600)
    X.index = y.index = [f"label-{at}" for at in range(600)]
    X["name"], X["town"] = [f"person-{at}" for at in range(600)], ["Leeds", "York"] * 300
    X["children"], X["salary"] = np.arange(600) % 3, np.arange(600) + 1_000
    X["size"] = (np.arange(600) % 50).astype(str)
    X.loc["label-7", ["town", "children", "salary", "size"]] = ["Hamlet", 7_391, 9_876, "3 acres"]
    y["label-7"] = 500
    explorer = ErrorExplorer.from_predictions(X, y, X["a"], train=(X[10:], y[10:]))
    assert any("9,876" in each.text for each in explorer.analysis.findings())
    explorer.select("name == 'person-7'")
    explorer.keep("mine")
    explorer.select([{"column": "name", "levels": ["person-7"]}])
    Driver(explorer).encode("x", "salary")

    secrets = ["label-7", "person-7", "Hamlet", r"7,?391", r"9,?876", "3 acres", r"9\.88k"]
    explorer.save_html(tmp_path / "plain.html")
    said = contents(tmp_path / "plain.html")
    assert [each for each in secrets if re.search(rf"(?<![\d.]){each}(?!\w)", said)] == []
    assert "Leeds" in said
    assert "1 chosen row" in said

    explorer.save_html(tmp_path / "worst.html", rows=3)
    said = contents(tmp_path / "worst.html")
    assert set(re.findall(r"label-\d+", said)) == set((y - X["a"]).abs().nlargest(3).index)
    assert "Hamlet" in said


@pytest.mark.parametrize(
    ("clauses", "secret"),
    [
        ([{"column": "children", "ranges": [{"low": 11, "high": 7_391}]}], "7,?391"),
        ([{"column": "town", "levels": ["Leeds", "patient-9"]}], "patient-9"),
        ([{"column": "pay", "ranges": [{end: 1_321.5}]} for end in ("low", "high")], r"1,?321\.5"),
    ],
)
def test_a_reports_selection_quotes_no_single_row(tmp_path, clauses, secret):
    X, y = table(600)
    X = X.assign(children=np.arange(600) % 3, town=["Leeds", "York"] * 300)
    X["pay"] = np.arange(600) + 1_000.5
    X.loc[:5, "children"] = [11, 12, 13, 14, 15, 7_391]
    explorer = ErrorExplorer.from_predictions(X, y, X["a"])
    explorer.select(clauses)
    explorer.keep("mine")
    explorer.save_html(tmp_path / "report.html")
    said = contents(tmp_path / "report.html")
    assert not re.search(rf"(?<![\d.]){secret}(?!\d)", said)
    assert min(map(int, re.findall(r'"selected_rows": (\d+)', said))) >= 4


def test_a_report_stays_small_by_dropping_its_last_charts(tmp_path, monkeypatch):
    X, y = table(100_000)
    X = X.join(pd.DataFrame(np.random.default_rng(1).integers(30, size=(len(X), 30))))
    explorer, path = ErrorExplorer.from_predictions(X, y, X["a"]), tmp_path / "report.html"
    explorer.save_html(path)
    whole = path.stat().st_size
    assert whole < 5_000_000
    monkeypatch.setattr(file, "MOST_BYTES", whole)
    explorer.save_html(path)
    assert path.stat().st_size < whole
    assert "19–24 of" not in contents(path)


def test_a_failed_report_leaves_the_old_file(tmp_path, monkeypatch):
    explorer, path = explorer_of("regression", 20_000), tmp_path / "report.html"
    path.write_text("old")
    for rows, message in ((-1, "whole number"), (True, "whole number"), (20_000, "at most")):
        with pytest.raises(ValueError, match=message):
            explorer.save_html(path, rows=rows)
    with pytest.raises(FileNotFoundError, match="no folder"):
        explorer.save_html(tmp_path / "absent" / "report.html")
    with pytest.raises(IsADirectoryError, match="names a folder"):
        explorer.save_html(f"{tmp_path}/new/")

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        explorer.save_html(path)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


def patients():
    """Six visits each. One patient, who lives alone in a hamlet, is predicted badly."""
    rng, who = np.random.default_rng(0), np.arange(1_200) // 6
    X = pd.DataFrame(
        {
            "patient": [f"someone{at}@example.org" for at in who],
            "town": np.where(who == 7, "Hamlet", np.array(["Leeds", "York"])[who % 2]),
            "children": np.where(who == 7, 7_391, who % 3),
            "dose": rng.normal(size=1_200),
        }
    )
    return X, X["dose"] + rng.normal(size=1_200) + 30 * (who == 7)


def saved_state(explorer):
    state = explorer.get_state()
    frames = [from_wire(value) for value in state.values() if isinstance(value, bytes)]
    outputs = explorer._repr_mimebundle_()[0]
    return json.dumps([frames, outputs["text/html"], outputs["text/plain"]], ensure_ascii=False)


def test_the_rule_of_four_counts_people_in_a_report_and_in_saved_state(tmp_path):
    X, y = patients()
    explorer = ErrorExplorer.from_predictions(X, y, X["dose"], groups="patient")
    explorer.compare(y)
    explorer.select([{"column": "town", "levels": ["Hamlet", "Leeds"]}])
    explorer.keep("mine")
    for selection in (explorer.selection, "patient == 'someone7@example.org'"):
        explorer.select(selection)
        explorer.save_html(tmp_path / "report.html")
        for said in (contents(tmp_path / "report.html"), saved_state(explorer)):
            assert not re.search(r"example\.org|Hamlet|(?<![\d.])7,?391", said)
            assert "York" in said


def test_addresses_that_were_not_declared_as_groups_are_withheld_too(tmp_path):
    X, y = patients()
    y[48:54] += 30
    explorer = ErrorExplorer.from_predictions(X[["patient", "dose"]], y, X["dose"])
    explorer.save_html(tmp_path / "report.html")
    assert "example.org" not in contents(tmp_path / "report.html") + saved_state(explorer)


def test_saved_state_holds_no_row_whatever_is_on_screen():
    X, y = table(600)
    X["name"] = [f"person-{at}" for at in range(600)]
    explorer = ErrorExplorer.from_predictions(X, y, X["a"])
    first = explorer.get_state()["_saved_backdrop"]
    driver = Driver(explorer)
    driver.encode("x", "a")
    assert "person-" in str(driver.open("panel", "rows"))
    explorer.select("a > 0")
    assert "person-" not in saved_state(explorer)
    assert explorer.get_state()["_saved_backdrop"] == first
    assert from_wire(explorer.get_state()["_saved_frame"])["selected_rows"] == (X["a"] > 0).sum()


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ModelWarning")
def test_a_formulas_terms_name_no_person_in_a_report(tmp_path):
    X, y = patients()
    fit = smf.ols("y ~ patient + children", X.assign(y=y)[:120]).fit()
    explorer = ErrorExplorer(fit, groups="patient")
    assert "example.org" in str(explorer.analysis.findings())
    explorer.save_html(tmp_path / "report.html")
    assert "example.org" not in contents(tmp_path / "report.html")
