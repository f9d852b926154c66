"""A table as people save it gives the clean result, or words that name the cause."""

import io

import numpy as np
import pandas as pd
import pytest

from errorexplorer import Analysis

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "shop": RNG.choice(["North", "Süd"], 60),
        "sold": pd.Timestamp("2024-01-13") + pd.to_timedelta(RNG.integers(0, 300, 60), "D"),
        "area": RNG.uniform(500, 3_000, 60).round(1),
        "price": RNG.normal(5_000, 900, 60).round(2),
        "guess": RNG.normal(5_000, 900, 60).round(2),
    }
)


def analysis_of(table):
    saved = table if isinstance(table, str) else table.to_csv(index=False)
    return Analysis.from_predictions(pd.read_csv(io.StringIO(saved)), "price", "guess")


def with_cell(column, cell):
    table = CLEAN.astype({column: object})
    table.loc[3, column] = cell
    return table


@pytest.mark.parametrize("blank", ["", " ", "?", "n/a", "-"])
@pytest.mark.parametrize("column", ["area", "sold", "price"])
def test_placeholders_and_empty_rows_are_missing_values(column, blank):
    untidy = analysis_of(with_cell(column, blank).to_csv(index=False) + ",,,,\n")
    clean = Analysis.from_predictions(
        CLEAN.assign(**{column: CLEAN[column].drop(3)}), "price", "guess"
    )
    for name in ("area", "sold"):
        pd.testing.assert_frame_equal(
            untidy.by_feature(name).iloc[:, :-1], clean.by_feature(name).iloc[:, :-1]
        )


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (with_cell("shop", " North"), "' North' and 'North'"),
        (with_cell("shop", "NORTH."), "differ only in"),
        (with_cell("shop", "Su\u0308d"), "differ only in"),
        (with_cell("area", "#DIV/0!"), "'#DIV/0!' is not a number"),
        (CLEAN.assign(area=CLEAN["area"].map("{:,}".format)), "number"),
        (CLEAN.assign(sold=CLEAN["sold"].dt.strftime("%d/%m/%Y")), "not an ISO date"),
        (CLEAN.assign(sold=CLEAN["sold"].dt.strftime("%b %d, %Y")), "not an ISO date"),
        (pd.concat([CLEAN, CLEAN[["price", "guess"]].sum().to_frame().T]), "row of totals"),
    ],
)
def test_what_cannot_be_read_safely_is_named(table, cause):
    assert any(cause in finding.text for finding in analysis_of(table).findings())


def test_a_target_with_thousands_separators_is_not_taken_for_classes():
    with pytest.raises(ValueError, match="must hold numbers"):
        analysis_of(
            CLEAN.assign(
                price=CLEAN["price"].map("{:,}".format), guess=CLEAN["guess"].map("{:,}".format)
            )
        )
