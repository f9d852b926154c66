"""A sortable table whose lines select: segments, drivers, groups and the like."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from errorexplorer._utils.glossary import meaning_of
from errorexplorer.ui.protocol.frames import Cell, Heading, Line, Listing, Tone


@dataclass(frozen=True)
class Value:
    text: str
    order: float | str = math.nan
    """What it sorts by. NaN sorts last."""
    meter: float | None = None
    tone: Tone | None = None
    note: str | None = None
    """Smaller, after the text."""
    help: str | None = None
    spark: list[list[float]] | None = None
    """Two small histograms, one behind the other."""


@dataclass(frozen=True)
class Entry:
    key: str
    values: Sequence[Value]
    selection: Callable[[], list[Any]] | None = None
    section: str | None = None
    """Entries are sorted within their section, which is headed by this text."""
    is_current: bool = False
    is_removable: bool = False


@dataclass(frozen=True)
class Title:
    text: str
    help: str | None = None
    numeric: bool = True


@dataclass(frozen=True)
class Contents:
    titles: Sequence[Title] = ()
    entries: Sequence[Entry] = field(default_factory=tuple)
    message: str | None = None
    """Stands above the entries, or in their place."""
    caption: str | None = None


Sort = tuple[str, bool]
"""A column's title, and whether it descends."""


def direction(descends: bool) -> Literal["ascending", "descending"]:
    return "descending" if descends else "ascending"


def words(text: str, **style: Any) -> Value:
    return Value(text, text.casefold(), **style)


def sorted_entries(contents: Contents, sort: Sort | None) -> list[Entry]:
    entries, names = list(contents.entries), [title.text for title in contents.titles]
    if sort and sort[0] in names:
        at, sections = names.index(sort[0]), [entry.section for entry in entries]
        known = [each for each in entries if not pd.isna(each.values[at].order)]
        known.sort(key=lambda entry: entry.values[at].order, reverse=sort[1])
        entries = known + [entry for entry in entries if not any(entry is each for each in known)]
        entries.sort(key=lambda entry: sections.index(entry.section))
    return entries


def listing(contents: Contents, sort: Sort | None) -> Listing:
    entries, (sorted_by, descends) = sorted_entries(contents, sort), sort or (None, False)
    headings: list[Heading] = [
        {
            "key": title.text,
            "title": title.text,
            "help": title.help or meaning_of(title.text),
            "numeric": title.numeric,
            "sorted": direction(descends) if title.text == sorted_by else None,
        }
        for title in contents.titles
    ]
    lines: list[Line] = [
        {
            "key": entry.key,
            "cells": list(map(_cell, entry.values)),
            "section": entry.section,
            "selects": entry.selection is not None,
            "current": entry.is_current,
            "removable": entry.is_removable,
        }
        for entry in entries
    ]
    return {
        "headings": headings,
        "lines": lines,
        "message": contents.message,
        "caption": contents.caption,
    }


def _cell(value: Value) -> Cell:
    meter = (
        None
        if value.meter is None
        else 0
        if math.isnan(value.meter)
        else round(min(max(value.meter, 0), 1), 3)
    )
    return {
        "text": value.text,
        "note": value.note,
        "meter": meter,
        "tone": value.tone,
        "help": value.help,
        "spark": value.spark,
    }
