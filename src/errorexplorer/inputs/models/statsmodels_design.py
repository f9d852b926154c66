"""The design matrix, offset and exposure that a statsmodels model needs for any rows."""

import copy
import re
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer import text
from errorexplorer.arrays import Floats, Positions
from errorexplorer.inputs.tables import Table
from errorexplorer.memo import remember

_FORMULA_KEYS = ("formula", "missing_idx", "model_spec", "design_info", "n_trials")


class Designer:
    def __init__(self, model: Any) -> None:
        self._model, self._data = model, model.data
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
        frame = getattr(self._data, "frame", None)
        left = str(getattr(self._model, "formula", "")).partition("~")[0]
        names = () if frame is None else frame.keys()
        return [
            name
            for name in names
            if re.search(rf"(?<![\w.]){re.escape(str(name))}(?![\w.(])", left)
        ]

    def build(self, table: Table, rows: Positions | None) -> tuple[Floats, dict[str, Floats], bool]:
        """The design, the keywords for `predict`, and whether the table is the training table."""
        design, offsets, is_training = _build(table, self)
        if rows is None or len(rows) == len(design):
            return design, offsets, is_training
        return design[rows], {name: values[rows] for name, values in offsets.items()}, is_training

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
        exog, frame = self._model.exog, table.frame
        trained, constant = self._data.orig_exog, self._data.const_idx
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

    def offsets(self, table: Table, places: Positions | None) -> dict[str, Floats]:
        """`predict` silently drops both unless it is handed them."""
        offsets = {}
        for name in ("offset", "exposure"):
            if (stored := getattr(self._model, name, None)) is None:
                continue
            # An exposure is stored as its log.
            trained = np.exp(stored) if name == "exposure" else np.asarray(stored)
            if (values := self._from_its_column(table, trained)) is None:
                if places is None:
                    raise ValueError(
                        f"The model has an {name}, and it cannot be traced to a column of both X "
                        "and the training table. Use from_predictions with results.predict(X, "
                        f"{name}=...)."
                    )
                values = np.full(len(table), np.nan)
                values[places] = trained
            offsets[name] = values
        return offsets

    def _from_its_column(self, table: Table, trained: Floats) -> Floats | None:
        frame = self.training_frame()
        for name, cells in frame.iloc[self.used].items() if len(frame) > self.used[-1] else ():
            if cells.dtype.kind in "iuf" and name in table.frame.columns:
                for transform in (np.asarray, np.log):
                    with np.errstate(all="ignore"):
                        if np.allclose(transform(cells.to_numpy(float)), trained):
                            return np.asarray(transform(table.frame[name].to_numpy(float)))
        return None

    def model_on(self, table: Table, rows: Positions) -> Any:
        """An unfitted copy on some of the training rows, with the same columns as the original."""
        model, places = self._model, self.training_places(self.build(table, None)[0])
        if places is None:
            raise ValueError(
                "A refit needs the training rows in their order. Use ErrorExplorer(results)."
            )
        kept = np.isin(places, rows)

        def part(values: Any) -> Any:
            return values[kept] if np.shape(values)[:1] == kept.shape else values

        options = {
            key: part(value)
            for key, value in model._get_init_kwds().items()
            if key not in _FORMULA_KEYS
        }
        # A family remembers its last model's numbers of trials.
        refitted = type(model)(
            part(self._data.orig_endog), part(self._data.orig_exog), **copy.deepcopy(options)
        )
        if self._spec is not None:
            key = "model_spec" if hasattr(self._data, "model_spec") else "design_info"
            setattr(refitted.data, key, self._spec)
            refitted.formula = refitted.data.formula = model.formula
            refitted.data.frame = self.training_frame().iloc[self.used[kept]]
        return refitted


@remember()
def _build(table: Table, designer: Designer) -> tuple[Floats, dict[str, Floats], bool]:
    design = designer.design(table)
    places = designer.training_places(design)
    return design, designer.offsets(table, places), places is not None
