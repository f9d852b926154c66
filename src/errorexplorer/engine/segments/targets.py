"""The searches that one call runs, and the share of the 5% that each may spend."""

import numpy as np

from errorexplorer._utils.arrays import Floats, Positions, ratio
from errorexplorer.engine.segments.scores import Target
from errorexplorer.engine.stats.verdict_thresholds import SEARCH_ALPHAS
from errorexplorer.tasks.classification import labels_of
from errorexplorer.tasks.expected_loss import expected_loss, expected_size, prediction_bins
from errorexplorer.tasks.row_errors import Errors

# The top 1% of rows score alike.
_TOP_SCORE = 4.6
_TAIL_SHARE = 0.02
_FEWEST_IN_THE_TAIL = 20
_MOST_SIZES = 4


def excess_targets(errors: Errors, at: Positions) -> list[Target]:
    """Loss beyond the expected, as a whole and in its far tail, and the signed residual."""
    loss = errors.loss[at]
    all_levels = prediction_bins(errors)
    levels = all_levels.codes[at].astype(np.intp) if all_levels.count > 1 else None
    targets = []
    if errors.task.has_probabilities:
        # Whatever the loss: more mistakes than the confidence implies, and a probability that is
        # off.
        labels = labels_of(errors)
        wrong = (labels.actual[at] != labels.predicted[at]).astype(float)
        return [
            Target("spread", wrong, levels, SEARCH_ALPHAS["bias"]),
            Target(
                "bias",
                errors.residual[at],
                levels,
                SEARCH_ALPHAS["spread"],
                signed=True,
                centred_by_level=False,
            ),
        ]
    if _is_two_valued(loss):
        alpha = SEARCH_ALPHAS["spread"] + SEARCH_ALPHAS["tail"]
        targets.append(Target("spread", (loss > loss.min()).astype(float), levels, alpha))
    else:
        rarity = _rarity(np.nan_to_num(ratio(loss, expected_loss(errors)[at])))
        targets.append(
            Target("spread", np.minimum(rarity, _TOP_SCORE), levels, SEARCH_ALPHAS["spread"])
        )
        if len(at) * _TAIL_SHARE >= _FEWEST_IN_THE_TAIL:
            # Ranks hide a few catastrophes among ordinary rows.
            tail = np.clip(rarity + np.log(_TAIL_SHARE), 0, 2)
            targets.append(Target("tail", tail, levels, SEARCH_ALPHAS["tail"]))

    # Never ranks: on a signed score they mistake spread for bias.
    sizes = np.nan_to_num(ratio(errors.residual[at], expected_size(errors)[at]))
    sizes = sizes.clip(-_MOST_SIZES, _MOST_SIZES)
    if sizes.min() < 0 < sizes.max() and not errors.task.is_about_events:
        targets.append(
            Target(
                "bias", sizes, levels, SEARCH_ALPHAS["bias"], signed=True, centred_by_level=False
            )
        )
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
