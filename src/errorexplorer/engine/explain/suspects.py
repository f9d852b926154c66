"""Values that look like slips or codes for "unknown", in rows that the model gets badly wrong."""

import re
from dataclasses import dataclass

import numpy as np

from errorexplorer._utils.arrays import Array, Mask
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Dates, Numbers
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.expected_loss import expected_loss

_CODE = re.compile(r"0|-1|-?9{2,}(\.9+)?|-9")
_FEWEST_DISTINCT = 12
_MOST_SHARE = 0.2
# How far a value lies from the next one: a code, in interquartile ranges; any other, in ranges.
_CODE_GAP = 0.75
_SLIP_GAP = 1.5
_SUSPECT_EXCESS = 3
_WORST_SHARE = 0.002
_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Suspect:
    columns: list[Column]
    value: float
    rows: Subset
    excess: float


def find_suspects(rows: Subset) -> list[Suspect]:
    """Columns that share a value in the same rows, such as a size of 0 × 0 × 0, come as one."""
    worst = np.quantile(rows.loss, 1 - _WORST_SHARE)
    found: list[Suspect] = []
    for column in rows.record.explanatory:
        values = column.values
        if not isinstance(values, Numbers) or isinstance(values, Dates):
            continue
        data = (
            rows.take(values.data)[~rows.take(values.missing)]
            if values.has_missing
            else rows.take(values.data)
        )
        for value, is_code in _odd_ends(values, data):
            if value == 0 and rows.task.leads_with_bias:
                # Its loss has too long a tail for a 0, often a real value, to be told by that.
                continue
            holders = rows.narrowed(_holds(values, value))
            expected = holders.mean(holders.take(expected_loss(rows.errors)))
            if not (holders.weight and expected > 0):
                continue
            excess = holders.mean(holders.loss) / expected
            # A few rows may be far off by chance, unless one is among the very worst.
            is_clear = (
                holders.loss.max() >= worst
                and rows.task.has_spread
                and not rows.task.leads_with_bias
            ) or (is_code and (excess - 1) * np.sqrt(len(holders)) > 6)
            if is_clear and excess >= (1.5 if is_code and len(holders) > 10 else _SUSPECT_EXCESS):
                found.append(Suspect([column], value, holders, excess))
    merged: list[Suspect] = []
    for suspect in sorted(found, key=lambda suspect: -len(suspect.rows)):
        same = (
            other
            for other in merged
            if other.value == suspect.value and suspect.rows.take(other.rows.as_mask()).all()
        )
        if host := next(same, None):
            host.columns.extend(suspect.columns)
        else:
            merged.append(suspect)
    return sorted(merged, key=lambda suspect: -float(suspect.rows.loss.sum()))


def codes_at_the_ends(values: Numbers, rows: Subset) -> list[float]:
    """Such as −999. Not 0, which a target often is."""
    if not any(end and _CODE.fullmatch(f"{end:.12g}") for end in values.extent):
        return []
    ends = _odd_ends(values, rows.take(values.data), fewest_distinct=4)
    return [value for value, is_code in ends if is_code and value]


def _holds(values: Numbers, value: float) -> Mask:
    return np.asarray((values.data == value) & ~values.missing)


def _odd_ends(
    values: Numbers, data: Array, fewest_distinct: int = _FEWEST_DISTINCT
) -> list[tuple[float, bool]]:
    """The least and the greatest value, where they stand apart; and whether each is a code."""
    sample = np.sort(data[:: len(data) // _SAMPLE + 1])
    if np.count_nonzero(sample[1:] != sample[:-1]) + 1 < fewest_distinct:
        return []
    least, greatest = data.min(), data.max()
    if not np.isfinite([least, greatest]).all():
        return []
    inner = sample[sample.searchsorted(least, "right") : sample.searchsorted(greatest)]
    spread = float(inner[3 * (len(inner) - 1) // 4]) - float(inner[(len(inner) - 1) // 4])

    def apart_from(others: Array) -> list[tuple[np.generic, bool]]:
        low = float(others.min())
        high = float(others.max())
        odd = []
        for end, gap in ((least, low - float(least)), (greatest, float(greatest) - high)):
            is_code = bool(_CODE.fullmatch(f"{values.item(end):.12g}"))
            is_code &= gap > _CODE_GAP * spread > 0
            if is_code or gap > _SLIP_GAP * (high - low):
                odd.append((end, is_code))
        return odd

    # An end that is near the sample is nearer still to the whole column.
    odd = apart_from(inner) and apart_from(data[(data != least) & (data != greatest)])
    return [
        (values.item(end), is_code)
        for end, is_code in odd
        if np.count_nonzero(data == end) <= _MOST_SHARE * len(data)
    ]
