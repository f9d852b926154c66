"""Refuses predictions whose classes are plainly in another code or order than the target's."""

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer.tasks.outputs.class_order import better_order, sample_of_each
from errorexplorer.tasks.outputs.labels import Labels

_ROWS = 20_000
_FEWEST_ROWS = 10
_FEWEST_ON_A_SIDE = 3
_MOST_CODES = 20
_MANY_CLASSES = 50
_ABOVE_CHANCE = 5
ANYWAY = "If they do estimate y as they are, pass task='regression'."


def check_labels(labels: Labels, *, has_own_labels: bool, is_from_a_model: bool) -> None:
    """The columns must agree with the predicted labels and, if their order is a guess, with y."""
    if labels.unseen and all(isinstance(label, int | float) for label in labels.classes.tolist()):
        rows = np.flatnonzero(labels.is_complete[: _ROWS * 50])
        numbers = labels.classes.to_numpy(float)
        check_codes(numbers[labels.actual[rows]], numbers[labels.predicted[rows]], anyway="")
    if (columns := labels.ranking) is None:
        return
    route = (
        " Only from_predictions takes classes=, so pass it the model's output."
        if is_from_a_model
        else ""
    )
    if has_own_labels:
        rows = sample_of_each(labels.predicted, len(labels.classes))
        codes = labels.predicted[rows]
        some = columns[rows]
        is_plain = _are_plainly_in_order(codes, some.argmax(axis=1), labels.known)
        if not is_plain and (order := better_order(codes, some) or _reversed_sides(codes, some)):
            remedy = _remedy(labels, order)
            raise ValueError(f"The probabilities contradict the labels. {remedy}{route}")
    if not labels.is_order_stated and (order := misordered(labels)):
        raise ValueError(
            f"The probabilities clearly belong to other classes than they were read as. "
            f"{_remedy(labels, order)} If the model is that wrong, confirm the order with "
            f"classes={labels.classes[: labels.known].tolist()!r}.{route}"
        )


def check_other_order(labels: Labels) -> None:
    if labels.ranking is not None and misordered(labels):
        raise ValueError(
            "The other model's probabilities clearly belong to other classes than this model's "
            f"order gives them: {text.shorten(repr(labels.classes[: labels.known].tolist()), 300)}."
            " Pass a DataFrame with a column named for each class."
        )


def misordered(labels: Labels) -> list[int] | None:
    """For each actual class, the output that goes with it, if that is clearly not its own."""
    rows = sample_of_each(labels.actual, len(labels.classes))
    if _are_plainly_in_order(labels.actual[rows], labels.predicted[rows], labels.known):
        return None
    if (columns := labels.ranking) is not None:
        return better_order(labels.actual[rows], columns[rows])
    chosen = labels.predicted[rows, None] == np.arange(labels.known)
    return better_order(labels.actual[rows], chosen.astype(np.float32))


def _are_plainly_in_order(codes: Positions, chosen: Positions, classes: int) -> bool:
    """Among very many classes, agreement far above chance spares the search for a better order."""
    return classes > _MANY_CLASSES and bool(np.mean(codes == chosen) > _ABOVE_CHANCE / classes)


def _reversed_sides(codes: Positions, columns: Array) -> list[int] | None:
    """Whatever the threshold, the rows predicted as a class have the higher probability of it."""
    if columns.shape[1] != 2:
        return None
    sides = [columns[(codes == code) & ~np.isnan(columns[:, 1]), 1] for code in (0, 1)]
    is_reversed = min(map(len, sides)) >= _FEWEST_ON_A_SIDE and sides[1].max() < sides[0].min()
    return [1, 0] if is_reversed else None


def _remedy(labels: Labels, order: list[int]) -> str:
    classes = labels.classes[: labels.known].tolist()
    by_column = [classes[order.index(column)] for column in range(len(order))]
    if len(classes) > 2:
        shown = text.shorten(repr(by_column), 300)
        return f"Pass their columns' order, which looks like classes={shown}."
    positive = labels.positive or 0
    return (
        f"What was read as the probability of {classes[positive]!r} is highest for "
        f"{classes[1 - positive]!r}. For a single column pass pos_label={classes[1 - positive]!r}; "
        f"for two, classes={by_column!r}."
    )


def check_codes(actual: Floats, predicted: Floats, anyway: str = ANYWAY) -> None:
    """Such as −1 and 1 for 0 and 1, or classes numbered from 0 for those numbered from 1."""
    every = slice(None, None, len(actual) // _ROWS + 1)
    actual, predicted = actual[every], predicted[every]
    if len(actual) < _FEWEST_ROWS or (predicted[:_FEWEST_ROWS] % 1).any():
        return
    (ours, codes), (theirs, given) = (
        np.unique(vector, return_inverse=True) for vector in (actual, predicted)
    )
    is_alike = 2 <= len(ours) == len(theirs) <= min(_MOST_CODES, len(actual) / 5)
    if not is_alike or (np.r_[ours, theirs] % 1).any() or np.array_equal(ours, theirs):
        return
    is_usual = {*ours, *theirs} <= {-1, 0, 1, 2}
    if (len(ours) == 2 and is_usual) or np.mean(codes == given) > 2 * np.mean(actual == predicted):
        in_y, in_output = (
            text.listing([f"{code:g}" for code in codes], 6) for codes in (ours, theirs)
        )
        raise ValueError(
            f"y holds {in_y}, but the predictions hold {in_output}, so they are in another code. "
            f"Map one to the other; an outlier detector writes -1 for an outlier. {anyway}".strip()
        )
