"""Frames as they travel to the browser, and as a report stores them: deflated JSON."""

import base64
import json
import zlib


def to_wire(value: object, level: int = 1) -> bytes:
    """Hosts walk a plain dict several times on its way, which costs more than the brush."""
    source = json.dumps(value, allow_nan=False, separators=(",", ":"), default=as_base64)
    return zlib.compress(source.encode(), level)


def as_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
