"""A set of rows opens on its own table, in any library, and on no other."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from errorexplorer import Analysis, ErrorExplorer

ROWS = 3_000
STEPS = np.arange(ROWS)
TABLE = pd.DataFrame(
    {
        "number": STEPS / 7,
        "word": np.array(["a", "b", "c"])[STEPS % 3],
        "category": pd.Categorical(STEPS % 5),
        "day": pd.Timestamp("2024") + pd.to_timedelta(STEPS % 11, "D"),
    }
)
Y = STEPS % 2
CHOSEN = np.isin(STEPS, [1, 4, 2_000])


def stored_on(table):
    explorer = ErrorExplorer.from_predictions(table, Y, Y)
    explorer.select(CHOSEN)
    return explorer.selection


@pytest.mark.parametrize("column", TABLE)
def test_one_swap_in_any_kind_of_column_makes_another_table(column):
    other = TABLE.copy()
    other.loc[[1, 2], column] = other.loc[[2, 1], column].array
    with pytest.raises(ValueError, match="another table"):
        Analysis.from_predictions(other, Y, Y).mask(stored_on(TABLE))


def test_sparse_tables_are_told_apart():
    first, second = (sparse.csr_matrix(TABLE[["number"]].to_numpy() + shift) for shift in (0, 1))
    np.testing.assert_array_equal(
        Analysis.from_predictions(first.tocsc(), Y, Y).mask(stored_on(first)), CHOSEN
    )
    with pytest.raises(ValueError, match="another table"):
        Analysis.from_predictions(second, Y, Y).mask(stored_on(first))


def test_another_library_dtype_or_model_is_the_same_table():
    plain = TABLE.astype({"category": "int8"})
    for table in (
        pl.from_pandas(plain),
        plain.astype({"word": "category", "day": "datetime64[s]"}),
    ):
        analysis = Analysis.from_predictions(table, Y == 1, y_proba=np.full(ROWS, 0.5))
        np.testing.assert_array_equal(analysis.mask(stored_on(TABLE)), CHOSEN)


@pytest.mark.parametrize("fingerprint", ["111fbaabb927374a", "2:3d34b3eaeae147bc"])
def test_each_released_form_still_opens(fingerprint):
    stored = [{"rows": [1, 4, 2_000], "fingerprint": fingerprint}]
    np.testing.assert_array_equal(Analysis.from_predictions(TABLE, Y, Y).mask(stored), CHOSEN)
    with pytest.raises(ValueError, match="another table"):
        Analysis.from_predictions(TABLE, 1 - Y, Y).mask(stored)
