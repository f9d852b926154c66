import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from errorexplorer import ErrorExplorer
from tests.tables import small_classification, small_regression
from tests.widget.driver import Driver


def classifier(classes, rows=300, probabilities=True, **options):
    X, y, chances = small_classification(classes, rows)
    predicted = np.array(classes)[chances.argmax(axis=1)]
    return ErrorExplorer.from_predictions(
        X, y, predicted, y_proba=chances if probabilities else None, classes=classes, **options
    )


def formula(kind, words, rows=300, **options):
    X, y, _ = small_regression(rows)
    return ErrorExplorer(
        kind(words, X.assign(y=y, n=y.round(), late=y > X["age"]), **options).fit()
    )


EXPLORERS = {
    "ols": lambda: formula(smf.ols, "y ~ age + shop"),
    "ols on many rows": lambda: formula(smf.ols, "y ~ age + shop", 9_000),
    "ols on four rows": lambda: formula(smf.ols, "y ~ age + size", 4),
    "intercept alone": lambda: formula(smf.ols, "y ~ 1"),
    "poisson": lambda: formula(smf.glm, "n ~ age", family=sm.families.Poisson()),
    "gamma": lambda: formula(smf.glm, "y ~ age", family=sm.families.Gamma(sm.families.links.Log())),
    "binomial": lambda: formula(smf.glm, "late ~ shop + age", family=sm.families.Binomial()),
    "one row": lambda: ErrorExplorer.from_predictions(*small_regression(1)),
    "binary": lambda: classifier(["no", "yes"], 9_000, sample_weight="size", groups="hour"),
    "binary on two rows": lambda: classifier(["no", "yes"], 2),
    "binary labels": lambda: classifier([False, True], probabilities=False),
    "log loss": lambda: classifier([0, 1], loss="log"),
    "three classes": lambda: classifier(list("abc"), loss="brier"),
    "forty classes": lambda: classifier(list(range(40))),
    "class labels": lambda: classifier(list("abc"), probabilities=False),
}


@pytest.mark.parametrize("name", EXPLORERS)
def test_every_view_paints_under_every_kind_of_selection(name):
    driver = Driver(EXPLORERS[name]())
    kind = driver.explorer.analysis._record.errors.loss_kind
    for query in ("age > 0", "age > 50", "loss > 0.2", "age < 0"):
        driver.explorer.select(query)
        rows = driver.explorer.to_frame()
        weights = rows["size"] if name == "binary" else None
        loss = np.average(rows["loss"], weights=weights) if len(rows) else np.nan
        for frame in driver.visit_everything():
            assert frame["selected_rows"] == len(rows)
            assert frame["header"]["metrics"][0]["selected"] == kind.describe(loss)
            check_each_card(frame, rows)


def check_each_card(frame, rows):
    """Each has something to show, and what it counts adds up to the selection."""
    assert frame["cards"] or frame["placeholder"]
    for card in [*frame["cards"], frame["panel"]]:
        if card["kind"] == "listing":
            table = frame["listings"][card["view"]]
            assert table["lines"] or table["message"] or card["view"] in ("flags", "bands")
            assert {len(line["cells"]) for line in table["lines"]} <= {len(table["headings"]) or 1}
        elif card["kind"] == "deciles":
            for chart in frame["deciles"]["charts"]:
                counts = [dict(bar["details"])["Rows"] for bar in chart["chart"]["bars"]]
                assert sum(int(count.replace(",", "")) for count in counts) == len(rows)
        elif card["kind"] == "rows":
            shown = {row["cells"][0] for row in frame["rows"]["rows"]}
            assert len(shown) == min(len(rows), 10)
            assert shown <= set(rows.index.astype(str))
        elif card["view"] == "confusion":
            cells = frame["grids"]["confusion"]["cells"]
            total = sum(cell["value"] for line in cells for cell in line)
            assert total == len(rows) or frame["grids"]["confusion"]["caption"]
        elif card["kind"] == "plot":
            assert frame["plots"][card["view"]]["description"]


