"""The Segments table: what the search found, and the selections that the user keeps."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.results import remember
from errorexplorer.engine.compare.comparison import OtherModel
from errorexplorer.engine.findings.gather import leading_findings
from errorexplorer.engine.findings.of_segments import has_direction, is_off, no_segment
from errorexplorer.engine.findings.summary import bias_meaning, bias_name, expected_meaning
from errorexplorer.engine.metrics.confusion import base_rate
from errorexplorer.engine.metrics.metric import metric, share_of_loss
from errorexplorer.engine.privacy import is_private, is_shareable
from errorexplorer.engine.segments.find import Segment, describe, find_segments
from errorexplorer.engine.stats.clusters import clusters_of, count_clusters
from errorexplorer.selection import Selection, everything
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.tasks.errors import Errors
from errorexplorer.ui.components.listing import Contents, Entry, Title, Value, words
from errorexplorer.ui.protocol.requests import Forget, Keep
from errorexplorer.ui.state.screen import Screen

_KINDS = {
    "biased": "The model is systematically high or low here, which a better model can mend.",
    "noisy": "The errors spread more widely here than the prediction's level implies.",
    "expected": "Much of the error sits here, but no more than the prediction's level implies.",
}
_CLASS_KINDS = {
    "biased": "The probabilities are wrong here, which a better model can mend.",
    "expected": "These rows are hard, and the model's probabilities say so.",
}
_SECTIONS = {
    "expected": "Large, but as the prediction implies",
    "lead": "Unconfirmed leads: these may be chance",
    "kept": "Your segments",
}
_WITHHELD = "A segment is withheld, because its rule would point to single people."
_LONGEST_NAME = 80
_METER_EXCESS = 3
# Each class costs a sort of its own.
_MOST_CLASSES_FOR_AUC = 10


def _kinds(errors: Errors) -> dict[str, str]:
    return _CLASS_KINDS if errors.has_probabilities else _KINDS


def _found(screen: Screen, within: Selection) -> list[Segment]:
    found = find_segments(within)
    return [each for each in found if not (screen.is_shared and is_private(each.selection))]


def _hides_a_failure(screen: Screen) -> bool:
    return screen.is_shared and any(
        each.confirmed and each.kind != "expected" and is_private(each.selection)
        for each in find_segments(everything(screen.record))
    )


def headline(screen: Screen) -> str:
    """The leading finding on all rows, in one line."""
    record = screen.record.origin
    first = leading_findings(everything(record))[0]
    if first.headline and (not screen.is_shared or is_shareable(record, first)):
        return first.headline
    segments = _found(screen, everything(screen.record))
    worst = next((each for each in segments if each.confirmed and each.kind != "expected"), None)
    if worst is None:
        if _hides_a_failure(screen):
            return _WITHHELD.removesuffix(".")
        if segments and segments[0].confirmed and screen.record.errors.has_probabilities:
            return f"Hardest where {segments[0].rule}, and the model knows it"
        return no_segment(everything(screen.record)).partition(":")[0].removesuffix(".")
    if has_direction(worst):
        claim = is_off(worst.rows.errors, worst.bias)
        return f"{claim[0].upper()}{claim[1:]} where {worst.rule}"
    return f"{text.times(worst.excess)} the expected error where {worst.rule}"


def segments(screen: Screen) -> Contents:
    within, selection = screen.searched or everything(screen.record), screen.selection
    found = _found(screen, within)
    kept = [_kept(each, name) for name, each in screen.kept.items()]
    titles = _titles(screen)
    entries = []
    for segment in kept + found:
        is_kept = segment in kept
        section = "kept" if is_kept else segment.kind if segment.confirmed else "lead"
        values = list(_values(segment, is_kept))
        if screen.other_model:
            theirs = _other_loss(segment, screen.other_model)
            values.insert(
                4 + bool(clusters_of(screen.record)),
                Value(screen.record.errors.loss_kind.describe(theirs), theirs),
            )
        if selection.clauses:
            values.insert(1, _overlap(segment, selection))
        entries.append(
            Entry(
                segment.rule,
                values,
                lambda chosen=segment: chosen.selection.stored,  # type: ignore[misc]
                _SECTIONS.get(section, "Found by the search" if kept else None),
                is_current=segment.selection.stored == selection.stored,
                is_removable=is_kept,
            )
        )
    message = None
    if within.rows.on_outcome:
        message = "These rows were chosen by their error, so nothing within them can be confirmed."
    elif _hides_a_failure(screen):
        message = _WITHHELD
    elif not (kinds := {each.kind for each in found if each.confirmed}):
        message = no_segment(within)
    elif kinds == {"expected"}:
        message = "No segment stands out beyond chance from what its predictions imply."
    return Contents(titles, entries, message, f"Within {within.text}" if screen.searched else None)


def _titles(screen: Screen) -> list[Title]:
    loss = screen.record.errors.loss_kind
    titles = [
        Title("segment", numeric=False),
        Title(
            "kind",
            " ".join(
                f"{kind.capitalize()}: {line[0].lower()}{line[1:]}"
                for kind, line in _kinds(screen.record.errors).items()
            ),
            numeric=False,
        ),
        Title("rows"),
        Title(loss.mean_name, "The mean loss, with its 95% interval."),
        *(title for title, _ in _extra_figures(screen.record.errors)),
        Title("vs expected", f"The mean loss over {expected_meaning(screen.record.errors)}."),
        Title("share of error", "The segment's part of the total loss."),
        Title(bias_name(screen.record.errors).lower(), bias_meaning(screen.record.errors)),
    ]
    if clusters_of(screen.record):
        titles.insert(
            3, Title("units", "Independent units of evidence: groups, periods or distinct records.")
        )
    if screen.other_model:
        titles.insert(
            4 + bool(clusters_of(screen.record)),
            Title("other", f"The mean loss of: {screen.other_model.name}."),
        )
    if screen.selection.clauses:
        titles.insert(
            1, Title("selected", "The share of the segment's rows that are in the selection.")
        )
    return titles


def _extra_figures(errors: Errors) -> list[tuple[Title, Callable[[Subset], Value]]]:
    def of(name: str, describe: Callable[[float], str]) -> Callable[[Subset], Value]:
        def value(rows: Subset) -> Value:
            figure = base_rate(rows) if name == "base_rate" else metric(rows, name)
            return Value(describe(figure), figure)

        return value

    if errors.labels is None:
        return [(Title("median", "The median absolute error."), of("median_error", text.number))]
    figures = [
        (Title("precision"), of("precision", text.percent)),
        (Title("recall"), of("recall", text.percent)),
    ]
    if errors.labels.positive is not None:
        figures.insert(
            0,
            (
                Title("base rate", "The positive class's share of the rows."),
                of("base_rate", text.percent),
            ),
        )
    if errors.has_ranking and len(errors.labels.classes) <= _MOST_CLASSES_FOR_AUC:
        figures.append((Title("AUC"), of("auc", partial(text.fixed, decimals=2))))
    return figures


@remember()
def _kept(selection: Selection, name: str) -> Segment:
    return describe(selection, name, all_rows(selection.record))


@remember()
def _values(segment: Segment, is_kept: bool) -> tuple[Value, ...]:
    rows, loss, kind = segment.rows, segment.loss, segment.rows.errors.loss_kind
    share = share_of_loss(rows)
    bias = segment.bias.value if rows.errors.has_bias else math.nan
    label = "yours" if is_kept else segment.kind
    is_failure = segment.confirmed and segment.kind != "expected"
    ends = text.percent if kind.is_share else text.number
    interval = (
        None if math.isnan(loss.low) else f"{ends(loss.low).removesuffix('%')}–{ends(loss.high)}"
    )
    values = [
        words(segment.rule, help=segment.selection.text if is_kept else None),
        words(
            label,
            tone="alert" if is_failure else "badge",
            help=_kinds(rows.errors).get(label),
        ),
        Value(f"{len(rows):,}", len(rows)),
        Value(kind.describe(loss.value), loss.value, note=interval),
        *(value(rows) for _, value in _extra_figures(rows.errors)),
        Value(
            text.times(segment.excess), segment.excess, (segment.excess - 1) / (_METER_EXCESS - 1)
        ),
        Value(text.percent(share), share, share),
        Value(rows.errors.describe_bias(bias), bias),
    ]
    if clusters_of(rows.record):
        values.insert(3, Value(f"{count_clusters(rows):,}", count_clusters(rows)))
    return tuple(values)


@remember()
def _other_loss(segment: Segment, other_model: OtherModel) -> float:
    return metric(Subset(other_model.beside(segment.rows.record), segment.rows.mask), "loss")


def _overlap(segment: Segment, selection: Selection) -> Value:
    shared = np.count_nonzero(segment.rows.as_mask() & selection.rows.as_mask())
    share = float(shared / len(segment.rows)) if len(segment.rows) else math.nan
    return Value(text.percent(share), share, share, tone="accent")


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
        screen, kept={name: each for name, each in screen.kept.items() if name != gesture["name"]}
    )
