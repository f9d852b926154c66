"""Results are kept by the immutable object that they describe, and are freed with it.

A result never holds its owner strongly. So there are no cycles, and dropping an analysis frees
its memory at once, with no wait for Python's collector.
"""

import dataclasses
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

_ABSENT = object()
_keeping = threading.RLock()


class ResultOwner:
    @property
    def results(self) -> "dict[Callable[..., Any], OrderedDict[Hashable, Any]]":
        """For each remembered function, its results by their arguments."""
        return vars(self).setdefault("_results", {})  # type: ignore[no-any-return]

    def __getstate__(self: Any) -> dict[str, Any]:
        """A pickle holds what was given. All else is worked out again."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}


Owner = TypeVar("Owner", bound=ResultOwner)
Held = TypeVar("Held")
Result = TypeVar("Result")
Rest = ParamSpec("Rest")
OfOwner = Callable[Concatenate[Owner, Rest], Result]


def remember(
    last: int = 1,
) -> Callable[[OfOwner[Owner, Rest, Result]], OfOwner[Owner, Rest, Result]]:
    """Keeps a function's `last` results on its first argument."""

    def decorate(compute: OfOwner[Owner, Rest, Result]) -> OfOwner[Owner, Rest, Result]:
        @wraps(compute)
        def cached(owner: Owner, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Result:
            results = owner.results.setdefault(compute, OrderedDict())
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


def refers_back(name: str) -> Callable[[type[Held]], type[Held]]:
    """Makes a class's attribute a weak reference, since what it names may own the instance."""

    def read(result: object) -> object:
        return _alive(vars(result)[name])

    def write(result: object, owner: object) -> None:
        vars(result)[name] = weakref.ref(owner)

    def decorate(cls: type[Held]) -> type[Held]:
        setattr(cls, name, property(read, write))
        return cls

    return decorate


def later(compute: Callable[[Owner], Result], owner: Owner) -> Callable[[], Result]:
    """As `partial`, for a call that the owner itself keeps."""
    reference = weakref.ref(owner)
    return lambda: compute(_alive(reference))


def _alive(reference: weakref.ref[Held]) -> Held:
    if (owner := reference()) is None:
        raise ReferenceError("A result has outlived its owner. Hold on to the owner too.")
    return owner


class Identity(Generic[Held]):
    """Lets an array be a remembered function's argument: it equals only itself."""

    def __init__(self, value: Held) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Identity) and other.value is self.value
