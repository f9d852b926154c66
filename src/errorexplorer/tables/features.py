"""The tables that have a line for each feature: drivers, contrast and shift."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from errorexplorer._utils import text
from errorexplorer.data.columns import feature_index
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.explain.contrast import Difference
from errorexplorer.engine.explain.drivers import Driver
from errorexplorer.engine.explain.shift import Shift, find_shifts
from errorexplorer.engine.stats.verdict_thresholds import ALPHA
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset
from errorexplorer.tables.result_table import Field, ResultTable, feature_field, nothing

_MOVED = "From 0 to 1: the share of these rows that would have to change bin to look like the "


def _by_feature(items: Sequence[Any], fields: list[Field], **options: Any) -> ResultTable[Any]:
    index = feature_index([item.column for item in items])
    return ResultTable(items, fields, index=index, **options)


def driver_table(drivers: Sequence[Driver]) -> ResultTable[Driver]:
    strongest = max((driver.explained for driver in drivers), default=0) or 1

    def alike(leader: Driver) -> str | None:
        titles = [driver.column.title for driver in drivers if driver.leader is leader.column][1:]
        return f"also {text.listing(titles)}" if titles else None

    fields = [
        replace(feature_field(), note=alike),
        Field(
            "explained",
            "explains",
            lambda share: text.percent(max(share, 0)),
            "Its share of the variation in the loss, on rows held out.",
            meter=lambda item: item.explained / strongest if item.confirmed else 0,
        ),
        Field("p_value"),
        Field("confirmed", dtype=bool),
        Field(
            "direction", read=lambda item: item.pattern.words if item.pattern else "no clear effect"
        ),
        Field(
            "pattern",
            "the error",
            read=lambda item: item.pattern and item.pattern.words,
            is_exported=False,
        ),
        Field(
            "cause",
            "likely cause",
            help="A guess from the error's shape along the feature, not a test.",
        ),
        Field("group", read=attrgetter("leader.label")),
        Field("selection"),
    ]
    return _by_feature(
        drivers,
        fields,
        selection=lambda item: partial(list, item.selection) if item.confirmed else None,
        section=lambda item: None if item.confirmed else "No clear effect",
    )


def contrast_table(
    record: Record, differences: Sequence[Difference], name: str = "selected"
) -> ResultTable[Difference]:
    """`name` says which rows are set against the rest."""
    fields = [
        feature_field(),
        Field(
            "effect",
            "effect",
            partial(text.fixed, decimals=2),
            _MOVED + "rest.",
            meter="share",
            tone="accent",
        ),
        Field(
            "p_value",
            "p",
            text.p_value,
            "Corrected for the number of features, by Holm's method.",
            order=lambda item: -item.p_value,
        ),
        Field("rule", "more often", read=lambda item: item.rule(record)),
        Field(
            "share_selected",
            f"of {name}",
            text.percent,
            read=lambda item: item.share(item.selected),
        ),
        Field("share_rest", "of the rest", text.percent, read=lambda item: item.share(item.rest)),
    ]
    return _by_feature(
        differences,
        fields,
        shown=["feature", "effect", "rule", "share_selected", "share_rest", "p_value"],
        selection=lambda item: lambda: [bin_column(item.column).clause(item.bins)],
        section=lambda item: None if item.p_value < ALPHA else "No clear difference",
    )


def shift_table(rows: Subset) -> ResultTable[Shift]:
    def shapes(shift: Shift) -> list[list[float]]:
        top = max(shift.here.max(), shift.train.max())
        return [(shares / top).round(3).tolist() for shares in (shift.train, shift.here)]

    def unseen(shift: Shift) -> str | None:
        return text.listing([text.shorten(str(level), 12) for level in shift.unseen], 2) or None

    fields = [
        feature_field(),
        Field(
            "shapes",
            "training, here",
            help="Each bin's share: training in grey, these rows in blue.",
            read=nothing,
            is_exported=False,
            spark=shapes,
        ),
        Field(
            "distance",
            "distance",
            partial(text.fixed, decimals=2),
            _MOVED + "training rows.",
            meter=lambda item: item.distance if item.p_value < ALPHA else 0,
        ),
        Field("p_value"),
        Field(
            "outside",
            "new",
            text.percent,
            "The share of these rows with an unseen level, or a value outside the training range.",
            read=lambda item: item.outside.sum() / len(rows),
            note=unseen,
        ),
        Field("unseen_levels", read=attrgetter("unseen")),
    ]
    return _by_feature(find_shifts(rows), fields)
