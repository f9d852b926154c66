"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Sequence
from decimal import Decimal

UNDEFINED = "–"
# Outside this span, plain digits are longer than scientific notation.
_PLAIN_FROM = 1e-4
_PLAIN_BELOW = 1e15
DURATION_UNITS = {86_400: "d", 3_600: "h", 60: "min", 1: "s"}


def _true_minus(digits: str) -> str:
    return digits.replace("-", "−", 1) if digits.startswith("-") else digits


def fixed(value: float, decimals: int, *, grouped: bool = True) -> str:
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return _true_minus(f"{value:z{',' if grouped else ''}.{decimals}f}")


def decimals_for(value: float, digits: int = 3) -> int:
    """How many decimals show `digits` significant digits of `value`."""
    if value == 0 or not math.isfinite(value):
        return 0
    return max(0, digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2]))


def is_plain(value: float) -> bool:
    return value == 0 or not math.isfinite(value) or _PLAIN_FROM <= abs(value) < _PLAIN_BELOW


def number(value: float, digits: int = 3) -> str:
    """An estimate: 0.123, 12.3, 12,345."""
    if is_plain(value):
        return fixed(value, decimals_for(value, digits))
    return _true_minus(f"{value:.{digits - 1}e}")


def exact(value: float, *, grouped: bool = True) -> str:
    """A threshold or a cell, with every digit that it has."""
    if isinstance(value, int):
        return _true_minus(f"{value:,}" if grouped else str(value))
    if not is_plain(value):
        return _true_minus(repr(value))
    decimals = 0 if value % 1 == 0 else len(repr(value).partition(".")[2])
    return fixed(value, decimals, grouped=grouped)


def compact(value: float, *, scale: float | None = None) -> str:
    """An axis tick: 2.5, 15k, 3M. Ticks that share a `scale` share a suffix."""
    size = abs(value if scale is None else scale)
    if value != 0 and is_plain(size):
        for start, unit, suffix in ((1e9, 1e9, "B"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
            if size >= start:
                return exact(float(f"{value / unit:.12g}")) + suffix
    return exact(float(f"{value:.12g}"), grouped=False)


def duration_unit(seconds: float) -> int:
    """The length of the longest unit that fits more than twice."""
    return next((size for size in DURATION_UNITS if seconds > 2 * size), 1)


def duration(seconds: float, unit: int) -> str:
    """Exactly: 2.25 h where it is round in that unit, and otherwise in parts."""
    in_unit = float(Decimal(str(seconds)) / unit)
    if unit == 1 or round(in_unit, 4) == in_unit:
        return f"{exact(in_unit)} {DURATION_UNITS[unit]}"
    return duration_in_parts(seconds)


def duration_in_parts(seconds: float) -> str:
    """2 h 14 min 38 s."""
    parts = []
    rest = abs(Decimal(str(seconds)))
    for size, name in DURATION_UNITS.items():
        if amount := rest if size == 1 else rest // size:
            parts.append(f"{exact(float(amount))} {name}")
        rest %= size
    return ("−" if seconds < 0 else "") + (" ".join(parts) or "0 s")


def percent(share: float, digits: int = 2) -> str:
    """A share, which reads 0% or 100% only when it is."""
    if math.isnan(share):
        return UNDEFINED
    if 0 < share < 1e-5:
        return "<0.001%"
    if 0.995 <= share < 1 - 1e-12:
        return fixed(math.floor(share * 1000) / 10, 1) + "%"
    return number(100 * share, digits) + "%"


def points(gap: float) -> str:
    """A difference of two shares."""
    return (
        UNDEFINED if math.isnan(gap) else f"{'+' if gap >= 0.0005 else ''}{fixed(100 * gap, 1)} pt"
    )


def times(ratio: float) -> str:
    return (
        UNDEFINED
        if math.isnan(ratio)
        else fixed(ratio, 2 if ratio < 1.995 else 1 if ratio < 100 else 0) + "×"
    )


def p_value(p: float, equals: str = "") -> str:
    return "< 0.001" if p < 0.001 else equals + fixed(p, 3 if p < 0.1 else 2)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(items: Sequence[str], most: int = 4) -> str:
    if len(items) <= most:
        return ", ".join(items)
    return f"{', '.join(items[: most - 1])} and {len(items) - most + 1:,} more"


def shorten(words: str, most: int) -> str:
    return words if len(words) <= most else words[: most - 1] + "…"


def estimate(value: float, *, is_share: bool) -> str:
    return percent(value, 3) if is_share else number(value)


def change(value: float, *, is_share: bool) -> str:
    """A difference of two shares is in points."""
    return points(value) if is_share else number(value)


def whole(amount: float) -> str:
    return f"{amount:,.0f}"


def level(share: float) -> str:
    """A share that the user chose, with just its own digits: 90%, 97.5%."""
    return f"{100 * share:.6g}%"
