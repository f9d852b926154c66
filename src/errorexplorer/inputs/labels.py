"""A classifier's classes, labels and probabilities."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer import text
from errorexplorer.arrays import Array, Floats, Mask, Positions

MOST_CLASSES = 5_000
_SUM_TOLERANCE = 0.02
_FEWEST_TO_COMPARE = 3


@dataclass(frozen=True, eq=False)
class Labels:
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

    def take(self, kept: Mask) -> "Labels":
        if kept.all():
            return self
        probabilities = None if self.probabilities is None else self.probabilities[kept]
        return replace(
            self,
            actual=self.actual[kept],
            predicted=self.predicted[kept],
            probabilities=probabilities,
        )

    def probability_of(self, codes: Positions | int) -> Floats:
        """Of one class, or of a class for each row. 0 for a class that the model never saw."""
        assert self.probabilities is not None
        if isinstance(codes, int) and codes < self.known:
            return self.probabilities[:, codes].astype(np.float64)
        chosen = self.probabilities[np.arange(len(self.actual)), np.minimum(codes, self.known - 1)]
        return np.where(np.less(codes, self.known), chosen, 0).astype(np.float64)

    @cached_property
    def is_complete(self) -> Mask:
        complete = (self.actual >= 0) & (self.predicted >= 0)
        if self.probabilities is None:
            return complete
        return np.asarray(complete & np.isfinite(self.probabilities.sum(axis=1)))

    @property
    def unseen(self) -> list[str]:
        return [str(each) for each in self.classes[self.known :]]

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
    probabilities: Any,
    classes: Any,
    pos_label: object,
) -> Labels:
    """With no `predicted`, the most probable class is the prediction."""
    scores = None if probabilities is None else _as_probabilities(probabilities, len(actual))
    known = (
        _classes(actual, predicted, probabilities, scores)
        if classes is None
        else _as_index(classes)
    )
    if (
        scores is not None
        and isinstance(probabilities, pd.DataFrame)
        and set(probabilities.columns) == set(known)
    ):
        scores = scores[:, [list(probabilities.columns).index(each) for each in known]]
    if not known.is_unique:
        raise ValueError(f"classes repeats {known[known.duplicated()][0]!r}. List each class once.")
    labels = [_distinct(each) for each in (actual, predicted) if each is not None]
    listed = set(known)
    unseen = list(dict.fromkeys(each for own in labels for each in own if each not in listed))
    _check_overlap(labels[0], list(known) if classes is not None else labels[-1], [*known, *unseen])
    everything = _as_index([*known, *unseen])
    check_class_count(len(everything))
    positive = _positive(everything, len(known), pos_label)

    if scores is not None and scores.shape[1] == 1:
        if len(known) != 2:
            raise ValueError(
                f"There is one probability for each row, but {len(known)} classes. "
                "Pass a column for each class, and their order as classes=."
            )
        # A single column of ours is the positive class's.
        scores = np.hstack([scores, 1 - scores] if positive == 0 else [1 - scores, scores])
    if scores is not None and scores.shape[1] != len(known):
        raise ValueError(
            f"The probabilities have {scores.shape[1]} columns, but there are {len(known)} "
            "classes. "
            "Pass classes=, in the order of the columns."
        )
    if predicted is not None:
        codes = _codes(predicted, everything)
    elif scores is not None:
        codes = scores.argmax(axis=1)
    else:
        raise ValueError("Pass y_pred, y_proba or both.")
    if predicted is not None and scores is not None and len(known) == 2:
        _check_agreement(codes, scores, known)
    return Labels(everything, _codes(actual, everything), codes, scores, len(known), positive)


def _check_agreement(codes: Positions, scores: Array, classes: pd.Index) -> None:
    """Whatever the threshold, the rows predicted as a class have the higher probability of it."""
    sides = [scores[(codes == code) & ~np.isnan(scores[:, 1]), 1] for code in (0, 1)]
    if min(map(len, sides)) >= _FEWEST_TO_COMPARE and sides[1].max() < sides[0].min():
        raise ValueError(
            f"The probabilities contradict the labels: those of {classes[1]!r} are lowest where "
            "it is predicted. Name the class of a single column with pos_label=, or the columns' "
            "order with classes=."
        )


def _as_index(labels: Any) -> pd.Index:
    index: pd.Index = pd.Index(
        [each.item() if isinstance(each, np.generic) else each for each in labels],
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


def _classes(
    actual: "pd.Series[Any]", predicted: "pd.Series[Any] | None", given: Any, scores: Array | None
) -> pd.Index:
    seen = list(
        dict.fromkeys(_distinct(actual) + ([] if predicted is None else _distinct(predicted)))
    )
    if isinstance(given, pd.DataFrame) and given.shape[1] > 1 and set(seen) <= set(given.columns):
        return _as_index(given.columns)
    width = 2 if scores is None else max(scores.shape[1], 2)
    if len(seen) < width and all(
        isinstance(each, int | float) and each in range(width) for each in seen
    ):
        # A class may be absent from these rows.
        return _as_index(
            [False, True] if all(type(each) is bool for each in seen) else range(width)
        )
    return _as_index(sorted(seen, key=lambda label: (isinstance(label, str), label)))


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
            f"y holds {text.listing([repr(each) for each in actual])}, but the model's classes are "
            f"{text.listing([repr(each) for each in predicted])}. Encode y as it was for training."
        )


def _positive(classes: pd.Index, known: int, pos_label: object) -> int | None:
    # A label that a binary model never saw leaves it binary.
    is_binary = 2 in (known, len(classes))
    if pos_label is None:
        return min(known, 2) - 1 if is_binary else None
    if not is_binary or pos_label not in classes[:2].tolist():
        raise ValueError(
            f"pos_label is {pos_label!r}, but must be one of exactly two classes. "
            f"The classes are {text.listing([repr(each) for each in classes])}."
        )
    return classes.tolist().index(pos_label)


def _as_probabilities(given: Any, rows: int) -> Array:
    scores = np.array(
        given, dtype=np.float32 if getattr(given, "dtype", None) == np.float32 else np.float64
    )
    if scores.ndim not in (1, 2) or len(scores) != rows:
        raise ValueError(
            f"The probabilities have the shape {scores.shape}, but must have ({rows},) or "
            f"({rows}, classes). For several targets, explore one at a time."
        )
    scores = scores.reshape(rows, -1)
    totals = scores.sum(axis=1)
    is_outside = (
        np.fmin.reduce(scores, axis=None) < 0 or np.fmax.reduce(scores, axis=None) > 1 + 1e-6
    )
    if is_outside or (scores.shape[1] > 1 and (np.abs(totals - 1) > _SUM_TOLERANCE).any()):
        raise ValueError(
            "These are not probabilities: each must lie from 0 to 1, and a row's must add up to 1. "
            "Convert margins or percentages first, or leave them out."
        )
    return scores
