"""The front end, as `js/build.mjs` writes it."""

from functools import cache
from pathlib import Path


@cache
def bundle(name: str) -> str:
    return (Path(__file__).parent / "static" / name).read_text(encoding="utf-8")
