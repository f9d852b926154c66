"""Findings that only a classifier has: blind spots, doubtful labels and unknown classes."""

import math
from collections.abc import Iterator

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Mask
from errorexplorer.engine.aggregate.binned_errors import estimate
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.explain.ranking import rank_columns
from errorexplorer.engine.findings.finding import Finding, finder
from errorexplorer.engine.metrics.calibration import calibration_of
from errorexplorer.engine.metrics.confusion import class_totals
from errorexplorer.engine.metrics.costs import cheapest_threshold, costs_of
from errorexplorer.engine.metrics.curves import event_of
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.segments.find import find_segments
from errorexplorer.engine.stats.clusters import count_clusters
from errorexplorer.engine.stats.verdict_thresholds import (
    CLEAR_BIAS_T,
    FINDING_ALPHA,
    LIKELY_Z,
    NOTABLE_SAVING,
    NOTABLE_SURE_MISTAKES,
)
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.stored import StoredClause
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.classification import classification_of, labels_of
from errorexplorer.tasks.outputs.code_checks import misordered
from errorexplorer.tasks.recalibration import recalibrated

_MOST_COLUMNS = 20
_MOST_BLIND_SPOTS = 2
_MOSTLY_TOLD = 0.8
_FEWEST_EVENTS = 10
_FEWEST_IGNORED = 5
_BLIND_RECALL = 0.05
# Of the overall error rate. Any right model misses the events where they are unlikely, which
# misleads only where its accuracy then looks good.
_LOOKS_GOOD = 0.6
_USEFUL_AUC = 0.6
_CONFIDENT = 0.9
_FAIRLY_SURE = 0.7
_TOO_SURE = 1.4


@finder("two classes")
def blind_spots(within: Selection) -> Iterator[Finding]:
    """Rows whose accuracy looks good only because the positive class is rare there."""
    rows = within.rows
    labels = labels_of(within.record.errors)
    # With costs, what a missed row matters is known, and `dear_threshold` says so.
    if costs_of(rows.errors) or rows.take(rows.errors.actual).sum() < _FEWEST_EVENTS:
        return
    if metric(rows, "recall") <= _BLIND_RECALL:
        yield _blind(within, "On all these rows")
        return
    columns = [
        column
        for column in rank_columns(within.record).columns
        if column in within.record.explanatory
    ]
    binnings = [bin_column(column) for column in columns[:_MOST_COLUMNS]]
    stats = BinnedStats.of(rows, binnings)
    is_event = rows.errors.actual == 1
    is_hit = is_event & (labels.predicted == labels.positive)
    told: list[Mask] = []
    for binning, events, hits, count in zip(
        binnings, stats.averages(is_event), stats.averages(is_hit), stats.rows, strict=True
    ):
        is_blind = (events * count >= 1) & (hits <= _BLIND_RECALL * events)
        missed = float((events * count)[is_blind].sum())
        # With the usual recall, chance must be unable to miss so many in any set of these bins.
        is_clear = missed * -math.log1p(-min(metric(rows, "recall"), 0.99)) * 0.7 > len(
            binning
        ) * math.log(2) + math.log(len(binnings) / FINDING_ALPHA)
        if missed > _FEWEST_EVENTS and is_clear and len(told) < _MOST_BLIND_SPOTS:
            rule = Selection.from_stored(
                within.record, [binning.clause(set(np.flatnonzero(is_blind).tolist()))]
            )
            # A column that echoes another would name the same rows again.
            is_new = all(rule.rows.take(earlier).mean() < _MOSTLY_TOLD for earlier in told)
            blind = within.narrowed(rule)
            if is_new and 1 - metric(blind.rows, "accuracy") <= _LOOKS_GOOD * (
                1 - metric(rows, "accuracy")
            ):
                told.append(rule.rows.as_mask())
                yield _blind(blind, f"Where {rule.text}")


