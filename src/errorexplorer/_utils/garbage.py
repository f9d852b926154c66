"""Frees dropped analyses. Their results form cycles, and Python counts objects, not their bytes."""

import gc
import weakref
from collections import Counter

# A collection takes about 0.1 s, so it waits until some hundreds of megabytes are due.
_CELLS_WORTH_IT = 30_000_000
_dropped: Counter[str] = Counter()


def count_when_dropped(owner: object, cells: int) -> None:
    weakref.finalize(owner, _dropped.update, cells=cells)


def collect() -> None:
    _dropped.clear()
    gc.collect()


def collect_if_due() -> None:
    if _dropped["cells"] >= _CELLS_WORTH_IT:
        collect()
