"""The searches that one call runs, and the share of the 5% that each may spend."""

from dataclasses import replace

import numpy as np

from errorexplorer._utils.arrays import Floats, Positions, ratio
from errorexplorer.engine.aggregate.binned_errors import coverage_gaps
from errorexplorer.engine.segments.scores import Target
from errorexplorer.engine.stats.verdict_thresholds import COVERAGE_SEARCH_ALPHA, SEARCH_ALPHAS
from errorexplorer.tasks.classification import labels_of
from errorexplorer.tasks.expected_loss import bias_scores, expected_loss, prediction_bins
from errorexplorer.tasks.row_errors import Errors

# The top 1% of rows score alike.
_TOP_SCORE = 4.6
_TAIL_SHARE = 0.02
_FEWEST_IN_THE_TAIL = 20


def excess_targets(errors: Errors, at: Positions) -> list[Target]:
    """The loss beyond the expected, the signed error, and the rows that an interval misses."""
    bins = prediction_bins(errors)
    levels = bins.codes[at].astype(np.intp) if bins.count > 1 else None
    task = errors.task
    signed = bias_scores(errors, at)
    bias = Target(
        "bias",
        signed,
        levels,
        SEARCH_ALPHAS["bias"],
        signed=True,
        centred_by_level=False,
        is_weighted=task.row_exposure is None,
    )
    if task.has_probabilities:
        # Whatever the loss: more mistakes than the confidence implies.
        labels = labels_of(errors)
        wrong = (labels.actual[at] != labels.predicted[at]).astype(float)
        return [
            Target("spread", wrong, levels, SEARCH_ALPHAS["bias"]),
            replace(bias, alpha=SEARCH_ALPHAS["spread"]),
        ]
    if not task.is_amount:
        return _spread_targets(errors, at, levels)
    targets = _spread_targets(errors, at, levels) if task.has_spread else []
    if task.leads_with_bias:
        targets = [replace(target, alpha=SEARCH_ALPHAS["tail"]) for target in targets[:1]]
        bias = replace(bias, alpha=SEARCH_ALPHAS["spread"] + SEARCH_ALPHAS["bias"])
    if signed.min() < 0 < signed.max():
        targets.append(bias)
    if not task.stated_interval:
        return targets
    share = 1 - COVERAGE_SEARCH_ALPHA / sum(SEARCH_ALPHAS.values())
    misses = Target(
        "coverage", -coverage_gaps(errors)[0][at], None, COVERAGE_SEARCH_ALPHA, signed=True, side=1
    )
    return [*(replace(target, alpha=share * target.alpha) for target in targets), misses]


def _spread_targets(errors: Errors, at: Positions, levels: Positions | None) -> list[Target]:
    """The loss as a whole, and in its far tail."""
    loss = errors.loss[at]
    if _is_two_valued(loss):
        alpha = SEARCH_ALPHAS["spread"] + SEARCH_ALPHAS["tail"]
        return [Target("spread", (loss > loss.min()).astype(float), levels, alpha)]
    rarity = _rarity(np.nan_to_num(ratio(loss, expected_loss(errors)[at])))
    targets = [Target("spread", np.minimum(rarity, _TOP_SCORE), levels, SEARCH_ALPHAS["spread"])]
    if len(at) * _TAIL_SHARE >= _FEWEST_IN_THE_TAIL:
        # Ranks hide a few catastrophes among ordinary rows.
        tail = np.clip(rarity + np.log(_TAIL_SHARE), 0, 2)
        targets.append(Target("tail", tail, levels, SEARCH_ALPHAS["tail"]))
    return targets


def level_target(errors: Errors, at: Positions) -> Target:
    """The raw loss, which finds where the error sits whether or not that is news."""
    loss = errors.loss[at]
    values = (loss > loss.min()).astype(float) if _is_two_valued(loss) else _rarity(loss)
    return Target(
        "level", np.minimum(values, _TOP_SCORE), None, SEARCH_ALPHAS["level"], largest_share=0.5
    )


def _is_two_valued(loss: Floats) -> bool:
    return bool(((loss == loss.min()) | (loss == loss.max())).all())


def _rarity(values: Floats) -> Floats:
    """Minus the log of the share of rows above each one. Ties take their middle rank."""
    order = np.argsort(values)
    ordered = values[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
    lengths = np.diff(starts, append=len(values))
    rarity = np.empty(len(values))
    rarity[order] = np.repeat(-np.log1p(-(starts + lengths / 2) / len(values)), lengths)
    return rarity
