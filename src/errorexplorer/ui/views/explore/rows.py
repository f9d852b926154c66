"""The Rows table: one page of the selection, in the order of any column."""

from dataclasses import replace

import numpy as np

from errorexplorer._utils.arrays import Positions
from errorexplorer.engine.aggregate.paging import page_of
from errorexplorer.engine.diagnostics.influence.table import caveat
from errorexplorer.record.record import Record
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.stored import StoredRows
from errorexplorer.ui.components.listing import direction
from errorexplorer.ui.components.view import RowsView, view
from errorexplorer.ui.plots.shown_plot import scatter_cloud
from errorexplorer.ui.protocol.frames import Heading, Row, Rows
from errorexplorer.ui.protocol.requests import ArrangeRows, Pick
from errorexplorer.ui.state.screen import RowSettings, Screen, paged
from errorexplorer.ui.views.explore.row_fields import (
    RowField,
    all_fields,
    feature_fields,
    leading_fields,
)

PER_PAGE = 10
_COLUMNS_PER_PAGE = 40


def _field(record: Record, key: str) -> RowField:
    if field := all_fields(record).get(key):
        return field
    raise ValueError(f"The Rows table has no column {key!r}.")


@view(RowsView, "rows", title="Rows")
def rows(screen: Screen) -> Rows:
    record = screen.record
    settings = screen.rows
    selected = screen.selection.rows
    page, pager = paged(len(selected), PER_PAGE, settings.page)
    order = _field(record, settings.sort).values()
    positions = page_of(selected, order, settings.descending, page.start, page.stop)
    features = list(feature_fields(record).items())
    columns, column_pager = paged(len(features), _COLUMNS_PER_PAGE, settings.column_page)
    fields = leading_fields(record) | dict(features[columns])
    return {
        "headings": headings_of(fields, settings),
        "rows": rows_at(screen, fields, positions),
        "pager": pager,
        "column_pager": column_pager,
        "note": caveat(record),
    }


def headings_of(fields: dict[str, RowField], settings: RowSettings) -> list[Heading]:
    return [
        {
            "key": key,
            "title": field.title,
            "help": field.help,
            "numeric": field.numeric,
            "sorted": direction(settings.descending) if key == settings.sort else None,
        }
        for key, field in fields.items()
    ]


def rows_at(screen: Screen, fields: dict[str, RowField], positions: Positions) -> list[Row]:
    record = screen.record
    words = [field.words(positions) for field in fields.values()]
    cloud = scatter_cloud(screen) if screen.page == "explore" else None
    has_bar = not record.errors.loss_kind.is_rate
    worst = record.derived["loss"].numbers.extent[1] or 1
    return [
        {
            "position": row,
            "cells": [column[at] for column in words],
            "bar": round(float(record.errors.loss[row] / worst), 3) if has_bar else None,
            "at": (float(cloud.x.places[row]), float(cloud.y.places[row])) if cloud else None,
        }
        for at, row in enumerate(positions.tolist())
    ]


def arrange_rows(screen: Screen, gesture: ArrangeRows) -> Screen:
    settings = screen.rows
    if (key := gesture["sort"]) is not None:
        field = _field(screen.record, key)
        descending = not settings.descending if key == settings.sort else field.starts_high
        settings = replace(settings, sort=key, descending=descending, page=0)
    if gesture["page"] is not None:
        settings = replace(settings, page=gesture["page"])
    if gesture["column_page"] is not None:
        settings = replace(settings, column_page=gesture["column_page"])
    return replace(screen, rows=settings)


def pick(screen: Screen, gesture: Pick) -> Screen:
    """Rows left out add up from one pick to the next: they are no longer there to tick again."""
    record = screen.record
    leave_out = gesture["leave_out"]
    if not all(0 <= row < len(record) for row in gesture["rows"]):
        raise ValueError(f"A picked row is not among the {len(record):,} rows.")
    picked = np.zeros(len(record), dtype=bool)
    picked[gesture["rows"]] = True
    own = [clause for clause in screen.clauses_of("rows") if clause.negated == leave_out]
    for clause in own if leave_out else []:
        picked |= ~clause.mask
    stored: StoredRows = {**store_rows(record, picked), "negate": leave_out, "view": "rows"}
    return screen.selecting(screen.selection.replacing(own.__contains__, [stored]))
