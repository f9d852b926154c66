"""Copies of the model on other rows, once a copy has been shown to be the same model."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer._utils.results import refers_back
from errorexplorer.models import CopyInputs, Model
from errorexplorer.models.fold_fitting import weighted_if_it_can
from errorexplorer.record.record import Record, depends_on
from errorexplorer.record.unchanged import unchanged_model
from errorexplorer.tasks.row_errors import Errors

# A copy is the same fit if it lies no further off than this many reseeded copies do, and its
# errors are this close in size.
_SEEDS_APART = 1.5
_AS_GOOD = 0.1
# More seeds are not tried where one has moved the copy by less than this share of the gap.
_MOST_RESEEDINGS = 4
_HARDLY_RANDOM = 0.1
# As a share of a typical error: how far a classifier's mean output may lie from its copy's.
_SAME_LEVEL = 0.25
_CLEAR_LEVEL_Z = 5
HOW_TO_MEND = (
    "If that was weights, pass them as sample_weight=; with train=, as the name of a column of "
    "both tables. Resampling must be a step of the model's pipeline."
)


class UnfaithfulCopy(ValueError):
    """No copy behaves as the model does."""


@refers_back("record")
@dataclass(frozen=True, eq=False)
class Copier:
    record: Record
    model: Model
    weights: Floats | None
    """For each row of X, if the model was fitted with them."""

    def fit(self, at: Positions, reseeding: int = 0) -> Model:
        data = self.record.data
        inputs = CopyInputs(
            data.table,
            data.target,
            data.kept_positions[at],
            self.weights,
            data.group_cells,
            data.random_state + reseeding,
            replaces_seed=reseeding > 0,
        )
        return (
            weighted_if_it_can(self.model, inputs)
            if self.record.folds
            else self.model.fit_copy(inputs)
        )

    def misses(self, reseeding: int = 0) -> Floats:
        """Of a copy fitted on all the rows. A reseeded one takes them in another order too."""
        rows = np.arange(len(self.record))
        rng = np.random.default_rng(self.record.data.random_state + reseeding)
        copy = self.fit(rng.permutation(rows) if reseeding else rows, reseeding)
        judged = self.record.predicted_by(copy, rows)
        if len(judged) < len(rows):
            raise ValueError("A copy leaves some of the rows with no prediction.")
        return _misses(judged.errors)


@depends_on("predictions", last=2)
def copier_for_training_rows(record: Record, tolerance: float, *, may_be_reordered: bool) -> Copier:
    """Raises `UnfaithfulCopy` unless a copy fitted on these rows errs as the model does.

    `tolerance` is the gap between the two that passes at once, as a share of the model's errors.
    """
    own = _misses(record.errors)
    size = float(np.linalg.norm(own))
    copier, misses = _closest(record, tolerance * size)
    rounding = 1e-7 * float(np.linalg.norm(record.errors.actual))
    if _distance(misses, own) <= max(tolerance * size, rounding):
        return copier
    # With a seed of its own, only another order of the rows can excuse a gap.
    is_excusable = may_be_reordered or not copier.model.is_seeded
    if is_excusable and _is_within_seeds(copier, misses, own, [_distance, _difference_in_size]):
        return copier
    raise UnfaithfulCopy(
        f"A copy of {copier.model.name} that is fitted on these rows does not predict as it does. "
        "Either it was fitted on other rows, or its fit was given something that it does not "
        f"store. {HOW_TO_MEND}"
    )


@depends_on("predictions")
def copier_for_other_rows(record: Record) -> Copier:
    """With no training rows to hold a copy against, only a gross difference can show."""
    errors = record.errors
    if not errors.task.has_base_rate and errors.weights is None:
        return Copier(record, unchanged_model(record), None)
    copier, misses = _closest(record, 0)
    own = _misses(errors)
    typical = float(np.sqrt(np.mean(own**2)))
    is_shifted = _shift(misses, own) > typical * max(
        _SAME_LEVEL, _CLEAR_LEVEL_Z / np.sqrt(len(own))
    )
    if (
        errors.task.has_base_rate
        and is_shifted
        and not _is_within_seeds(copier, misses, own, [_shift])
    ):
        raise UnfaithfulCopy(
            f"A copy of {copier.model.name} that is fitted on these rows predicts the positive "
            "class at another rate, so it was fitted with weights, or on other shares of the "
            f"classes. Pass its training rows as train=. {HOW_TO_MEND}"
        )
    return copier


def copier_of_folds(record: Record) -> Copier:
    """The folds' models are copies themselves, so there is nothing to hold another against."""
    return Copier(record, unchanged_model(record), record.data.weights)


def _is_within_seeds(
    copier: Copier, misses: Floats, own: Floats, gaps: list[Callable[[Floats, Floats], float]]
) -> bool:
    """Whether, by each measure, the model lies no further from a copy than reseeded copies do."""
    to_model = np.array([gap(misses, own) for gap in gaps])
    to_others = np.zeros(len(gaps))
    for reseeding in range(1, _MOST_RESEEDINGS + 1):
        other = copier.misses(reseeding)
        to_others = np.maximum(to_others, [gap(misses, other) for gap in gaps])
        if (to_model <= _SEEDS_APART * to_others).all():
            return True
        if _distance(misses, other) < _HARDLY_RANDOM * _distance(misses, own):
            break
    return False


def _distance(first: Floats, second: Floats) -> float:
    return float(np.linalg.norm(first - second))


def _difference_in_size(first: Floats, second: Floats) -> float:
    """A forest's errors on rows that it has not seen may be as near a copy's, but are larger."""
    sizes = float(np.linalg.norm(first)), float(np.linalg.norm(second))
    return max(abs(sizes[0] - sizes[1]) - _AS_GOOD * max(sizes), 0)


def _shift(first: Floats, second: Floats) -> float:
    return abs(float(np.mean(first - second)))


def _closest(record: Record, close_enough: float) -> tuple[Copier, Floats]:
    """With the rows' weights or without, whichever comes closer to the model."""
    plain = Copier(record, unchanged_model(record), None)
    own = _misses(record.errors)
    if record.data.weights is None:
        return plain, plain.misses()
    weighted = replace(plain, weights=record.data.weights)
    tried = {}
    try:
        tried[weighted] = weighted.misses()
    except (TypeError, ValueError):
        # It takes no weights, so it was fitted with none. Any other fault comes up again below.
        return plain, plain.misses()
    if _distance(tried[weighted], own) > close_enough:
        tried[plain] = plain.misses()
    return min(tried.items(), key=lambda attempt: _distance(attempt[1], own))


def _misses(errors: Errors) -> Floats:
    return errors.residual if errors.task.has_bias else errors.loss
