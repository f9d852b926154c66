"""Each fast path against the plain one."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from errorexplorer import Analysis, ErrorExplorer
from errorexplorer._utils import parallel
from errorexplorer._utils.ordering import stable_order
from errorexplorer.engine.aggregate import sums
from errorexplorer.engine.metrics import auc
from errorexplorer.engine.stats.design_effect import cells_of
from tests.widget.driver import Driver


@pytest.fixture
def as_if_large(monkeypatch):
    """Blocks, threads and adjusted sums, on a table small enough for a test."""
    monkeypatch.setattr(sums, "FEWEST_TO_ADJUST", 1)
    monkeypatch.setattr(parallel, "ROWS_A_BLOCK", 700)
    monkeypatch.setattr(parallel, "_THREADS", 3)
    monkeypatch.setattr(parallel, "_FEWEST_ROWS_AN_ITEM", 1)
    monkeypatch.setattr(parallel, "_FEWEST_ROWS_IN_ALL", 1)
    return monkeypatch


def case(name, rows=6_000):
    rng = np.random.default_rng(5)
    X = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.choice(list("pqrs"), rows)})
    X["c"] = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(9, size=rows))
    predicted = rng.random(rows)
    y = predicted + rng.normal(size=rows) * (0.1 + 0.2 * (X["b"] == "q"))
    options = {
        "weights": {"sample_weight": rng.lognormal(size=rows)},
        "groups": {"groups": rng.integers(900, size=rows)},
    }.get(name, {})
    if name == "outliers":
        y[::500] = 1e15
    if name == "classes":
        return (X, y > 0.5), {"y_proba": predicted}
    return (X, y, predicted), options


@pytest.mark.parametrize("name", ["plain", "weights", "groups", "outliers", "classes"])
def test_a_drag_paints_what_the_same_selection_paints_afresh(name, as_if_large):
    arguments, options = case(name)
    dragged, plain = (Driver(ErrorExplorer.from_predictions(*arguments, **options)) for _ in "ab")
    adjusted, adjust = [], sums._adjusted
    as_if_large.setattr(sums, "_adjusted", lambda *a: adjusted.append(adjust(*a)) or adjusted[-1])
    rng, (foot, top) = np.random.default_rng(0), dragged.backdrop()["y"]
    for step in range(30):
        if step == 20:
            dragged.bars("b", 0, 2, mode="drag")
        # Every third box leaves the outliers out, and their size must not linger in the sums.
        up = [foot, 0.6 if step % 3 == 2 else top]
        frame = dragged.send(
            "brush", view="scatter", x=rng.normal([0.15, 0.9], 0.03).tolist(), y=up
        )
        plain.explorer.selection = dragged.explorer.selection
        for part in ("selected_rows", "header", "deciles", "plots", "grids", "listings"):
            assert frame[part] == plain.frame[part]
    assert sum(map(bool, adjusted)) > 30


@pytest.mark.parametrize("name", ["plain", "weights", "groups", "classes"])
def test_blocks_and_threads_change_no_figure(name, request):
    def figures():
        arguments, options = case(name)
        analysis = Analysis.from_predictions(*arguments, **options)
        tables = analysis.by_feature("c", "a > 0"), analysis.drivers(), analysis.segments()
        return [analysis.metrics("a > 0").to_frame(), analysis.influence(), *tables]

    plain = figures()
    request.getfixturevalue("as_if_large")
    for expected, found in zip(plain, figures(), strict=True):
        pd.testing.assert_frame_equal(found, expected, rtol=1e-9)


def test_a_large_mean_leaves_a_small_spread_its_digits():
    rng = np.random.default_rng(0)
    actual = 1e9 + rng.normal(size=500)
    analysis = Analysis.from_predictions({"x": rng.integers(2, size=500)}, actual, np.zeros(500))
    table, by_x = analysis.by_feature("x"), analysis.rows().groupby("x")["loss"]
    np.testing.assert_allclose((table.loss_high - table.loss) / by_x.sem(), 1.97, atol=0.01)
    assert analysis.metrics()["r2"] == pytest.approx(1 - (actual**2).mean() / actual.var())


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(12))
def test_ranks_give_the_auc_whatever_the_ties(seed, classes, is_weighted, as_if_large):
    as_if_large.setattr(auc, "ROWS_A_BLOCK", (3, 17, 1_000)[seed % 3])
    rng = np.random.default_rng(seed)
    chance = rng.random(90).round((0, 1, 2, 9)[seed % 4]) * rng.choice([1, -0.0], 90, p=[0.9, 0.1])
    chances = np.column_stack([1 - chance, *[chance / (classes - 1)] * (classes - 1)])
    y, chosen = rng.integers(classes, size=90), rng.random(90) < 0.6
    weights = rng.lognormal(size=90) if is_weighted else np.ones(90)
    analysis = Analysis.from_predictions(
        {"x": chance}, y, y_proba=chances, sample_weight=weights if is_weighted else None
    )
    for at in (np.ones(90, dtype=bool), chosen):
        areas = [
            roc_auc_score(y[at] == code, chances[at, code], sample_weight=weights[at])
            for code in ([1] if classes == 2 else range(classes))
        ]
        assert analysis.metrics(None if at.all() else at)["auc"] == pytest.approx(
            np.mean(areas), abs=1e-12
        )


@pytest.mark.parametrize("scale", [1, 10**9, 2**56, 2**56 + 1])
@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.float64])
def test_stable_order(scale, dtype):
    keys = (np.random.default_rng(0).integers(-120, 120, 999) * scale).astype(dtype)
    np.testing.assert_array_equal(stable_order(keys), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("count", [10, 400, 100_000])
def test_cells_are_the_same_however_they_are_numbered(count):
    rng = np.random.default_rng(0)
    units, bins = rng.integers(count, size=1_000), rng.integers(7, size=1_000)
    cells, bin_of = cells_of(units, bins, 7)
    np.testing.assert_array_equal(pd.factorize(cells)[0], pd.factorize(units * 7 + bins)[0])
    np.testing.assert_array_equal(bin_of[cells], bins)


def test_very_many_levels_still_sort():
    ids = [f"id {n:05}" for n in np.random.default_rng(0).permutation(25_000)]
    driver = Driver(ErrorExplorer.from_predictions({"id": ids}, np.arange(25_000), [0.5] * 25_000))
    driver.open("panel", "rows")
    frame = driver.send("arrange_rows", sort="feature 0", page=None, column_page=None)
    assert [row["cells"][-1] for row in frame["rows"]["rows"]] == sorted(ids)[:10]
