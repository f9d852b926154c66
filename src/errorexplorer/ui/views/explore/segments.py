"""The Segments table: what the search found, and the selections that the user keeps."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.results import remember
from errorexplorer.engine.compare.other_model import OtherModel
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.engine.findings.gather import leading_findings
from errorexplorer.engine.findings.of_segments import has_direction, no_segment
from errorexplorer.engine.metrics.costs import costs_of
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.privacy import is_private, is_shareable
from errorexplorer.engine.segments.find import find_segments
from errorexplorer.engine.segments.segment import Segment, describe
from errorexplorer.record.record import Record
from errorexplorer.selection.selection import Selection, everything
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.tables.result_table import LEADS, Field, ResultTable
from errorexplorer.tables.segments import segment_table
from errorexplorer.tasks.recalibration import recalibrated
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.components.view import TableView, view
from errorexplorer.ui.protocol.requests import Forget, Keep
from errorexplorer.ui.state.screen import Screen

_WITHHELD = "A segment is withheld, because its rule would point to single people."
_LONGEST_NAME = 80


def _is_public(record: Record, segment: Segment) -> bool:
    """A file has the user's own segments only as lists of rows."""
    return segment.is_named or not is_private(segment.selection)


def _hides_a_failure(screen: Screen) -> bool:
    found = find_segments(everything(screen.record))
    return screen.is_shared and any(
        segment.is_failure and is_private(segment.selection) for segment in found
    )


def headline(screen: Screen) -> str:
    """The leading finding on all rows, in one line."""
    record = screen.record
    # Costs make a verdict of the threshold itself.
    judged = record if costs_of(record.errors) else record.unthresholded
    first = leading_findings(everything(judged))[0]
    if first.headline and (not screen.is_shared or is_shareable(record.unthresholded, first)):
        return first.headline
    found = [
        segment
        for segment in find_segments(everything(record))
        if not screen.is_shared or _is_public(record, segment)
    ]
    worst = next((segment for segment in found if segment.is_failure), None)
    if worst is None:
        if _hides_a_failure(screen):
            return _WITHHELD.removesuffix(".")
        if found and found[0].confirmed and record.task.has_probabilities:
            return f"Hardest where {found[0].rule}, and the model knows it"
        return no_segment(everything(record)).partition(":")[0].removesuffix(".")
    if worst.kind == "narrow":
        return f"The interval is too narrow where {worst.rule}"
    if has_direction(worst):
        claim = record.task.bias_claim(is_low=worst.bias.value > 0)
        return f"{claim[0].upper()}{claim[1:]} where {worst.rule}"
    return f"{text.times(worst.excess)} the expected error where {worst.rule}"


def _search_controls(screen: Screen) -> list[Control]:
    def search_within(screen: Screen) -> Screen:
        return replace(screen, searched=Selection.from_any(screen.record, screen.selection.stored))

    controls = []
    if screen.searched:
        controls.append(button("search_all", "Search all rows", partial(replace, searched=None)))
    if screen.selection.clauses:
        controls.append(button("search_within", "Search within selection", search_within))
    return controls


@view(
    TableView,
    "segments",
    title="Segments",
    controls=_search_controls,
    is_shareable=True,
    may_share=_is_public,
)
def segments(screen: Screen) -> ResultTable[Segment]:
    within = screen.searched or everything(screen.record)
    kept = [_kept(selection, name) for name, selection in screen.kept.items()]
    table = segment_table(screen.record, [*kept, *find_segments(within)])
    stored = screen.selection.stored

    def section(segment: Segment) -> str | None:
        if segment.is_named:
            return "Your segments"
        if segment.is_failure:
            return "Found by the search" if kept else None
        return "Large, but as the prediction implies" if segment.confirmed else LEADS

    return replace(
        table,
        fields=[*table.fields, *_screen_fields(screen)],
        section=section,
        is_current=lambda segment: segment.selection.stored == stored,
        is_removable=attrgetter("is_named"),
        message=_message(screen, within),
        caption=_caption(screen),
    )


def _caption(screen: Screen) -> str | None:
    if screen.searched:
        return f"Within {screen.searched.text}"
    if is_flattered(screen.record) or recalibrated(screen.record.errors) is None:
        return None
    return "Judged after recalibrating"


def _message(screen: Screen, within: Selection) -> str | None:
    if within.rows.on_outcome:
        return "These rows were chosen by their error, so nothing within them can be confirmed."
    if _hides_a_failure(screen):
        return _WITHHELD
    kinds = {segment.kind for segment in find_segments(within) if segment.confirmed}
    if kinds == {"expected"}:
        return "No segment stands out beyond chance from what its predictions imply."
    return None if kinds else no_segment(within)


def _screen_fields(screen: Screen) -> Iterator[Field]:
    if screen.selection.clauses:
        overlap = cache(partial(_overlap, screen.selection.rows))
        yield Field(
            "selected",
            "selected",
            text.percent,
            "The share of the segment's rows that are in the selection.",
            read=overlap,
            meter="share",
            tone="accent",
        )
    if other := screen.other_model:
        yield Field(
            "other",
            "other",
            screen.record.errors.loss_kind.describe,
            f"The mean loss of: {other.name}.",
            read=lambda segment: _other_loss(segment, other),
        )


@remember()
def _kept(selection: Selection, name: str) -> Segment:
    # A copy, since a result must not hold its owner.
    return replace(describe(replace(selection), name, all_rows(selection.record)), is_named=True)


@remember()
def _other_loss(segment: Segment, other_model: OtherModel) -> float:
    return metric(Subset(other_model.beside(segment.rows.record), segment.rows.mask), "loss")


def _overlap(selected: Subset, segment: Segment) -> float:
    shared = np.count_nonzero(segment.rows.as_mask() & selected.as_mask())
    return float(shared / len(segment.rows)) if len(segment.rows) else math.nan


def keep(screen: Screen, gesture: Keep) -> Screen:
    name = gesture["name"].strip()
    if not 0 < len(name) <= _LONGEST_NAME:
        raise ValueError(f"A segment's name must have 1 to {_LONGEST_NAME} characters.")
    if name in screen.kept:
        raise ValueError(
            f"There is already a segment named {name!r}. Choose another name, or remove it."
        )
    return replace(screen, kept={**screen.kept, name: screen.selection})


def forget(screen: Screen, gesture: Forget) -> Screen:
    return replace(
        screen,
        kept={
            name: selection for name, selection in screen.kept.items() if name != gesture["name"]
        },
    )