def _blind(selection: Selection, place: str) -> Finding:
    rows = selection.rows
    labels = labels_of(selection.record.errors)
    name = labels.name(labels.positive or 0)
    auc = metric(rows, "auc")
    events = int(rows.take(rows.errors.actual).sum())
    claim = (
        f"{place}, accuracy is {text.percent(metric(rows, 'accuracy'))} but recall is "
        f"{text.percent(metric(rows, 'recall'))} on {events:,} rows of {name}."
    )
    headline = f"{place}, recall is {text.percent(metric(rows, 'recall'))}"
    if not auc > _USEFUL_AUC:
        return Finding(
            claim,
            f"The model cannot find {name} here. Look for features that can.",
            selection.stored,
            headline=headline,
        )
    highest = text.fixed(float(rows.take(rows.record.level.numbers.data).max()), 2)
    reach = (
        f"almost no {labels.ranked_by} here reaches it"
        if metric(rows, "recall")
        else f"no {labels.ranked_by} here passes {highest}"
    )
    return Finding(
        f"{claim} That is an effect of the threshold: {reach}, yet "
        f"the AUC is {text.fixed(auc, 2)}.",
        "If these cases matter, lower the threshold, or give these rows one of their own.",
        selection.stored,
        headline=headline,
    )


def _outside_failures(within: Selection) -> Subset:
    """A failing segment is told already, and must not be told again as a fault of all the rows."""
    masks = [segment.rows.as_mask() for segment in find_segments(within) if segment.is_failure]
    return within.rows.narrowed(~np.logical_or.reduce(masks)) if masks else within.rows


@finder("classes")
def doubtful_labels(within: Selection) -> Iterator[Finding]:
    """Confident mistakes, but only beyond the number that the probabilities themselves predict."""
    from scipy.special import gammainc

    record = within.record
    rows = _outside_failures(within)
    labels = labels_of(record.unthresholded.errors)
    if labels.probabilities is None or not rows.weight:
        return
    confidence = labels.output_for(labels.predicted)
    is_sure = (confidence >= _CONFIDENT) & rows.as_mask()
    suspects = is_sure & (labels.actual != labels.predicted) & (labels.actual < labels.known)
    count = int(suspects.sum())
    expected = float((1 - confidence[is_sure]).sum())
    repeats = len(rows) / count_clusters(rows)
    # Wrong labels hardly add to the mistakes that the model is unsure of. Overconfidence does.
    is_unsure = (confidence < _CONFIDENT) & (confidence >= _FAIRLY_SURE) & rows.as_mask()
    others = int((labels.actual != labels.predicted)[is_unsure].sum())
    due = float((1 - confidence[is_unsure]).sum())
    is_wrong_too_often = (
        others > _TOO_SURE * due and gammainc(others / repeats, due / repeats) < FINDING_ALPHA
    )
    is_excess = (
        count > max(NOTABLE_SURE_MISTAKES * expected, 2)
        and gammainc(count / repeats, expected / repeats) < FINDING_ALPHA
    )
    # What as many wrong labels would add among the rows that it is less sure of.
    flipped = (
        (count - expected)
        / max(int(is_sure.sum()), 1)
        * float((2 * confidence[is_unsure] - 1).sum())
    )
    is_unexplained = others > due + flipped + LIKELY_Z * math.sqrt(repeats * (due + abs(flipped)))
    is_overconfidence = is_excess and (
        is_unexplained
        or _is_sure_of_nearly_all(is_sure, rows)
        or _falls_with_confidence(suspects[is_sure], confidence[is_sure])
    )
    if is_wrong_too_often or is_overconfidence:
        yield Finding(
            f"The model is too sure: above 70% confidence it makes {count + others:,} mistakes, "
            f"where its probabilities allow for {expected + due:,.0f}.",
            "Regularise or recalibrate it, for example with CalibratedClassifierCV.",
            headline="The model is too sure of itself",
        )
    elif is_excess:
        yield Finding(
            f"{text.count(count, 'mistake')} were made with over 90% confidence, where the "
            f"probabilities allow for {expected:,.0f}. Up to {count - expected:,.0f} are likely "
            "label errors, unless the model is too sure throughout.",
            "Check these rows' labels. If they are right, recalibrate the model.",
            [store_rows(record, suspects, "confident mistakes")],
        )


