"""The tables of the Model tab."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any

from errorexplorer._utils import text
from errorexplorer.engine.compare.changes import Change, find_changes
from errorexplorer.engine.compare.other_model import OtherModel, losses_against, scores_against
from errorexplorer.engine.compare.paired import paired_metrics
from errorexplorer.engine.explain.importance import MOST_SHUFFLED, finished_importance
from errorexplorer.engine.explain.shift import Shift
from errorexplorer.engine.improve.headroom import headroom
from errorexplorer.engine.improve.learning_curve import LearningCurve, learning_curve
from errorexplorer.engine.metrics.metric import Metric
from errorexplorer.engine.metrics.registry import headline_metrics, metrics_of, snap_to_zero
from errorexplorer.engine.privacy import is_private
from errorexplorer.selection.selection import everything
from errorexplorer.selection.subset import all_rows
from errorexplorer.tables.features import shift_table
from errorexplorer.tables.result_table import Field, ResultTable, interval_note, records
from errorexplorer.tables.segments import change_table
from errorexplorer.ui.components.view import TableView, view
from errorexplorer.ui.state.screen import Screen

_MOST_LINES = 60


def other_model_on(screen: Screen) -> OtherModel:
    assert screen.other_model
    return screen.other_model


def curve_on(screen: Screen) -> LearningCurve:
    found = learning_curve(screen.record).result
    assert found
    return found


@view(TableView, "paired", title="Metrics", when=attrgetter("other_model"))
def paired(screen: Screen) -> ResultTable[Metric]:
    rows = screen.selection.rows
    table = paired_metrics(rows, other_model_on(screen).beside(screen.record))

    def figure(column: str, found: Metric) -> float:
        return snap_to_zero(rows, found.key, table[column][found.listed_as or found.key])

    def interval(found: Metric) -> str | None:
        return interval_note(figure("low", found), figure("high", found), found.describe_change)

    def field(column: str, write: Callable[[Metric, float], str]) -> Field:
        """Each line has a format of its own."""
        return Field(
            column,
            column,
            str,
            read=lambda found: write(found, figure(column, found)),
            order=partial(figure, column),
        )

    fields = [
        Field("label", "metric"),
        field("this", Metric.describe),
        field("other", Metric.describe),
        replace(field("difference", Metric.describe_change), note=interval),
    ]
    shown = headline_metrics(rows.errors)
    kind = scores_against(screen.record, other_model_on(screen)).kind
    if kind.mean_name not in [found.label for found in shown]:
        shown.insert(0, replace(metrics_of(rows.errors)["score"], label=kind.mean_name))
    return ResultTable(shown, fields, name=attrgetter("key"))


@view(
    TableView,
    "changes",
    title="Changes",
    when=attrgetter("other_model"),
    is_shareable=True,
    may_share=lambda record, change: not is_private(change.selection),
)
def changes(screen: Screen) -> ResultTable[Change]:
    other = other_model_on(screen)
    scores = scores_against(screen.record, other)
    kind = scores.kind
    found = find_changes(everything(screen.record), scores)
    return replace(
        change_table(found, scores, losses_against(screen.record, other)),
        is_current=lambda change: change.selection.stored == screen.selection.stored,
        message=None
        if any(change.confirmed for change in found)
        else "No segment changes beyond chance.",
        caption=f"{kind.mean_name}; other is {other.name}",
    )


@view(TableView, "carriers", title="Features that carry it")
def carriers(screen: Screen) -> ResultTable[Any]:
    found = headroom(screen.record).result
    if found is None or found.low <= 0:
        return ResultTable(message="No feature carries more than chance would.")
    meaning = "What returns when the feature is shuffled. Features that interact each count it."
    return ResultTable(
        records(found.features.clip(lower=0).iloc[:_MOST_LINES].to_frame()),
        [
            Field("label", "feature"),
            Field("share", "share of the error", text.percent, meaning, meter="of the largest"),
        ],
    )


@view(TableView, "shift", title="These rows against training")
def shift(screen: Screen) -> ResultTable[Shift]:
    table = shift_table(all_rows(screen.record.unthresholded))
    message = None if table.items else "The two tables share no column."
    return replace(table, items=table.items[:_MOST_LINES], message=message)


@view(
    TableView,
    "sizes",
    title=lambda screen: f"{screen.record.errors.scores.kind.mean_name}, over the folds",
    when=lambda screen: learning_curve(screen.record).result,
)
def sizes(screen: Screen) -> ResultTable[Any]:
    describe = screen.record.errors.scores.kind.describe
    fields = [
        Field("rows", "rows", text.whole),
        Field(
            "train", "train", describe, "The mean loss on the rows that each copy was fitted on."
        ),
        Field(
            "validation", "validation", describe, "The mean loss on rows that each copy never saw."
        ),
        Field("gap", "gap", describe, "Validation minus train. A wide gap means overfitting."),
    ]
    return ResultTable(records(curve_on(screen).table), fields, name=itemgetter("rows"))


@view(TableView, "importance", title="Importance")
def importances(screen: Screen) -> ResultTable[Any]:
    rows = screen.selection.rows
    if (found := finished_importance(rows)) is None:
        return ResultTable()
    describe = screen.record.errors.scores.kind.describe
    notes = [f"On {MOST_SHUFFLED:,} random rows"] if len(rows) > MOST_SHUFFLED else []
    if found.table["built_in"].isna().all():
        notes.append("This model has no built-in measure")

    def remark(line: dict[str, Any]) -> str | None:
        if line["lead"]:
            return "lead"
        return "ranks disagree" if line["disagrees"] else None

    fields = [
        Field("label", "feature"),
        Field(
            "permutation",
            "permutation",
            describe,
            f"The rise in {screen.record.errors.scores.kind.in_a_sentence} when the column is "
            "shuffled, ± its spread over five "
            "shuffles.",
            meter="of the largest",
            tone="accent",
            note=lambda line: f"± {describe(line['permutation_sd'])}",
        ),
        Field(
            "built_in",
            "built-in",
            text.percent,
            "The model's own measure, as a share: gain for trees, size of effect for linear "
            "models.",
            meter="of the largest",
            tone="accent",
        ),
        Field(
            "explains_error",
            "explains error",
            lambda share: text.percent(max(share, 0)),
            "As in the Drivers table.",
            meter="of the largest",
        ),
        Field(
            "note",
            "note",
            help="A lead drives the error, yet the model ignores it.",
            read=remark,
            tone=lambda line: remark(line) and "alert",
        ),
    ]
    return ResultTable(records(found.table.iloc[:_MOST_LINES]), fields, caption=". ".join(notes))
