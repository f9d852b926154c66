"""The page of decile bar charts, and what a click on a bar selects."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import remember
from errorexplorer.charts.bar_series import BarMeasure, Series, series_of
from errorexplorer.charts.bar_styles import bar_styles
from errorexplorer.charts.bars import bar_chart
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.binned_errors import (
    BinErrors,
    Measure,
    bin_errors,
    splits_errors,
)
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import Binning, bin_column
from errorexplorer.engine.compare.other_model import OtherModel
from errorexplorer.engine.explain.ranking import rank_columns, why_no_chart
from errorexplorer.engine.explain.training import in_training, training_loss
from errorexplorer.engine.findings.of_data import outcome_note, untidiness
from errorexplorer.engine.privacy import names_people, redact_bins
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.clause import Clause
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.stored import WHOLE_BINS
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.ui.components.view import BarsView, view
from errorexplorer.ui.protocol.frames import Decile, Deciles
from errorexplorer.ui.protocol.requests import ArrangeBars, ChooseBars
from errorexplorer.ui.state.screen import BarSettings, Screen, paged

_PER_PAGE = 6
Beside = OtherModel | Literal["training"] | None


def beside(screen: Screen) -> Beside:
    """The Training topic marks the training loss on the bars; elsewhere a rival's is marked."""
    if screen.page == "model" and screen.topic == "training":
        return "training" if screen.record.data.training and screen.record.model else None
    return screen.other_model


def _second_loss(selection: Selection, binning: Binning, other: Beside) -> Floats | None:
    if isinstance(other, OtherModel):
        rows = selection.rows
        return BinnedStats.of(rows, [binning]).averages(other.beside(selection.record).errors.loss)[
            0
        ]
    trained = in_training(selection) if other else None
    found = None if trained is None else training_loss(trained, binning)
    return found[1] if found else None


def is_bar_clause(clause: Clause, column: Column) -> bool:
    """Each column's bar chart is a view of its own."""
    return (
        clause.view == WHOLE_BINS and isinstance(clause, ColumnClause) and clause.column is column
    )


def series_for(
    selection: Selection, columns: Sequence[Column], measure: BarMeasure, other: Beside
) -> list[Series]:
    """Each chart obeys every clause but its own."""
    record = selection.record
    binnings = tuple(map(bin_column, columns))
    summed: Measure = "loss" if measure == "rows" else measure
    population = _bin_errors(all_rows(record), binnings, summed)
    found = []
    for at, binning in enumerate(binnings):
        context = selection.without(partial(is_bar_clause, column=binning.column))
        if context.rows is selection.rows or context.rows.mask is None:
            shown = _bin_errors(context.rows, binnings, summed)[at]
        else:
            (shown,) = _bin_errors(context.rows, (binning,), summed)
        series = series_of(
            binning, shown, population[at], measure, record.errors, _all_bars(record)
        )
        if measure == "loss" and (second := _second_loss(context, binning, other)) is not None:
            name = "other model" if isinstance(other, OtherModel) else other
            series = replace(series, other=second, other_name=name)
        found.append(series)
    return found


@view(BarsView, WHOLE_BINS, is_shareable=True)
def deciles(screen: Screen) -> Deciles:
    return _deciles(screen.selection, screen.bars, beside(screen), screen.is_shared)


@remember(last=2)
def _deciles(
    selection: Selection, settings: BarSettings, other: Beside, is_shared: bool
) -> Deciles:
    record = selection.record
    wanted = settings.search.strip().casefold()
    found = _charted(record, wanted, is_shared)
    page, pager = paged(len(found), _PER_PAGE, settings.page)
    errors = record.errors
    measure = measure_of(errors, settings)
    shown = series_for(selection, found[page], measure, other)
    if is_shared:
        shown = [replace(series, binning=redact_bins(record, series.binning)) for series in shown]
    charts: list[Decile] = [
        {
            "column": record.columns.all.index(column),
            "title": record.columns.title(column),
            "chart": bar_chart(series),
            "chosen": None if (chosen := _chosen(selection, column)) is None else sorted(chosen),
        }
        for column, series in zip(found[page], shown, strict=True)
    ]
    return {
        "measure": measure,
        "highlight": shown[0].highlight if shown else "",
        "measures": _measures(errors),
        "is_split": measure == "loss" and splits_errors(errors),
        "beside": next((series.other_name for series in shown if series.other_name), None),
        "search": settings.search,
        "pager": pager,
        "charts": charts,
        "has_intervals": not selection.rows.on_outcome,
        # The notes quote cells.
        "note": None if is_shared else _note(record, wanted),
    }


