"""The arrays that every layer passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]


def as_dense(matrix: Any, dtype: type[np.generic] | None = None) -> Array:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=dtype)


def ratio(top: Array, bottom: Array, otherwise: float = np.nan) -> Floats:
    """`otherwise`, with no warning, where `bottom` is 0."""
    result = np.full(np.shape(top), otherwise, dtype=np.float64)
    return np.asarray(np.divide(top, bottom, result, where=bottom != 0))
