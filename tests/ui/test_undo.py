import numpy as np

from tests.widget.driver import Driver
from tests.widget.examples import explorer_of


def test_undo_steps_back_through_gestures_and_python_alike():
    explorer = explorer_of("binary", 300)
    driver, seen = Driver(explorer), []
    explorer.select("a > 0")
    queried = explorer.selection
    for step in range(3):
        driver.send("brush", continues=step > 0, view="scatter", x=[0.2, 0.5 + step / 10], y=[0, 1])
    brushed = explorer.selection
    explorer.threshold = 0.4
    driver.open("panel", "rows")
    explorer.selection = []
    explorer.observe(lambda change: seen.append(change["new"]), "selection")
    for _ in range(4):
        explorer.undo()
    assert seen == [brushed, queried, []]
    assert not driver.frame["can_undo"]
    assert driver.send("undo", again=True)["can_redo"]
    assert explorer.selection == queried
    explorer.clear()
    assert not driver.frame["can_redo"]


def test_undo_passes_over_a_step_on_a_column_that_has_changed_kind():
    explorer = explorer_of("regression", 100)
    explorer.select("a > 0")
    first = explorer.selection
    explorer.add_column("z", np.arange(100))
    explorer.select([{"column": "z", "ranges": [{"low": 50}]}])
    explorer.clear()
    explorer.add_column("z", ["p", "q"] * 50)
    explorer.undo()
    assert explorer.selection == first


def test_undo_brings_back_a_lassos_outline_on_its_own_axes_only():
    driver = Driver(explorer_of("binary", 300))
    first, second = ([(0.1, -0.4), (right, -0.4), (right, 1.4)] for right in (0.6, 0.9))
    for points in (first, second):
        driver.send("lasso", view="scatter", points=points)
    assert driver.send("undo", again=False)["plots"]["scatter"]["outline"] == [
        list(point) for point in first
    ]
    assert driver.encode("x", "a")["plots"]["scatter"]["outline"] is None
