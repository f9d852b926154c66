"""Seeded tables with every kind of column, beside plain columns that mean the same."""

import datetime
import decimal

import numpy as np
import pandas as pd

from errorexplorer import Analysis

HOSTILE = ["<b>x</b>", 'it\'s "so"', "a`b", "two\nlines", "%{x}", "=1+1", "{0}", "é∑", "$x$"]


def mixed_columns(rng, rows):
    """Name -> (the user's column, the same values as plain float, date or object cells)."""
    gaps = rng.random(rows) < 0.15
    floats = pd.Series(rng.lognormal(size=rows))
    whole = pd.Series(rng.integers(-500, 500, rows))
    words = pd.Series(rng.choice(["red", "green", "blue"], rows), dtype=object)
    moments = pd.Series(pd.Timestamp("2024-03-01") + pd.to_timedelta(whole + 500, "h"))
    zoned = moments.dt.tz_localize("UTC").dt.tz_convert("Europe/Paris")
    days = moments.dt.normalize()
    flags = pd.Series(rng.random(rows) < 0.5)
    pairs = {
        "float": (floats, None),
        "gaps": (floats.mask(gaps), None),
        "float32": (floats.round(1).astype("float32"), None),
        "Float64": (floats.mask(gaps).astype("Float64"), floats.mask(gaps)),
        "arrow float": (floats.mask(gaps).astype("float64[pyarrow]"), floats.mask(gaps)),
        "infinite": (floats.mask(gaps, np.inf).mask(whole < -450, -np.inf), None),
        "mostly zero": (floats.where(gaps, 0), None),
        "sparse": (floats.where(gaps, 0).astype("Sparse[float]"), floats.where(gaps, 0)),
        "int": (whole, None),
        "uint8": ((whole % 200).astype("uint8"), whole % 200),
        "hour": (whole % 24, None),
        "Int64": (whole.astype("Int64").mask(gaps), whole.mask(gaps)),
        "arrow int": (whole.astype("int64[pyarrow]").mask(gaps), whole.mask(gaps)),
        "decimal": (floats.round(2).map(str).map(decimal.Decimal), floats.round(2)),
        "number text": (floats.round(2).map(str).mask(gaps, " "), floats.round(2).mask(gaps)),
        "object": (words.mask(gaps), None),
        "string": (words.mask(gaps).astype("string"), words.mask(gaps)),
        "category": (words.mask(gaps).astype("category"), words.mask(gaps)),
        "many levels": ("n" + (whole % 45).astype(str).astype(object).mask(gaps), None),
        "hostile": (pd.Series(rng.choice(HOSTILE, rows), dtype=object), None),
        "lists": (words.map(lambda word: [word]), words.map(lambda word: str([word]))),
        "intervals": (pd.cut(whole, 3), pd.cut(whole, 3).astype(str).astype(object)),
        "bool": (flags, flags.astype(object)),
        "boolean": (flags.astype("boolean").mask(gaps), flags.astype(object).mask(gaps)),
        "datetime": (moments.mask(gaps).astype("datetime64[s]"), None),
        "zoned": (zoned.mask(gaps), None),
        "arrow time": (moments.mask(gaps).astype("timestamp[ms][pyarrow]"), moments.mask(gaps)),
        "date": (days.map(datetime.datetime.date), days),
        "date text": (days.dt.strftime("%Y-%m-%d").mask(gaps), days.mask(gaps)),
        "period": (days.dt.to_period("D"), days),
        "timedelta": (pd.to_timedelta(whole, "min").mask(gaps), (whole * 60.0).mask(gaps)),
    }
    return {name: (own, own if plain is None else plain) for name, (own, plain) in pairs.items()}


def mixed_case(seed, rows=300, **options):
    """An analysis on a table with a repeated index, and the plain frame that it must agree with."""
    rng = np.random.default_rng(seed)
    columns = mixed_columns(rng, rows)
    index = rng.integers(0, rows // 2 + 1, rows)
    X = pd.DataFrame({name: own for name, (own, _) in columns.items()}).set_axis(index)
    plain = pd.DataFrame({name: plain for name, (_, plain) in columns.items()})
    plain["predicted"] = rng.normal(10, 3, rows)
    plain["actual"] = plain["predicted"] + rng.normal(size=rows) * plain["float"]
    plain["residual"] = plain["actual"] - plain["predicted"]
    plain["loss"] = plain["residual"].abs()
    actual, predicted = plain["actual"].to_numpy(), plain["predicted"].to_numpy()
    return Analysis.from_predictions(X, actual, predicted, **options), plain


def small_regression(rows=400, seed=0):
    """X, y and predictions whose error grows with `size` and is biased in `shop` C."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.uniform(18, 80, rows),
            "size": rng.uniform(0, 1, rows),
            "shop": rng.choice(list("ABCD"), rows),
            "hour": rng.integers(0, 24, rows),
        },
        index=rng.permutation(rows) + 1_000,
    )
    predicted = X["age"].to_numpy()
    y = predicted + rng.normal(size=rows) * (0.5 + 4 * X["size"]) + 3 * (X["shop"] == "C")
    return X, y, predicted


def small_classification(classes=("no", "yes"), rows=600, seed=0):
    """X, y and the true probabilities, rounded so that some tie."""
    X, *_ = small_regression(rows, seed)
    rng = np.random.default_rng(seed + 1)
    odds = np.exp(
        np.outer((X["age"] - 50) / 15, np.linspace(-1, 1, len(classes)))
        + rng.normal(0, 0.5, (rows, len(classes)))
    )
    counts = np.maximum((odds / odds.sum(axis=1, keepdims=True) * 200).round(), 1)
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    drawn = (rng.random((rows, 1)) > probabilities.cumsum(axis=1)[:, :-1]).sum(axis=1)
    return X, pd.Series(np.array(classes)[drawn], X.index), probabilities
