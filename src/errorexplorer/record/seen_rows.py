"""Asks a model whether it was fitted on these rows."""

import numpy as np
import pandas as pd

from errorexplorer.data.dataset import Dataset
from errorexplorer.data.tables import Table
from errorexplorer.models.base import Model
from errorexplorer.models.training_traces.verdict import Seen

_ROWS_GLANCED_AT = 5_000


def seen_by(model: Model, table: Table, data: Dataset) -> Seen | None:
    """`table` is `data`'s, or holds the same rows in the columns that this model takes."""
    target = data.target[data.kept] if data.left_out else data.target
    try:
        if classes := model.classes:
            codes, labels = pd.factorize(target)
            places = {label: at for at, label in enumerate(classes)}
            outcomes = np.array([places.get(label, -1) for label in labels], dtype=np.float64)[
                codes
            ]
            if outcomes.min() < 0:
                return None
        else:
            outcomes = target.to_numpy(np.float64)
        seen = model.seen_among(table, data.kept_positions, outcomes)
        return None if seen and not seen.has_outcomes and _is_a_design(table) else seen
    except Exception:
        # The traces are the libraries' own business, and may change. No analysis needs them.
        return None


def _is_a_design(table: Table) -> bool:
    """Each set of features comes equally often, so a replicate would have the very same."""
    if not table.frame.iloc[:_ROWS_GLANCED_AT].duplicated().any():
        return False
    repeats = table.frame.value_counts(dropna=False)
    return bool(repeats[repeats > 0].nunique() == 1)
