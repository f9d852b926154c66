"""Long work as a generator of its progress: run with a bar, or on a thread of its own."""

import sys
import threading
import time
from collections.abc import Generator
from concurrent.futures import Future, wait
from contextlib import closing
from typing import TypeVar

Result = TypeVar("Result")
Steps = Generator[float, None, Result]
"""Yields the share done, and returns the result."""

_QUIET_SECONDS = 2
_BAR = 24
_SECONDS_A_LOOK = 0.02


def _is_watched() -> bool:
    """A notebook or a terminal, and not a log."""
    return type(sys.stdout).__module__.startswith(("ipykernel", "marimo")) or sys.stdout.isatty()


def with_progress(name: str, steps: Steps[Result]) -> Result:
    """The bar appears once the work has taken a while, and goes at its end."""
    began = time.monotonic()
    is_shown = False
    try:
        while True:
            share = next(steps)
            if is_shown := time.monotonic() - began > _QUIET_SECONDS and _is_watched():
                sys.stdout.write(f"\r{name} [{'#' * round(_BAR * share):{_BAR}}] {share:.0%}")
                sys.stdout.flush()
    except StopIteration as end:
        result: Result = end.value
        return result
    finally:
        steps.close()
        if is_shown:
            sys.stdout.write("\r" + " " * (len(name) + _BAR + 8) + "\r")


def in_background(steps: Steps[Result]) -> Steps[Result]:
    """For long steps, so that no gesture waits. Closing it ends the work at its next step."""
    outcome: Future[Result] = Future()
    is_stopped = threading.Event()
    share = 0.0

    def work() -> None:
        nonlocal share
        with closing(steps):
            try:
                while not is_stopped.is_set():
                    share = next(steps)
            except StopIteration as end:
                outcome.set_result(end.value)
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        while not wait([outcome], _SECONDS_A_LOOK).done:
            yield share
        return outcome.result()
    finally:
        is_stopped.set()
