"""A clause that lists rows by position, and so holds for one table only."""

import base64
import binascii

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Mask
from errorexplorer.record.record import Record
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.fingerprint import fingerprint, fits
from errorexplorer.selection.stored import StoredRows

_MOST_LISTED = 1_000


class RowSetClause(Clause):
    def __init__(self, record: Record, stored: StoredRows) -> None:
        super().__init__(record, stored)
        if not fits(stored["fingerprint"], record):
            raise ValueError(
                "This selection lists rows of another table by position, so it has no meaning "
                "here. Pass the same X and y, or select by column values, which carry over."
            )
        self.on_outcome = stored.get("outcome", True)
        self._label = stored.get("label")
        listed = _decode(stored, len(record.data.kept))
        self._listed = listed[record.data.kept] if record.data.left_out else listed

    def _matches(self) -> Mask:
        return self._listed

    def _code(self) -> str:
        rows = len(self._listed)
        if np.count_nonzero(self._listed) <= max(_MOST_LISTED, rows // 20):
            return f"np.isin(np.arange({rows}), {np.flatnonzero(self._listed).tolist()})"
        bits = np.packbits(np.pad(self._listed, (0, -rows % 64)))
        words = f"np.array({bits.view('<u8').tolist()}, dtype='<u8')"
        return f"(np.unpackbits({words}.view('u1'), count={rows}) == 1)"

    @property
    def text(self) -> str:
        label = self._label or text.count(int(np.count_nonzero(self._listed)), "picked row")
        return f"without {label}" if self.negated else label


def store_rows(
    record: Record, mask: Mask, label: str | None = None, *, outcome: bool | None = None
) -> StoredRows:
    """`mask` has one entry for each row kept; the stored positions count rows of X.

    `outcome` says whether they were chosen by their error, which is assumed.
    """
    wide = record.data.widen(mask)
    stored: StoredRows = {"fingerprint": fingerprint(record)}
    if np.count_nonzero(wide) <= _MOST_LISTED:
        stored["rows"] = np.flatnonzero(wide).tolist()
    else:
        stored["bitmap"] = base64.b64encode(np.packbits(wide).tobytes()).decode()
    if label is not None:
        stored["label"] = label
    if outcome is not None:
        stored["outcome"] = outcome
    return stored


def _decode(stored: StoredRows, rows: int) -> Mask:
    if ("rows" in stored) == ("bitmap" in stored):
        raise ValueError("A clause with a fingerprint needs exactly one of 'rows' and 'bitmap'.")
    if "rows" in stored:
        if wrong := [row for row in stored["rows"] if not 0 <= row < rows]:
            raise ValueError(f"There is no row at position {wrong[0]}: X has {rows:,} rows.")
        mask = np.zeros(rows, dtype=bool)
        mask[stored["rows"]] = True
        return mask
    try:
        bits = np.frombuffer(base64.b64decode(stored["bitmap"], validate=True), dtype=np.uint8)
    except (binascii.Error, ValueError):
        raise ValueError("The clause's 'bitmap' is damaged: it is not base64 text.") from None
    if len(bits) != -(-rows // 8):
        raise ValueError(f"The clause's 'bitmap' is damaged: it does not hold {rows:,} rows.")
    return np.unpackbits(bits, count=rows).astype(bool)
