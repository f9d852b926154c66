"""The Rows table: one page of the selection, in the order of any column."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from errorexplorer import text
from errorexplorer.arrays import Floats, Positions, ratio
from errorexplorer.engine.expected import expected_loss
from errorexplorer.engine.influence.table import caveat, measures
from errorexplorer.engine.ordering import page_of
from errorexplorer.engine.selection.row_set import store_rows
from errorexplorer.engine.summary import expected_meaning
from errorexplorer.frames.cells import cells, index_labels
from errorexplorer.frames.glossary import meaning_of
from errorexplorer.frames.listing import direction
from errorexplorer.frames.plot_kind import SCATTER
from errorexplorer.frames.plots import has_scatter, resolve
from errorexplorer.frames.protocol import ArrangeRows, Heading, Pick, Row, Rows
from errorexplorer.frames.screen import RowSettings, Screen, paged
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.derived import numbers_column
from errorexplorer.inputs.errors import MISTAKE
from errorexplorer.inputs.reading import read
from errorexplorer.inputs.record import Record
from errorexplorer.inputs.values import Dates, Numbers, Values
from errorexplorer.memo import remember

PER_PAGE = 10
_COLUMNS_PER_PAGE = 40
_MEANINGS = {
    "residual": "Actual minus predicted.",
    "probability": "Of the positive class or, among several, of the predicted one.",
    "probability_actual": "The probability given to the actual class.",
}


@dataclass(frozen=True)
class Field:
    title: str
    values: Callable[[], Values]
    words: Callable[[Positions], list[str | None] | list[str]]
    numeric: bool = True
    help: str | None = None
    is_worst_first: bool = False

    @property
    def starts_high(self) -> bool:
        """Numbers start with the largest, and text with A."""
        return self.numeric or self.is_worst_first


def _of_column(record: Record, column: Column, meaning: str | None = None) -> Field:
    numeric = isinstance(column.values, Numbers) and not isinstance(column.values, Dates)
    return Field(
        record.title(column), lambda: column.values, partial(cells, column), numeric, meaning
    )


def _of_figures(
    title: str, figures: Floats, describe: Callable[[float], str], meaning: str
) -> Field:
    values = Numbers(figures, np.isnan(figures))
    return Field(
        title, lambda: values, lambda at: list(map(describe, figures[at].tolist())), help=meaning
    )


@remember()
def _index_values(record: Record) -> Values:
    return read(pd.Series(record.index.to_flat_index()))


def _loss_field(record: Record) -> Field:
    errors, labels = record.errors, record.errors.labels
    if errors.loss_kind is not MISTAKE or labels is None:
        field = _of_column(record, record.derived["loss"], meaning_of(errors.loss_kind.name))
        return replace(field, title=errors.loss_kind.name)
    meaning = "Sorts the mistakes first, the most confident on top."
    field = replace(_of_column(record, record.derived["result"], meaning), is_worst_first=True)
    if labels.probabilities is None:
        return replace(field, values=lambda: record.derived["loss"].values)
    order = numbers_column("", lambda: 2 * errors.loss - labels.probability_of(labels.actual))
    return replace(field, values=lambda: order.values)


@remember()
def _leading_fields(record: Record) -> dict[str, Field]:
    errors = record.errors
    index_name = ", ".join(str(name) for name in record.index.names if name is not None)
    fields = {
        "index": Field(
            index_name or "row",
            partial(_index_values, record),
            partial(index_labels, record),
            False,
        ),
        "loss": _loss_field(record),
    }
    if errors.loss_kind is not MISTAKE:
        share = errors.weighted_loss / (errors.total_loss or np.nan)
        fields["share"] = _of_figures(
            "share of error", share, text.percent, "This row's part of the total loss of all rows."
        )
        excess = ratio(errors.loss, expected_loss(errors))
        fields["excess"] = _of_figures(
            "vs expected", excess, text.times, f"This row's loss over {expected_meaning(errors)}."
        )
    for key in record.export_names:
        fields.setdefault(key, _of_column(record, record.derived[key], _MEANINGS.get(key)))
    for key, measure in measures(record.origin).items():
        if not (key == "loss_change" and errors.labels):
            fields[key] = _of_column(record, measure.column, measure.meaning)
    return fields


@remember()
def _feature_fields(record: Record) -> dict[str, Field]:
    return {f"feature {at}": _of_column(record, each) for at, each in enumerate(record.features)}


def all_fields(record: Record) -> dict[str, Field]:
    return _leading_fields(record) | _feature_fields(record)


def _field(record: Record, key: str) -> Field:
    if field := all_fields(record).get(key):
        return field
    raise ValueError(f"The Rows table has no column {key!r}.")


def rows(screen: Screen) -> Rows:
    record, settings, selected = screen.record, screen.rows, screen.selection.rows
    page, pager = paged(len(selected), PER_PAGE, settings.page)
    order = _field(record, settings.sort).values()
    positions = page_of(selected, order, settings.descending, page.start, page.stop)
    features = list(_feature_fields(record).items())
    columns, column_pager = paged(len(features), _COLUMNS_PER_PAGE, settings.column_page)
    fields = _leading_fields(record) | dict(features[columns])
    return {
        "headings": headings_of(fields, settings),
        "rows": rows_at(screen, fields, positions),
        "pager": pager,
        "column_pager": column_pager,
        "note": caveat(record),
    }


def headings_of(fields: dict[str, Field], settings: RowSettings) -> list[Heading]:
    return [
        {
            "key": key,
            "title": each.title,
            "help": each.help,
            "numeric": each.numeric,
            "sorted": direction(settings.descending) if key == settings.sort else None,
        }
        for key, each in fields.items()
    ]


def rows_at(screen: Screen, fields: dict[str, Field], positions: Positions) -> list[Row]:
    record, words = screen.record, [field.words(positions) for field in fields.values()]
    is_plotted = screen.page == "explore" and has_scatter(screen)
    cloud = resolve(screen, SCATTER).cloud if is_plotted else None
    has_bar = record.errors.loss_kind is not MISTAKE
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
    record, leave_out = screen.record, gesture["leave_out"]
    if not all(0 <= row < len(record) for row in gesture["rows"]):
        raise ValueError(f"A picked row is not among the {len(record):,} rows.")
    picked = np.zeros(len(record), dtype=bool)
    picked[gesture["rows"]] = True
    own = [
        each
        for each in screen.selection.clauses
        if each.view == "rows" and each.negated == leave_out
    ]
    for clause in own if leave_out else []:
        picked |= ~clause.mask
    stored = {**store_rows(record.origin, picked), "negate": leave_out, "view": "rows"}
    return screen.selecting(screen.selection.replacing(own.__contains__, [stored]))
