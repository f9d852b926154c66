"""The arrays that every layer passes around."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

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


TableLike = Any
"""A pandas, polars or pyarrow table, an array, a sparse matrix or a list of rows."""
Vector = ArrayLike | Hashable
"""One value for each row, or the name of a column."""
