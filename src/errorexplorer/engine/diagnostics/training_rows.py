"""Whether these are the rows that the model was fitted on, and whether that flatters it."""

from errorexplorer.engine.diagnostics.influence.fit import Fit, fit_of
from errorexplorer.engine.explain.shared_rows import seen_in_training_set
from errorexplorer.models.training_traces.verdict import ALL_SEEN, NOT_SEEN, Seen
from errorexplorer.record.record import Record, depends_on

FLATTERED = (
    "These are training rows, whose errors flatter the model, so nothing in them can be judged."
)
_FEWEST_FLAWLESS = 100


@depends_on("predictions")
def seen_rows(record: Record) -> Seen | None:
    """None for unknown: a fit that is not at its optimum here may have had weights."""
    if record.declared_in_sample is not None:
        return ALL_SEEN if record.declared_in_sample else NOT_SEEN
    fit = fit_of(record)
    if fit and fit.linear.in_sample is not None:
        return ALL_SEEN if fit.linear.in_sample else NOT_SEEN
    if fit and fit.is_at_optimum:
        return ALL_SEEN
    if record.data.training and not (record.seen and record.seen.is_all):
        return seen_in_training_set(record)
    # A tree's counts may not show a part of its rows, which a flawless record then suggests.
    is_flawless = len(record) >= _FEWEST_FLAWLESS and not record.errors.total_loss
    return None if record.seen == NOT_SEEN and is_flawless else record.seen


def in_sample(record: Record) -> bool | None:
    return None if (seen := seen_rows(record)) is None else seen.is_all


def is_flattered(record: Record) -> bool:
    """Whether a flexible model has seen most of these rows, so that its errors prove nothing."""
    if not (record.model and record.model.is_flexible):
        return False
    seen = seen_rows(record)
    return seen is not None and seen.is_most


def training_fit(record: Record) -> Fit | None:
    """A linear model on its own training rows."""
    fit = fit_of(record)
    return fit if fit and in_sample(record) and _is_whole_training_set(record, fit) else None


def _is_whole_training_set(record: Record, fit: Fit) -> bool:
    training = record.data.training
    is_part = training is not None and len(training.table) != len(record.data.table)
    return not is_part or bool(
        record.declared_in_sample or fit.linear.in_sample or fit.is_at_optimum
    )


def deletion_fit(record: Record) -> Fit | None:
    """As `training_fit`, where the classical measures apply: a row can be left out alone."""
    fit = training_fit(record)
    return fit if fit and not fit.linear.is_whitened else None
