"""Findings on the baseline: the model loses to it, everywhere or in some rows."""

from collections.abc import Iterator

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binned_errors import estimate
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.compare.changes import find_changes, strongest_changes
from errorexplorer.engine.compare.verdict import both_scores
from errorexplorer.engine.findings.finding import Finding, finder
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.stats.verdict_thresholds import (
    CLEAR_T,
    LIKELY_Z,
    NOTABLE_SKILL,
    notable_for,
)
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.score_pairs import against_baseline, baseline_name

_MOST_SEGMENTS = 2


def loses_to_baseline(rows: Subset, needed_t: float) -> bool:
    pair = against_baseline(rows.errors)
    if not metric(rows, "skill") < -notable_for(pair.kind, NOTABLE_SKILL):
        return False
    return estimate(rows, pair.difference).t < -needed_t


def _against(rows: Subset) -> str:
    pair = against_baseline(rows.errors)
    given = rows.errors.baseline
    predicted = rows if given is None or given.rows is None else rows.narrowed(given.rows)
    return both_scores(pair.kind, mean_of(predicted, pair.ours), mean_of(predicted, pair.theirs))


@finder("any")
def worse_than_baseline(within: Selection) -> Iterator[Finding]:
    rows = within.rows
    name = baseline_name(rows.errors)
    claim = f"The model does worse than {name}"
    if not rows.errors.baseline:
        if loses_to_baseline(rows, CLEAR_T):
            advice = (
                "Check that X and y pair up, and are prepared as in training. Then regularise it."
            )
            yield Finding(f"{claim}: {_against(rows)}.", advice, within.stored, headline=claim)
    elif loses_to_baseline(rows, 0):
        # The user asked this very question, so even an unclear answer is told.
        is_clear = loses_to_baseline(rows, LIKELY_Z)
        yield Finding(
            f"{claim}: {_against(rows)}."
            + ("" if is_clear else " Cannot tell whether it would on other rows."),
            "Give it the baseline as a feature, or model what the baseline leaves.",
            within.stored,
            headline=claim if is_clear else f"{claim} on these rows",
        )


@finder("any")
def rows_lost_to_baseline(within: Selection) -> Iterator[Finding]:
    """Where a constant does better, the search for bias and spread has named the rows already."""
    errors = within.record.errors
    if not errors.baseline:
        return
    changes = find_changes(within, against_baseline(errors), (-1,))
    for change in strongest_changes(changes, _MOST_SEGMENTS):
        claim = f"Where {change.rule}, the model does worse than {baseline_name(errors)}"
        yield Finding(
            f"{claim}: {_against(change.rows)}; {text.count(len(change.rows), 'row')}.",
            "Use the baseline for these rows, or give it to the model as a feature.",
            change.selection.stored,
            headline=claim,
        )
