"""Finds the columns that were made from the outcome, and so explain nothing about the error.

The relation must be exact in a sample of rows. A feature that merely predicts well has none.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer.data.columns import Column, MadeFrom
from errorexplorer.data.exact_relations import (
    Relation,
    are_equal,
    class_relation,
    follows_exactly,
    follows_nearly,
    may_be_related,
    may_follow,
)
from errorexplorer.data.values import Dates, Levels, Numbers
from errorexplorer.tasks.row_errors import Errors

_ROWS = 2_000
# Nearly every column is ruled out by this many rows.
_PROBES = 24
_CLASS_PROBES = 96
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
        self._errors = errors
        self._features = features
        self._inputs = set(inputs)
        self._rows = errors.task.sample_rows(_ROWS)
        self._discrete = errors.task.discrete_outcomes(self._rows)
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
        cells = self._cells(column)
        errors = [amount for kind, amount in self._amounts if kind == "error"]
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
        values = column.values
        rows = self._rows[at]
        cells = (values.codes if isinstance(values, Levels) else values.data)[rows].astype(
            np.float64
        )
        return np.where(values.missing[rows], np.inf, cells) if values.has_missing else cells

    def _repeats_prediction(self, column: Column) -> bool:
        cells = self._cells(column)
        codes = self._discrete.predicted
        if codes is not None and class_relation(cells, codes, ordered=False) == "same":
            return True
        return are_equal(cells, self._errors.predicted[self._rows], rounded=True)

    @cached_property
    def _classes(self) -> list[_Classes]:
        actual, predicted = self._discrete.actual, self._discrete.predicted
        if actual is None:
            return []
        if predicted is None or self._discrete.is_right is None:
            return [_Classes("target", actual)]
        cell = np.unique(actual * (predicted.max() + 1) + predicted, return_inverse=True)[1]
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
        return relation == "coarser" and len(np.unique(cells[self._discrete.is_right])) == 1

    @cached_property
    def _amounts(self) -> list[tuple[MadeFrom, Floats]]:
        task = self._errors.task
        others = [self._cells(column) for column in self._other_predictions]
        measures = [*task.error_measures(self._rows, others), self._errors.loss[self._rows]]
        amounts: list[tuple[MadeFrom, Floats]] = [("error", measure) for measure in measures]
        return [("target", task.actual[self._rows]), *amounts] if task.is_amount else amounts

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
        is_ordered = type(column.values) is Numbers
        if (codes := self._discrete.predicted) is not None:
            return class_relation(cells, codes, ordered=is_ordered) is not None
        return follows_exactly(cells, self._errors.predicted[self._rows], ordered=is_ordered)
