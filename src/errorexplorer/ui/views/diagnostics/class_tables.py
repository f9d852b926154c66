"""The confusion matrix, its most confused pairs, and the table of classes."""

import math
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer.charts.ticks import round_step
from errorexplorer.data.values import Levels
from errorexplorer.engine.metrics.confusion import class_table, confusion
from errorexplorer.engine.metrics.costs import cheapest_threshold
from errorexplorer.engine.metrics.registry import metrics_of
from errorexplorer.record.record import Record
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.stored import Clauses, StoredColumnClause
from errorexplorer.selection.subset import all_rows
from errorexplorer.tables.result_table import Field, ResultTable, records
from errorexplorer.tasks.classification import classification_of, labels_of
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.components.view import GridView, TableView, view
from errorexplorer.ui.protocol.frames import Grid, GridCell
from errorexplorer.ui.protocol.requests import ChooseCells
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen, between

VIEW = "confusion"
_MOST_IN_A_MATRIX = 8
_MOST_IN_A_FIGURE = 200
_MOST_LINES = 100


def _threshold_controls(screen: Screen) -> list[Control]:
    labels = labels_of(screen.record.errors)
    if not screen.record.task.takes_threshold:
        return []
    now = labels.threshold
    usual = 0.5
    limits = (0.0, 1.0, 0.01)
    if labels.scores is not None:
        low, high = screen.record.level.numbers.extent
        step = round_step((high - low) / 100 or 1)
        usual = 0
        limits = (min(low // step, 0) * step, max(high // step + 1, 0) * step, step)
    slider = Control(
        "slider",
        "threshold",
        "Threshold",
        usual if now is None else now,
        limits,
        "model's" if now is None else text.exact(now),
        mark=_cheapest_mark(screen),
        action=lambda screen, value: screen.with_threshold(value),
    )
    return [
        slider,
        button(
            "own_threshold",
            "Reset",
            lambda screen: screen.with_threshold(None),
            is_enabled=now is not None,
        ),
    ]


def _cheapest_mark(screen: Screen) -> float | None:
    if (screen.page, screen.topic) != ("diagnostics", "threshold"):
        return None
    cheapest = cheapest_threshold(screen.selection.rows, settings.costs(screen))
    return None if math.isnan(cheapest) else cheapest


def _has_few_classes(screen: Screen, most: int = _MOST_IN_A_MATRIX) -> bool:
    return len(labels_of(screen.record.errors).classes) <= most


def _clause(record: Record, key: str, codes: list[int]) -> StoredColumnClause:
    levels = record.derived[key].levels
    return {"column": {"derived": key}, "levels": [levels[code] for code in codes]}


def _cells(record: Record, actual: list[int], predicted: list[int]) -> Clauses:
    return [_clause(record, "actual", actual), _clause(record, "predicted", predicted)]


def _chosen(screen: Screen, key: str, view: str = VIEW) -> set[int]:
    column = screen.record.derived[key]
    own = [
        clause
        for clause in screen.clauses_of(view)
        if isinstance(clause, ColumnClause) and clause.column is column
    ]
    codes = column.values.code_of if isinstance(column.values, Levels) else {}
    return {codes[level] for clause in own for level in clause.levels if level in codes}


def _cell_clauses(screen: Screen, gesture: ChooseCells) -> Clauses:
    count = len(labels_of(screen.record.errors).classes)
    return _cells(
        screen.record, between(gesture["rows"], count), between(gesture["columns"], count)
    )


@view(
    GridView,
    VIEW,
    title="Confusion matrix",
    family="classes",
    when=_has_few_classes,
    fits_a_figure=partial(_has_few_classes, most=_MOST_IN_A_FIGURE),
    controls=_threshold_controls,
    clauses=_cell_clauses,
    is_shareable=True,
)
def matrix(screen: Screen) -> Grid:
    labels = labels_of(screen.record.errors)
    rows = screen.rows_for(VIEW)
    counts = confusion(rows)
    overall = confusion(all_rows(screen.record))
    down, across = _chosen(screen, "actual"), _chosen(screen, "predicted")
    names = [text.shorten(str(name), 40) for name in labels.classes]

    def cell(actual: int, predicted: int) -> GridCell:
        share = counts[actual, predicted] / (counts[actual].sum() or np.nan)
        details = [
            ("Rows", f"{counts[actual, predicted]:,.0f}"),
            (f"Of actual {names[actual]}", text.percent(share, 3)),
        ]
        if rows.mask is not None:
            details.append(("Rows, unfiltered", f"{overall[actual, predicted]:,.0f}"))
        return {
            "text": f"{counts[actual, predicted]:,.0f}",
            "value": float(counts[actual, predicted]),
            "note": classification_of(rows.task).result_name(actual, predicted),
            "heat": round(float(np.nan_to_num(share)) ** (1 if actual == predicted else 0.5), 3),
            "is_error": actual != predicted,
            "faint": not counts[actual, predicted],
            "chosen": actual in down and predicted in across,
            "details": details,
        }

    codes = range(len(names))
    return {
        "down": "actual",
        "across": "predicted",
        "rows": names,
        "columns": names,
        "cells": [[cell(actual, predicted) for predicted in codes] for actual in codes],
        "pickers": [],
        "caption": ("Weighted counts" if rows.weights is not None else ""),
    }


@view(
    TableView,
    VIEW,
    title="Most confused pairs",
    family="classes",
    when=lambda screen: not _has_few_classes(screen),
    adds_clause=True,
    is_shareable=True,
    may_share=lambda record, pair: True,
)
def confused_pairs(screen: Screen) -> ResultTable[tuple[int, int]]:
    labels = labels_of(screen.record.errors)
    counts = confusion(screen.rows_for(VIEW))
    pairs = np.argwhere(counts)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    worst = np.argsort(-counts[pairs[:, 0], pairs[:, 1]], kind="stable")[:_MOST_LINES]
    totals = counts.sum(axis=1)
    down, across = _chosen(screen, "actual"), _chosen(screen, "predicted")
    fields = [
        Field("actual", "actual", read=lambda pair: labels.name(pair[0])),
        Field("predicted", "predicted", read=lambda pair: labels.name(pair[1])),
        Field("rows", "rows", text.whole, read=counts.__getitem__),
        Field(
            "share",
            "share",
            text.percent,
            "Of the actual class's rows.",
            read=lambda pair: counts[pair] / totals[pair[0]],
        ),
    ]
    return ResultTable(
        list(map(tuple, pairs[worst].tolist())),
        fields,
        name=lambda pair: f"{pair[0]} {pair[1]}",
        selection=lambda pair: partial(_cells, screen.record, [pair[0]], [pair[1]]),
        is_current=lambda pair: pair[0] in down and pair[1] in across,
        message=None if len(worst) else "No mistakes among these rows.",
    )


@view(TableView, "classes", title="Classes", family="classes", adds_clause=True)
def classes(screen: Screen) -> ResultTable[Any]:
    record = screen.record
    table = class_table(screen.rows_for("classes")).reset_index(drop=True)
    shown = table.nsmallest(_MOST_LINES, "f1") if len(table) > _MOST_LINES else table
    chosen = _chosen(screen, "actual", "classes")
    precision, recall, f1 = (
        metrics_of(record.errors)[key] for key in ("precision", "recall", "f1")
    )
    fields = [
        Field("class", "class", read=lambda line: labels_of(record.errors).name(line["label"])),
        *(
            Field(found.key, found.key, found.describe, found.help, meter="share", tone="accent")
            for found in (precision, recall)
        ),
        Field("f1", "F1", partial(text.fixed, decimals=3), f1.help),
        Field("support", "support", text.whole, "The class's number of rows."),
    ]
    return ResultTable(
        records(shown),
        fields,
        name=itemgetter("label"),
        selection=lambda line: lambda: [_clause(record, "actual", [line["label"]])],
        is_current=lambda line: line["label"] in chosen,
        caption=None if shown is table else f"The {_MOST_LINES} with the lowest F1",
    )
