"""Quantiles, and the one way in which numbers are cut into bins at them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from errorexplorer._utils.arrays import Array, Floats
from errorexplorer._utils.parallel import by_row


def quantile_edges(
    ordered: Array, ranks: ArrayLike, *, most_distinct: int = 0, after_ties: bool = False
) -> Array:
    """The least value of each bin but the first, for sorted values that are cut at these ranks.

    Up to `most_distinct` values, each has a bin of its own. Equal values always share a bin: a cut
    among them falls before them or, with `after_ties`, after.
    """
    if (
        most_distinct
        and len(distinct := first_distinct(ordered, most_distinct + 1)) <= most_distinct
    ):
        return distinct[1:]
    places = np.asarray(ranks).astype(np.intp)
    if after_ties:
        places = ordered.searchsorted(ordered[places], side="right")
    return np.unique(ordered[places[places < len(ordered)]])


def first_distinct(ordered: Array, most: int) -> Array:
    """The least few different values."""
    ranks = [0]
    while ranks[-1] < len(ordered) and len(ranks) <= most:
        ranks.append(int(ordered.searchsorted(ordered[ranks[-1]], "right")))
    return ordered[ranks[:-1]]


def edges_reached(values: Array, edges: Iterable[Any]) -> Array:
    """How many of up to 255 edges each value is at or above. It beats `searchsorted` threefold."""
    edges = list(edges)

    def count(block: Array) -> Array:
        codes = np.zeros(len(block), dtype=np.uint8)
        for edge in edges:
            codes += (block >= edge).view(np.uint8)
        return codes

    return by_row(count, values, dtype=np.uint8)


def quantile(values: Floats, weights: Floats | None, share: float) -> float:
    """R's type 7; with weights, the averaged inverse of the weighted distribution (type 2)."""
    if weights is None:
        return float(np.quantile(values, share))
    order = np.argsort(values)
    order = order[weights[order] > 0]
    cumulative = np.cumsum(weights[order])
    # The slack makes an exact tie come out the same however the weights were scaled.
    targets = share * cumulative[-1] * np.array([1 - 1e-12, 1 + 1e-12])
    return float(values[order.take(cumulative.searchsorted(targets), mode="clip")].mean())