@pytest.mark.parametrize("name", ["ols", "ols on many rows", "binomial", "three classes"])
def test_two_brushes_part_the_rows_of_every_plot(name):
    driver = Driver(EXPLORERS[name]())
    rows = driver.frame["selected_rows"]
    for topic in driver.open("page", "diagnostics")["topics"]:
        for view in driver.open("topic", topic["key"])["plots"]:
            backdrop, counts = driver.backdrop(view), []
            if backdrop["selects"] != "nothing":
                left, right = backdrop["x"]
                for span in (
                    [left, 0.618 * left + 0.382 * right],
                    [0.618 * left + 0.382 * right, right],
                ):
                    frame = driver.send("brush", view=view, x=span, y=backdrop["y"])
                    counts.append(frame["selected_rows"])
                    assert frame["plots"][view]["outline"]
                # Both edges move to the same round number, and a row may lie on it.
                assert rows <= sum(counts) <= rows + 1, view
                driver.send("clear")


@pytest.mark.parametrize("name", ["ols", "binomial", "log loss", "class labels"])
def test_the_model_tab_runs_on_a_click_and_joins_the_findings(name):
    driver = Driver(explorer := EXPLORERS[name]())
    explorer.compare(
        explorer.to_frame()["actual"].to_numpy(), name="Oracle"
    ) if name != "log loss" else explorer.compare(y_proba=np.full(300, 0.5), name="Oracle")
    for topic in driver.frame["topics"]:
        if driver.open("topic", topic["key"])["controls"]:
            driver.send("set", key="start", value=0)
            while driver.frame["job"]:
                driver.send("work", goes_on=True)
            assert driver.frame["cards"]
    findings = driver.open("panel", "findings")["listings"]["findings"]["lines"]
    assert findings[0]["key"].startswith("Oracle is")
    for query in ("age > 50", "loss > 0.2", "age < 0"):
        explorer.select(query)
        driver.visit_everything()


def test_training_loss_is_marked_on_the_bars():
    (X, y, _), (X_train, y_train, _) = small_regression(), small_regression(seed=1)
    driver = Driver(ErrorExplorer(lambda table: table["age"], X, y, train=(X_train, y_train)))
    driver.open("page", "model")
    driver.open("topic", "training")
    marked = [dict(bar["details"])["Training"] for bar in driver.chart("shop")["chart"]["bars"]]
    assert marked == [
        f"{each:.2f}" for each in (y_train - X_train["age"]).abs().groupby(X_train["shop"]).mean()
    ]
    driver.bars("shop", 2)
    assert driver.frame["verdict"]["badge"] == "hard everywhere"


def test_a_calibration_bin_selects():
    driver = Driver(EXPLORERS["log loss"]())
    line = driver.explorer.analysis.calibration().iloc[4]
    driver.open("page", "diagnostics")
    driver.send(
        "tap", view="calibration", at=[line["predicted"], line["observed"]], reach=[0.01, 0.01]
    )
    assert driver.explorer.to_frame().equals(driver.explorer.analysis.rows(line["selection"]))


def test_rows_start_with_the_most_confident_mistakes():
    driver = Driver(classifier(["no", "yes"]))
    driver.explorer.threshold = 0.8
    rows = driver.explorer.to_frame().query("loss == 1")
    worst = (
        (rows["probability"] - (rows["actual"] == "yes"))
        .abs()
        .sort_values(ascending=False, kind="stable")
    )
    assert [row["cells"][0] for row in driver.open("panel", "rows")["rows"]["rows"]] == worst.index[
        :10
    ].astype(str).tolist()


def test_only_the_bias_of_least_squares_is_rounded_to_zero():
    X, y, _ = small_regression(300)
    table = X.assign(y=1e6 * y)
    fit = smf.ols("y ~ age", table).fit()
    explorer = ErrorExplorer(fit, loss="squared")
    driver = Driver(explorer)

    def shown(view):
        lines = driver.frame["listings"][view]["lines"]
        return {line["key"]: [cell["text"] for cell in line["cells"][1:]] for line in lines}

    explorer.select(np.arange(300) < 10)
    driver.open("page", "diagnostics")
    driver.open("topic", "influence")
    driver.send("set", key="refit", value=0)
    expected = smf.ols("y ~ age", table.iloc[10:]).fit().rsquared
    assert float(shown("refit")["r2"][1]) == pytest.approx(expected, rel=1e-3)
    assert shown("refit")["bias"][1] == "0"

    explorer.clear()
    explorer.compare(smf.ols("y ~ age + shop", table).fit())
    assert shown("paired")["bias"] == ["0", "0", "0"]
