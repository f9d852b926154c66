"""Two sets of predictions under one scoring rule: another model's, or the baseline's."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Floats
from errorexplorer._utils.results import remember
from errorexplorer.tasks.losses import Loss
from errorexplorer.tasks.row_errors import Errors


@dataclass(frozen=True, eq=False)
class ScorePair:
    kind: Loss
    ours: Floats
    theirs: Floats

    @classmethod
    def of_losses(cls, ours: Errors, theirs: Errors) -> "ScorePair":
        return cls(ours.loss_kind, ours.loss, theirs.loss)

    @classmethod
    def of_scores(cls, ours: Errors, theirs: Errors) -> "ScorePair":
        """Where only one of them has probabilities, both are judged by their labels."""
        if ours.scores.kind != theirs.scores.kind:
            return cls.of_losses(ours, theirs)
        return cls(ours.scores.kind, ours.scores.values, theirs.scores.values)

    @cached_property
    def difference(self) -> Floats:
        """Below 0 where theirs are better."""
        return self.theirs - self.ours


def baseline_name(errors: Errors) -> str:
    return (
        errors.baseline.name if errors.baseline else errors.task.constant_name(errors.scores.kind)
    )


@remember()
def against_baseline(errors: Errors) -> ScorePair:
    """Both are 0 in the rows that the baseline does not predict."""
    if (given := errors.baseline) is None:
        return ScorePair(errors.scores.kind, errors.scores.values, _best_constant_scores(errors))
    if given.rows is None:
        return ScorePair.of_scores(errors, given.errors)
    pair = ScorePair.of_scores(errors, given.errors)
    theirs = np.zeros(len(errors))
    theirs[given.rows] = pair.theirs
    return ScorePair(pair.kind, pair.ours * given.rows, theirs)


def _best_constant_scores(errors: Errors) -> Floats:
    candidates = []
    for constant in errors.task.constants(errors.scores.kind, errors.weights):
        # The user's own loss need not be defined for a constant. Then there is no skill to state.
        with suppress(ValueError), np.errstate(all="ignore"):
            candidates.append(constant.row_losses(errors.score_option).values)
    if len(candidates) < 2:
        return candidates[0] if candidates else np.zeros(len(errors))
    return min(candidates, key=lambda scores: np.average(scores, weights=errors.weights))
