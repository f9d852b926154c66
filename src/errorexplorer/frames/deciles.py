"""The page of decile bar charts, and what a click on a bar selects."""

from dataclasses import replace
from functools import partial
from typing import Literal

from errorexplorer import text
from errorexplorer.arrays import Floats
from errorexplorer.charts.bars import bar_chart
from errorexplorer.engine.binning import Binning, bin_column
from errorexplorer.engine.by_feature import bar_clause, is_bar_clause
from errorexplorer.engine.findings.of_spelling import untidiness
from errorexplorer.engine.loop.comparison import Rival
from errorexplorer.engine.loop.training import in_training, training_loss
from errorexplorer.engine.means import BinErrors, Measure, Tally, bin_errors
from errorexplorer.engine.ranking import rank_columns, why_no_chart
from errorexplorer.engine.selection import Clause, Selection
from errorexplorer.engine.subset import Subset, all_rows
from errorexplorer.engine.summary import bias_meaning, bias_name, expected_meaning
from errorexplorer.frames.protocol import ArrangeBars, ChooseBars, Decile, Deciles
from errorexplorer.frames.screen import BarSettings, Screen, paged
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

_PER_PAGE = 6
Beside = Rival | Literal["training"] | None


def beside(screen: Screen) -> Beside:
    """The Training topic marks the training loss on the bars; elsewhere a rival's is marked."""
    source = screen.record.source
    if screen.page == "model" and screen.topic == "training":
        return "training" if source.training and source.model else None
    return screen.rival


def _second_loss(selection: Selection, binning: Binning, other: Beside) -> Floats | None:
    if isinstance(other, Rival):
        rows = selection.rows
        return Tally.of(rows, [binning]).averages(other.beside(selection.record).errors.loss)[0]
    trained = in_training(selection) if other else None
    found = None if trained is None else training_loss(trained, binning)
    return found[1] if found else None


@remember()
def deciles(selection: Selection, settings: BarSettings, other: Beside) -> Deciles:
    other = other if settings.measure == "loss" else None
    other_name = "other model" if isinstance(other, Rival) else other
    record, wanted = selection.record, settings.search.strip().casefold()
    found = [
        each for each in rank_columns(record).columns if wanted in record.title(each).casefold()
    ]
    page, pager = paged(len(found), _PER_PAGE, settings.page)
    binnings = tuple(bin_column(column) for column in found[page])
    measure: Measure = "bias" if settings.measure == "bias" else "loss"
    population = _bin_errors(all_rows(record), binnings, measure)
    errors = record.errors
    charts: list[Decile] = []
    for at, binning in enumerate(binnings):
        column = binning.column
        context = selection.without(partial(is_bar_clause, column=column))
        rows, second = context.rows, _second_loss(context, binning, other)
        if rows is selection.rows or rows.mask is None:
            shown = _bin_errors(rows, binnings, measure)[at]
        else:
            (shown,) = _bin_errors(rows, (binning,), measure)
        chosen = _chosen(selection, column)
        chart = bar_chart(
            binning,
            shown,
            population[at],
            settings.measure,
            errors,
            _all_bars(record.origin),
            None if second is None else (str(other_name), second),
        )
        charts.append(
            {
                "column": record.columns.index(column),
                "title": record.title(column),
                "chart": chart,
                "chosen": None if chosen is None else sorted(chosen),
            }
        )
    return {
        "measure": settings.measure,
        "measures": [
            (
                "loss",
                errors.loss_kind.mean_name,
                "The mean loss in each decile or level, most telling column first. The dark mark "
                f"is {expected_meaning(errors)}.",
            ),
            *[("bias", bias_name(errors), bias_meaning(errors))] * errors.has_bias,  # type: ignore[list-item]
            ("rows", "Count", "How many rows each bar holds."),
        ],
        "is_split": settings.measure == "loss"
        and any(each.missed is not None for each in population),
        "beside": other_name,
        "search": settings.search,
        "pager": pager,
        "charts": charts,
        "has_intervals": not selection.rows.on_outcome,
        "note": _note(record.origin, wanted),
    }


@remember(last=4)
def _bin_errors(rows: Subset, binnings: tuple[Binning, ...], measure: Measure) -> list[BinErrors]:
    return bin_errors(rows, binnings, measure)


@remember()
def _all_bars(record: Record) -> int:
    return sum(len(bin_column(column)) for column in rank_columns(record).columns)


@remember()
def _note(record: Record, wanted: str) -> str | None:
    remarks = [f"{each.title} {remark}" for each in record.features if (remark := untidiness(each))]
    skipped = [
        f"{record.title(column)} {reason}, so it has no chart"
        for column, reason in rank_columns(record).skipped
        if wanted in column.title.casefold()
    ]
    notes = [text.shorten(note, 160) for note in remarks + skipped]
    return (
        ". ".join(notes[:12] + [f"And {len(notes) - 12:,} more"] * (len(notes) > 12)) + "."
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
    before, chosen = _chosen(screen.selection, column) or set(), set(range(first, last + 1))
    if gesture["mode"] == "toggle":
        chosen = before - chosen if chosen <= before else before | chosen
    elif gesture["mode"] == "click" and chosen == before:
        chosen = set()
    clauses = [bar_clause(binning, chosen)] if chosen else []
    return screen.selecting(
        screen.selection.replacing(partial(is_bar_clause, column=column), clauses)
    )


def arrange_bars(screen: Screen, gesture: ArrangeBars) -> Screen:
    bars = screen.bars
    if gesture["measure"] is not None:
        bars = replace(bars, measure=gesture["measure"])
    if gesture["search"] is not None:
        bars = replace(bars, search=gesture["search"], page=0)
    if gesture["page"] is not None:
        bars = replace(bars, page=gesture["page"])
    return replace(screen, bars=bars)
