"""The front end, as `js/build.mjs` writes it."""

from functools import cache
from pathlib import Path


@cache
def bundle(name: str) -> str:
    return (Path(__file__).parents[1] / "static" / name).read_text(encoding="utf-8")
