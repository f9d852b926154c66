"""The columns of the Rows table: how each is worded, and what it sorts by."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Positions, ratio
from errorexplorer._utils.results import later, remember
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.data.type_inference import read
from errorexplorer.data.values import Dates, Numbers, Values
from errorexplorer.engine.diagnostics.influence.table import measures
from errorexplorer.engine.findings.summary import expected_meaning
from errorexplorer.record.record import Record, depends_on
from errorexplorer.tasks.classification import labels_of
from errorexplorer.tasks.expected_loss import expected_loss
from errorexplorer.ui.components.cells import cells, index_labels
from errorexplorer.ui.components.glossary import meaning_of

_MEANINGS = {
    "probability": "Of the positive class or, among several, of the predicted one.",
    "score": "The model's margin for the positive class or, among several, for the predicted one.",
    "probability_actual": "The probability given to the actual class.",
}


@dataclass(frozen=True)
class RowField:
    title: str
    values: Callable[[], Values]
    words: Callable[[Positions], list[str | None] | list[str]]
    numeric: bool = True
    help: str | None = None
    is_worst_first: bool = False

    @property
    def starts_high(self) -> bool:
        """Numbers start with the largest, and text with A."""
        return self.numeric or self.is_worst_first


def _of_column(record: Record, column: Column, meaning: str | None = None) -> RowField:
    numeric = isinstance(column.values, Numbers) and not isinstance(column.values, Dates)
    return RowField(
        record.columns.title(column),
        lambda: column.values,
        partial(cells, column),
        numeric,
        meaning,
    )


def _of_figures(
    title: str, figures: Floats, describe: Callable[[float], str], meaning: str
) -> RowField:
    values = Numbers(figures, np.isnan(figures))
    return RowField(
        title, lambda: values, lambda at: list(map(describe, figures[at].tolist())), help=meaning
    )


@depends_on("predictions")
def _index_values(record: Record) -> Values:
    return read(pd.Series(record.data.index.to_flat_index()))


def _loss_field(record: Record) -> RowField:
    errors = record.errors
    kind = errors.loss_kind
    if not kind.is_rate:
        field = _of_column(
            record,
            record.derived["loss"],
            kind.help if kind.name == kind.mean_name.lower() else None,
        )
        return replace(field, title=kind.name)
    meaning = "Sorts the mistakes first, the most confident on top."
    field = replace(_of_column(record, record.derived["result"], meaning), is_worst_first=True)
    labels = labels_of(errors)
    if labels.ranking is None:
        loss = record.derived["loss"]
        return replace(field, values=lambda: loss.values)

    def worst_first() -> Floats:
        own = labels.output_for(labels.actual)
        return np.asarray((np.ptp(own) + 1) * errors.loss - own)

    order = numbers_column("", worst_first)
    return replace(field, values=lambda: order.values)


@remember()
def leading_fields(record: Record) -> dict[str, RowField]:
    errors = record.errors
    index_name = ", ".join(str(name) for name in record.data.index.names if name is not None)
    fields = {
        "index": RowField(
            index_name or "row",
            later(_index_values, record),
            partial(index_labels, record.data),
            False,
        ),
        "loss": _loss_field(record),
    }
    if not errors.loss_kind.is_rate:
        share = errors.weighted_loss / (errors.total_loss or np.nan)
        fields["share"] = _of_figures(
            "share of error", share, text.percent, "This row's part of the total loss of all rows."
        )
        excess = ratio(errors.loss, expected_loss(errors))
        fields["excess"] = _of_figures(
            "vs expected", excess, text.times, f"This row's loss over {expected_meaning(errors)}."
        )
    for key in record.columns.export_names:
        fields.setdefault(
            key, _of_column(record, record.derived[key], _MEANINGS.get(key) or meaning_of(key))
        )
    for key, measure in measures(record.unthresholded).items():
        if key != "loss_change" or errors.task.is_amount:
            fields[key] = _of_column(record, measure.column, measure.meaning)
    return fields


@remember()
def feature_fields(record: Record) -> dict[str, RowField]:
    return {
        f"feature {at}": _of_column(record, column)
        for at, column in enumerate(record.data.features)
    }


def all_fields(record: Record) -> dict[str, RowField]:
    return leading_fields(record) | feature_fields(record)
