"""Decides what a column's cells are, whatever dtype they arrived in."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from errorexplorer._utils.arrays import Array
from errorexplorer._utils.parallel import by_row
from errorexplorer.data.arrow import as_categories
from errorexplorer.data.values import Dates, Levels, Numbers, Style, Values

PLACEHOLDERS = frozenset({"", "?", "-", ".", "na", "n/a", "#n/a", "nan", "nat", "null", "none"})
_STARTS_NUMERIC = re.compile(r"\s*[(+−$€£-]*\s?\.?\d|\s*[A-Z][a-z]{2,8}\.? \d")
_LOCAL_DATE = (
    r"(\d{1,4}[-/. ](\d{1,2}|[A-Za-z]{3,9})[-/. ]|[A-Z][a-z]{2,8}\.? \d{1,2},? )\d{1,4}([ T].*)?"
)
_LOCAL_NUMBER = r"[(+−$€£-]*\s?\d[\d.,'\s]*[)%€-]?"
_ISO_DATE = r"\d{4}-\d\d-\d\d"
_ZONED = r"\d\d:\d\d[\d:.]*\s?(?:Z|[+-]\d\d:?\d\d)$"
# Enough distinct cells to rule out numbers and dates without parsing a million names.
_PROBE = 200
# Sorting a million ids takes seconds, so it waits until a table is sorted by them.
_MOST_SORTED = 20_000
_EXACT_FLOATS = 2**53
_MOST_CODES = 31
# As a share of the values' size. It leaves a float some thousands of steps to draw with.
_NARROWEST_SPAN = 2.0**-40
_AS_WORDS = "{}.astype('object').map('{{!s}}'.format, na_action='ignore')"


def read(series: "pd.Series[Any]") -> Values:
    dtype = series.dtype
    if isinstance(dtype, pd.PeriodDtype):
        return _dates(series.dt.to_timestamp(), "{}.dt.to_timestamp()")
    if isinstance(dtype, pd.SparseDtype):
        values = read(pd.Series(np.asarray(series)))
        return replace(values, reading=values.reading.format("{}.sparse.to_dense()"))
    if dtype.kind == "M":
        return _dates(series, "{}")
    if dtype.kind == "m":
        return _numbers(series.dt.total_seconds(), "{}.dt.total_seconds()", "duration")
    if dtype.kind in "iuf":
        return _if_resolved(_numbers(series, "{}"))
    if isinstance(dtype, pd.CategoricalDtype):
        return _categories(series)
    if isinstance(dtype, pd.ArrowDtype):
        categories = as_categories(series.array.__arrow_array__())
        if categories is not None:
            return _categories(categories)
    held = types.infer_dtype(series, skipna=True)
    if held in ("integer", "floating", "mixed-integer-float", "integer-na", "decimal"):
        numbers = _numbers(series.astype("Float64"), "{}.astype('Float64')")
        is_exact = max(map(abs, numbers.extent)) < _EXACT_FLOATS
        if is_exact or series.nunique() == len(np.unique(numbers.present())):
            return numbers
        words = series.astype(object).map(str, na_action="ignore")
        return replace(_levels(*pd.factorize(words), _AS_WORDS), as_numbers=numbers)
    if held in ("date", "datetime"):
        zoned = getattr(series.dropna().iloc[0], "tzinfo", None) is not None
        moments = pd.to_datetime(series, errors="coerce", utc=zoned)
        return _dates(moments, f"pd.to_datetime({{}}, errors='coerce', utc={zoned})")
    if held == "boolean":
        return _levels(*pd.factorize(series), "{}")
    if held == "string":
        return _text(series, "{}")
    words = series.astype(object).map(str, na_action="ignore")
    return _text(words, _AS_WORDS)


def _if_resolved(numbers: Numbers) -> Values:
    """A few large whole numbers that lie too close together for a float to part them are codes."""
    if not numbers.is_integer or abs(int(numbers.data[numbers.missing.argmin()])) < _EXACT_FLOATS:
        return numbers
    low, high = numbers.extent
    if high - low > abs(high) * _NARROWEST_SPAN:
        return numbers
    codes, distinct = pd.factorize(
        pd.Series(pd.arrays.IntegerArray(numbers.data, numbers.missing.copy()))
    )
    if len(distinct) > _MOST_CODES:
        return numbers
    return replace(_levels(codes, distinct, numbers.reading), as_numbers=numbers)


def _numbers(series: "pd.Series[Any]", reading: str, style: Style = "plain") -> Numbers:
    dtype = series.dtype
    if dtype.kind in "iu":
        wide = "UInt64" if dtype.kind == "u" else "Int64"
        if isinstance(dtype, np.dtype):
            return Numbers(_contiguous(series), np.zeros(len(series), dtype=bool), reading)
        if isinstance(dtype, pd.ArrowDtype):
            reading += f".astype({wide!r})"
        return Numbers(series.to_numpy(wide.lower(), na_value=0), series.isna().to_numpy(), reading)
    if dtype not in (np.float32, np.float64):
        series = series.astype("float64")
        reading = reading + ".astype('float64')"
    data = _contiguous(series)
    return Numbers(data, np.isnan(data), reading, style)


def _contiguous(series: "pd.Series[Any]") -> Array:
    """A column of a row-major array is strided, which slows every later pass."""
    return np.ascontiguousarray(series.to_numpy())


def _dates(series: "pd.Series[Any]", reading: str) -> Dates:
    if isinstance(series.dtype, pd.ArrowDtype):
        held = series.dtype.pyarrow_dtype
        parts = [getattr(held, "unit", "s"), getattr(held, "tz", None)]
        native = f"datetime64[{', '.join(filter(None, parts))}]"
        series = series.astype(types.pandas_dtype(native))
        reading = f"{reading}.astype({native!r})"
    moments = pd.DatetimeIndex(series)
    ticks = moments.to_numpy(f"datetime64[{moments.unit}]").view(np.int64)
    return Dates(ticks, np.asarray(moments.isna()), reading, unit=moments.unit, zone=moments.tz)


def _categories(series: "pd.Series[Any]") -> Levels:
    """Categories keep the user's order."""
    categories = series.cat.categories
    codes = series.cat.codes.to_numpy()
    if categories.inferred_type in ("string", "integer", "boolean", "empty"):
        return Levels(codes, categories.tolist())
    merged, names = pd.factorize(pd.Index([str(category) for category in categories], dtype=object))
    reading = "{}.map('{{!s}}'.format, na_action='ignore')"
    return Levels(np.append(merged, -1)[codes], names.tolist(), reading)


