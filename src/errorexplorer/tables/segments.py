"""The segments that the search found, and those in which another model differs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binned_errors import Estimate, shown_bias
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.compare.changes import Change, difference_among
from errorexplorer.engine.findings.summary import expected_meaning
from errorexplorer.engine.metrics.metric import Metric
from errorexplorer.engine.metrics.registry import metric, metrics_of, share_of_loss
from errorexplorer.engine.segments.segment import Segment
from errorexplorer.engine.stats.clusters import clusters_of, count_clusters
from errorexplorer.record.record import Record
from errorexplorer.tables.result_table import LEADS, Field, ResultTable, interval_note
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.tasks.score_pairs import ScorePair
from errorexplorer.tasks.task import Task

_KINDS = {
    "biased": "The model is systematically high or low here, which a better model can mend.",
    "noisy": "The errors spread more widely here than the prediction's level implies.",
    "expected": "Much of the error sits here, but no more than the prediction's level implies.",
}
_CLASS_KINDS = {
    "biased": "The probabilities are wrong here, which a better model can mend.",
    "expected": "These rows are hard, and the model's probabilities say so.",
}
_METER_EXCESS = 3

_EXPORTED_METRICS = (
    "base_rate",
    "precision",
    "recall",
    "auc",
    "ratio",
    "coverage",
    "width",
    "skill",
)


def segment_table(record: Record, segments: Sequence[Segment]) -> ResultTable[Segment]:
    errors = record.errors
    task = record.task
    kind = errors.loss_kind
    kinds = _CLASS_KINDS if task.has_probabilities else _KINDS
    if task.stated_interval:
        kinds = kinds | {"narrow": "The interval covers too few of these rows."}
    metrics = metrics_of(errors)

    def of_metrics(*keys: str) -> list[Field]:
        return [_metric_field(metrics[key]) for key in keys if key in metrics]

    fields = [
        Field(
            "rule",
            "segment",
            dtype=str,
            tip=lambda item: item.selection.text if item.is_named else None,
        ),
        Field("rows", "rows", text.whole, read=lambda item: len(item.rows), dtype=int),
        Field(
            "units",
            "units" if clusters_of(record) else None,
            text.whole,
            "Independent units of evidence: groups, periods or distinct records.",
            read=lambda item: count_clusters(item.rows),
            dtype=int,
        ),
        Field(
            "share_of_loss",
            "share of error",
            text.percent,
            "The segment's part of the total loss.",
            read=lambda item: share_of_loss(item.rows),
            dtype=float,
            meter="share",
        ),
        Field(
            "loss",
            kind.mean_name,
            kind.describe,
            "The mean loss, with its 95% interval.",
            read=attrgetter("loss.value"),
            dtype=float,
            note=_loss_interval,
        ),
        Field("loss_low", read=attrgetter("loss.low"), dtype=float),
        Field("loss_high", read=attrgetter("loss.high"), dtype=float),
        *of_metrics("median_error"),
        Field("expected_loss", dtype=float),
        Field("lift", dtype=float),
        replace(excess_field(errors), meter=lambda item: (item.excess - 1) / (_METER_EXCESS - 1)),
        Field(
            "bias",
            read=lambda item: metric(item.rows, "bias") if task.has_bias else math.nan,
            dtype=float,
        ),
        replace(
            bias_field(task),
            read=lambda item: shown_bias(item.rows, item.bias.value) if task.has_bias else math.nan,
            is_exported=False,
        ),
        Field(
            "kind",
            "kind",
            help=" ".join(
                f"{name.capitalize()}: {line[0].lower()}{line[1:]}" for name, line in kinds.items()
            ),
            read=_kind,
            dtype=str,
            tone=lambda item: "alert" if item.is_failure else "badge",
            tip=lambda item: kinds.get(_kind(item)),
        ),
        Field("confirmed", dtype=bool),
        Field("selection", read=attrgetter("selection.stored"), dtype=object),
        *of_metrics(*_EXPORTED_METRICS),
    ]
    shown = [
        "rule",
        "selected",
        "kind",
        "rows",
        "units",
        "loss",
        "other",
        *task.segment_metrics,
        *(["skill"] if errors.baseline else []),
        "excess",
        "share_of_loss",
        "shown_bias",
    ]
    if task.leads_with_bias:
        shown.insert(shown.index("loss"), shown.pop())
    return ResultTable(
        segments, fields, shown=shown, selection=lambda item: lambda: item.selection.stored
    )


def excess_field(errors: Errors) -> Field:
    return Field(
        "excess",
        "vs expected",
        text.times,
        f"The mean loss over {expected_meaning(errors)}.",
        dtype=float,
    )


def bias_field(task: Task) -> Field:
    return Field(
        "shown_bias", _as_title(task.bias_name), task.describe_bias, task.bias_meaning, dtype=float
    )


def _kind(segment: Segment) -> str:
    return "yours" if segment.is_named else segment.kind


def _metric_field(found: Metric) -> Field:
    """With two digits, since the table is wide."""
    write = text.percent if found.is_share else text.number
    if found.key == "auc":
        write = partial(text.fixed, decimals=2)
    return Field(
        found.key,
        _as_title(found.label),
        write,
        found.help,
        read=lambda item: metric(item.rows, found.key),
        dtype=float,
    )


def _as_title(name: str) -> str:
    return name if name.isupper() else name.lower()


def _loss_interval(segment: Segment) -> str | None:
    loss = segment.loss
    write = text.percent if segment.rows.errors.loss_kind.is_share else text.number
    return (
        None if math.isnan(loss.low) else f"{write(loss.low).removesuffix('%')}–{write(loss.high)}"
    )


def change_table(
    changes: Sequence[Change], scores: ScorePair, losses: ScorePair
) -> ResultTable[Change]:
    """The screen shows the scores, which decide. The DataFrame has the losses too."""
    kind = scores.kind

    def interval(change: Change) -> str | None:
        return interval_note(change.difference.low, change.difference.high, kind.describe_change)

    @cache
    def by_loss(change: Change) -> Estimate:
        return difference_among(change.rows, losses)

    fields = [
        Field("rule", "segment"),
        Field("rows", "rows", text.whole, read=lambda item: len(item.rows)),
        Field("loss", read=lambda item: mean_of(item.rows, losses.ours)),
        Field("other_loss", read=lambda item: mean_of(item.rows, losses.theirs)),
        Field("difference", read=lambda item: by_loss(item).value),
        Field("low", read=lambda item: by_loss(item).low),
        Field("high", read=lambda item: by_loss(item).high),
        Field(
            "kind",
            "other is",
            tone=lambda item: "alert" if item.confirmed and item.kind == "worse" else "badge",
        ),
        Field("confirmed", dtype=bool),
        Field("selection", read=attrgetter("selection.stored")),
        Field("score", "this", kind.describe),
        Field("other_score", "other", kind.describe),
        Field(
            "gap",
            "difference",
            kind.describe_change,
            read=attrgetter("difference.value"),
            note=interval,
            is_exported=False,
        ),
    ]
    return ResultTable(
        changes,
        fields,
        shown=["rule", "kind", "rows", "score", "other_score", "gap"],
        selection=lambda item: lambda: item.selection.stored,
        section=lambda item: None if item.confirmed else LEADS,
    )
