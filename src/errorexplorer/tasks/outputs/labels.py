"""A classifier's classes, labels, and probabilities or scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.results import ResultOwner
from errorexplorer.tasks.outputs.class_columns import ClassColumns

MOST_CLASSES = 5_000


@dataclass(frozen=True, eq=False)
class Labels(ResultOwner):
    classes: pd.Index
    """In the model's order, then the labels that it never saw."""
    actual: Positions
    predicted: Positions
    """Codes into `classes`; -1 where missing."""
    probabilities: Array | None
    """Rows by the model's classes."""
    known: int
    """How many of `classes` are the model's."""
    positive: int | None
    """None unless there are two classes."""
    threshold: float | None = None
    scores: Array | None = None
    """As `probabilities`, for a model that has none. Of two classes, each is minus the other."""
    is_order_stated: bool = True
    """False where the columns' classes were taken to be the sorted labels."""
    has_named_columns: bool = False

    @property
    def ranking(self) -> Array | None:
        """What the curves and the threshold go by."""
        return self.scores if self.probabilities is None else self.probabilities

    @property
    def ranked_by(self) -> str:
        return "probability" if self.scores is None else "score"

    def take(self, kept: Mask) -> "Labels":
        if kept.all():
            return self
        return replace(
            self,
            actual=self.actual[kept],
            predicted=self.predicted[kept],
            probabilities=None if self.probabilities is None else self.probabilities[kept],
            scores=None if self.scores is None else self.scores[kept],
        )

    def output_for(self, codes: Positions | int) -> Floats:
        """The probability or score of one class, or of a class for each row.

        0 for a class that the model never saw.
        """
        columns = self.ranking
        assert columns is not None
        if isinstance(codes, int) and codes < self.known:
            return columns[:, codes].astype(np.float64)
        chosen = columns[np.arange(len(self.actual)), np.minimum(codes, self.known - 1)]
        return np.where(np.less(codes, self.known), chosen, 0).astype(np.float64)

    @cached_property
    def is_complete(self) -> Mask:
        complete = (self.actual >= 0) & (self.predicted >= 0)
        if self.ranking is None:
            return complete
        return np.asarray(complete & np.isfinite(self.ranking.sum(axis=1)))

    @property
    def unseen(self) -> list[str]:
        return [str(label) for label in self.classes[self.known :]]

    def name(self, code: int) -> str:
        return str(self.classes[code])


def check_class_count(count: int) -> None:
    if count > MOST_CLASSES:
        raise ValueError(
            f"There are {count:,} classes, and the limit is {MOST_CLASSES:,}. Pool the rare ones "
            "or, if the target is a quantity, pass task='regression'."
        )


def read_labels(
    actual: "pd.Series[Any]",
    predicted: "pd.Series[Any] | None",
    columns: ClassColumns | None,
    classes: Any,
    pos_label: object,
    *,
    are_scores: bool = False,
    fitted_classes: Any = None,
) -> Labels:
    """With no `predicted`, the class with the highest column is the prediction.

    `fitted_classes` are those of the columns, where the model saw only some of `classes`.
    """
    labels = [_distinct(cells) for cells in (actual, predicted) if cells is not None]
    seen = list(dict.fromkeys(label for own in labels for label in own))
    named = columns.named_classes(seen if classes is None else list(classes)) if columns else None
    if classes is not None:
        known = _as_index(classes)
    elif named and len(named) > 1:
        known = _as_index(_sorted(named) if len(named) == 2 else named)
    else:
        known = _as_index(_classes(seen, columns.width if columns else 2))
    if not known.is_unique:
        raise ValueError(f"classes repeats {known[known.duplicated()][0]!r}. List each class once.")
    listed = set(known)
    unseen = [label for label in seen if label not in listed]
    _check_overlap(labels[0], list(known) if classes is not None else labels[-1], [*known, *unseen])
    everything = _as_index([*known, *unseen])
    check_class_count(len(everything))
    positive = _positive(everything, len(known), pos_label)

    matrix = None
    if columns:
        own = named if named and set(named) <= listed else fitted_classes
        matrix = _by_class(columns, own, known.tolist(), positive, are_scores)
    if predicted is not None:
        codes = _codes(predicted, everything)
    elif matrix is not None:
        codes = matrix.argmax(axis=1)
    else:
        raise ValueError("Pass y_pred, y_proba or both.")
    is_single = columns is not None and columns.width == 1
    return Labels(
        everything,
        _codes(actual, everything),
        codes,
        None if are_scores else matrix,
        len(known),
        positive,
        scores=matrix if are_scores else None,
        is_order_stated=classes is not None or (pos_label if is_single else named) is not None,
        has_named_columns=named is not None and not is_single,
    )


