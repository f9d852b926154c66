"""The error by two columns, as a grid whose cells select."""

import math
from dataclasses import replace

import numpy as np

from errorexplorer._utils import text
from errorexplorer.data.columns import Column
from errorexplorer.engine.breakdown.by_pair import PairErrors, pair_errors
from errorexplorer.engine.explain.ranking import rank_columns
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.stored import Clauses
from errorexplorer.ui.components.view import GridView, view
from errorexplorer.ui.protocol.frames import Grid, GridCell, Picker
from errorexplorer.ui.protocol.requests import ChooseCells, Encode
from errorexplorer.ui.state.screen import PlotSettings, Screen, between, picker

VIEW = "heatmap"
# Cells of fewer rows are drawn hollow, and do not set the scale.
_FEWEST_ROWS = 5


def _columns(screen: Screen) -> tuple[Column, Column]:
    ranked = sorted(rank_columns(screen.record).columns, key=lambda column: column.cells is None)
    chosen = screen.plots.get(VIEW)
    down = ranked[0] if not chosen or chosen.y is None else screen.column(chosen.y)
    others = (column for column in ranked if column is not down)
    return down, next(others) if not chosen or chosen.x is None else screen.column(chosen.x)


def _pair(screen: Screen) -> PairErrors:
    return pair_errors(screen.rows_for(VIEW), *_columns(screen))


def _cell_clauses(screen: Screen, gesture: ChooseCells) -> Clauses:
    pair = _pair(screen)
    return pair.selection(
        set(between(gesture["rows"], len(pair.down))),
        set(between(gesture["columns"], len(pair.across))),
    )


@view(
    GridView,
    VIEW,
    title="Heatmap",
    when=lambda screen: len(rank_columns(screen.record).columns) >= 2,
    clauses=_cell_clauses,
    shows_loss=True,
)
def heatmap(screen: Screen) -> Grid:
    record = screen.record
    pair = _pair(screen)
    kind = record.errors.loss_kind
    observed = pair.cells.observed
    expected = np.asarray(pair.cells.expected)
    low, high = observed.interval()
    solid = observed.rows >= min(_FEWEST_ROWS, observed.rows.max())
    top = float(np.nan_to_num(observed.mean[solid]).max(initial=0)) or 1
    own = screen.clauses_of(VIEW)
    down, across = (
        next(
            (
                binning.touched_by(clause.mask)
                for clause in own
                if isinstance(clause, ColumnClause) and clause.column is binning.column
            ),
            set(range(len(binning))) if own else set(),
        )
        for binning in (pair.down, pair.across)
    )

    def cell(row: int, column: int) -> GridCell | None:
        at = row * len(pair.across) + column
        if math.isnan(mean := observed.mean[at]):
            return None
        details = [("Rows", f"{observed.rows[at]:,}"), (kind.mean_name, kind.describe(mean))]
        if not math.isnan(low[at]):
            details.append(
                ("95% interval", f"{kind.describe(low[at])} to {kind.describe(high[at])}")
            )
        return {
            "text": kind.describe(mean),
            "value": float(mean),
            "note": "",
            "heat": round(min(float(mean) / top, 1), 3),
            "is_error": True,
            "faint": not solid[at],
            "chosen": row in down and column in across,
            "details": [*details, ("Expected", kind.describe(expected[at]))],
        }

    choices = rank_columns(record).columns
    pickers: list[Picker] = [
        picker(record, "y", pair.down.column, choices),
        picker(record, "x", pair.across.column, choices),
    ]
    return {
        "down": record.columns.title(pair.down.column),
        "across": record.columns.title(pair.across.column),
        "rows": [text.shorten(bar.label, 40) for bar in pair.down.bins],
        "columns": [text.shorten(bar.label, 40) for bar in pair.across.bins],
        "cells": [
            [cell(row, column) for column in range(len(pair.across))]
            for row in range(len(pair.down))
        ],
        "pickers": pickers,
        "caption": f"{kind.mean_name}; grey where under {_FEWEST_ROWS} rows",
    }


def encode(screen: Screen, gesture: Encode) -> Screen:
    place = gesture["column"]
    channel = gesture["channel"]
    if place is None or screen.column(place) not in rank_columns(screen.record).columns:
        raise ValueError("The heatmap needs a column that has a chart.")
    settings = screen.plots.get(VIEW, PlotSettings())
    return replace(screen, plots={**screen.plots, VIEW: replace(settings, **{channel: place})})  # type: ignore[arg-type]