@finder("classes")
def miscalibration(within: Selection) -> Iterator[Finding]:
    """The probabilities are off in some way that is neither a shift nor plain overconfidence."""
    rows = _outside_failures(within)
    if (chance := recalibrated(rows.errors)) is None or not metric(rows, "loss") > 0:
        return
    errors = rows.errors
    if not estimate(rows, errors.residual**2 - (errors.actual - chance) ** 2).t > LIKELY_Z:
        return
    found = calibration_of(rows, event_of(within.record))
    worst = int(np.nanargmax(np.abs(found.observed - found.predicted)))
    name = classification_of(rows.task).event_names[1]
    yield Finding(
        f"The probabilities are off: where the model puts the chance of {name} at "
        f"{text.percent(found.predicted[worst])}, it happens "
        f"{text.percent(found.observed[worst])} of the time.",
        "Recalibrate it, for example with CalibratedClassifierCV.",
        within.stored,
        headline="The probabilities are off, and need recalibrating",
    )


@finder("two classes")
def dear_threshold(within: Selection) -> Iterator[Finding]:
    rows = within.rows
    if not (costs := costs_of(rows.errors)) or not rows.task.takes_threshold:
        return
    threshold = cheapest_threshold(rows, costs)
    moved = rows.errors.with_threshold(threshold).loss
    saving = estimate(rows, rows.errors.loss - moved)
    now = metric(rows, "total_cost")
    if saving.t > CLEAR_BIAS_T and saving.value > NOTABLE_SAVING * metric(rows, "loss"):
        share = text.percent(saving.value / metric(rows, "loss"))
        yield Finding(
            f"The mistakes cost {text.number(now)}. At a threshold of {text.exact(threshold)} "
            f"they would cost {text.number(now - saving.value * rows.weight)}, {share} less.",
            "Set that threshold. It was chosen on these rows, so expect to save a little less.",
            headline=f"A threshold of {text.exact(threshold)} would cut the cost by {share}",
        )


def _is_sure_of_nearly_all(is_sure: Mask, rows: Subset) -> bool:
    """And is no better than a constant: then no wrong label can be told from a mistake."""
    return bool(is_sure.sum() > len(rows) / 2 and metric(rows, "skill") < 0)


def _falls_with_confidence(is_wrong: Mask, confidence: Floats) -> bool:
    """A wrong label is as likely in the surest rows as in any. Overconfidence spares those."""
    surest, others = np.array_split((is_wrong - (1 - confidence))[np.argsort(-confidence)], 2)
    gap = others.sum() - surest.sum()
    return bool(gap > max(surest.sum(), 2 * np.sqrt(is_wrong.sum())))


@finder("several classes")
def never_predicted(within: Selection) -> Iterator[Finding]:
    """Among several classes. With two, `blind_spots` says more."""
    labels = labels_of(within.record.errors)
    totals = class_totals(within.rows)
    is_ignored = (totals.predicted == 0) & (totals.actual >= _FEWEST_IGNORED)
    codes = [
        code
        for code in np.argsort(-totals.actual).tolist()
        if is_ignored[code] and code < labels.known
    ]
    if not codes or within.clauses:
        return
    levels = within.record.derived["actual"].levels
    selection: list[StoredClause] = [
        {"column": {"derived": "actual"}, "levels": [levels[code] for code in codes]}
    ]
    count = len(Selection.from_stored(within.record, selection).rows)
    claim = f"The model never predicts {text.listing([labels.name(code) for code in codes])}"
    yield Finding(
        f"{claim}, so it misses all {count:,} such rows.",
        "Check that training had enough of them, or weight them more.",
        selection,
        headline=claim,
    )


@finder("classes")
def unseen_labels(within: Selection) -> Iterator[Finding]:
    labels = labels_of(within.record.errors)
    if count := int((within.rows.take(labels.actual) >= labels.known).sum()):
        yield Finding(
            f"The model never saw the label {text.listing(labels.unseen)}, so it must miss "
            f"{text.count(count, 'row')}.",
            "Check the label's spelling, or train on rows that have it.",
            [store_rows(within.record, labels.actual >= labels.known, "unseen labels")],
        )


@finder("classes")
def misordered_classes(within: Selection) -> Iterator[Finding]:
    """Where the classes' order was stated, so that it could not be refused at the start."""
    labels = labels_of(within.record.unthresholded.errors)
    if order := misordered(labels):
        moved = [
            f"{labels.name(output)} where the class is {labels.name(actual)}"
            for actual, output in enumerate(order)
            if output != actual
        ]
        yield Finding(
            f"The classes look mixed up: the model favours {text.listing(moved, 3)}.",
            "Check that y is encoded as it was for training, and pos_label= or classes=.",
            headline="The classes look mixed up",
        )
