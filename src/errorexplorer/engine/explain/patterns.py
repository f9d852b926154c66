"""The shape of a column's bin means, in words."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.data.values import Dates, Numbers
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.engine.explain.explained_share import Explained
from errorexplorer.selection.ranges import Range

Shape = Literal["missing", "levels", "step", "rising", "falling", "ends", "middle", "peak"]
_GOOD_FIT = 0.6
_MOST_NAMED = 4


@dataclass(frozen=True)
class Pattern:
    shape: Shape
    words: str
    """To follow "The error is" or "The error"."""
    highest: set[int]
    """Exactly the bins that `words` name."""
    where: str = ""
    """To follow `words`, where those give only a shape."""


def pattern_of(binning: Binning, explained: Explained) -> Pattern:
    means = explained.means
    bins = binning.bins
    values = binning.column.values
    highest = {int(at) for at in np.flatnonzero(means >= means.max() / 2)} or {int(means.argmax())}
    if bins[-1].is_missing and _missing_dominates(explained):
        return Pattern(
            "missing", f"{'higher' if means[-1] > 0 else 'lower'} where missing", {len(bins) - 1}
        )
    ordered = [at for at, bar in enumerate(bins) if bar.range and explained.weight[at]]
    if isinstance(values, Numbers) and len(ordered) > 2:
        shape, cut = _ordered_shape(means[ordered], explained.weight[ordered])
        if shape == "step":
            before, after = (bins[ordered[at]].range or Range() for at in (cut - 1, cut))
            is_up = means[ordered[cut:]].mean() > means[ordered[:cut]].mean()
            side = after.through(Range()) if is_up else Range().through(before)
            return Pattern(
                shape,
                f"higher at {side.label(values)}",
                set(ordered[cut:] if is_up else ordered[:cut]),
            )
        over = "over time" if isinstance(values, Dates) else "with it"
        words = {
            "rising": f"rises {over}",
            "falling": f"falls {over}",
            "ends": "higher at both ends",
            "middle": "higher in the middle",
        }
        if shape in words:
            highest = _named_bins(shape, ordered, means)
            where = " and ".join(binning.labels(sorted(highest)))
            joined = f": {where}" if shape in ("ends", "middle") else f", and is highest at {where}"
            return Pattern(shape, words[shape], highest, joined)
    highest = set(sorted(highest, key=lambda at: -means[at])[:_MOST_NAMED])
    labels = binning.labels(sorted(highest, key=lambda at: -means[at]))
    return Pattern(
        "peak" if ordered else "levels", f"highest at {text.listing(labels, _MOST_NAMED)}", highest
    )


def _named_bins(shape: Shape, ordered: list[int], means: Floats) -> set[int]:
    """The run of high bins at each end that the shape speaks of, or around the peak."""
    peak = int(means[ordered].argmax())
    starts = {"rising": [len(ordered) - 1], "falling": [0], "ends": [0, len(ordered) - 1]}
    named = set()
    for start in starts.get(shape, [peak]):
        named.add(ordered[start])
        for side in (ordered[start + 1 :], ordered[:start][::-1]):
            named.update(takewhile(lambda at: means[at] >= means[ordered[peak]] / 2, side))
    return named


def _missing_dominates(explained: Explained) -> bool:
    means = explained.means[:-1]
    weight = explained.weight[:-1]
    among_present = weight @ (means - np.average(means, weights=weight + 1e-12)) ** 2
    return bool(among_present < 0.5 * (explained.weight @ explained.means**2))


def _ordered_shape(means: Floats, weight: Floats) -> tuple[Shape, int]:
    """The simplest curve that fits, and for a step the first bin after it."""
    places = np.linspace(-1, 1, len(means))

    def fit(*terms: Floats) -> tuple[float, float]:
        """R², and the last term's coefficient."""
        design = np.column_stack([np.ones(len(means)), *terms]) * np.sqrt(weight)[:, None]
        target = (means - np.average(means, weights=weight)) * np.sqrt(weight)
        coefficients = np.linalg.lstsq(design, target)[0]
        return float(((design @ coefficients) ** 2).sum() / (target @ target or 1)), coefficients[
            -1
        ]

    (straight, slope) = fit(places)
    (curved, bend) = fit(places, places**2)
    stepped, cut = max((fit(1.0 * (places >= places[at]))[0], at) for at in range(1, len(means)))
    if stepped > max(0.8, straight + 0.08, curved - 0.02):
        return "step", cut
    if straight > max(_GOOD_FIT, 0.7 * curved):
        return "rising" if slope > 0 else "falling", 0
    if min(means[0], means[-1]) > max(means[1:-1].max(), means.max() / 2):
        return "ends", 0
    if curved > _GOOD_FIT:
        return "ends" if bend > 0 else "middle", 0
    return "peak", 0
