"""The training rows as a Record, and how the model does on them beside these."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, ratio
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.binned_errors import overall
from errorexplorer.engine.aggregate.binning import Binning
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.engine.stats.verdict_thresholds import OVERFITTED
from errorexplorer.record.record import Record, depends_on
from errorexplorer.record.related_records import training_of
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset, all_rows

_RARE = 0.5
_HARD = 1.2


@remember()
def training_record(record: Record) -> Record:
    """With the model's errors on them. For bare predictions, as `training_features`."""
    if not record.model:
        return training_features(record)
    return _predicted_training(record).with_threshold(record.task.threshold)


@depends_on("predictions")
def _predicted_training(record: Record) -> Record:
    return training_of(record, with_model=True)


@depends_on("predictions")
def training_features(record: Record) -> Record:
    """Needs no model, so it outlasts one that is fitted again. Its errors mean nothing."""
    return training_of(record, with_model=False)


@remember(last=16)
def training_codes(trained: Record, binning: Binning) -> Array | None:
    """Each training row's bin, or one past the last; None if the column is not there."""
    codes = np.full(len(trained), len(binning), dtype=np.uint8)
    try:
        for at in range(len(binning)):
            codes[ColumnClause(trained, binning.clause({at})).mask] = at
    except ValueError:
        return None
    return codes


def training_loss(trained: Subset, binning: Binning) -> tuple[Array, Floats] | None:
    """Each bin's count and mean loss among these training rows."""
    if (codes := training_codes(trained.record, binning)) is None:
        return None
    counts, weights, sums = (
        np.bincount(trained.take(codes), row_weights, len(binning) + 1)[:-1]
        for row_weights in (None, trained.weights, trained.weigh(trained.loss))
    )
    return counts, ratio(sums, weights)


def in_training(selection: Selection) -> Subset | None:
    """The training rows that the same clauses select, where they carry over."""
    if why_no_training_loss(selection.record):
        return None
    trained = training_record(selection.record)
    try:
        return Selection.from_stored(trained, selection.stored).rows
    except ValueError:
        return None


def training_rows_like(selection: Selection, within: Any) -> Subset:
    """`within` made the selection. With folds, a mask or a query stands for those very rows."""
    record = selection.record
    trained = training_record(record)
    if not record.folds:
        return Selection.from_any(trained, within).rows
    if (carried := in_training(selection)) is not None:
        return carried
    chosen = record.data.widen(selection.rows.as_mask())[record.folds.trained_in >= 0]
    return Subset(trained, chosen[trained.data.kept])


@remember()
def why_no_training_loss(record: Record) -> str | None:
    """Such as that the model was fitted again before it had predicted the training rows."""
    try:
        training_record(record)
    except ValueError as error:
        return str(error)
    return None


@dataclass(frozen=True)
class TrainTestGap:
    """Some rows here, beside their like in the training set.

    Attributes
    ----------
    share, train_share : float
        Their share of each set.
    loss, train_loss : float
        Their mean loss in each.
    verdict : str
        Such as "rare in training", "overfitted", "hard everywhere" or "as in training".

    Examples
    --------
    >>> from errorexplorer import examples
    >>> round(examples.houses().against_training("area > 150").train_share, 2)
    0.3
    """

    share: float
    train_share: float
    loss: float
    train_loss: float
    verdict: str


def train_test_gap(rows: Subset, trained: Subset) -> TrainTestGap:
    record = rows.record
    share = len(rows) / len(record)
    train_share = len(trained) / len(trained.record)
    loss = metric(rows, "loss")
    fitted = metric(trained, "loss") if record.model else math.nan
    # Counts, as if Poisson: the training set must fall short by more than chance.
    due = share * len(trained.record)
    is_rare = train_share < _RARE * share and len(trained) < due - 3 * math.sqrt(
        due * (1 + len(trained.record) / len(record))
    )
    low = overall(rows, "loss").low
    if rows.on_outcome or not len(rows):
        verdict = "not judged"
    elif is_rare:
        verdict = "rare in training"
    elif loss > OVERFITTED * fitted and low > fitted:
        is_by_design = record.model is not None and record.model.is_ensemble
        verdict = "closer in training" if is_by_design else "overfitted"
    elif low > metric(all_rows(record), "loss") and fitted > _HARD * metric(
        all_rows(trained.record), "loss"
    ):
        verdict = "hard everywhere"
    else:
        verdict = "as in training" if record.model else "not rare in training"
    return TrainTestGap(share, train_share, loss, fitted, verdict)
