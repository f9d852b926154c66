"""The arrays that every layer passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]


def ratio(top: Array, bottom: Array) -> Floats:
    """NaN, with no warning, where `bottom` is 0."""
    return np.asarray(np.divide(top, bottom, np.full(np.shape(top), np.nan), where=bottom != 0))
