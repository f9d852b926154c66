import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from errorexplorer import Analysis
from tests.tables import mixed_columns, small_regression

X, Y, PREDICTED = small_regression()
NUMBERS = X[["age", "size"]]


def test_a_pipeline_predicts_on_the_raw_table():
    encode = make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough")
    model = make_pipeline(encode, Ridge()).fit(X, Y)
    rows = Analysis(model, X, Y).rows()
    pd.testing.assert_frame_equal(rows[X.columns], X)
    np.testing.assert_array_equal(rows["predicted"], model.predict(X))
    np.testing.assert_array_equal(rows["residual"], Y - model.predict(X))


def test_a_model_gets_its_own_columns_in_its_own_order():
    model = LinearRegression().fit(NUMBERS, Y)
    rows = Analysis(model, X[["shop", "size", "age"]], Y).rows()
    np.testing.assert_array_equal(rows["predicted"], model.predict(NUMBERS))


@pytest.mark.parametrize("convert", [np.asarray, lambda table: np.asarray(table).tolist()])
def test_arrays_lists_and_column_vectors(convert):
    model = LinearRegression().fit(NUMBERS.to_numpy(), Y.to_numpy()[:, None])
    rows = Analysis(model, convert(NUMBERS), convert(Y.to_frame())).rows()
    assert rows.columns.tolist() == ["x0", "x1", "actual", "predicted", "residual", "loss"]
    np.testing.assert_allclose(rows["predicted"], model.predict(NUMBERS.to_numpy())[:, 0])


def test_exports_keep_every_dtype_and_the_index():
    columns = mixed_columns(np.random.default_rng(0), 50)
    table = pd.DataFrame({name: own for name, (own, _) in columns.items()})
    table.index = pd.MultiIndex.from_arrays([np.arange(50) % 3, list("ab") * 25], names=["n", "s"])
    analysis = Analysis.from_predictions(
        table.iloc[:, :9], range(50), range(50), extra=table.iloc[:, 9:]
    )
    pd.testing.assert_frame_equal(analysis.rows().iloc[:, :-4], table)


def test_our_columns_step_aside():
    rows = Analysis.from_predictions(X.assign(residual="mine"), Y, PREDICTED).rows()
    assert set(rows["residual"]) == {"mine"}
    np.testing.assert_array_equal(rows["residual_"], Y - PREDICTED)


def test_unsigned_targets_do_not_wrap():
    analysis = Analysis.from_predictions([[0]], np.uint8([1]), np.uint8([2]))
    assert analysis.metrics()["bias"] == -1


def test_rows_without_a_target_or_prediction_are_left_out():
    y = pd.array([1, None, 3, 4], dtype="Int64")
    analysis = Analysis.from_predictions(np.eye(4), y, [1, 1, np.inf, 1], extra={"e": list("abcd")})
    assert analysis.left_out == 2
    assert analysis.rows()["e"].to_dict() == {0: "a", 3: "d"}
    assert analysis.mask([]).tolist() == [True, False, False, True]


@pytest.mark.parametrize("convert", [pd.DataFrame.copy, np.array])
def test_nothing_is_shared_with_the_user(convert):
    table, y = convert(NUMBERS), Y.to_numpy(copy=True)
    model = make_pipeline(StandardScaler(copy=False), Ridge()).fit(convert(NUMBERS), y)
    analysis = Analysis(model, table, y)
    np.testing.assert_array_equal(table, NUMBERS)
    before = analysis.rows()
    analysis.compare(model)
    analysis.importance()
    StandardScaler(copy=False).fit_transform(analysis.rows().iloc[:, :2])
    exported = analysis.rows()
    exported.iloc[:] = table[:] = y[:] = 0
    pd.testing.assert_frame_equal(analysis.rows(), before)


def test_a_model_gets_a_tall_mixed_table_as_it_was_given():
    rng, seen = np.random.default_rng(0), []
    table = pd.DataFrame({"a": rng.normal(size=6_000), "n": pd.array([1, None] * 3_000, "Int64")})
    table["word"] = pd.Series(["p", "q"] * 3_000, dtype=object)
    table["kind"] = table["word"].astype("category")
    table.index = [0, 1, 2] * 2_000

    def model(rows):
        seen.append(rows)
        return rows["a"].to_numpy()

    Analysis(model, table, rng.normal(size=6_000))
    pd.testing.assert_frame_equal(seen[0], table)
    assert not np.shares_memory(seen[0]["a"].to_numpy(), table["a"].to_numpy())


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((X, Y[:-1], PREDICTED), {}, "y has 399 rows, but X has 400"),
        ((X[:0], Y[:0], []), {}, "no rows"),
        ((X, Y.sort_index(), PREDICTED), {}, r"y\.loc\[X\.index\].*y\.to_numpy\(\)"),
        ((X.to_numpy(), Y, Y.sort_index()), {}, "different order"),
        ((X, Y, np.c_[PREDICTED, PREDICTED]), {}, r"shape \(400, 2\).*one at a time"),
        ((X, Y * np.nan, PREDICTED), {}, "Every row"),
        ((X, X["shop"], PREDICTED), {}, "must hold numbers"),
        (("data.csv", Y, PREDICTED), {}, "X is a str"),
        ((X, Y, PREDICTED), {"loss": "mae"}, "Use 'absolute'"),
        ((X, Y * 0, PREDICTED), {"loss": "percent"}, "0 in 400 rows"),
        ((X, Y, PREDICTED), {"loss": lambda a, p: np.mean(a - p)}, "one value for each row"),
        ((X, Y, PREDICTED), {"loss": np.subtract}, "negative"),
        ((X, Y, PREDICTED), {"sample_weight": -Y}, "negative"),
        ((X, Y, PREDICTED), {"extra": {"e": [1, 2]}}, "has 2 rows"),
        ((X, Y, PREDICTED), {"extra": X.sort_index()}, "different order"),
        ((X, Y, PREDICTED), {"weights": Y}, "unexpected keyword"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Analysis.from_predictions(*arguments, **options)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Ridge(), "Ridge is not fitted"),
        (make_pipeline(StandardScaler(), Ridge()), "Ridge is not fitted"),
        (Ridge, "is the class"),
        (X, "no predict method"),
        (Ridge().fit(X[["hour"]], Y), "could not predict"),
    ],
)
def test_bad_models_name_their_cause(model, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Analysis(model, NUMBERS, Y)