def measure_of(errors: Errors, settings: BarSettings) -> BarMeasure:
    return settings.measure or next(iter(bar_styles(errors)))


def _measures(errors: Errors) -> list[tuple[BarMeasure, str, str]]:
    own = [(key, style.name, style.meaning) for key, style in bar_styles(errors).items()]
    return [*own, ("rows", "Count", "How many rows each bar holds.")]


@depends_on("columns", last=2)
def _charted(record: Record, wanted: str, is_shared: bool) -> list[Column]:
    ranked = rank_columns(record).columns
    found = [column for column in ranked if wanted in record.columns.title(column).casefold()]
    return [column for column in found if not (is_shared and names_people(record, column))]


@remember(last=4)
def _bin_errors(rows: Subset, binnings: tuple[Binning, ...], measure: Measure) -> list[BinErrors]:
    return bin_errors(rows, binnings, measure)


@depends_on("columns")
def _all_bars(record: Record) -> int:
    return sum(len(bin_column(column)) for column in rank_columns(record).columns)


@depends_on("columns")
def _note(record: Record, wanted: str) -> str | None:
    remarks = [
        f"{column.title} {remark}"
        for column in record.data.features
        if (remark := untidiness(column))
    ]
    skipped = [
        f"{record.columns.title(column)} {reason}, so it has no chart"
        for column, reason in rank_columns(record).skipped
        if wanted in column.title.casefold()
    ]
    notes = [
        *filter(None, [outcome_note(record)]),
        *(text.shorten(note, 160) for note in remarks + skipped),
    ]
    return (
        ". ".join(notes[:12] + ([f"And {len(notes) - 12:,} more"] if len(notes) > 12 else [])) + "."
        if notes
        else None
    )


def _chosen(selection: Selection, column: Column) -> set[int] | None:
    own = [clause for clause in selection.clauses if is_bar_clause(clause, column)]
    return set.intersection(*(_bins_of(clause, column) for clause in own)) if own else None


@remember()
def _bins_of(clause: Clause, column: Column) -> set[int]:
    return bin_column(column).touched_by(clause.mask)


def choose_bars(screen: Screen, gesture: ChooseBars) -> Screen:
    column = screen.column(gesture["column"])
    binning = bin_column(column)
    first, last = sorted((gesture["first"], gesture["last"]))
    if why_no_chart(column) or first < 0 or last >= len(binning):
        raise ValueError(f"The chart of {column.title!r} has no bars {first} to {last}.")
    before = _chosen(screen.selection, column) or set()
    chosen = set(range(first, last + 1))
    if gesture["mode"] == "toggle":
        chosen = before - chosen if chosen <= before else before | chosen
    elif gesture["mode"] == "click" and chosen == before:
        chosen = set()
    clauses = [binning.whole_bins(chosen)] if chosen else []
    return screen.selecting(
        screen.selection.replacing(partial(is_bar_clause, column=column), clauses)
    )


def arrange_bars(screen: Screen, gesture: ArrangeBars) -> Screen:
    bars = screen.bars
    if gesture["measure"] is not None:
        if gesture["measure"] not in ("rows", *bar_styles(screen.record.errors)):
            raise ValueError(f"The bars of this model have no measure {gesture['measure']!r}.")
        bars = replace(bars, measure=gesture["measure"])
    if gesture["search"] is not None:
        bars = replace(bars, search=gesture["search"], page=0)
    if gesture["page"] is not None:
        bars = replace(bars, page=gesture["page"])
    return replace(screen, bars=bars)
