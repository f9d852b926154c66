import doctest
import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf

import errorexplorer
from errorexplorer import Analysis, ErrorExplorer, examples
from errorexplorer.record.inputs import Options
from tests.tables import mixed_case, small_regression
from tests.widget.driver import Driver

CLASSES = [getattr(errorexplorer, name) for name in errorexplorer.__all__ if name != "examples"]
MEMBERS = {
    f"{owner.__name__}.{name}": getattr(owner, name)
    for owner in CLASSES
    for name, member in vars(owner).items()
    if not name.startswith("_") and (inspect.isroutine(member) or isinstance(member, property))
} | {"houses": examples.houses, "churn": examples.churn}
DOCUMENTED = MEMBERS | {owner.__name__: owner for owner in CLASSES}
CONSTRUCTORS = [Analysis, Analysis.from_predictions, ErrorExplorer, ErrorExplorer.from_predictions]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_each_docstring_is_whole_and_its_example_runs(name):
    member = DOCUMENTED[name]
    words = inspect.getdoc(member)
    assert "Returns\n-------" in words or name not in MEMBERS
    if callable(member) and (name in MEMBERS or member in CONSTRUCTORS):
        listed = " ".join(line.partition(" : ")[0] for line in words.splitlines() if " : " in line)
        missing = set(inspect.signature(member).parameters) - {
            "self",
            *listed.replace(",", "").split(),
        }
        assert missing == (set(Options.__annotations__) if "from_predictions" in name else set())
    example = doctest.DocTestParser().get_doctest(words, {}, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert (failed, tried > 1) == (0, True)


@pytest.mark.parametrize("constructor", CONSTRUCTORS)
def test_each_constructor_names_every_option(constructor):
    parameters = inspect.signature(constructor).parameters
    assert list(parameters)[-len(Options.__annotations__) :] == list(Options.__annotations__)


def formula():
    X, y, _ = small_regression()
    return Analysis(smf.ols("y ~ age + shop", X.assign(y=y)).fit(), groups="hour")


def in_polars():
    X, y, predicted = small_regression()
    return Analysis.from_predictions(
        pl.from_pandas(X), y.to_numpy(), predicted, time=np.arange(400)
    )


@pytest.mark.parametrize(
    "make",
    [
        examples.houses,
        formula,
        in_polars,
        lambda: mixed_case(0)[0],
        lambda: examples.churn().with_column("odd", np.arange(3_000) % 2).with_threshold(0.3),
    ],
)
def test_an_analysis_pickles_whatever_it_has_worked_out(make):
    analysis = make()
    size = len(pickle.dumps(analysis))
    findings = analysis.findings()
    Driver(ErrorExplorer(analysis)).visit_everything()
    stored = pickle.dumps(analysis)
    assert len(stored) < 1.1 * size
    copy = pickle.loads(stored)
    assert copy.findings() == findings
    assert copy.rows().equals(analysis.rows())
    pd.testing.assert_frame_equal(copy.influence(), analysis.influence())


def test_an_explorer_shows_an_analysis_and_its_finished_work():
    analysis = examples.houses()
    curve = analysis.learning_curve()
    driver = Driver(explorer := ErrorExplorer(analysis))
    assert explorer.analysis is analysis
    driver.open("page", "model")
    assert driver.open("topic", "learning")["verdict"]["badge"] == curve.diagnosis
    with pytest.raises(TypeError, match="alone"):
        ErrorExplorer(analysis, loss="squared")


def test_an_analysis_draws_what_the_explorer_draws(tmp_path):
    analysis = examples.churn()
    explorer = ErrorExplorer(analysis)
    explorer.select("tenure < 20")
    assert analysis.figure_names == explorer.figure_names
    for name in analysis.figure_names:
        assert analysis.figure(name, "tenure < 20").to_json() == explorer.figure(name).to_json()
    analysis.save_html(tmp_path / "first.html", "tenure < 20")
    explorer.save_html(tmp_path / "second.html")
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


@pytest.mark.parametrize(
    "result",
    [
        lambda found: found.learning_curve().table,
        lambda found: found.headroom().features,
        Analysis.importance,
    ],
)
def test_editing_a_result_changes_no_later_one(result):
    analysis = examples.houses()
    first = result(analysis)
    before = first.copy()
    first.iloc[0] = first.iloc[-1]
    first.index = range(len(first))
    assert result(analysis).equals(before)