def _text(series: "pd.Series[Any]", reading: str) -> Values:
    codes, distinct = pd.factorize(series)
    if not any(map(_STARTS_NUMERIC.match, distinct[:_PROBE].tolist())):
        return _levels(codes, distinct, reading)
    cells = pd.Series(distinct, dtype=object)
    probe = _without_placeholders(cells.iloc[:_PROBE])
    if len(probe) and pd.to_numeric(probe, errors="coerce").notna().mean() > 0.5:
        if _are_codes(_without_placeholders(cells), len(series)):
            return _levels(codes, distinct, reading)
        parsed = pd.to_numeric(cells, errors="coerce")
        kind = "a number"
        conversion = f"pd.to_numeric({reading}.astype('object'), errors='coerce')"
    elif len(probe) and probe.str.match(_ISO_DATE).mean() > 0.5:
        zoned = bool(_without_placeholders(cells).str.contains(_ZONED).any())
        parsed = pd.to_datetime(cells.str.strip(), format="ISO8601", errors="coerce", utc=zoned)
        options = f"format='ISO8601', errors='coerce', utc={zoned}"
        kind = "an ISO date"
        conversion = f"pd.to_datetime({reading}.str.strip(), {options})"
    else:
        return replace(_levels(codes, distinct, reading), remark=_other_spelling(probe))

    # Reading "3+" or "1,200" as missing would be a silent misread.
    if len(unread := _without_placeholders(cells[parsed.isna()])):
        remark = f"is read as text, because {unread.iloc[0]!r} is not {kind}"
        return replace(_levels(codes, distinct, reading), remark=remark)
    expanded = pd.Series(parsed.array.take(codes, allow_fill=True))
    expanded = expanded.astype(parsed.dtype) if codes.min() >= 0 else expanded
    if parsed.dtype.kind == "M":
        return _dates(expanded, conversion)
    numbers = _numbers(pd.Series(expanded.to_numpy()), conversion)
    if (merged := _merged_texts(cells, parsed)) is None:
        return _if_resolved(numbers)
    return replace(_levels(codes, distinct, reading), remark=merged, as_numbers=numbers)


def _merged_texts(cells: "pd.Series[Any]", numbers: "pd.Series[Any]") -> str | None:
    """Versions 3.1 and 3.10 are one number. Spaces around a cell set nothing apart."""
    is_repeated = numbers.duplicated(keep=False) & numbers.notna()
    spellings = cells[is_repeated].str.strip().drop_duplicates()
    values = numbers[spellings.index]
    if values.is_unique:
        return None
    first, second = spellings[values == values[values.duplicated()].iloc[0]].iloc[:2]
    return f"is read as text, because {first!r} and {second!r} would be one number"


def _other_spelling(probe: "pd.Series[Any]") -> str | None:
    """01/02/2024 and 1,234 each have two readings, so neither is guessed at."""
    for pattern, kind in ((_LOCAL_DATE, "an ISO date"), (_LOCAL_NUMBER, "a plain number")):
        odd = probe[probe.str.fullmatch(pattern) & pd.to_numeric(probe, errors="coerce").isna()]
        if len(odd) and probe.str.fullmatch(pattern).mean() > 0.5:
            return f"is read as text, because {odd.iloc[0]!r} is not {kind}"
    return None


def _without_placeholders(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    stripped = cells.str.strip()
    return stripped[~stripped.str.lower().isin(PLACEHOLDERS)]


def _are_codes(cells: "pd.Series[Any]", rows: int) -> bool:
    """Postcodes and the like: digits with a leading zero, or of one width and often repeated."""
    if not cells.str.isdigit().all():
        return False
    widths = cells.str.len()
    if (cells.str.startswith("0") & (widths > 1)).any():
        return True
    return bool(widths.min() == widths.max() >= 5 and len(cells) <= rows / 2)


def _levels(codes: Array, distinct: Any, reading: str) -> Levels:
    levels = distinct.tolist()
    if len(levels) > _MOST_SORTED:
        return Levels(codes.astype(np.int32), levels, reading, is_sorted=False)
    # Natural order ("Q2" before "Q10") is worth its cost only where each level gets a label.
    key = _natural_key if len(levels) <= 1_000 else str
    order = sorted(range(len(levels)), key=lambda code: key(levels[code]))
    rank = np.full(len(levels) + 1, -1, dtype=np.min_scalar_type(-len(levels) - 1))
    rank[order] = np.arange(len(levels))
    return Levels(
        by_row(rank.take, codes, dtype=rank.dtype), [levels[code] for code in order], reading
    )


def _natural_key(level: object) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(level).casefold())
