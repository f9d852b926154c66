"""Finds the columns that were made from the outcome, and so explain nothing about the error.

The relation must be exact in a sample of rows. A feature that merely predicts well has none.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Floats, Positions, ratio
from errorexplorer.data.columns import Column, MadeFrom
from errorexplorer.data.values import Dates, Levels, Numbers
from errorexplorer.record.exact_relations import (
    FEW_VALUES,
    Relation,
    are_equal,
    class_relation,
    follows_exactly,
    follows_nearly,
    may_be_related,
    may_follow,
)
from errorexplorer.tasks.errors import Errors
from errorexplorer.tasks.outputs.class_order import sample_of_each

_ROWS = 2_000
# Nearly every column is ruled out by this many rows.
_PROBES, _CLASS_PROBES = 24, 96
_PREDICTION_NAME = re.compile(r"pred|prob|y_?hat|fitted|forecast|score|estimate", re.IGNORECASE)
_MOST_OTHER_PREDICTIONS = 4
_ERROR_NAME = re.compile(
    r"resid|err(or)?s?($|[\W_])|loss|deviance|standardi[sz]ed|studenti[sz]ed|cook|dffits|dfbeta"
    r"|influential|outlier|prediction_z|(^|[\W_])(s?m?ape|m?ae|m?se)($|[\W_])",
    re.IGNORECASE,
)
_EXPORTED_ERRORS = ("residual", "loss", "probability_actual")


@dataclass(frozen=True)
class _Classes:
    """An outcome of few values, in the sampled rows."""

    made_from: MadeFrom
    codes: Positions

    @cached_property
    def probes(self) -> Positions:
        order = np.argsort(self.codes, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(self.codes[order])) + 1)[
            : _CLASS_PROBES // 2
        ]
        most = _CLASS_PROBES // len(parts)
        return np.concatenate([part[:: len(part) // most + 1] for part in parts])


class OutcomeColumns:
    def __init__(
        self, errors: Errors, features: Sequence[Column], inputs: Collection[Column]
    ) -> None:
        """`inputs` are the columns that the model is known to use."""
        self._errors, self._features, self._inputs = errors, features, set(inputs)
        labels = errors.labels
        if labels:
            self._rows = sample_of_each(labels.actual, len(labels.classes))
        else:
            self._rows = np.arange(0, len(errors), len(errors) // _ROWS + 1)
        self._found: dict[Column, MadeFrom | None] = {}

    def made_from(self, column: Column) -> MadeFrom | None:
        if column.made_from or column.cells is None or column.is_identifier:
            return column.made_from
        if column not in self._found:
            self._found[column] = self._examine(column)
        return self._found[column]

    def _examine(self, column: Column) -> MadeFrom | None:
        if _PREDICTION_NAME.search(column.title) and self._repeats_prediction(column):
            return "prediction"
        found = self._of_classes(column) or self._of_amounts(column)
        if found is None and self._is_named_error(column):
            return "error"
        if found is None and column.title.rstrip("_") in _EXPORTED_ERRORS and self._is_export:
            # Those of another model, which need follow from nothing here.
            return "error"
        return found

    def _is_named_error(self, column: Column) -> bool:
        """Such as a studentised residual or Cook's distance, which the features scale a little."""
        if column in self._inputs or not _ERROR_NAME.search(column.title):
            return False
        cells, errors = (
            self._cells(column),
            [amount for kind, amount in self._amounts if kind == "error"],
        )
        if len(np.unique(cells)) == 2:
            # A flag follows the errors if its rows are nearly all among the largest.
            sizes = np.abs(self._errors.residual[self._rows])
            return bool(np.mean(sizes[cells == cells.max()] > np.quantile(sizes, 0.7)) > 0.8)
        return any(follows_nearly(cells, amount) for amount in errors)

    @cached_property
    def _is_export(self) -> bool:
        named = {column.title.rstrip("_"): column for column in self._features}
        return {"actual", "predicted"} <= named.keys() and self.made_from(
            named["actual"]
        ) == "target"

    def _cells(self, column: Column, at: Positions | slice = slice(None)) -> Floats:
        """Infinite where missing, which makes that a value like any other."""
        values, rows = column.values, self._rows[at]
        cells = (values.codes if isinstance(values, Levels) else values.data)[rows].astype(
            np.float64
        )
        return np.where(values.missing[rows], np.inf, cells) if values.has_missing else cells

    def _repeats_prediction(self, column: Column) -> bool:
        cells, labels = self._cells(column), self._errors.labels
        if labels and class_relation(cells, labels.predicted[self._rows], ordered=False) == "same":
            return True
        return are_equal(cells, self._errors.predicted[self._rows], rounded=True)

    @cached_property
    def _classes(self) -> list[_Classes]:
        rows, labels = self._rows, self._errors.labels
        if labels is None:
            distinct, codes = np.unique(self._errors.actual[rows], return_inverse=True)
            return [_Classes("target", codes)] if len(distinct) <= FEW_VALUES else []
        actual, predicted = labels.actual[rows], labels.predicted[rows]
        cell = np.unique(actual * len(labels.classes) + predicted, return_inverse=True)[1]
        return [_Classes("target", actual), _Classes("error", cell)]

    def _of_classes(self, column: Column) -> MadeFrom | None:
        is_ordered = type(column.values) is Numbers
        for outcome in self._classes:
            if not may_be_related(
                self._cells(column, outcome.probes), outcome.codes[outcome.probes]
            ):
                continue
            cells = self._cells(column)
            relation = class_relation(cells, outcome.codes, ordered=is_ordered)
            if relation == "same":
                return outcome.made_from
            if outcome.made_from == "target" and are_equal(cells, self._errors.actual[self._rows]):
                return "target"
            if (
                relation
                and self._is_made(outcome, relation, cells)
                and not self._is_used(column, cells)
            ):
                return outcome.made_from
        return None

    def _is_made(self, outcome: _Classes, relation: Relation, cells: Floats) -> bool:
        """Of the mistakes, only a flag is a copy: a feature that sorts them is a finding."""
        if outcome.made_from == "target":
            return True
        labels = self._errors.labels
        assert labels
        is_right = labels.actual[self._rows] == labels.predicted[self._rows]
        return relation == "coarser" and len(np.unique(cells[is_right])) == 1

    @cached_property
    def _amounts(self) -> list[tuple[MadeFrom, Floats]]:
        errors, rows = self._errors, self._rows
        actual, labels = errors.actual[rows], errors.labels
        residuals = [errors.residual[rows]]
        if labels is None or labels.positive is not None:
            residuals += [actual - self._cells(column) for column in self._other_predictions]
        if labels is None:
            predicted = np.abs(errors.predicted[rows])
            scaled = [
                ratio(residuals[0], scale)
                for scale in (predicted, np.sqrt(predicted), predicted + np.abs(actual))
            ]
            residuals += [*(ratio(residual, np.abs(actual)) for residual in residuals), *scaled]
        measures = [*residuals, *map(np.abs, residuals), errors.loss[rows]]
        if labels and labels.probabilities is not None:
            measures.append(
                labels.probabilities[rows, labels.actual[rows].clip(max=labels.known - 1)]
            )
        target: list[tuple[MadeFrom, Floats]] = [] if labels else [("target", actual)]
        return [*target, *(("error", measure) for measure in measures)]

    @property
    def _other_predictions(self) -> list[Column]:
        named = (column for column in self._features if _PREDICTION_NAME.search(column.title))
        numeric = [column for column in named if type(column.values) is Numbers]
        return numeric[:_MOST_OTHER_PREDICTIONS]

    @cached_property
    def _amount_probes(self) -> Positions:
        """For each amount, rows at which it rises from its least value to its greatest."""
        probes = np.zeros((len(self._amounts), _PROBES), dtype=np.intp)
        for line, (_, amount) in zip(probes, self._amounts, strict=True):
            known = np.flatnonzero(np.isfinite(amount))
            if len(known):
                firsts = known[np.unique(amount[known], return_index=True)[1]]
                line[:] = firsts[np.linspace(0, len(firsts) - 1, _PROBES).round().astype(np.intp)]
        return probes

    def _of_amounts(self, column: Column) -> MadeFrom | None:
        if isinstance(column.values, Dates):
            return None
        is_ordered = isinstance(column.values, Numbers)
        for at in may_follow(self._cells(column, self._amount_probes), ordered=is_ordered):
            made_from, amount = self._amounts[at]
            cells = self._cells(column)
            if made_from == "error" and column in self._other_predictions:
                # Where the target varies less than it, its own residual follows it.
                continue
            if made_from == "target" and are_equal(cells, amount):
                return made_from
            is_made = follows_exactly(cells, amount, ordered=is_ordered) or (
                is_ordered and made_from == "error" and are_equal(cells, amount, rounded=True)
            )
            if is_made and not self._is_used(column, cells):
                return made_from
        return None

    def _is_used(self, column: Column, cells: Floats) -> bool:
        """Whether the model reads the column, as it says itself or as its predictions show."""
        if column in self._inputs:
            return True
        errors, is_ordered = self._errors, type(column.values) is Numbers
        predicted = errors.predicted[self._rows]
        if errors.labels:
            codes = errors.labels.predicted[self._rows]
        else:
            codes = np.unique(predicted, return_inverse=True)[1]
        if errors.labels or codes.max() < FEW_VALUES:
            return class_relation(cells, codes, ordered=is_ordered) is not None
        return follows_exactly(cells, predicted, ordered=is_ordered)
