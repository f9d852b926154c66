"""statsmodels results, from the formula and the array API."""

import re
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer.arrays import Array, Floats, Positions
from errorexplorer.inputs.models.base import Model, Prediction, Task, comes_from
from errorexplorer.inputs.models.linear import Design, Family, Linear
from errorexplorer.inputs.models.statsmodels_design import Designer
from errorexplorer.inputs.tables import Table

_BINARY_MODELS = ("Logit", "Probit")


class StatsmodelsFit(Model):
    def __init__(self, fitted: Any) -> None:
        super().__init__(fitted)
        if not hasattr(fitted, "params"):
            raise ValueError(
                f"{type(fitted).__name__} is not fitted. Pass the result of model.fit()."
            )
        self._model = model = fitted.model
        if model.endog is None:
            raise ValueError(
                "This fit has lost its design to remove_data(). Pass the whole fit, or its "
                "predictions to from_predictions(X, y, y_pred)."
            )
        if model.exog is None or comes_from(model, "statsmodels", "TimeSeriesModel"):
            raise TypeError(
                f"{self.name} predicts a series, not rows. Use from_predictions(X, y, y_pred)."
            )
        self._designer = Designer(model)

    @staticmethod
    def accepts(model: Any) -> bool:
        return comes_from(model, "statsmodels")

    @property
    def name(self) -> str:
        if type(self._model).__name__ == "MixedLM":
            return "MixedLM (fixed effects alone)"
        family = (
            getattr(self._model, "family", None) if type(self._model).__name__ == "GLM" else None
        )
        return type(self._model).__name__ if family is None else f"{type(family).__name__} GLM"

    @cached_property
    def _family(self) -> Any:
        """As a GLM's; None where the fit is no GLM's."""
        from statsmodels.genmod import families

        return {
            "OLS": families.Gaussian(),
            "WLS": families.Gaussian(),
            "GLM": getattr(self._model, "family", None),
            "Logit": families.Binomial(),
            "Probit": families.Binomial(families.links.Probit()),
            "Poisson": families.Poisson(),
        }.get(type(self._model).__name__)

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
            if (
                set(words)
                <= (
                    own := {
                        str(each): each for each in self._model.data.frame[source].dropna().unique()
                    }
                ).keys()
            ):
                return [own[word] for word in words]
        return [{"False": False, "True": True}.get(word, word) for word in words]

    @property
    def classes(self) -> list[Any] | None:
        if type(self._model).__name__ == "MNLogit":
            return self._levels or sorted(pd.unique(np.ravel(self._model.data.orig_endog)))
        if type(self._model).__name__ == "OrderedModel":
            return list(self._model.labels)
        return (self._levels or [0, 1]) if self._is_binary else None

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    def own_rows(self) -> tuple[pd.DataFrame, "pd.Series[Any]"]:
        """The training table and target. Rows that the fit dropped have no target."""
        frame, used = self._designer.training_frame(), self._designer.used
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

    def check_target(self, table: Table, target: "pd.Series[Any]") -> None:
        if self.classes or target.dtype.kind not in "iuf" or not target.notna().any():
            return
        shares, endog = [0.25, 0.5, 0.75], self._model.endog
        seen = target.dropna().quantile(shares).to_numpy(float)
        for source in self._designer.sources():
            raw = pd.Series(self._model.data.frame[source])
            # A plain response is its own source, whatever has happened to that column since.
            if raw.dtype.kind not in "iuf" or source == self._model.endog_names:
                continue
            to_raw, to_modelled = (
                np.abs(seen - np.nanquantile(each, shares)).sum()
                for each in (raw.to_numpy(float), endog)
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

    def _means(self, table: Table, rows: Positions | None) -> tuple[Array, Floats, bool]:
        design, offsets, is_training = self._designer.build(table, rows)
        return (
            np.asarray(self._model.predict(np.asarray(self.fitted.params), design, **offsets)),
            design,
            is_training,
        )

    def predict(self, table: Table, rows: Positions | None = None) -> Prediction:
        means = self._means(table, rows)[0]
        if not self._is_binary:
            return Prediction(None, means) if self.classes else Prediction(means)
        return Prediction(
            None, np.column_stack([means, 1 - means] if self._levels else [1 - means, means])
        )

    def linear(
        self, table: Table, rows: Positions, response: Floats, training: Table | None
    ) -> Linear | None:
        family, model = self._family, self._model
        if (
            family is None
            or not hasattr(self.fitted, "normalized_cov_params")
            or "L1" in type(self.fitted).__name__
        ):
            return None
        means, matrix, is_training = self._means(table, rows)
        is_flipped = self._is_binary and bool(self._levels)
        observed = 1 - response if is_flipped else response
        is_whole = is_training and len(rows) == len(model.endog)
        # The same rows in another order are the training rows too, unless weights are lost with it.
        prior = self._prior if is_whole else np.ones(len(rows))
        is_reordered = len(rows) == len(model.endog) and bool((self._prior == 1).all())
        in_sample = (
            None
            if is_reordered and not is_whole
            else is_whole and np.allclose(observed, model.endog)
        )

        is_least_squares = (
            type(family).__name__ == "Gaussian" and type(family.link).__name__.lower() == "identity"
        )
        variance = (
            means * (1 - means) if type(family).__name__ == "Binomial" else family.variance(means)
        )
        sign = -1 if is_flipped else 1
        name = type(family).__name__
        kind: Family = (
            "gaussian"
            if is_least_squares
            else "bernoulli"
            if self._is_binary
            else "poisson"
            if name == "Poisson"
            else "other"
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            deviance = (
                None
                if is_least_squares
                else sign * _deviance_residuals(family, observed, means, prior)
            )
            weights = prior / (family.link.deriv(means) ** 2 * variance)
            pearson = sign * (observed - means) * np.sqrt(prior / variance)
        return Linear(
            Design(matrix, weights=None if (weights == 1).all() else np.nan_to_num(weights)),
            np.nan_to_num(pearson),
            kind,
            deviance,
            has_dispersion=name not in ("Binomial", "Poisson", "NegativeBinomial"),
            in_sample=in_sample,
            training=Design(model.exog, weights=self._prior) if is_least_squares else None,
            dispersion=float(self.fitted.scale),
            is_iterative=not is_least_squares,
            assumes_normality=is_least_squares,
        )

    @cached_property
    def _prior(self) -> Floats:
        model = self._model
        names = (
            ("weights",)
            if type(model).__name__ == "WLS"
            else ("freq_weights", "var_weights", "n_trials")
        )
        prior = np.ones(len(model.endog))
        for name in names:
            prior = prior * getattr(model, name, 1)
        return prior

    def fit_copy(
        self, table: Table, target: "pd.Series[Any]", rows: Positions, weights: Floats | None = None
    ) -> Model:
        """With the fit's own weights, never with `weights`."""
        if not hasattr(self.fitted, "normalized_cov_params") or self._family is None:
            return super().fit_copy(table, target, rows)
        refitted = self._designer.model_on(table, rows).fit(**self._fit_options)
        return StatsmodelsFit(refitted)

    @property
    def _fit_options(self) -> dict[str, Any]:
        options: dict[str, Any] = (
            {"disp": 0} if type(self._model).__name__ in (*_BINARY_MODELS, "Poisson") else {}
        )
        # Other robust forms need arguments for each row, which do not change the coefficients.
        kind = self.fitted.cov_type
        return options | ({"cov_type": kind} if kind.startswith("HC") else {})

    def used_columns(self, table: Table) -> list[int]:
        sources = self.target_sources(table)
        return [at for at, name in enumerate(table.frame.columns) if name not in sources]

    def transformed(self, table: Table) -> Array:
        return self._designer.design(table)

    def built_in_importance(self, table: Table) -> Floats | None:
        slopes, spread = np.asarray(self.fitted.params), self._model.exog.std(axis=0)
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


def _deviance_residuals(family: Any, observed: Floats, means: Floats, prior: Floats) -> Floats:
    if type(family).__name__ == "Binomial":
        # The fit's own family holds the training rows' numbers of trials.
        family = type(family)()
    return np.asarray(family.resid_dev(observed, means, prior))
