"""The model's own columns, coded for a reference model to learn from."""

import numpy as np

from errorexplorer._utils.arrays import Array
from errorexplorer._utils.parallel import parallel_map
from errorexplorer._utils.quantiles import edges_reached, quantile_edges
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Levels, Numbers
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.explain.ranking import rank_columns
from errorexplorer.models.reference import CodedFeatures
from errorexplorer.record.record import Record

_MOST_COLUMNS = 200
_MOST_LEVELS = 200
# As fine as boosting cuts a column. Given no more values, it spends no time on cutting.
_QUANTILES = np.arange(1, 254) / 254
_ROWS_FOR_QUANTILES = 50_000


def learnable_columns(record: Record) -> list[Column]:
    """Most telling first. `extra` ones are not there to learn from."""
    usable = {column for column in record.explanatory if column.role == "feature"}
    return [column for column in rank_columns(record).columns if column in usable][:_MOST_COLUMNS]


def coded_features(record: Record, columns: list[Column]) -> CodedFeatures:
    matrix = np.zeros((len(record), max(len(columns), 1)), dtype=np.float32, order="F")
    for at, codes in enumerate(parallel_map(_coded, columns, len(record))):
        matrix[:, at] = codes
        if isinstance(values := columns[at].values, Numbers) and values.has_missing:
            matrix[values.missing, at] = np.nan
    is_level = [isinstance(column.values, Levels) for column in columns] or [False]
    return CodedFeatures(matrix, is_level, record.errors.weights, record.data.random_state)


def _coded(column: Column) -> Array:
    values = column.values
    if isinstance(values, Levels):
        return bin_column(column, _MOST_LEVELS).codes
    present = values.present()
    ordered = np.sort(present[:: len(present) // _ROWS_FOR_QUANTILES + 1])
    return edges_reached(
        values.data,
        quantile_edges(ordered, _QUANTILES * len(ordered), most_distinct=len(_QUANTILES) + 1),
    )