def _by_class(
    columns: ClassColumns, own: Any, known: list[Any], positive: int | None, are_scores: bool
) -> Array:
    """A column for each known class. `own` are the classes of those given, where they are known."""
    matrix = columns.matrix
    if not are_scores and not columns.are_probabilities:
        raise ValueError(
            "These are not probabilities: each must lie from 0 to 1, and a row's must add up to 1. "
            "Convert margins or percentages first, or leave them out."
        )
    own = known if own is None else list(own)
    if columns.width == 1 and len(known) == 2 and own == known:
        # A single column with no name is the positive class's.
        own = [known[positive or 0]]
    if columns.width == 1 and len(own) <= 2 <= len(known) and 2 in (len(own), len(known)):
        own = own if len(own) == 2 else [*(label for label in known if label not in own), *own]
        matrix = np.hstack([-matrix if are_scores else 1 - matrix, matrix])
    if columns.width == 1 and matrix.shape[1] != len(own):
        raise ValueError(
            f"There is one probability for each row, but {len(known)} classes. "
            "Pass a column for each class, and their order as classes=."
        )
    if matrix.shape[1] != len(own):
        raise ValueError(
            f"The probabilities have {matrix.shape[1]} columns, but there are {len(known)} "
            "classes. Pass classes=, in the order of the columns."
        )
    if are_scores and len(own) == 2:
        matrix = (matrix - matrix[:, ::-1]) / 2
    if own == known:
        return matrix
    wide = np.full((len(matrix), len(known)), np.nanmin(matrix) if are_scores else 0, matrix.dtype)
    wide[:, [known.index(label) for label in own]] = matrix
    return wide


def _as_index(labels: Any) -> pd.Index:
    index: pd.Index = pd.Index(
        [label.item() if isinstance(label, np.generic) else label for label in labels],
        tupleize_cols=False,
    )
    return index


def _distinct(cells: "pd.Series[Any]") -> list[Any]:
    distinct = pd.factorize(cells)[1].tolist()
    check_class_count(len(distinct))
    return list(distinct)


def _codes(cells: "pd.Series[Any]", classes: pd.Index) -> Positions:
    """By Python's equality, so that 1, 1.0 and True are one class."""
    codes, distinct = pd.factorize(cells)
    place = {label: at for at, label in enumerate(classes.tolist())}
    return np.array([*(place[label] for label in distinct.tolist()), -1], dtype=np.intp)[codes]


def _classes(seen: list[Any], columns: int) -> list[Any]:
    width = max(columns, 2)
    if len(seen) < width and all(
        isinstance(label, int | float) and label in range(width) for label in seen
    ):
        # A class may be absent from these rows.
        return [False, True] if all(type(label) is bool for label in seen) else list(range(width))
    return _sorted(seen)


def _sorted(labels: list[Any]) -> list[Any]:
    return sorted(labels, key=lambda label: (isinstance(label, str), label))


def _check_overlap(actual: list[Any], predicted: list[Any], everything: list[Any]) -> None:
    spellings: dict[str, Any] = {}
    for label in everything:
        if (
            other := spellings.setdefault(str(label).strip().casefold(), label)
        ) is not label and not {label, other} <= set(predicted):
            raise ValueError(
                f"The labels {other!r} and {label!r} differ only in case, spaces or type. "
                "Write y as the model's labels are written, for example with .str.strip()."
            )
    is_mismatch = len(set(predicted)) > 1 or isinstance(
        actual[0] if actual else 0, str
    ) != isinstance(predicted[0] if predicted else 0, str)
    if actual and predicted and is_mismatch and not set(actual) & set(predicted):
        raise ValueError(
            f"y holds {text.listing([repr(label) for label in actual])}, but the model's classes "
            "are "
            f"{text.listing([repr(label) for label in predicted])}. Encode y as it was for "
            "training."
        )


def _positive(classes: pd.Index, known: int, pos_label: object) -> int | None:
    # A label that a binary model never saw leaves it binary.
    is_binary = 2 in (known, len(classes))
    if pos_label is None:
        return min(known, 2) - 1 if is_binary else None
    if not is_binary or pos_label not in classes[:2].tolist():
        raise ValueError(
            f"pos_label is {pos_label!r}, but must be one of exactly two classes. "
            f"The classes are {text.listing([repr(label) for label in classes])}."
        )
    return classes.tolist().index(pos_label)
