import json
import operator

import numpy as np
import pandas as pd
import pytest

from errorexplorer import Analysis, ErrorExplorer
from errorexplorer.selection.polygon import inside, inside_exactly
from tests.tables import HOSTILE, mixed_case, small_regression

DERIVED = ("predicted", "actual", "residual", "loss")


def evaluate(explorer):
    names = {"pd": pd, "np": np, "df": explorer.analysis.rows()}
    return eval(explorer.to_code(), {"__builtins__": {"__import__": __import__}}, names)


def explorer_of(analysis):
    rows = analysis.rows()
    return ErrorExplorer.from_predictions(rows.iloc[:, :-4], rows["actual"], rows["predicted"])


def random_clause(rng, plain, name):
    """A stored clause, and its rows by plain pandas."""
    cells = plain[name]
    present = cells.dropna()
    clause = {"column": {"derived": name} if name in DERIVED else name}
    if cells.dtype.kind in "fiM":
        present = present[~present.isin([np.inf, -np.inf])] if cells.dtype.kind == "f" else present
        clause["ranges"], expected = [], pd.Series(False, cells.index)
        for _ in range(rng.integers(1, 3)):
            low, high = sorted(present.sample(2, random_state=rng).tolist())
            if cells.dtype.kind == "i" and rng.random() < 0.5:
                low, high = low - 0.5, high + 0.5
            closed = str(rng.choice(["left", "right", "both", "neither"]))
            above = (operator.ge if closed in ("left", "both") else operator.gt)(cells, low)
            below = (operator.le if closed in ("right", "both") else operator.lt)(cells, high)
            if cells.dtype.kind == "M":
                low, high = low.isoformat(), high.isoformat()
            shapes = [(low, high, above & below), (None, high, below), (low, None, above)]
            low, high, matched = shapes[rng.integers(3)]
            clause["ranges"].append({"low": low, "high": high, "closed": closed})
            expected |= matched
    else:
        clause["levels"] = present.sample(rng.integers(1, 15), random_state=rng).unique().tolist()
        expected = cells.isin(clause["levels"])
    if rng.random() < 0.3:
        clause["missing"] = True
        expected |= cells.isna()
    if rng.random() < 0.4:
        clause["negate"] = True
        expected = ~expected
    return clause, expected.to_numpy()


@pytest.mark.parametrize("seed", range(4))
def test_masks_and_code_agree_with_pandas(seed):
    analysis, plain = mixed_case(seed)
    explorer, rng = explorer_of(analysis), np.random.default_rng(seed)
    groups = [[name] for name in plain] + [rng.choice(plain.columns, 3) for _ in range(10)]
    for names in groups:
        clauses, masks = zip(*(random_clause(rng, plain, str(name)) for name in names), strict=True)
        selection, expected = json.loads(json.dumps(clauses)), np.all(masks, axis=0)
        np.testing.assert_array_equal(analysis.mask(selection), expected, str(selection))
        explorer.selection = selection
        assert explorer.selection == selection
        assert explorer.to_frame()["actual"].tolist() == plain["actual"][expected].tolist()
        assert evaluate(explorer)["actual"].tolist() == plain["actual"][expected].tolist(), (
            selection
        )


def winding_parity(x, y, vertices):
    """An independent test: the angles that the edges subtend add up to whole turns."""
    angles = np.angle((vertices[:, 0] + 1j * vertices[:, 1])[:, None] - (x + 1j * y))
    turns = (np.diff(angles, axis=0, append=angles[:1]) + np.pi) % (2 * np.pi) - np.pi
    return np.round(turns.sum(axis=0) / (2 * np.pi)) % 2 == 1


@pytest.mark.parametrize("seed", range(5))
def test_polygons(seed):
    analysis, plain = mixed_case(seed)
    vertices = np.random.default_rng(seed).normal([1, 0], [2, 2], (9, 2))
    clause = {"x": "Float64", "y": {"derived": "residual"}, "polygon": vertices.tolist()}
    expected = winding_parity(plain["gaps"].to_numpy(), plain["residual"].to_numpy(), vertices)
    explorer = explorer_of(analysis)
    for negate in (False, True):
        explorer.selection = [{**clause, "negate": negate}]
        np.testing.assert_array_equal(analysis.mask(explorer.selection), expected ^ negate)
        assert evaluate(explorer)["actual"].tolist() == plain["actual"][expected ^ negate].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_the_polygon_grid_equals_the_plain_test(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(2, 60_000)).round(1 + seed)
    x[:3], y[3:6] = [np.nan, np.inf, -np.inf], [np.nan, np.inf, -np.inf]
    vertices = rng.normal(size=(40, 2)).round(1)
    np.testing.assert_array_equal(inside(x, y, vertices), inside_exactly(x, y, vertices))


@pytest.mark.parametrize(
    "labels",
    [[0, 1], [("a", 1), ("a", 2)], ["same", "same"], ["residual", "residual_"], [1, "1"], HOSTILE],
)
def test_any_column_names_work_in_code(labels):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(60, len(labels))))
    X.columns = pd.MultiIndex.from_tuples(labels) if type(labels[0]) is tuple else labels
    explorer = ErrorExplorer.from_predictions(X, rng.normal(size=60), np.zeros(60))
    for at, label in enumerate(labels):
        occurrence = [str(each) for each in labels[:at]].count(str(label))
        column = {"name": str(label), "occurrence": occurrence}
        explorer.selection = [
            {"column": column, "ranges": [{"low": 0}]},
            {"column": {"derived": "absolute_error"}, "ranges": [{"high": 1}]},
        ]
        expected = (X.iloc[:, at] >= 0) & (explorer.analysis.rows().iloc[:, -1] <= 1)
        assert explorer.to_frame().index.tolist() == X.index[expected].tolist()
        pd.testing.assert_frame_equal(evaluate(explorer), explorer.to_frame())


