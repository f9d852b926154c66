"""Folds one-hot columns back into the feature that they came from."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Levels

DROPPED = "none of these"
"""The level of the rows that have a 0 in every column."""
_SEPARATOR = re.compile(r"\[T\.|[_=.:\[ -]+")
_NO_FEATURE = ("is", "has", "was", "flag", "x", "remainder")
_GLANCE = 100


def folded_columns(features: Sequence[Column]) -> list[Column]:
    """One for each set of 0/1 columns that share a prefix, and of which no row has two."""
    by_prefix: dict[str, list[Column]] = defaultdict(list)
    for column in features:
        cuts = [match.start() for match in _SEPARATOR.finditer(column.title) if match.start()]
        if cuts and isinstance(column.reference, str) and _may_be_a_flag(column):
            for cut in cuts:
                by_prefix[column.title[:cut]].append(column)
    taken = set[Column]()
    titles = {column.title for column in features}
    folded = []
    for prefix in sorted(by_prefix, key=len):
        parts = [column for column in by_prefix[prefix] if column not in taken]
        # A table that still has the feature needs no second one.
        if len(parts) < 2 or prefix.casefold() in _NO_FEATURE or prefix in titles:
            continue
        if whole := fold(parts):
            taken.update(parts)
            titles.add(whole.title)
            folded.append(whole)
    return folded


def _may_be_a_flag(column: Column) -> bool:
    if column.cells is None or column.cells.dtype.kind not in "biuf":
        return False
    return set(column.cells.array[:_GLANCE].tolist()) <= {0, 1}


def fold(parts: Sequence[Column]) -> Column | None:
    """None unless each row has a 1 in at most one of them, and a 0 in the rest."""
    codes: Array | None = None
    for at, part in enumerate(parts):
        if part.cells is None or part.cells.dtype.kind not in "biuf" or part.cells.hasnans:
            return None
        cells = np.asarray(part.cells)
        if codes is None:
            codes = np.full(len(cells), len(parts), dtype=np.min_scalar_type(-len(parts) - 1))
        rows = np.flatnonzero(cells)
        if (cells[rows] != 1).any() or (codes[rows] != len(parts)).any():
            return None
        codes[rows] = at
    if codes is None:
        return None
    name, levels = _names([part.title for part in parts])
    if len({*levels, DROPPED}) <= len(levels):
        return None
    values = Levels(codes, [*levels, DROPPED])
    series = pd.Series(pd.Categorical.from_codes(codes, pd.Index([*levels, DROPPED])), name=name)
    reference = [part.title for part in parts]
    return Column(
        name, {"one_hot": reference}, parts[0].role, lambda: values, series, parts=tuple(parts)
    )


def _names(titles: list[str]) -> tuple[str, list[str]]:
    """The longest common prefix that ends at a separator, and what follows it in each."""
    cuts = [match.span() for match in _SEPARATOR.finditer(titles[0]) if match.start()]
    for start, end in reversed(cuts):
        if all(title.startswith(titles[0][:end]) and len(title) > end for title in titles):
            closing = "]" if "[" in titles[0][start:end] else ""
            return titles[0][:start], [title[end:].removesuffix(closing) for title in titles]
    return " or ".join(titles), titles
