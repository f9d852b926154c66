"""Which columns get a bar chart, and which of them tell the most."""

from dataclasses import dataclass

import numpy as np

from errorexplorer.arrays import Floats, ratio
from errorexplorer.engine.binning import Binning, bin_column
from errorexplorer.engine.expected import expected_loss
from errorexplorer.engine.means import Pack, Tally
from errorexplorer.engine.subset import Subset
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.record import Record
from errorexplorer.memo import remember

# One catastrophic row would otherwise decide the order.
_MOST_EXCESS = 8


@dataclass(frozen=True)
class Ranking:
    columns: tuple[Column, ...]
    skipped: tuple[tuple[Column, str], ...]
    """Columns with no chart, and why."""


@remember()
def rank_columns(record: Record) -> Ranking:
    """The prediction by how much of the loss it explains; features by what they add to that."""
    errors, rows = record.errors, Subset(record)
    level = _excess(errors.loss, np.full(len(errors), rows.mean(errors.loss)))
    beyond = _excess(errors.loss, expected_loss(errors))
    scores, skipped = {}, []
    for column in (record.derived["predicted"], *record.features):
        if reason := why_no_chart(column):
            skipped.append((column, reason))
        else:
            target = level if column.role == "prediction" else beyond
            scores[column] = _explained(rows, bin_column(column), target)
    return Ranking(tuple(sorted(scores, key=lambda column: -scores[column])), tuple(skipped))


def why_no_chart(column: Column) -> str | None:
    if column.is_identifier:
        return "is different in nearly every row"
    bins = bin_column(column).bins
    if len(bins) == 1:
        return "is missing in every row" if bins[0].is_missing else "is the same in every row"
    return None


def _excess(loss: Floats, expected: Floats) -> Floats:
    excess = np.minimum(np.nan_to_num(ratio(loss, expected), nan=1), _MOST_EXCESS)
    return np.asarray((excess - excess.mean()) / (excess.std() or 1))


def _explained(rows: Subset, binning: Binning, standardised: Floats) -> float:
    """The variance between bins, less what this many bins would show by chance."""
    tally = Tally(rows, [Pack.single(binning.codes, len(binning))])
    (means,) = tally.averages(standardised)
    return float(np.nansum(tally.weight[0] * means**2)) - (len(binning) - 1)
