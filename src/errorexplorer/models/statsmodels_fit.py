"""statsmodels results, from the formula and the array API."""

import re
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer.data.tables import Table
from errorexplorer.models.base import (
    CopyInputs,
    FitKnowledge,
    Model,
    Prediction,
    TaskName,
    comes_from,
)
from errorexplorer.models.linear import Linear
from errorexplorer.models.objective import MEAN_COUNT, POISSON, Objective, tweedie
from errorexplorer.models.statsmodels_copy import fit_like
from errorexplorer.models.statsmodels_design import Designer
from errorexplorer.models.statsmodels_linear import as_linear, family_of, row_weights

_BINARY_MODELS = ("Logit", "Probit")
_ALSO_COPIED = ("QuantReg", "NegativeBinomial")
_OWN_PREDICTIONS = "Pass a prediction of y for each row to from_predictions(X, y, y_pred)."
_BY_CLASS = (
    "is fitted on a row for each pair of a case and a class. Pass the classes' probabilities to "
    "from_predictions(X, y, y_proba=..., classes=...)."
)
_REFUSED = {
    "PHReg": f"estimates a hazard, which is no prediction of a censored time. {_OWN_PREDICTIONS}",
    "OrdinalGEE": _BY_CLASS,
    "NominalGEE": _BY_CLASS,
    "_ConditionalModel": f"has no intercepts, so it predicts no y. {_OWN_PREDICTIONS}",
    "TimeSeriesModel": f"predicts a series, not rows. {_OWN_PREDICTIONS}",
    "RollingWLS": f"has other coefficients for each row. {_OWN_PREDICTIONS}",
}


