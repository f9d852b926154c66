"""What every kind of clause can do."""

from abc import ABC, abstractmethod
from functools import cached_property

from errorexplorer._utils.arrays import Mask
from errorexplorer._utils.results import ResultOwner, refers_back
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Values
from errorexplorer.record.record import Record
from errorexplorer.selection.stored import StoredClause


@refers_back("record")
class Clause(ResultOwner, ABC):
    """A stored clause, checked against one Record. Negation is the exact complement."""

    columns: tuple[Column, ...] = ()
    """Those whose cells it reads."""

    def __init__(self, record: Record, stored: StoredClause) -> None:
        self.record = record
        self.stored = stored
        self.view = stored.get("view")
        self.negated = stored.get("negate", False)

    @cached_property
    def on_outcome(self) -> bool:
        return any(map(self.record.is_outcome, self.columns))

    @cached_property
    def mask(self) -> Mask:
        return ~self._matches() if self.negated else self._matches()

    @property
    def code(self) -> str:
        """Source for the same mask, over a frame `df` of all rows."""
        return f"~{self._code()}" if self.negated else self._code()

    @property
    @abstractmethod
    def text(self) -> str: ...

    @abstractmethod
    def _matches(self) -> Mask: ...

    @abstractmethod
    def _code(self) -> str:
        """Must bind as tightly as a call does."""


def column_code(record: Record, column: Column, values: Values) -> str:
    """Source for a column's comparable values, over a frame `df` of all rows."""
    if column.cells is None:
        return _derived_code(record, column)
    if column.parts:
        flags = ", ".join(f"{column_code(record, part, part.values)} == 1" for part in column.parts)
        *levels, dropped = column.levels
        return f"pd.Series(np.select([{flags}], {levels!r}, {dropped!r}), df.index)"
    label = column.cells.name
    if type(label) in (str, int) and sum(str(label) == str(name) for name in _labels(record)) == 1:
        cells = f"df[{label!r}]"
    else:
        cells = f"df.iloc[:, {record.data.features.index(column)}]"
    return values.reading.format(cells)


def _labels(record: Record) -> list[object]:
    return [column.cells.name for column in record.data.features if column.cells is not None]


def _derived_code(record: Record, column: Column) -> str:
    exported = {key: f"df[{name!r}]" for key, name in record.columns.export_names.items()}
    residual = exported.get("residual")
    actual = exported["actual"]
    relative = f"({residual} / {actual}.abs().replace(0, np.nan))"
    codes = exported | {
        "absolute_error": f"{residual}.abs()",
        "percent_error": relative,
        "absolute_percent_error": f"{relative}.abs()",
        "row": "pd.Series(np.arange(df.shape[0]), df.index)",
    }
    key = next(key for key, derived in record.derived.items() if derived is column)
    return column.values.reading.format(codes[key])
