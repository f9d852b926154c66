"""Small analyses of simulated tables, to try the package on. The docstrings' examples use them."""

import numpy as np
import pandas as pd

from errorexplorer.analysis import Analysis


def houses(*, in_sample: bool = False) -> Analysis:
    """A linear model of house prices, which misses that the river front is dearer.

    Parameters
    ----------
    in_sample : bool, default False
        Whether to explore the 2,000 training rows. By default, 2,000 others are explored.

    Returns
    -------
    Analysis
        With `area` and `age` in `X`, and `district` as an extra column.

    Examples
    --------
    >>> from errorexplorer import examples
    >>> examples.houses().in_sample
    False
    """
    from sklearn.linear_model import LinearRegression

    rng = np.random.default_rng(0)
    X = pd.DataFrame({"area": rng.integers(30, 200, 4_000), "age": rng.integers(0, 80, 4_000)})
    district = pd.Series(rng.choice(["centre", "hills", "river"], len(X), p=[0.5, 0.4, 0.1]))
    y = 100 + 2 * X["area"] - X["age"] + 40 * (district == "river") + rng.normal(0, 15, len(X))
    training = slice(2_000)
    explored = training if in_sample else slice(2_000, None)
    model = LinearRegression().fit(X[training], y[training])
    return Analysis(
        model,
        X[explored],
        y[explored],
        extra={"district": district[explored]},
        train=(X[training], y[training]),
    )


def churn() -> Analysis:
    """A logistic model of who leaves, which misses that monthly contracts end more often.

    Returns
    -------
    Analysis
        Of 3,000 held-out rows, with `tenure` and `fee` in `X`, and `contract` as an extra column.

    Examples
    --------
    >>> from errorexplorer import examples
    >>> examples.churn().confusion().shape
    (2, 2)
    """
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    X = pd.DataFrame({"tenure": rng.integers(1, 60, 6_000), "fee": rng.integers(20, 100, 6_000)})
    contract = pd.Series(rng.choice(["monthly", "yearly"], len(X), p=[0.2, 0.8]))
    log_odds = X["fee"] / 30 - X["tenure"] / 15 + 1.5 * (contract == "monthly") - 1
    y = pd.Series(np.where(rng.logistic(log_odds) > 0, "left", "stayed"))
    model = LogisticRegression().fit(X[:3_000], y[:3_000])
    return Analysis(
        model, X[3_000:], y[3_000:], pos_label="left", extra={"contract": contract[3_000:]}
    )
