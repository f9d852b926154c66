"""Whether another model is better, in a word and in sentences."""

import math
from typing import Literal

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binned_errors import estimate
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.compare.changes import find_changes, strongest_changes
from errorexplorer.engine.compare.other_model import OtherModel, losses_against, scores_against
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.stats.verdict_thresholds import NEGLIGIBLE_DIFFERENCE, notable_for
from errorexplorer.record.record import Record
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.losses import Loss
from errorexplorer.tasks.score_pairs import ScorePair

ComparisonVerdict = Literal["better", "worse", "same", "unclear"]

_MOST_TOLD = 2


def verdict_of(rows: Subset, pair: ScorePair) -> ComparisonVerdict:
    if rows.on_outcome or not rows.weight:
        return "unclear"
    change = estimate(rows, pair.difference)
    if change.low * change.high > 0:
        return "better" if change.value < 0 else "worse"
    negligible = notable_for(pair.kind, NEGLIGIBLE_DIFFERENCE) * mean_of(rows, pair.ours)
    return "same" if max(-change.low, change.high) <= negligible else "unclear"


def is_either_flattered(record: Record, other_model: OtherModel) -> bool:
    return other_model.record.is_seen_by_a_flexible_model or is_flattered(record)


def verdict_on(rows: Subset, other_model: OtherModel) -> ComparisonVerdict:
    if is_either_flattered(rows.record, other_model):
        return "unclear"
    return verdict_of(rows, scores_against(rows.record, other_model))


def both_scores(kind: Loss, theirs: float, ours: float) -> str:
    return f"{kind.in_a_sentence} {kind.describe(theirs)} against {kind.describe(ours)}"


def overall_verdict(rows: Subset, other_model: OtherModel) -> Finding:
    pair = scores_against(rows.record, other_model)
    kind = pair.kind
    score = mean_of(rows, pair.ours)
    change = estimate(rows, pair.difference)
    figures = both_scores(kind, score + change.value, score)
    if rows.on_outcome:
        return Finding(
            f"{other_model.name}: {figures}. These rows were chosen by their error, so that is "
            "no verdict.",
            "Any other model looks better on this one's worst rows. Select by features instead.",
        )
    if is_either_flattered(rows.record, other_model):
        return Finding(
            f"{other_model.name}: {figures}. That is no verdict, since these are training rows, "
            "which favour the model that has learnt them by heart.",
            "Compare on held-out rows, or pass cv=5.",
        )
    verdict = verdict_of(rows, pair)
    low, middle, high = map(kind.describe_change, (change.low, change.value, change.high))
    figures += (
        f", a difference of {middle} ({low} to {high}).{_dissent(rows, other_model, verdict)}"
    )
    if verdict == "unclear":
        negligible = notable_for(kind, NEGLIGIBLE_DIFFERENCE) * score
        times = ((change.high - change.low) / max(2 * abs(change.value), negligible, 1e-150)) ** 2
        amount = (
            f"About {text.number(max(2 * times, 2), 1)} times as many"
            if math.isfinite(times)
            else "More"
        )
        return Finding(
            f"Cannot tell whether {other_model.in_a_sentence} is better or worse: {figures}",
            f"{amount} rows would settle it.",
        )
    claim, advice = {
        "same": ("no better or worse beyond chance", "Keep the simpler of the two."),
        "better": ("better", "Before you switch, look for rows where it got worse."),
        "worse": ("worse", "Where it is better, it may still show what this model lacks."),
    }[verdict]
    return Finding(f"{other_model.name} is {claim}: {figures}", advice)


def _dissent(rows: Subset, other_model: OtherModel, verdict: ComparisonVerdict) -> str:
    """Where the loss on screen clearly says otherwise than the scoring rule."""
    losses = losses_against(rows.record, other_model)
    by_loss = verdict_of(rows, losses)
    if by_loss in (verdict, "same", "unclear"):
        return ""
    figures = " against ".join(
        losses.kind.describe(mean_of(rows, side)) for side in (losses.theirs, losses.ours)
    )
    reason = (
        "counts only labels, at one threshold"
        if losses.kind.is_rate
        else "favours the median over the mean"
    )
    return f" By {losses.kind.in_a_sentence}, which {reason}, it is {by_loss}: {figures}."


def comparison_findings(within: Selection, other_model: OtherModel) -> list[Finding]:
    pair = scores_against(within.record, other_model)
    findings = [overall_verdict(within.rows, other_model)]
    if is_either_flattered(within.record, other_model):
        return findings
    for change in strongest_changes(find_changes(within, pair), _MOST_TOLD):
        figures = both_scores(pair.kind, change.other_score, change.score)
        findings.append(
            Finding(
                f"Where {change.rule}, {other_model.in_a_sentence} is {change.kind}: {figures}; "
                f"{text.count(len(change.rows), 'row')}.",
                "Keep what mended these rows."
                if change.kind == "better"
                else "Find what the change cost these rows.",
                change.selection.stored,
            )
        )
    return findings
