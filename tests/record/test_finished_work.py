import numpy as np
from sklearn.linear_model import LogisticRegression

from errorexplorer import ErrorExplorer
from errorexplorer.engine.segments.search import Search
from tests.tables import small_classification
from tests.widget.driver import Driver

X, Y, _ = small_classification()
X = X[["age", "size"]]


def has_result(driver, topic):
    driver.open("page", "model")
    return bool(driver.open("topic", topic)["cards"])


def explorer():
    return ErrorExplorer(LogisticRegression().fit(X, Y), X, Y)


def test_it_outlasts_a_new_column_and_a_threshold():
    driver = Driver(shown := explorer())
    analysis = shown.analysis
    analysis.headroom(), analysis.learning_curve(), analysis.importance()
    shown.add_column("odd", np.arange(len(X)) % 2)
    assert all(has_result(driver, topic) for topic in ("headroom", "learning", "importance"))
    shown.threshold = 0.3
    assert all(has_result(driver, topic) for topic in ("headroom", "learning"))
    shown.threshold = None
    assert has_result(driver, "importance")


def test_a_column_that_gives_the_time_changes_the_folds():
    driver = Driver(shown := explorer())
    shown.analysis.headroom()
    shown.add_column("day", np.arange(len(X)).astype("datetime64[D]"))
    assert not has_result(driver, "headroom")


def test_it_comes_back_with_the_same_rows(monkeypatch):
    driver = Driver(shown := explorer())
    shown.analysis.importance((X["age"] > 40).to_numpy())
    before = shown.analysis.segments("age > 40")
    shown.select("age > 50")
    assert not has_result(driver, "importance")
    shown.select("age > 40")
    assert has_result(driver, "importance")
    monkeypatch.delattr(Search, "run")
    assert shown.analysis.segments("age > 40").equals(before)
