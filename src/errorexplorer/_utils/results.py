"""Results kept on the immutable object that they describe, and freed with it."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Rest = ParamSpec("Rest")
_ABSENT, _PREFIX = object(), "remembered "
_keeping = threading.RLock()


class Identity(Generic[Owner]):
    """Lets an array be a remembered function's argument: it equals only itself."""

    def __init__(self, value: Owner) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Identity) and other.value is self.value


def remember(
    last: int = 1,
) -> Callable[
    [Callable[Concatenate[Owner, Rest], Result]], Callable[Concatenate[Owner, Rest], Result]
]:
    """Cache a function's `last` results on its first argument.

    `functools.lru_cache` would keep a closed explorer's rows alive in a global table.
    """

    def decorate(
        compute: Callable[Concatenate[Owner, Rest], Result],
    ) -> Callable[Concatenate[Owner, Rest], Result]:
        slot = f"{_PREFIX}{compute.__module__}.{compute.__qualname__}"

        @wraps(compute)
        def cached(owner: Owner, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Result:
            results: OrderedDict[Hashable, Any] = vars(owner).setdefault(slot, OrderedDict())
            key = (args, tuple(kwargs.items()))
            if (result := results.get(key, _ABSENT)) is _ABSENT:
                result = compute(owner, *args, **kwargs)
            with _keeping:
                # Threads that race to one result all take the first, since identity counts.
                result = results.setdefault(key, result)
                results.move_to_end(key)
                if len(results) > last:
                    results.popitem(last=False)
            return cast(Result, result)

        return cached

    return decorate


def forget(*owners: object) -> None:
    """Results refer to their owners, so both would wait for Python's rare full collection."""
    for kept in map(vars, owners):
        for slot in [each for each in list(kept) if each.startswith(_PREFIX)]:
            kept.pop(slot, None)
