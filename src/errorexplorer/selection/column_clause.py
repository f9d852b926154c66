"""A clause on one column: any of some ranges, some levels and "missing"."""

import operator
from functools import reduce

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Mask
from errorexplorer.data.values import Level, Levels, Values
from errorexplorer.record.record import Record
from errorexplorer.selection.clause import Clause, column_code
from errorexplorer.selection.ranges import Range
from errorexplorer.selection.stored import StoredColumnClause

# Up to this many levels, comparing codes is faster than a table look-up.
_FEW_LEVELS = 8


class ColumnClause(Clause):
    def __init__(self, record: Record, stored: StoredColumnClause) -> None:
        super().__init__(record, stored)
        self.column = record.columns.resolve(stored["column"])
        self.columns = (self.column,)
        self.values = _as_asked(self.column.values, stored)
        self.missing = stored.get("missing", False)
        self.levels: list[Level] = []
        self.ranges: list[Range] = []
        try:
            self._read(stored)
        except ValueError as error:
            raise ValueError(f"The clause on {self.column.title!r} is wrong: {error}.") from None

    def _read(self, stored: StoredColumnClause) -> None:
        values = self.values
        ranges = stored.get("ranges", [])
        levels = stored.get("levels", [])
        if not stored.keys() & {"ranges", "levels", "missing"}:
            raise ValueError("it needs 'ranges', 'levels' or 'missing'")
        if values.has_missing and values.missing.all():
            # With no cell to read, the column has no kind for the clause to contradict.
            return
        if not isinstance(values, Levels):
            points = [{"low": level, "high": level} for level in levels]
            self.ranges = [Range.parse(given, values) for given in (*ranges, *points)]  # type: ignore[arg-type]
            return
        if ranges:
            raise ValueError("it holds levels, not numbers or dates, so use 'levels'")
        for level in levels:
            if isinstance(level, str) != isinstance(values.levels[0], str):
                raise ValueError(f"its levels are like {values.levels[0]!r}, not like {level!r}")
        self.levels = levels

    def _matches(self) -> Mask:
        values = self.values
        if isinstance(values, Levels):
            codes = [values.code_of[level] for level in self.levels if level in values.code_of]
            if len(codes) > _FEW_LEVELS:
                parts = [np.isin(np.arange(len(values.levels) + 1), codes)[values.codes]]
            else:
                parts = [values.codes == code for code in codes]
        else:
            parts = [extent.matches(values) for extent in self.ranges]
        if self.missing:
            parts.append(values.missing)
        return reduce(operator.or_, parts) if parts else np.zeros(len(self.record), dtype=bool)

    def _code(self) -> str:
        values = self.values
        cells = column_code(self.record, self.column, values)
        if isinstance(values, Levels):
            parts = [f"{cells}.isin({self.levels!r})"] if self.levels else []
        else:
            parts = [extent.code(cells, values) for extent in self.ranges]
        if self.missing:
            parts.append(f"{cells}.isna()")
        if not parts:
            return "np.zeros(df.shape[0], dtype='bool')"
        code = parts[0] if len(parts) == 1 else f"({' | '.join(parts)})"
        # Nullable dtypes compare as NA, which negation would keep out of both halves.
        if self.ranges and values.has_missing and self._is_nullable():
            return f"{code}.fillna(False)"
        return code

    def _is_nullable(self) -> bool:
        cells = self.column.cells
        return cells is not None and not (
            isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fMm"
        )

    @property
    def text(self) -> str:
        name = self.record.columns.title(self.column)
        values = self.values
        if isinstance(values, Levels):
            choices = [values.describe(level) for level in self.levels]
        elif len(self.ranges) == 1 and not (self.negated and self.missing):
            rule = self.ranges[0].text(name, values) + (" or missing" if self.missing else "")
            return f"not ({rule})" if self.negated else rule
        else:
            choices = [extent.label(values) for extent in self.ranges]
        negation = "not " if self.negated else ""
        if not choices:
            return f"{name} is {negation}{'missing' if self.missing else 'nothing'}"
        choices += ["missing"] if self.missing else []
        if len(choices) == 1:
            return f"{name} {'≠' if self.negated else '='} {choices[0]}"
        choices = [
            f"“{choice}”" if "," in choice and isinstance(values, Levels) else choice
            for choice in choices
        ]
        return f"{name} {negation}in {{{text.listing(choices, 8)}}}"


def _as_asked(values: Values, stored: StoredColumnClause) -> Values:
    """Levels that read as numbers too are compared so by a clause that gives numbers."""
    if not isinstance(values, Levels) or values.as_numbers is None:
        return values
    gives_numbers = any(not isinstance(level, str) for level in stored.get("levels", []))
    is_text = isinstance(values.levels[0], str)
    return values.as_numbers if stored.get("ranges") or (gives_numbers and is_text) else values
