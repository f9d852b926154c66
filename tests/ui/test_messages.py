"""Whatever arrives, it is either applied or refused with a reason, and never half applied."""

import random
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import pytest

from errorexplorer import ErrorExplorer
from errorexplorer.selection.stored import StoredClause
from errorexplorer.ui.protocol.requests import Request
from tests.tables import HOSTILE, small_classification, small_regression
from tests.widget.driver import Driver

WORDS = [
    *(
        "scatter",
        "qq",
        "histogram",
        "leverage",
        "calibration",
        "roc",
        "cost",
        "heatmap",
        "confusion",
    ),
    *("segments", "rows", "drivers", "contrast", "bands", "explore", "diagnostics", "threshold"),
    *("tolerance", "influence", "loss", "age", "shop", "residual", "A", "2024-01-01", ""),
]
NUMBERS = [0, 1, 2, 7, 9, -1, 0.3, 0.5, 40, 55.5, 1e-300, 1e300, -1e308, 10**30]
JUNK = [None, True, float("nan"), float("inf"), 10**400, [], {}, [[]], "__import__('os')", *HOSTILE]


def invent(shape, rng):
    if rng.random() < 0.02:
        return rng.choice(JUNK)
    origin, parts = get_origin(shape), get_args(shape)
    if is_typeddict(shape):
        return {
            key: invent(field, rng)
            for key, field in get_type_hints(shape).items()
            if rng.random() < (0.99 if key in shape.__required_keys__ else 0.5)
        }
    if origin in (Union, UnionType):
        return invent(rng.choice(parts), rng)
    if origin in (list, tuple):
        return [invent(part, rng) for part in parts * (rng.randrange(5) if origin is list else 1)]
    choices = {
        str: WORDS,
        int: [0, 1, 2, 7, 9, -1, 10**30],
        float: NUMBERS,
        bool: [True, False],
        NoneType: [None],
    }
    return rng.choice(parts if origin is Literal else choices[shape])


def explorer_of(seed):
    if seed % 2:
        X, y, chances = small_classification(rows=150)
        return ErrorExplorer.from_predictions(X, y, y_proba=chances)
    return ErrorExplorer.from_predictions(*small_regression(150))


@pytest.mark.parametrize("seed", range(4))
def test_random_messages(seed):
    driver, rng, applied = Driver(explorer_of(seed)), random.Random(seed), 0
    for _ in range(1_200):
        message, before = invent(Request, rng), driver.explorer.selection
        reply = driver.post(message)
        if reply and reply["failure"]:
            assert reply["failure"]["message"].startswith(("ValueError", "SchemaError")), (
                message,
                reply["failure"]["traceback"],
            )
            assert driver.explorer.selection == before
        else:
            applied += 1
        assert (
            driver.frame["selected_rows"]
            == driver.explorer.analysis.mask(driver.explorer.selection).sum()
        )
    assert applied > 200


@pytest.mark.parametrize("seed", range(2))
def test_random_selections(seed):
    explorer, rng, applied = explorer_of(seed), random.Random(seed), 0
    driver = Driver(explorer)
    for _ in range(4_000):
        before, selection = explorer.selection, [invent(StoredClause, rng)]
        try:
            explorer.selection = selection
        except ValueError:
            assert explorer.selection == before
        else:
            applied += 1
            driver.send("complete")
            assert len(explorer.to_frame()) == driver.frame["selected_rows"]
    assert applied > 10
