import itertools

import numpy as np
import pandas as pd
import pytest

from errorexplorer import Analysis, ErrorExplorer
from errorexplorer.engine.segments.beam import Beam
from errorexplorer.engine.segments.interactions import Pairs
from errorexplorer.engine.segments.scores import Scores
from errorexplorer.engine.segments.space import SPANS, Space, facet_of
from errorexplorer.engine.segments.targets import excess_targets
from tests.cases import failures
from tests.engine.plain_faults import ROWS, shops
from tests.widget.driver import Driver


@pytest.mark.parametrize("seed", range(8))
def test_the_beam_finds_the_best_of_all_rules_on_a_small_table(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(0, 4, (600, 3))).assign(kind=rng.choice(list("abcd"), 600))
    inside = [table[0] > 1, table["kind"].isin(["a", "c"]), table[2].between(1, 2)]
    y = rng.normal(size=600) * (1 + 3 * np.all(inside[: 1 + seed % 3], axis=0))
    record, at = Analysis.from_predictions(table, y, np.zeros(600))._record, np.arange(600)
    space = Space([facet_of(column, at) for column in record.data.features], at, 4)
    scores = Scores(excess_targets(record.errors, at)[0], record, at, np.ones(600, dtype=bool))
    beam = Beam(space, scores, 600, np.ones(4))
    sets = [each for size in (1, 2, 3) for each in itertools.combinations(range(4), size)]
    conditions = [
        [
            (place, slots)
            for slots in (SPANS if facet.is_numeric else sets)
            if np.isfinite(facet.cost(slots))
        ]
        for place, facet in enumerate(space.facets)
    ]
    every_rule = [
        rule
        for chosen in sets
        for rule in itertools.product(*(conditions[each] for each in chosen))
    ]
    found = beam.search(Pairs(space, 600).seeds(scores))[0][1]
    assert beam.score(found) == pytest.approx(max(map(beam.score, every_rule)))


def test_a_rule_names_the_known_levels_of_a_one_hot_feature_where_they_are_few():
    table, y, rng = shops(0)
    plan = pd.Series(rng.choice(["monthly", "one year", "two years"], ROWS))
    encoded = pd.get_dummies(table.assign(plan=plan), columns=["plan"], drop_first=True)
    y = y + 3 * rng.normal(size=ROWS) * (plan == "monthly")
    assert failures(Analysis.from_predictions(encoded, y, table["x"])) == [
        "plan not in {one year, two years}"
    ]


@pytest.mark.parametrize("weak", ["A", "E"])
@pytest.mark.parametrize("dtype", [bool, float])
def test_one_hot_columns_are_one_feature(weak, dtype):
    table, y, rng = shops(0)
    encoded = pd.get_dummies(table, columns=["region"], drop_first=True, dtype=dtype)
    y = y + 3 * rng.normal(size=ROWS) * (table["region"] == weak)
    explorer = ErrorExplorer.from_predictions(encoded, y, table["x"], train=(encoded, y))
    assert failures(explorer.analysis) == [
        "region = none of these" if weak == "A" else "region = E"
    ]
    explorer.selection = explorer.analysis.segments()["selection"][0]
    rows = explorer.analysis.rows()
    assert explorer.to_frame().equals(rows[table["region"] == weak])
    assert eval(explorer.to_code(), {"pd": pd, "np": np, "df": rows}).equals(explorer.to_frame())
    assert (
        explorer.analysis.against_training(explorer.selection).train_share
        == (table["region"] == weak).mean()
    )
    assert len(Driver(explorer).visit_everything()) > 10


def test_an_edit_beneath_a_one_hot_feature_is_noticed():
    cells = np.zeros((1_000_000, 11))
    cells[::3, 0] = cells[1::3, 1] = 1
    table = pd.DataFrame(cells, columns=["plan_a", "plan_b", *"cdefghijk"], copy=False)
    y = np.random.default_rng(0).normal(size=len(table))
    analysis = Analysis.from_predictions(table, y, np.zeros(len(y)))
    cells[:, 0] = 0
    try:
        rows = analysis.by_feature("plan").set_index("bin").loc["a", "rows"]
    except ValueError as error:
        rows = str(error)
    # pandas 2 copies the table, so there the edit does not reach the analysis.
    assert rows == 333_334 or "overwritten in place (plan_a)" in str(rows)


def test_of_equal_rules_the_plainest():
    table, y, rng = shops(0)
    internet = rng.choice(["DSL", "Fibre, fast", "No"], ROWS, p=[0.2, 0.2, 0.6])
    security = np.where(internet == "No", "No internet service", rng.choice(["No", "Yes"], ROWS))
    table = table.assign(security=security, internet=internet)
    analysis = Analysis.from_predictions(
        table, y + 3 * rng.normal(size=ROWS) * (internet != "No"), table["x"]
    )
    assert failures(analysis) == ["internet ≠ No"]
    assert (
        analysis._selection([{"column": "internet", "levels": ["DSL", "Fibre, fast"]}]).text
        == "internet in {DSL, “Fibre, fast”}"
    )
