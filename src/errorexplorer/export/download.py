"""The selection as CSV, in parts, with no cell that a spreadsheet would run."""

import re
import uuid
from typing import Any

import pandas as pd

from errorexplorer.record.exported_rows import export_rows
from errorexplorer.selection.selection import Selection

MOST_CELLS = 100_000_000
"""The browser holds the whole file in memory."""
_CELLS_A_PART = 100_000
# A spreadsheet that splits at semicolons or tabs ignores our quotes, so those start a cell too.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


class Download:
    """The rows selected when it began, however the selection changes meanwhile."""

    def __init__(self, selection: Selection) -> None:
        self.id = uuid.uuid4().hex
        self._record = selection.record
        self._positions = selection.rows.positions
        self._width = len(self._record.data.features) + len(self._record.columns.export_names)
        self._sent = 0
        if len(self._positions) * self._width > MOST_CELLS:
            raise ValueError(
                f"The selection has over {MOST_CELLS:,} cells, too many for a browser download. "
                "Select fewer rows, or save to_frame() from Python."
            )

    @property
    def progress(self) -> float:
        return self._sent / len(self._positions) if len(self._positions) else 1

    def next_part(self) -> bytes:
        start = self._sent
        self._sent = self._sent + _CELLS_A_PART // self._width + 1
        self._sent = min(self._sent, len(self._positions))
        frame = export_rows(self._record, self._positions[start : self._sent])
        names = [name if name is not None else "index" for name in frame.index.names]
        columns = [
            *(frame.index.get_level_values(level).to_series() for level in range(len(names))),
            *(cells for _, cells in frame.items()),
        ]
        safe = pd.DataFrame({at: _defused(cells).array for at, cells in enumerate(columns)})
        header = [_as_text(name) for name in (*names, *frame.columns)]
        part = safe.to_csv(
            index=False, header=header if start == 0 else False, lineterminator="\r\n"
        )
        # The byte-order mark is how Excel knows UTF-8.
        return part.encode("utf-8-sig" if start == 0 else "utf-8", errors="backslashreplace")


def _defused(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    if cells.dtype.kind in "biufM":
        return cells
    return cells.astype(object).map(_as_text, na_action="ignore")


def _as_text(cell: object) -> str:
    words = str(cell)
    return words if _NUMBER.fullmatch(words) else _FORMULA.sub(r"\1'", words)
