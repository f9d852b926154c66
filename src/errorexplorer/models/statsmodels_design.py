"""The design matrix, and whatever else a statsmodels model needs to predict any rows."""

import copy
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.results import remember
from errorexplorer.data.tables import Table

_FORMULA_KEYS = ("formula", "missing_idx", "model_spec", "design_info", "n_trials")
_ROWS_COMPARED_FIRST = 16
# The usual ways of making an offset or a weight from a column.
_TRANSFORMS: tuple[Callable[[Floats], Floats], ...] = (
    np.asarray,
    np.log,
    np.reciprocal,
    np.square,
    lambda cells: cells**-2.0,
)


@dataclass(frozen=True)
class Inputs:
    design: Floats
    keywords: dict[str, Floats]
    """For `predict`, which silently drops each of them unless it is handed it."""
    places: Positions | None
    """Where the training rows are, if the table is theirs."""


class Designer:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._data = model.data
        # The name changed in statsmodels 0.15.
        self._spec = getattr(self._data, "model_spec", getattr(self._data, "design_info", None))

    @cached_property
    def used(self) -> Positions:
        """The positions, in the training table, of the rows that the fit kept."""
        dropped = np.array(getattr(self._data, "missing_row_idx", []), dtype=np.intp)
        if getattr(self._data, "frame", None) is None and isinstance(
            self._data.orig_exog, pd.DataFrame
        ):
            return np.arange(len(self._model.endog))
        return np.delete(np.arange(len(self._model.endog) + len(dropped)), dropped)

    def training_frame(self) -> pd.DataFrame:
        if (frame := getattr(self._data, "frame", None)) is not None:
            return pd.DataFrame(frame)
        if isinstance(exog := self._data.orig_exog, pd.DataFrame | pd.Series):
            return pd.DataFrame(exog)
        rows = len(self.used) + len(getattr(self._data, "missing_row_idx", []))
        return pd.DataFrame(self._model.exog, self.used, self._model.exog_names).reindex(
            range(rows)
        )

    @cached_property
    def is_intact(self) -> bool:
        """A formula fit holds the user's own frame, which may have been edited in place."""
        if getattr(self._data, "frame", None) is None:
            return True
        frame = self.training_frame()
        return (
            len(frame) > self.used[-1]
            and self.training_places(self.design(Table(frame, frame))) is not None
        )

    def sources(self) -> list[Hashable]:
        """The columns on the left of the formula."""
        return self._named_in(str(getattr(self._model, "formula", "")).partition("~")[0])

    def regressors(self) -> list[Hashable]:
        """The columns on the right of the formula, or those of the design."""
        if self._spec is None:
            return list(self.training_frame().columns)
        return self._named_in(str(getattr(self._model, "formula", "")).partition("~")[2])

    def _named_in(self, terms: str) -> list[Hashable]:
        frame = getattr(self._data, "frame", None)
        names = () if frame is None else frame.keys()
        return [
            name
            for name in names
            if re.search(rf"(?<![\w.]){re.escape(str(name))}(?![\w.(])", terms)
        ]

    def build(self, table: Table, rows: Positions | None = None) -> Inputs:
        whole = _build(table, self)
        if rows is None or len(rows) == len(table):
            return whole
        keywords = {name: values[rows] for name, values in whole.keywords.items()}
        return Inputs(whole.design[rows], keywords, whole.places)

    def design(self, table: Table) -> Floats:
        """NaN in the rows that lack a value."""
        if self._spec is None:
            return self._from_columns(table)
        frame = table.frame.reset_index(drop=True)
        try:
            if hasattr(self._spec, "get_model_matrix"):
                design = self._spec.get_model_matrix(frame)
            else:
                from patsy import dmatrix

                design = dmatrix(self._spec, frame, return_type="dataframe")
        except Exception as error:
            raise ValueError(f"The model's formula does not fit X. {error}") from error
        return np.asarray(design.reindex(frame.index), dtype=np.float64)

    def _from_columns(self, table: Table) -> Floats:
        """The array API ignores names and needs the constant, which users often leave out."""
        exog = self._model.exog
        frame = table.frame
        trained = self._data.orig_exog
        constant = self._data.const_idx
        if constant is not None and np.ptp(exog[:, constant]):
            constant = None
        names = (
            list(trained.columns)
            if isinstance(trained, pd.DataFrame)
            else list(self._model.exog_names)
        )
        needed = [name for at, name in enumerate(names) if at != constant]
        if table.has_names and all(name in frame.columns for name in needed):
            frame = frame[needed]
        elif table.has_names and isinstance(trained, pd.DataFrame):
            absent = [str(name) for name in needed if name not in frame.columns]
            raise ValueError(
                f"The model was fitted on columns that X lacks: {text.listing(absent)}."
            )
        design = frame.to_numpy(np.float64, na_value=np.nan)
        if constant is not None and design.shape[1] == len(needed):
            design = np.insert(design, int(constant), exog[0, constant], axis=1)
        if design.shape[1] != len(names):
            raise ValueError(
                f"X has {text.count(design.shape[1], 'column')}, but the model was fitted on "
                f"{len(names)}. Pass other columns as extra=."
            )
        return design

    def training_places(self, design: Floats) -> Positions | None:
        """Where the training rows are, if `design` is theirs: with the dropped rows, or without."""
        exog = self._model.exog
        if np.array_equal(design, exog):
            return np.arange(len(exog))
        for places in (np.arange(len(exog)), self.used):
            is_same_size = (
                len(design) == len(exog) if places is not self.used else len(design) > places[-1]
            )
            if is_same_size and all(
                np.allclose(design[places[:rows]], exog[:rows], 1e-10, 0) for rows in (16, None)
            ):
                return places
        return None

    def keywords(self, table: Table, design: Floats, places: Positions | None) -> dict[str, Floats]:
        found = {}
        for name in ("offset", "exposure", "exog_infl"):
            if (stored := getattr(self._model, name, None)) is None:
                continue
            # An exposure is stored as its log.
            trained = np.exp(stored) if name == "exposure" else np.asarray(stored)
            if name == "exog_infl":
                columns = [
                    self._term(table, design, places, design_column) for design_column in trained.T
                ]
                is_whole = all(column is not None for column in columns)
                values = np.transpose(np.array(columns)) if is_whole else None
            else:
                values = self.numbers_for(table, places, trained)
            if values is None and table.taken_from:
                whole, rows = table.taken_from
                values = self.build(whole).keywords[name][rows]
            if values is None:
                raise ValueError(
                    f"The model has an {name}, and it cannot be traced to a column of both X "
                    "and the training table. Use from_predictions with results.predict(X, "
                    f"{name}=...)."
                )
            found[name] = values
        return found

    def _term(
        self, table: Table, design: Floats, places: Positions | None, trained: Floats
    ) -> Floats | None:
        """A column of a second design, which is often one of the first."""
        for at, column in enumerate(self._model.exog.T):
            if np.array_equal(column, trained):
                return design[:, at]
        return self.numbers_for(table, places, trained)

    def numbers_for(self, table: Table, places: Positions | None, trained: Floats) -> Floats | None:
        """A number that the fit had for each of its rows, for the rows of this table."""
        if not np.ptp(trained):
            return np.full(len(table), float(np.ravel(trained)[0]))
        for name, cells in self._shared_columns(table):
            for transform in _TRANSFORMS if cells.dtype.kind in "iuf" else ():
                with np.errstate(all="ignore"):
                    if _agree(transform(cells.to_numpy(float, na_value=np.nan)), trained):
                        own = table.frame[name].to_numpy(float, na_value=np.nan)
                        return np.asarray(transform(own))
        return None if places is None else _by_place(table, places, trained).to_numpy(float)

    def cells_for(
        self, table: Table, places: Positions | None, trained: Array, *, as_labels: bool = False
    ) -> "pd.Series[Any] | None":
        """As `numbers_for`, but as the table's own column. Labels may have been recoded."""
        columns = self._shared_columns(table)
        matches = [name for name, cells in columns if _are_equal(cells, trained)]
        if as_labels and not matches:
            codes = pd.factorize(trained)[0]
            matches = [
                name
                for name, cells in columns
                if cells.dtype.kind != "f" and np.array_equal(pd.factorize(cells)[0], codes)
            ]
        if matches:
            cells: pd.Series[Any] = table.frame[matches[0]]
            return cells
        return None if places is None else _by_place(table, places, trained)

    def _shared_columns(self, table: Table) -> "list[tuple[Hashable, pd.Series[Any]]]":
        """The fit's own cells of each column that the table has too."""
        frame = self.training_frame()
        names = table.frame.columns
        if len(frame) <= self.used[-1]:
            return []
        frame = frame if len(frame) == len(self.used) else frame.iloc[self.used]
        shared = set(names[~names.duplicated(keep=False)])
        return [(name, cells) for name, cells in frame.items() if name in shared]

    def kept_among(self, table: Table, rows: Positions) -> Mask:
        """Which of the training rows are among these rows of the table."""
        if (places := self.build(table).places) is None:
            raise ValueError(
                "A copy needs the training rows in their order. Use ErrorExplorer(results), or "
                "pass them as train=."
            )
        return np.isin(places, rows)

    def model_on(self, kept: Mask) -> Any:
        """An unfitted copy on some of the training rows, with the same columns as the original."""
        model = self._model
        options = {
            key: part_of(value, kept)
            for key, value in model._get_init_kwds().items()
            if key not in (*_FORMULA_KEYS, "cholsigmainv")
        }
        if np.ndim(options.get("sigma", 0)) == 2:
            options["sigma"] = options["sigma"][:, kept]
        endog, exog = (
            part_of(given, kept) for given in (self._data.orig_endog, self._data.orig_exog)
        )
        # A family remembers its last model's numbers of trials.
        refitted = type(model)(endog, exog, **copy.deepcopy(options))
        if self._spec is not None:
            key = "model_spec" if hasattr(self._data, "model_spec") else "design_info"
            setattr(refitted.data, key, self._spec)
            refitted.formula = refitted.data.formula = model.formula
            refitted.data.frame = self.training_frame().iloc[self.used[kept]]
        return refitted


def part_of(values: Any, kept: Mask) -> Any:
    """Of whatever has an entry for each training row. Anything else stays whole."""
    is_by_row = hasattr(values, "shape") and values.shape[:1] == kept.shape
    return values[kept] if is_by_row else values


def _agree(first: Floats, second: Floats) -> bool:
    return all(
        np.allclose(first[:rows], second[:rows], 1e-9, 1e-12)
        for rows in (_ROWS_COMPARED_FIRST, None)
    )


def _are_equal(cells: "pd.Series[Any]", values: Array) -> bool:
    start = slice(_ROWS_COMPARED_FIRST)
    if cells.hasnans or cells.iloc[start].tolist() != values[start].tolist():
        return False
    return bool((cells.to_numpy() == values).all())


def _by_place(table: Table, places: Positions, trained: Array) -> "pd.Series[Any]":
    """Missing in the rows that the fit dropped."""
    cells: pd.Series[Any] = pd.Series(trained, places).reindex(range(len(table)))
    return cells.set_axis(table.frame.index)


@remember()
def _build(table: Table, designer: Designer) -> Inputs:
    design = designer.design(table)
    places = designer.training_places(design)
    return Inputs(design, designer.keywords(table, design, places), places)
