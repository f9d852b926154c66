"""The confusion matrix, its most confused pairs, and the table of classes."""

from functools import partial
from typing import Any

import numpy as np

from errorexplorer._utils import text
from errorexplorer.charts.ticks import round_step
from errorexplorer.data.values import Levels
from errorexplorer.engine.metrics.confusion import class_table, confusion
from errorexplorer.engine.metrics.curves import labels_of
from errorexplorer.record.record import Record
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.cards import Card
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.components.listing import Contents, Entry, Title, Value, words
from errorexplorer.ui.protocol.frames import Grid, GridCell
from errorexplorer.ui.protocol.requests import ChooseCells
from errorexplorer.ui.state.screen import Screen, between

VIEW = "confusion"
_MOST_IN_A_MATRIX = 8
_MOST_LINES = 100


def threshold_controls(screen: Screen, mark: float | None = None) -> list[Control]:
    labels = labels_of(screen.record.errors)
    if not labels.takes_threshold:
        return []
    now, usual, limits = labels.threshold, 0.5, (0.0, 1.0, 0.01)
    if labels.scores is not None:
        low, high = screen.record.level.numbers.extent
        step = round_step((high - low) / 100 or 1)
        usual, limits = 0, (min(low // step, 0) * step, max(high // step + 1, 0) * step, step)
    slider = Control(
        "slider",
        "threshold",
        "Threshold",
        usual if now is None else now,
        limits,
        "model's" if now is None else text.exact(now),
        mark=mark,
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


def matrix_card(screen: Screen) -> Card:
    if len(labels_of(screen.record.errors).classes) > _MOST_IN_A_MATRIX:
        return Card("listing", VIEW, "Most confused pairs")
    return Card("grid", VIEW, "Confusion matrix", threshold_controls(screen))


def _clause(record: Record, key: str, codes: list[int]) -> dict[str, Any]:
    values = record.derived[key].values
    assert isinstance(values, Levels)
    return {"column": {"derived": key}, "levels": [values.levels[code] for code in codes]}


def _cells(record: Record, actual: list[int], predicted: list[int]) -> list[Any]:
    return [_clause(record, "actual", actual), _clause(record, "predicted", predicted)]


def _chosen(screen: Screen, key: str, view: str = VIEW) -> set[int]:
    column = screen.record.derived[key]
    own = (
        each
        for each in screen.selection.clauses
        if each.view == view and isinstance(each, ColumnClause) and each.column is column
    )
    codes = column.values.code_of if isinstance(column.values, Levels) else {}
    return {codes[level] for clause in own for level in clause.levels if level in codes}


def matrix(screen: Screen) -> Grid:
    labels, rows = labels_of(screen.record.errors), screen.selection.without_views(VIEW).rows
    counts, overall = confusion(rows), confusion(all_rows(screen.record))
    down, across = _chosen(screen, "actual"), _chosen(screen, "predicted")
    names = [text.shorten(str(each), 40) for each in labels.classes]

    def cell(actual: int, predicted: int) -> GridCell:
        share = counts[actual, predicted] / (counts[actual].sum() or np.nan)
        details = [
            ("Rows", f"{counts[actual, predicted]:,.0f}"),
            (f"Of actual {names[actual]}", text.percent(share, 3)),
        ]
        if rows.mask is not None:
            details.append(("Rows, unfiltered", f"{overall[actual, predicted]:,.0f}"))
        kind = ""
        if labels.positive is not None and max(actual, predicted) < 2:
            kind = (
                f"{'true' if actual == predicted else 'false'} "
                f"{'positive' if predicted == labels.positive else 'negative'}"
            )
        return {
            "text": f"{counts[actual, predicted]:,.0f}",
            "value": float(counts[actual, predicted]),
            "note": kind,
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
        "caption": "Weighted counts" * (rows.weights is not None),
    }


def cell_clauses(screen: Screen, gesture: ChooseCells) -> list[Any]:
    count = len(labels_of(screen.record.errors).classes)
    return _cells(
        screen.record, between(gesture["rows"], count), between(gesture["columns"], count)
    )


def confused_pairs(screen: Screen) -> Contents:
    record, labels = screen.record, labels_of(screen.record.errors)
    counts = confusion(screen.selection.without_views(VIEW).rows)
    actual, predicted = counts.nonzero()
    actual, predicted = actual[actual != predicted], predicted[actual != predicted]
    worst = np.argsort(-counts[actual, predicted], kind="stable")[:_MOST_LINES]
    totals, down, across = (
        counts.sum(axis=1),
        _chosen(screen, "actual"),
        _chosen(screen, "predicted"),
    )
    entries = [
        Entry(
            f"{was} {called}",
            [
                words(labels.name(was)),
                words(labels.name(called)),
                Value(f"{counts[was, called]:,.0f}", counts[was, called]),
                Value(
                    text.percent(counts[was, called] / totals[was]),
                    counts[was, called] / totals[was],
                ),
            ],
            partial(_cells, record, [was], [called]),
            is_current=was in down and called in across,
        )
        for was, called in zip(actual[worst].tolist(), predicted[worst].tolist(), strict=True)
    ]
    titles = [
        Title("actual", numeric=False),
        Title("predicted", numeric=False),
        Title("rows"),
        Title("share", "Of the actual class's rows."),
    ]
    return Contents(titles, entries, None if entries else "No mistakes among these rows.")


def classes(screen: Screen) -> Contents:
    record, labels = screen.record, labels_of(screen.record.errors)
    table = class_table(screen.selection.without_views("classes").rows).reset_index(drop=True)
    shown = table.nsmallest(_MOST_LINES, "f1") if len(table) > _MOST_LINES else table
    chosen = _chosen(screen, "actual", "classes")
    entries = [
        Entry(
            str(code),
            [
                words(labels.name(code)),
                *(
                    Value(text.percent(line[key], 3), line[key], line[key], "accent")
                    for key in ("precision", "recall")
                ),
                Value(text.fixed(line["f1"], 3), line["f1"]),
                Value(f"{line['support']:,}", line["support"]),
            ],
            partial(list, [_clause(record, "actual", [code])]),
            is_current=code in chosen,
        )
        for code, line in zip(shown.index.tolist(), shown.to_dict("records"), strict=True)
    ]
    titles = [
        Title("class", numeric=False),
        Title("precision"),
        Title("recall"),
        Title("F1"),
        Title("support", "The class's number of rows."),
    ]
    return Contents(
        titles,
        entries,
        caption=f"The {_MOST_LINES} with the lowest F1" if shown is not table else None,
    )
