"""A cross-validation's copies as one model: each row goes to the copy that never saw it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer.data.tables import Table
from errorexplorer.models.base import CopyInputs, FitKnowledge, Model, Prediction, TaskName
from errorexplorer.models.objective import Objective


@dataclass(frozen=True, eq=False)
class Folds:
    """By position among the rows of X."""

    fitted_on: Sequence[Positions]
    held_out: Sequence[Positions]
    rows: int
    manner: str = ""
    """Such as "forward in time"."""

    def __len__(self) -> int:
        return len(self.held_out)

    def _numbered(self, parts: Sequence[Positions]) -> Positions:
        numbers = np.full(self.rows, -1, dtype=np.intp)
        for fold, rows in enumerate(parts):
            numbers[rows] = fold
        return numbers

    @cached_property
    def of_row(self) -> Positions:
        """The fold that predicts each row, or -1."""
        return self._numbered(self.held_out)

    @cached_property
    def trained_in(self) -> Positions:
        """A fold that was fitted on each row, or -1."""
        return self._numbered(self.fitted_on)


class OutOfFold(Model):
    def __init__(
        self,
        copies: Sequence[Model],
        template: Model,
        table: Table,
        folds: Folds,
        *,
        is_in_fold: bool = False,
    ) -> None:
        """`template` answers whatever is the same for every copy."""
        super().__init__([copy.fitted for copy in copies])
        self.folds = folds
        self.hidden = copies[0].hidden
        self._copies = copies
        self._template = template
        self._table = table
        self.is_in_fold = is_in_fold

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            type(self),
            (self._copies, self._template, self._table, self.folds),
            {"is_in_fold": self.is_in_fold},
        )

    @property
    def name(self) -> str:
        return self._template.name

    @cached_property
    def classes(self) -> list[Any] | None:
        """A fold may lack a rare one."""
        fullest = max((copy.classes or [] for copy in self._copies), key=len)
        every = {label for copy in self._copies for label in copy.classes or ()}
        return (fullest if len(fullest) == len(every) else sorted(every)) or None

    @property
    def task(self) -> TaskName | None:
        return self._template.task

    @property
    def objective(self) -> Objective | None:
        return self._template.objective

    @property
    def is_ensemble(self) -> bool:
        return self._template.is_ensemble

    @property
    def is_flexible(self) -> bool:
        return self._template.is_flexible

    @property
    def members(self) -> Sequence[Model]:
        return self._copies

    @property
    def on_training_rows(self) -> Model:
        return OutOfFold(self._copies, self._template, self._table, self.folds, is_in_fold=True)

    def used_columns(self, table: Table) -> list[int]:
        return self._template.used_columns(table)

    def known_inputs(self, table: Table) -> list[Hashable]:
        return self._template.known_inputs(table)

    def target_sources(self, table: Table) -> list[Hashable]:
        return self._template.target_sources(table)

    def knowledge(self, table: Table) -> FitKnowledge:
        return self._template.knowledge(table)

    def check_target(self, table: Table, target: "pd.Series[Any]") -> None:
        self._template.check_target(table, target)

    def fit_copy(self, inputs: CopyInputs) -> Model:
        return self._template.fit_copy(inputs)

    def predict(self, table: Table, rows: Positions | None = None) -> Prediction:
        rows = np.arange(len(table)) if rows is None else rows
        numbers = self.folds.trained_in if self.is_in_fold else self.folds.of_row
        folds = numbers[self._places(table, rows)]
        parts = {
            fold: np.flatnonzero(folds == fold) for fold in np.unique(folds[folds >= 0]).tolist()
        }
        found = {fold: self._copies[fold].predict(table, rows[at]) for fold, at in parts.items()}
        return self.joined(found, parts, len(rows))

    def _places(self, table: Table, rows: Positions) -> Positions:
        """Among the rows of X, for a table that was taken from it."""
        while table is not self._table and table.taken_from:
            table, taken = table.taken_from
            rows = taken[rows]
        return rows

    def joined(
        self, found: dict[int, Prediction], places: dict[int, Positions], rows: int
    ) -> Prediction:
        """The folds' predictions, each at its places. Other rows' are missing."""
        first = next(iter(found.values()))
        values = None
        if first.values is not None:
            parts = [pd.Series(np.ravel(part.values), places[fold]) for fold, part in found.items()]
            values = pd.concat(parts).reindex(range(rows)).to_numpy()

        def by_class(name: str) -> Floats | None:
            if getattr(first, name) is None:
                return None
            classes = pd.Index(self.classes or range(np.shape(getattr(first, name))[1]))
            matrix = np.full((rows, len(classes)), np.nan)
            for fold, part in found.items():
                own = np.asarray(getattr(part, name), dtype=np.float64)
                columns = classes.get_indexer(pd.Index(self._copies[fold].classes or classes))
                matrix[places[fold]] = 0 if name == "probabilities" else own.min() - 1
                matrix[places[fold][:, None], columns] = own
            return matrix

        return Prediction(values, by_class("probabilities"), by_class("scores"))
