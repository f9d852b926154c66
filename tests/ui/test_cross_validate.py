import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from errorexplorer import Analysis, ErrorExplorer
from tests.simulations.training_rows import fitted, table
from tests.widget.driver import Driver


def buttons(driver):
    return [action["label"] for action in driver.frame["header"]["actions"]]


def press(driver):
    driver.send("set", key="cross_validate", value=0)
    while driver.frame["job"]:
        driver.send("work", goes_on=True)


@pytest.mark.parametrize("classes", [0, 2])
def test_the_button_swaps_the_errors_and_keeps_the_rest(classes):
    X, y = table(600, classes, 0)
    model = fitted("forest", classes, X, y)
    options = {
        "sample_weight": np.exp(X["e"]),
        "extra": {"ward": np.arange(600) % 3},
        "loss": "log" if classes else "squared",
    }
    explorer = ErrorExplorer(model, X, y, **options)
    driver = Driver(explorer)
    explorer.add_column("is_high", X["a"] > 0)
    explorer.select([{"column": "is_high", "levels": [True]}])
    explorer.keep("high")
    explorer.threshold = 0.3 if classes else None
    explorer.select("a > 0.5 and residual > 0" if not classes else "a > 0.5")
    selection, before = explorer.selection, explorer.to_frame()
    assert buttons(driver) == ["Cross-validate"]

    press(driver)
    expected = Analysis(model, X, y, cv=5, **options).with_column("is_high", X["a"] > 0)
    expected = expected.with_threshold(explorer.threshold)
    pd.testing.assert_frame_equal(explorer.to_frame(), expected.rows().loc[before.index])
    assert (explorer.selection, list(explorer.kept)) == (selection, ["high"])
    assert buttons(driver) == ["Back to training errors"]

    press(driver)
    pd.testing.assert_frame_equal(explorer.to_frame(), before)
    explorer.clear()
    assert "training rows" in driver.frame["header"]["summary"]


def test_an_added_column_stays_whole_through_forward_folds():
    X, y = table(600, 0, 0)
    explorer = ErrorExplorer(fitted("forest", 0, X, y), X, y, time=np.arange(600))
    driver = Driver(explorer)
    explorer.add_column("ward", np.arange(600) % 3)
    before = explorer.to_frame()
    press(driver)
    assert explorer.to_frame()["ward"].tolist() == before["ward"].tolist()[100:]
    explorer.select([{"column": {"derived": "fold"}, "ranges": [{"low": 3}]}])
    press(driver)
    pd.testing.assert_frame_equal(explorer.to_frame(), before)


def test_stop_leaves_the_training_errors():
    X, y = table(600, 0, 0)
    explorer = ErrorExplorer(fitted("forest", 0, X, y), X, y)
    driver = Driver(explorer)
    driver.send("set", key="cross_validate", value=0)
    driver.send("work", goes_on=False)
    assert (driver.frame["job"], buttons(driver), explorer.analysis.in_sample) == (
        None,
        ["Cross-validate"],
        True,
    )


def test_no_button_where_the_errors_are_honest():
    X, y = table(600, 0, 0)
    assert not buttons(Driver(ErrorExplorer(LinearRegression().fit(X, y), X, y)))
    assert not buttons(Driver(ErrorExplorer(fitted("forest", 0, X, y), *table(300, 0, 1))))


def test_the_button_takes_a_fold_for_each_of_a_few_groups():
    X, y = table(600, 0, 0)
    explorer = ErrorExplorer(fitted("forest", 0, X, y), X, y, groups=np.arange(600) % 3)
    press(Driver(explorer))
    assert explorer.to_frame()["fold"].nunique() == 3
