"""Passes over many rows: in blocks that stay in the processor's cache, and on several cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike
from threadpoolctl import ThreadpoolController

from errorexplorer._utils.arrays import Array

Item = TypeVar("Item")
Result = TypeVar("Result")

ROWS_A_BLOCK = 1 << 17
# numpy frees Python's lock only inside each call, so short calls gain nothing from threads.
_FEWEST_ROWS_AN_ITEM = 50_000
_FEWEST_ROWS_IN_ALL = 2_000_000
# Memory is the limit beyond this, and each thread holds a column's worth of it.
_THREADS = min(os.cpu_count() or 1, 4)
_limiting = threading.RLock()
_is_worker = ContextVar("is_worker", default=False)


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """`work` on each item, in order. `rows` is how many rows one item reads."""
    is_large = rows >= _FEWEST_ROWS_AN_ITEM and rows * len(items) >= _FEWEST_ROWS_IN_ALL
    if not is_large or min(_THREADS, len(items)) == 1 or _is_worker.get():
        return list(map(work, items))
    # The context carries the caller's np.errstate.
    context = copy_context()
    context.run(_is_worker.set, True)
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(lambda item: context.copy().run(work, item), items))


def in_blocks(rows: int, work: Callable[[slice], Result], least: int = 0) -> list[Result]:
    """`work` on blocks of at least `least` rows. They never depend on the number of cores."""
    size = max(ROWS_A_BLOCK, least)
    blocks = [slice(start, min(start + size, rows)) for start in range(0, max(rows, 1), size)]
    return parallel_map(work, blocks, size)


def by_row(formula: Callable[..., Array], *columns: Array, dtype: DTypeLike = np.float64) -> Array:
    """`formula(*columns)`, where each row's result needs that row alone."""
    result = np.empty(len(columns[0]), dtype)

    def fill(block: slice) -> None:
        result[block] = formula(*(cells[block] for cells in columns))

    in_blocks(len(result), fill)
    return result


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Small matrix products crawl, several times over, when BLAS's threads wait for a busy core."""
    # The limit is the whole process's, so only one caller at a time may set and restore it.
    with _limiting, _thread_pools().limit(limits=1, user_api="blas"):
        yield
