"""Probabilities or scores as a matrix, and the classes that its columns' names stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array
from errorexplorer.data.narwhals_tables import as_narwhals, is_frame

_SUM_TOLERANCE = 0.02
_PROBABILITY_WORD = r"(?:p|pr|prob|proba|probability|\.?pred)"
_AROUND_A_CLASS = re.compile(
    rf"^{_PROBABILITY_WORD}[_ .:(\[]+|[)\]]$|[_ .]+{_PROBABILITY_WORD}$", re.IGNORECASE
)


@dataclass(frozen=True)
class ClassColumns:
    matrix: Array
    names: list[Any] | None
    """None where the columns have none, or are only numbered."""

    @classmethod
    def of(cls, given: Any, rows: int) -> "ClassColumns":
        given = pd.DataFrame(given) if isinstance(given, Mapping) else given
        names = None
        if (other := as_narwhals(given, "y_proba")) is not None:
            names = other.columns if is_frame(other) else [other.name]  # type: ignore[union-attr]
            given = other.to_numpy()
        elif isinstance(given, pd.DataFrame | pd.Series):
            names = [given.name] if isinstance(given, pd.Series) else list(given.columns)
            is_narrow = bool((pd.DataFrame(given).dtypes == np.float32).all())
            given = given.to_numpy(np.float32 if is_narrow else np.float64, na_value=np.nan)
        is_narrow = getattr(given, "dtype", None) == np.float32
        matrix = np.array(given, dtype=np.float32 if is_narrow else np.float64)
        if matrix.ndim not in (1, 2) or len(matrix) != rows:
            raise ValueError(
                f"The probabilities have the shape {matrix.shape}, but must have ({rows},) or "
                f"({rows}, classes). For several targets, explore one at a time."
            )
        return cls(
            matrix.reshape(rows, -1), None if names is None or _are_numbered(names) else names
        )

    @property
    def width(self) -> int:
        return int(self.matrix.shape[1])

    @property
    def are_probabilities(self) -> bool:
        matrix = self.matrix
        if np.fmin.reduce(matrix, axis=None) < 0 or np.fmax.reduce(matrix, axis=None) > 1 + 1e-6:
            return False
        return self.width == 1 or not (np.abs(matrix.sum(axis=1) - 1) > _SUM_TOLERANCE).any()

    def named_classes(self, labels: Sequence[Any]) -> list[Any] | None:
        """The class of each column, or None if the names do not say.

        A name may be a label as text, in any case, and all may share a start and an end.
        """
        if self.names is None:
            return None
        by_key = {_key(label): label for label in labels}
        if len(by_key) < len(labels):
            return list(self.names) if set(labels) <= set(self.names) else None
        if self.width == 1:
            key = _key(_AROUND_A_CLASS.sub("", str(self.names[0])))
            # A digit in one name is as likely to number a model as a class.
            return [by_key[key]] if isinstance(by_key.get(key), str) and not key.isdigit() else None
        cores = max(_cores(self.names), key=lambda words: sum(_key(w) in by_key for w in words))
        matched = [_key(core) in by_key for core in cores]
        if len({_key(core) for core in cores}) < self.width or not any(matched):
            return None
        others = [label for key, label in by_key.items() if key not in map(_key, cores)]
        if self.width == len(labels) == 2 and others:
            # Such as "churn" and "other", for churn and stay.
            return [by_key.get(_key(core), others[0]) for core in cores]
        if sum(matched) < min(len(labels), 2):
            return None
        return [by_key.get(_key(core), _like(core, labels[0])) for core in cores]


def _key(label: object) -> str:
    """Equal for 1, 1.0, True and their texts."""
    words = str(label).strip().casefold()
    return {"false": "0", "true": "1"}.get(words, words.removesuffix(".0"))


def _cores(names: Sequence[Any]) -> list[list[str]]:
    """The names whole, and then with more and more of their common start and end cut off."""
    words = [str(name) for name in names]
    start = _common_length(words)
    end = _common_length([word[::-1] for word in words])
    return [
        [word[first : len(word) - last] for word in words]
        for first, last in product(range(start + 1), range(end + 1))
    ]


def _common_length(words: list[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*words, strict=False))))


def _are_numbered(names: Sequence[Any]) -> bool:
    """Such as 0, 1, 2 or column_0, column_1: what a library calls an array's columns."""
    return all(
        name is None or re.fullmatch(rf"(column_|f)?{at}", str(name))
        for at, name in enumerate(names)
    )


def _like(name: str, label: object) -> object:
    """A class that these rows lack, in the type of the others."""
    return int(name) if not isinstance(label, str) and re.fullmatch(r"-?\d+", name) else name
