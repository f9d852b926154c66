"""Writes js/protocol.ts from the Python types of the messages."""

import json
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from errorexplorer.export.report.contents import Report
from errorexplorer.ui.protocol import frames, requests

TARGET = Path(__file__).with_name("protocol.ts")
ALIASES = ("Span", "Point", "Gesture", "Question")
ROOTS = (requests.Request, frames.Reply, Report)
SCALARS = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    bytes: "Base64",
    NoneType: "null",
    Any: "unknown",
}


def spell(shape, interfaces):
    """A type in TypeScript. Each TypedDict met on the way is added to `interfaces`."""
    origin, arguments = get_origin(shape), get_args(shape)
    if is_typeddict(shape):
        if shape.__name__ not in interfaces:
            interfaces[shape.__name__] = "".join(
                f"  {name}: {spell(field, interfaces)};\n"
                for name, field in get_type_hints(shape).items()
            )
        return shape.__name__
    if origin is Literal:
        return " | ".join(map(json.dumps, arguments))
    parts = [spell(argument, interfaces) for argument in arguments]
    if origin in (Union, UnionType):
        return " | ".join(parts)
    generics = {list: "Array<{}>", dict: "Record<{}>", tuple: "[{}]"}
    return generics[origin].format(", ".join(parts)) if origin else SCALARS[shape]


def source():
    interfaces = {}
    for root in ROOTS:
        spell(root, interfaces)
    blocks = [
        "// Generated from the Python types by js/write_protocol.py.",
        "export type Base64 = string;",
        *(f"export type {n} = {spell(getattr(requests, n), interfaces)};" for n in ALIASES),
        *(f"export interface {name} {{\n{fields}}}" for name, fields in interfaces.items()),
    ]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
