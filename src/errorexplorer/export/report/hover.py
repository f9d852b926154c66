"""What the pointer finds on a report's scatter: the two axes' figures, and nothing else."""

from collections.abc import Iterator

import numpy as np

from errorexplorer._utils import text
from errorexplorer.charts import cloud as clouds
from errorexplorer.charts.axis import Axis, BandAxis
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.cells import cells
from errorexplorer.ui.protocol.frames import RowCard

# Raster cells in one patch, which is about as wide as the pointer's reach.
_ACROSS = 8
_UP = 6


def hover_cards(record: Record, cloud: clouds.Cloud) -> list[RowCard]:
    return [*_of_points(record, cloud), *_of_patches(record, cloud)]


def _of_points(record: Record, cloud: clouds.Cloud) -> Iterator[RowCard]:
    axes = cloud.x, cloud.y
    words = zip(*(cells(axis.column, cloud.points) for axis in axes), strict=True)
    places = zip(*(axis.places[cloud.points].tolist() for axis in axes), strict=True)
    for (x, y), own in zip(places, words, strict=True):
        details = [
            (record.columns.title(axis.column), str(word))
            for axis, word in zip(axes, own, strict=True)
        ]
        yield {"at": (x, y), "title": "One row", "details": details}


def _of_patches(record: Record, cloud: clouds.Cloud) -> Iterator[RowCard]:
    counts = clouds.cell_counts(all_rows(record), cloud)
    counts = counts.reshape(-1, _UP, clouds.WIDTH // _ACROSS, _ACROSS).sum(axis=(1, 3))
    across = np.linspace(*cloud.viewport.x, counts.shape[1] + 1)
    up = np.linspace(*cloud.viewport.y, counts.shape[0] + 1)
    for row, column in np.argwhere(counts).tolist():
        x, y = across[column : column + 2].tolist(), up[row : row + 2].tolist()
        yield {
            "at": (sum(x) / 2, sum(y) / 2),
            "title": f"{text.count(counts[row, column], 'row')} in all",
            "details": [
                (record.columns.title(axis.column), _stretch(axis, *ends))
                for axis, ends in ((cloud.x, x), (cloud.y, y))
            ],
        }


def _stretch(axis: Axis, low: float, high: float) -> str:
    if isinstance(axis, BandAxis):
        return axis.binning.bins[round((low + high) / 2)].label
    decimals = text.decimals_for(high - low, 2)
    return f"{text.fixed(low, decimals)} to {text.fixed(high, decimals)}"
