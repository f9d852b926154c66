"""A table of results as the browser shows it: sorted, and as finished text."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from errorexplorer.tables.result_table import Field, ResultTable
from errorexplorer.ui.components.glossary import meaning_of
from errorexplorer.ui.protocol.frames import Cell, Heading, Line, Listing

Sort = tuple[str, bool]
"""A column's title, and whether it descends."""


def direction(descends: bool) -> Literal["ascending", "descending"]:
    return "descending" if descends else "ascending"


def line_order(table: ResultTable[Any], sort: Sort | None) -> list[int]:
    """Undefined values come last, and each section keeps its place."""
    order = list(range(len(table.items)))
    field = next((field for field in table.columns if sort and field.title == sort[0]), None)
    if not (sort and field):
        return order
    keys = list(map(field.sort_key, table.items))
    known = sorted(
        (at for at in order if not pd.isna(keys[at])), key=keys.__getitem__, reverse=sort[1]
    )
    undefined = [at for at in order if pd.isna(keys[at])]
    sections = list(map(table.section, table.items))
    return sorted(known + undefined, key=lambda at: sections.index(sections[at]))


def listing(table: ResultTable[Any], sort: Sort | None) -> Listing:
    headings: list[Heading] = [
        {
            "key": field.title,
            "title": field.title,
            "help": field.help or meaning_of(field.title),
            "numeric": field.write is not None,
            "sorted": direction(sort[1]) if sort and field.title == sort[0] else None,
        }
        for field in table.columns
        if field.title
    ]
    items = [table.items[at] for at in line_order(table, sort)]
    columns = [_cells(field, items) for field in table.columns]
    lines: list[Line] = [
        {
            "key": table.name_of(item),
            "cells": [column[at] for column in columns],
            "section": table.section(item),
            "selects": table.selection(item) is not None,
            "current": bool(table.is_current(item)),
            "removable": bool(table.is_removable(item)),
        }
        for at, item in enumerate(items)
    ]
    return {
        "headings": headings,
        "lines": lines,
        "message": table.message,
        "caption": table.caption,
    }


def _cells(field: Field, items: list[Any]) -> list[Cell]:
    return [
        {
            "text": field.text(item),
            "note": field.note(item),
            "meter": None if meter is None else round(float(np.nan_to_num(meter).clip(0, 1)), 3),
            "tone": field.tone(item) if callable(field.tone) else field.tone,
            "help": field.tip(item),
            "spark": field.spark(item),
        }
        for item, meter in zip(items, _meters(field, items), strict=True)
    ]


def _meters(field: Field, items: list[Any]) -> list[float | None]:
    if callable(field.meter):
        return list(map(field.meter, items))
    values = np.nan_to_num(np.array(list(map(field.value, items)), dtype=float))
    return list(values if field.meter == "share" else values / (values.max(initial=0) or 1))
