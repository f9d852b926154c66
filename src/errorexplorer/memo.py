"""Results kept on the immutable object that they describe, and freed with it."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Rest = ParamSpec("Rest")
_ABSENT = object()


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
        slot = f"{compute.__module__}.{compute.__qualname__}"

        @wraps(compute)
        def cached(owner: Owner, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Result:
            results: dict[Hashable, Any] = vars(owner).setdefault(slot, {})
            key = (args, tuple(kwargs.items()))
            if (result := results.pop(key, _ABSENT)) is _ABSENT:
                result = compute(owner, *args, **kwargs)
            results[key] = result
            for stale in list(results)[:-last]:
                results.pop(stale, None)
            return cast(Result, result)

        return cached

    return decorate
