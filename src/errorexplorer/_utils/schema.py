"""Checks untrusted JSON against the TypedDicts that declare its shape."""

import reprlib
import sys
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np

_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a finite number",
    bool: "true or false",
    NoneType: "null",
}


class SchemaError(ValueError):
    """A value does not have the declared shape."""


def conform(value: object, shape: Any, where: str) -> Any:
    """A copy of `value` in plain JSON types, or a ShapeError that says `where` it is wrong."""
    if isinstance(value, np.generic):
        value = value.item()
    options = get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,)
    fitting = [option for option in options if _fits(value, option)]
    if not fitting:
        expected = " or ".join(dict.fromkeys(map(_describe, options)))
        raise SchemaError(f"{where} is {reprlib.repr(value)}, but must be {expected}.")
    if isinstance(value, dict):
        closest = max(fitting, key=lambda option: _likeness(value, option))
        return _conform_dict(value, closest, where)
    if isinstance(value, list | tuple):
        return _conform_list(value, fitting[0], where)
    return value


@cache
def fields_of(shape: type) -> dict[str, Any]:
    return get_type_hints(shape)


def _fits(value: object, shape: Any) -> bool:
    origin = get_origin(shape)
    if origin is Literal:
        return isinstance(value, str) and value in get_args(shape)
    if origin is list:
        return isinstance(value, list | tuple)
    if origin is tuple:
        return isinstance(value, list | tuple) and len(value) == len(get_args(shape))
    if is_typeddict(shape):
        return isinstance(value, dict)
    if isinstance(value, bool):
        return shape is bool
    if shape is float:
        return isinstance(value, int | float) and abs(value) <= sys.float_info.max
    return isinstance(value, shape)


def _likeness(value: dict[Any, Any], shape: type) -> tuple[bool, int]:
    """Picks a union's member by its `type` tag, else by the keys that it shares."""
    fields = fields_of(shape)
    tagged = "type" in fields and _fits(value.get("type"), fields["type"])
    return tagged, len(fields.keys() & value.keys())


def _conform_dict(value: dict[Any, Any], shape: Any, where: str) -> dict[str, Any]:
    fields = fields_of(shape)
    for key in value:
        if key not in fields:
            known = ", ".join(fields)
            raise SchemaError(f"{where} has the unknown key {reprlib.repr(key)}. Use: {known}.")
    if absent := sorted(shape.__required_keys__ - value.keys()):
        raise SchemaError(f"{where} needs the key {absent[0]!r}.")
    return {key: conform(item, fields[key], f"{where}[{key!r}]") for key, item in value.items()}


def _conform_list(value: list[Any] | tuple[Any, ...], shape: Any, where: str) -> list[Any]:
    shapes = get_args(shape) * (len(value) if get_origin(shape) is list else 1)
    return [conform(item, shapes[at], f"{where}[{at}]") for at, item in enumerate(value)]


def _describe(shape: Any) -> str:
    origin = get_origin(shape)
    if origin is Literal:
        return " or ".join(map(repr, get_args(shape)))
    if origin is tuple:
        return f"a list of {len(get_args(shape))}"
    if origin is list:
        return "a list"
    return _NAMES.get(shape, "a dict")