class StatsmodelsFit(Model):
    def __init__(self, fitted: Any) -> None:
        super().__init__(fitted)
        if not hasattr(fitted, "params"):
            raise ValueError(
                f"{type(fitted).__name__} is not fitted. Pass the result of model.fit()."
            )
        self._model = model = fitted.model
        for kind, reason in _REFUSED.items():
            if comes_from(model, "statsmodels", kind):
                raise TypeError(f"{self.name} {reason}")
        if hasattr(model, "formula_linear"):
            raise TypeError(
                f"{self.name} builds its splines outside its formula. Pass results.predict(X, "
                "exog_smooth=...) or results.fittedvalues to from_predictions(X, y, y_pred)."
            )
        if model.endog is None:
            raise ValueError(
                "This fit has lost its design to remove_data(). Pass the whole fit, or its "
                "predictions to from_predictions(X, y, y_pred)."
            )
        if model.exog is None:
            raise TypeError(f"{self.name} has no design. {_OWN_PREDICTIONS}")
        self._designer = Designer(model)

    @staticmethod
    def accepts(model: Any) -> bool:
        return comes_from(model, "statsmodels")

    @property
    def name(self) -> str:
        if "Mixed" in type(self._model).__name__:
            return f"{type(self._model).__name__} (fixed effects alone)"
        family = (
            getattr(self._model, "family", None) if type(self._model).__name__ == "GLM" else None
        )
        return type(self._model).__name__ if family is None else f"{type(family).__name__} GLM"

    @cached_property
    def _is_binary(self) -> bool:
        model = self._model
        is_binomial = (
            type(model).__name__ in _BINARY_MODELS
            or type(getattr(model, "family", None)).__name__ == "Binomial"
        )
        is_single = bool(np.all(np.equal(getattr(model, "n_trials", 1), 1)))
        return is_binomial and is_single and bool(np.isin(model.endog, (0, 1)).all())

    @cached_property
    def _levels(self) -> list[Any] | None:
        """The response's levels, where a formula has made a column of each."""
        endog = self._model.data.orig_endog
        found = [re.fullmatch(r".*?\[(.*)\]", str(name)) for name in getattr(endog, "columns", ())]
        if len(found) < 2 or not all(found):
            return None
        words = [match[1] for match in found if match]
        for source in self._designer.sources():
            cells = self._model.data.frame[source].dropna().unique()
            own = {str(cell): cell for cell in cells}
            if set(words) <= own.keys():
                return [own[word] for word in words]
        return [{"False": False, "True": True}.get(word, word) for word in words]

    @property
    def classes(self) -> list[Any] | None:
        if type(self._model).__name__ == "MNLogit":
            return self._levels or self._multinomial_classes
        if type(self._model).__name__ == "OrderedModel":
            return list(self._model.labels)
        return (self._levels or [0, 1]) if self._is_binary else None

    @cached_property
    def _multinomial_classes(self) -> list[Any]:
        """In the order of the model's columns, which is that of the categories if y has any."""
        given = self._model.data.orig_endog
        if np.ndim(given) == 2 and np.shape(given)[1] > 1:
            return list(getattr(given, "columns", range(np.shape(given)[1])))
        cells = pd.DataFrame(given).iloc[:, 0]
        return list(pd.Categorical(cells).categories)

    @property
    def task(self) -> TaskName:
        return "classification" if self.classes else "regression"

    @property
    def objective(self) -> Objective | None:
        model = self._model
        if self.classes:
            return None
        if type(model).__name__ == "QuantReg":
            return Objective("pinball", quantile=float(self.fitted.q))
        family = getattr(model, "family", None)
        name = type(model if family is None else family).__name__
        if name == "Poisson":
            # With a scale or clusters, it allows the counts to spread more widely.
            is_plain = getattr(model, "scaletype", None) is None and not hasattr(model, "groups")
            return POISSON if is_plain else MEAN_COUNT
        if name == "NegativeBinomial" or comes_from(model, "statsmodels", "CountModel"):
            return MEAN_COUNT
        return tweedie(
            {"Gamma": 2, "InverseGaussian": 3}.get(name, getattr(family, "var_power", 0))
        )

    def own_rows(self) -> tuple[pd.DataFrame, "pd.Series[Any]"]:
        """The training table and target. Rows that the fit dropped have no target."""
        frame = self._designer.training_frame()
        used = self._designer.used
        if not self._designer.is_intact:
            raise ValueError(
                "The fit's DataFrame has been changed since, and statsmodels keeps no copy of "
                "it. Fit again, or pass the rows: ErrorExplorer(results, X, y)."
            )
        values = pd.Series(self._model.endog, used)
        if classes := self.classes:
            # A binomial GLM on words models the first level.
            codes = 1 - values if self._levels and self._is_binary else values
            values = pd.Series(pd.Index(classes)[codes.to_numpy(int)], used)
        return frame, values.reindex(range(len(frame))).set_axis(frame.index)

    def target_sources(self, table: Table) -> list[Hashable]:
        return [*super().target_sources(table), *self._designer.sources()]

    def known_inputs(self, table: Table) -> list[Hashable]:
        return self._designer.regressors()

    def knowledge(self, table: Table) -> FitKnowledge:
        designer = self._designer
        places = designer.build(table).places
        frequencies, precisions = row_weights(self._model)
        clusters = self._clusters
        return FitKnowledge(
            None if frequencies is None else designer.cells_for(table, places, frequencies),
            None if precisions is None else designer.numbers_for(table, places, precisions),
            None
            if clusters is None
            else designer.cells_for(table, places, clusters, as_labels=True),
        )

    @property
    def _clusters(self) -> Array | None:
        """Those of a mixed model or GEE, or of its standard errors. Of two ways, the coarser."""
        groups = getattr(self._model, "groups", None)
        if groups is None:
            groups = (getattr(self.fitted, "cov_kwds", None) or {}).get("groups")
        if groups is None or len(groups) != len(self._model.endog):
            return None
        ways = pd.DataFrame(groups)
        return ways.iloc[:, int(np.argmin(ways.nunique()))].to_numpy()

    def check_target(self, table: Table, target: "pd.Series[Any]") -> None:
        if self.classes or target.dtype.kind not in "iuf" or not target.notna().any():
            return
        shares = [0.25, 0.5, 0.75]
        endog = self._model.endog
        seen = target.dropna().quantile(shares).to_numpy(float)
        for source in self._designer.sources():
            raw = pd.Series(self._model.data.frame[source])
            # A plain response is its own source, whatever has happened to that column since.
            if raw.dtype.kind not in "iuf" or source == self._model.endog_names:
                continue
            to_raw, to_modelled = (
                np.abs(seen - np.nanquantile(response, shares)).sum()
                for response in (raw.to_numpy(float), endog)
            )
            if to_raw < to_modelled / 2:
                left = self._model.formula.partition("~")[0].strip()
                wanted = (
                    left if isinstance(self._model.endog_names, str) else "the share of successes"
                )
                raise ValueError(
                    f"The model predicts {wanted}, but y is on the scale of {source}. Pass y as "
                    f"{wanted}, or pass back-transformed predictions to from_predictions."
                )

    def _means(self, table: Table, rows: Positions | None) -> Array:
        inputs = self._designer.build(table, rows)
        try:
            means = self._model.predict(
                np.asarray(self.fitted.params), inputs.design, **inputs.keywords
            )
        except Exception as error:
            raise ValueError(
                f"{self.name} could not predict from its design. {_OWN_PREDICTIONS} It raised "
                f"{type(error).__name__}: {error}"
            ) from error
        return np.asarray(means)

    def predict(self, table: Table, rows: Positions | None = None) -> Prediction:
        means = self._means(table, rows)
        if not self._is_binary:
            return Prediction(None, means) if self.classes else Prediction(means)
        return Prediction(
            None, np.column_stack([means, 1 - means] if self._levels else [1 - means, means])
        )

    @property
    def _is_penalised(self) -> bool:
        is_regularised = getattr(self.fitted, "regularized", False)
        has_covariance = hasattr(self.fitted, "normalized_cov_params")
        return is_regularised or not has_covariance or "L1" in type(self.fitted).__name__

    @property
    def may_be_linear(self) -> bool:
        is_constrained = hasattr(self.fitted, "constraints")
        return not (family_of(self._model) is None or self._is_penalised or is_constrained)

    def linear(
        self, table: Table, rows: Positions, response: Floats, training: Table | None
    ) -> Linear:
        inputs = self._designer.build(table, rows)
        known = self.knowledge(table)
        frequencies = known.frequencies
        return as_linear(
            self.fitted,
            inputs,
            response,
            self._means(table, rows),
            None if frequencies is None else frequencies.to_numpy(float)[rows],
            None if known.precisions is None else known.precisions[rows],
            is_binary=self._is_binary,
            is_flipped=self._is_binary and bool(self._levels),
        )

    @property
    def is_flexible(self) -> bool:
        return False

    @property
    def can_be_copied(self) -> bool:
        is_iterated = type(self._model).__name__ == "GLSAR"
        is_known = family_of(self._model) is not None or type(self._model).__name__ in _ALSO_COPIED
        return is_known and not (self._is_penalised or is_iterated)

    def fit_copy(self, inputs: CopyInputs) -> Model:
        """With the fit's own weights, never with those of `inputs`."""
        if not self.can_be_copied:
            return super().fit_copy(inputs)
        kept = self._designer.kept_among(inputs.table, inputs.rows)
        copy = StatsmodelsFit(fit_like(self.fitted, self._designer.model_on(kept), kept))
        # It needs an offset for rows that it was not fitted on, which only the original has.
        copy._designer = self._designer
        copy.hidden = self.hidden
        return copy

    def used_columns(self, table: Table) -> list[int]:
        sources = self.target_sources(table)
        return [at for at, name in enumerate(table.frame.columns) if name not in sources]

    def transformed(self, table: Table) -> Array:
        return self._designer.design(table)

    def built_in_importance(self, table: Table) -> Floats | None:
        slopes = np.asarray(self.fitted.params)
        spread = self._model.exog.std(axis=0)
        return np.abs(slopes) * spread if slopes.shape == spread.shape else None

    def coefficients(self) -> pd.DataFrame | None:
        if np.ndim(self.fitted.params) != 1 or len(self.fitted.params) != len(
            self._model.exog_names
        ):
            return None
        # The coefficient of a column that is all zeros is not 0, but unknown.
        values = np.where(self._model.exog.any(axis=0), self.fitted.params, np.nan)
        errors = np.asarray(getattr(self.fitted, "bse", np.nan))
        levels = self._levels if self._is_binary else None
        terms = pd.Index(self._model.exog_names, name=f"term, for {levels[0]}" if levels else None)
        return pd.DataFrame({"value": values, "standard_error": errors}, terms)