def test_whole_numbers_past_float_precision_stay_apart():
    big = 2**62 + np.arange(40)
    for dtype in ("int64", "uint64", "Int64"):
        X = pd.DataFrame({"id": pd.array(big, dtype=dtype)})
        explorer = ErrorExplorer.from_predictions(X, np.arange(40), np.zeros(40))
        explorer.selection = [{"column": "id", "levels": [2**62 + 7]}]
        assert explorer.to_frame().index.tolist() == evaluate(explorer).index.tolist() == [7]
        assert explorer.analysis.by_feature("id")["rows"].tolist() == [5] * 8


@pytest.mark.parametrize("rows", [50, 5_000])
def test_masks_survive_json_and_rows_left_out(rows):
    X, y, predicted = small_regression(rows)
    y.iloc[::7] = np.nan
    explorer = ErrorExplorer.from_predictions(X, y, predicted)
    wanted = (X["size"] > 0.4).to_numpy()
    for mask in (wanted, wanted[y.notna()], wanted.tolist(), X["size"] > 0.4):
        explorer.select(mask)
        stored = json.loads(json.dumps(explorer.selection))
        np.testing.assert_array_equal(explorer.analysis.mask(stored), wanted & y.notna())
        pd.testing.assert_frame_equal(evaluate(explorer), explorer.to_frame())


def test_row_sets_follow_the_rows_not_the_model():
    X, y, predicted = small_regression()
    explorer = ErrorExplorer.from_predictions(X, y, predicted)
    explorer.select("residual > 2")
    stored, expected = explorer.selection, (y - predicted > 2).to_numpy()
    np.testing.assert_array_equal(Analysis.from_predictions(X, y, y).mask(stored), expected)
    for other_X, other_y in ((X[::-1], y[::-1]), (X.assign(age=0), y), (X[:-1], y[:-1])):
        with pytest.raises(ValueError, match="another table"):
            Analysis.from_predictions(other_X, other_y, other_y).mask(stored)


def test_a_stored_selection_keeps_opening():
    X = pd.DataFrame({"n": [1, 2, 3, 4, 5], "s": ["a", "b", None, "a", "b"]})
    analysis = Analysis.from_predictions(X, [1, 2, 3, 4, 5], [1, 1, 1, 1, 1])
    stored = """[
        {"column": "n", "ranges": [{"low": 1, "high": null, "closed": "right"}], "view": "deciles"},
        {"column": {"name": "s", "occurrence": 0}, "levels": ["b"], "missing": true},
        {"x": "n", "y": {"derived": "residual"}, "polygon": [[0, -1], [9, -1], [9, 20]]},
        {"rows": [1], "negate": true, "fingerprint": "ea56d346be73bbb3"},
        {"bitmap": "8A==", "fingerprint": "ea56d346be73bbb3", "label": "a mask", "outcome": false}
    ]"""
    assert analysis.mask(json.loads(stored)).tolist() == [False, False, True, False, False]


def test_queries_see_the_callers_variables_and_run_once():
    X, y, predicted = small_regression()
    explorer = ErrorExplorer.from_predictions(X, y, predicted)
    limit = 0.5
    explorer.select("size > @limit and shop in ['A', 'B']")
    expected = X[(X["size"] > limit) & X["shop"].isin(["A", "B"])]
    assert explorer.to_frame().index.equals(expected.index)
    assert "@limit" not in explorer.to_code()


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("age + 1", "True or False"),
        ("age = 1", "True or False"),
        ("agee > 1", "agee"),
        ([0, 1, 2], "True or False"),
        ([True, False], "2 values, but X has 400"),
        ([{"column": "agee", "missing": True}], "Did you mean 'age'"),
        ([{"column": "residual", "missing": True}], "derived"),
        ([{"column": "age"}], "needs 'ranges'"),
        ([{"column": "age", "range": []}], "unknown key 'range'"),
        ([{"column": "age", "ranges": [{"low": "a"}]}], "holds numbers"),
        ([{"column": "age", "ranges": [{"low": 2, "high": 1}]}], "above its high end"),
        ([{"column": "age", "ranges": [{"low": float("nan")}]}], "finite number"),
        ([{"column": "shop", "ranges": [{"low": 1}]}], "holds levels"),
        ([{"column": "shop", "levels": [1]}], "not like 1"),
        ([{"x": "shop", "y": "age", "polygon": [[0, 0], [1, 1], [1, 0]]}], "columns of numbers"),
    ],
)
def test_a_bad_selection_is_named_and_changes_nothing(what, message):
    explorer = ErrorExplorer.from_predictions(*small_regression())
    before = explorer.selection = [{"column": "shop", "levels": ["A"]}]
    with pytest.raises((ValueError, TypeError), match=message):
        explorer.select(what)
    assert explorer.selection == before
    assert set(explorer.to_frame()["shop"]) == {"A"}
