"""Before the model is used again, it must show that it still predicts what it did."""

import numpy as np

from errorexplorer._utils.arrays import Array, Positions
from errorexplorer.models import Model
from errorexplorer.record.record import Record

_ROWS = 8
_TOLERANCE = 1e-4


class ModelChanged(ValueError):
    """The model no longer gives the stored predictions, so only those can be used."""


def unchanged_model(record: Record) -> Model:
    record = record.as_built
    if not (model := record.model):
        raise ValueError("This needs the model itself. Pass it in place of its predictions.")
    some = np.unique(np.linspace(0, len(record) - 1, _ROWS).astype(np.intp))
    if _agree(_predicted(record, model, some), record.task.outputs[some]):
        return model
    # A model may read a row in the light of the others, or be unable to predict a few alone.
    everything = np.arange(len(record))
    first = _predicted(record, model, everything)
    if _agree(first, record.task.outputs):
        return model
    if first is not None and not _agree(_predicted(record, model, everything), first):
        raise ModelChanged(
            f"{model.name} predicts at random: the same rows get other values at each call. Give "
            "it a seed, or turn off its dropout or sampling, and make the explorer again."
        )
    raise ModelChanged(
        f"{model.name} no longer predicts what it did, so it has been fitted again. "
        "Run the cell that made this explorer once more."
    )


def _predicted(record: Record, model: Model, at: Positions) -> Array | None:
    """None where the model can no longer read the table, or gives another kind of output."""
    try:
        return record.predicted_by(model, at).task.outputs
    except ValueError:
        return None


def _agree(now: Array | None, before: Array) -> bool:
    if now is None or now.shape != before.shape:
        return False
    return np.allclose(now, before, _TOLERANCE, _TOLERANCE * float(before.std()))
