"""The measures that have meaning for this model and these rows, and a line on why."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats, ratio
from errorexplorer._utils.results import later, remember
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.engine.diagnostics.influence.fit import Fit, fit_of, model_change
from errorexplorer.engine.diagnostics.influence.flags import flags
from errorexplorer.engine.diagnostics.influence.measures import classical, held_out
from errorexplorer.engine.diagnostics.influence.unusualness import unusualness
from errorexplorer.engine.diagnostics.training_rows import deletion_fit, in_sample
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.row_errors import Errors

_WORDS = {
    "leverage": (
        "leverage",
        "How far the row's features lie from the others', from 0 to 1. At 1 it alone determines "
        "a coefficient.",
    ),
    "standardized": ("standardised", "The residual in its own standard errors."),
    "studentized": ("studentised", "The residual in standard errors estimated without this row."),
    "cooks_distance": ("Cook's D", "How far all the fitted values move when this row is left out."),
    "dffits": (
        "DFFITS",
        "How far this row's own fitted value moves when it is left out, in standard errors.",
    ),
    "max_dfbetas": (
        "DFBETAS",
        "The most that any coefficient moves when this row is left out, in standard errors.",
    ),
    "extrapolation": (
        "extrapolation",
        "How far the row lies from the training rows: x′(X′X)⁻¹x. It may exceed 1.",
    ),
    "prediction_z": ("prediction z", "The residual over its standard error as a prediction."),
    "unusualness": (
        "unusualness",
        "How far the row's features lie from the others'. About 1 is typical.",
    ),
    "loss_change": (
        "without it",
        "The change in the mean loss if this row is left out, with no refit.",
    ),
}
_CLASSICAL = ("leverage", "standardized", "studentized", "cooks_distance", "dffits", "max_dfbetas")


@dataclass(frozen=True, eq=False)
class RowMeasure:
    column: Column
    meaning: str


@remember()
def measures(record: Record) -> dict[str, RowMeasure]:
    """Each is worked out when its column is first read."""
    makers: dict[str, Callable[[], Floats]] = {}
    fit = fit_of(record)
    if trained := deletion_fit(record):
        makers |= {key: partial(_classical, trained, key) for key in _CLASSICAL}
    elif fit and (new := held_out(fit, record.data.training)):
        makers |= {
            "extrapolation": lambda: new.extrapolation,
            "prediction_z": lambda: new.prediction_z,
        }
    makers["unusualness"] = later(unusualness, record)
    if not trained:
        makers["loss_change"] = partial(_loss_change, record.errors)
    return {
        key: RowMeasure(numbers_column(_WORDS[key][0], make), _WORDS[key][1])
        for key, make in makers.items()
    }


def _classical(fit: Fit, key: str) -> Floats:
    return np.asarray(getattr(classical(fit), key))


def _loss_change(errors: Errors) -> Floats:
    weights = np.ones(len(errors)) if errors.weights is None else errors.weights
    return ratio(weights * (errors.total_loss / len(errors) - errors.loss), len(errors) - weights)


def caveat(record: Record) -> str | None:
    """Why the classical measures are absent, or what limits them."""
    fit = fit_of(record)
    name = record.model_name
    if record.model is None:
        return "Leverage and Cook's distance need a linear model, not only its predictions."
    if record.folds:
        return (
            "No row has any influence on the copy that predicts it. For Cook's distance, leave "
            "out cv=."
        )
    if fit is None:
        return (
            model_change(record)
            or f"{name} is not plain least squares, ridge or a GLM, so it has no Cook's distance."
        )
    if (is_trained := in_sample(record)) is None:
        return (
            "These seem not to be the training rows, so they have no influence on the fit. If "
            "they are, pass in_sample=True."
        )
    if not is_trained:
        return "These are not the training rows, so they have no influence on the fit."
    if fit.linear.is_whitened:
        return f"{name} mixes each row with its neighbours, so no row has an influence of its own."
    if fit.lost_rank:
        return (
            f"{name} kept {fit.linear.fitted_rank} of the design's {len(fit.factor.kept)} "
            "dimensions, so it is not the least-squares fit. Scale the features."
        )
    if fit.linear.deviance is not None:
        return "For this model the measures are approximate: one step towards each refit."
    return None


def influence_table(rows: Subset) -> pd.DataFrame:
    record = rows.record
    errors = rows.errors
    if change := model_change(record):
        raise ValueError(change)
    columns: dict[str, Array] = {
        "share_of_loss": errors.weighted_loss / (errors.total_loss or np.nan)
    }
    columns |= {key: measure.column.numbers.data for key, measure in measures(record).items()}
    columns |= {flag.name: flag.rows for flag in flags(record) if flag.name != "far_outlier"}
    index = record.data.index if rows.mask is None else record.data.index[rows.positions]
    return pd.DataFrame({name: rows.take(values) for name, values in columns.items()}, index)
