"""Unusual column types keep their values apart, their order and their type."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from errorexplorer import Analysis, ErrorExplorer
from errorexplorer.data import tables
from tests.widget.driver import Driver

CODES = np.arange(120) % 3
Y = np.random.default_rng(0).normal(size=120)


def of(*three):
    return [three[code] for code in CODES]


ORDERED = pa.array(pd.Categorical(of("z", "a", "m"), ["z", "a", "m"], ordered=True))
TABLES = {
    "string view": pa.table({"v": pa.array(of("a", "b", "c"), pa.string_view())}),
    "bytes": pa.table({"v": pa.array(of(b"\xfd", b"\xfe", b"\xff"), pa.binary_view())}),
    "ordered dictionary": pa.table({"v": ORDERED}),
    "ordered dictionary in pandas": pd.DataFrame({"v": pd.arrays.ArrowExtensionArray(ORDERED)}),
    "intervals": pa.table(pd.DataFrame({"v": pd.cut(CODES, 3)})),
    "periods": pa.table(pd.DataFrame({"v": pd.PeriodIndex(of("2020", "2021", "2022"), freq="Y")})),
    "Int128": pl.DataFrame({"v": pl.Series(of(2**100, 2**100 + 1, 2**100 + 2), dtype=pl.Int128)}),
    "adjacent integers": pd.DataFrame({"v": 2**60 + CODES}),
    "adjacent objects": pd.DataFrame({"v": pd.Series(2**60 + CODES, dtype=object)}),
    "nanoseconds": pd.DataFrame({"v": pd.Timestamp("2020") + pd.to_timedelta(CODES, "ns")}),
    "times": pl.DataFrame({"v": of(*map(datetime.time, (1, 2, 3)))}),
    "versions": pd.DataFrame({"v": of("3.1", "3.9", "3.10")}),
}


@pytest.mark.parametrize("name", TABLES)
def test_three_values_give_three_bars_in_their_order(name, tmp_path):
    table = TABLES[name]
    explorer = ErrorExplorer.from_predictions(table, Y, np.zeros(120), train=(table, Y))
    Driver(explorer).visit_everything()
    for code, selection in enumerate(explorer.analysis.by_feature("v")["selection"]):
        np.testing.assert_array_equal(explorer.analysis.mask(selection), code == CODES)
    explorer.select(CODES == 1)
    explorer.save_html(tmp_path / "report.html", rows=3)
    assert type(explorer.to_frame()) is type(table)
    assert len(explorer.to_frame()) == 40


def test_spaces_around_a_number_set_nothing_apart():
    analysis = Analysis.from_predictions({"v": of("1.5", " 1.5", "2")}, Y, np.zeros(120))
    assert analysis.by_feature("v")["rows"].tolist() == [80, 40]


def test_a_range_stored_on_texts_that_were_read_as_numbers_still_selects_them():
    explorer = ErrorExplorer.from_predictions(TABLES["versions"], Y, np.zeros(120))
    explorer.selection = [{"column": "v", "ranges": [{"low": 3.1, "high": 3.1}]}]
    expected = explorer.analysis.rows()[CODES != 1]
    assert explorer.to_frame().equals(expected)
    assert eval(explorer.to_code(), {"pd": pd, "np": np, "df": explorer.analysis.rows()}).equals(
        expected
    )


EDITS = {
    "one cell": lambda cells: cells.__setitem__(777, cells[777] + 1),
    "two cells swapped": lambda cells: cells.__setitem__([5, 6], cells[[6, 5]]),
    "every sign": lambda cells: np.negative(cells, out=cells),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("library", [pd, pl, pa])
@pytest.mark.parametrize("is_large", [False, True])
def test_no_write_beneath_a_table_goes_unnoticed(monkeypatch, is_large, library, edit):
    if is_large:
        monkeypatch.setattr(tables, "_MOST_CELLS_COPIED", 100)
    cells = np.arange(1, 2_001)
    columns = {"v": cells, "w": np.zeros(2_000)}
    table = (
        pd.DataFrame(columns, copy=False)
        if library is pd
        else pl.DataFrame(columns)
        if library is pl
        else pa.table(columns)
    )
    explorer = ErrorExplorer.from_predictions(table, np.resize(Y, 2_000), np.zeros(2_000))
    EDITS[edit](cells)
    uses = [explorer.to_frame, explorer.analysis.segments, lambda: explorer.select("v > 5")]
    if is_large and (library is not pd or tables._COPIES_ON_WRITE):
        for use in uses:
            with pytest.raises(ValueError, match=r"overwritten in place \(v\)"):
                use()
        reply = Driver(explorer).post(
            {
                "id": "a",
                "body": {"type": "open", "slot": "panel", "key": "rows"},
                "continues": False,
            }
        )
        assert "overwritten in place" in reply["failure"]["message"]
    else:
        np.testing.assert_array_equal(explorer.to_frame()["v"], np.arange(1, 2_001))
