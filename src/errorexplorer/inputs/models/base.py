"""What the door asks of any model. As it stands, it serves functions and objects with `predict`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from errorexplorer import text
from errorexplorer.arrays import Array, Floats, Positions
from errorexplorer.inputs.models.linear import Linear
from errorexplorer.inputs.tables import Table

Task = Literal["regression", "classification"]


@dataclass(frozen=True)
class Prediction:
    values: Any
    """Numbers or labels; None where only probabilities are known."""
    probabilities: Any = None


def comes_from(model: Any, package: str, name: str | None = None) -> bool:
    """Whether a class of `package` is among the model's, with no import of that package."""
    return any(
        each.__module__.partition(".")[0] == package and name in (None, each.__name__)
        for each in type(model).__mro__
    )


class Model:
    checks_names = True
    """Whether the library itself refuses a table that lacks one of its columns."""

    def __init__(self, fitted: Any) -> None:
        self.fitted = fitted
        self.hidden: Hashable | None = None
        """The column of X that is the target, which the model must not see."""

    @staticmethod
    def accepts(model: Any) -> bool:
        return callable(getattr(model, "predict", model))

    @property
    def name(self) -> str:
        return str(getattr(self.fitted, "__name__", type(self.fitted).__name__)).strip("<>")

    @property
    def classes(self) -> list[Any] | None:
        classes = getattr(self.fitted, "classes_", None)
        return None if classes is None or not len(classes) else list(classes)

    @property
    def task(self) -> Task | None:
        """None where only the predictions can tell."""
        return "classification" if self.classes or hasattr(self.fitted, "predict_proba") else None

    @property
    def feature_names(self) -> Sequence[Any] | None:
        return getattr(self.fitted, "feature_names_in_", None)

    def predict(self, table: Table, rows: Positions | None = None) -> Prediction:
        features = self.features(table, rows)
        try:
            return self._predict(features)
        except Exception as error:
            if type(error).__name__ == "NotFittedError":
                raise ValueError(
                    f"{self.name} is not fitted. Call model.fit(X_train, y_train) first."
                ) from error
            raise ValueError(
                f"{self.name} could not predict on X. Pass X as the model takes it, and any other "
                f"columns as extra=. It raised {type(error).__name__}: {error}"
            ) from error

    def _predict(self, features: Any) -> Prediction:
        if not hasattr(self.fitted, "predict_proba"):
            return Prediction(getattr(self.fitted, "predict", self.fitted)(features))
        # Labels come from `predict`, which need not pick the most probable class.
        labels = self.fitted.predict(features.copy() if hasattr(features, "copy") else features)
        return Prediction(labels, self.fitted.predict_proba(features))

    def features(self, table: Table, rows: Positions | None = None) -> Any:
        """The model's own columns in its own order, where it knows them."""
        return table.for_model(rows, self._own_columns(table) if table.has_names else None)

    def _own_columns(self, table: Table) -> list[Hashable] | None:
        labels: list[Hashable] = list(table.frame.columns)
        columns = [label for label in labels if self.hidden is None or label != self.hidden]
        if (names := self.feature_names) is not None:
            # LightGBM writes a space as an underscore.
            spellings = {str(each).replace(" ", "_"): each for each in labels} | {
                str(each): each for each in labels
            }
            absent = [str(name) for name in names if str(name) not in spellings]
            if not absent:
                columns = [spellings[str(name)] for name in names]
            elif not self.checks_names:
                raise ValueError(
                    f"{self.name} was fitted on columns that X lacks: {text.listing(absent)}. "
                    "Give X the training table's column names."
                )
        return None if columns == labels else columns

    def used_columns(self, table: Table) -> list[int]:
        """The places of the columns that the model is given, in its order."""
        own = self._own_columns(table) if table.has_names else None
        labels: list[Hashable] = list(table.frame.columns)
        return list(range(len(labels))) if own is None else [labels.index(each) for each in own]

    def built_in_importance(self, table: Table) -> Floats | None:
        """For each column of `transformed` or, where that is None, of `used_columns`."""
        importances = getattr(self.fitted, "feature_importances_", None)
        return (
            None
            if importances is None or not np.ndim(importances)
            else np.asarray(importances, dtype=np.float64)
        )

    def transformed(self, table: Table) -> Array | None:
        """The columns that the last step sees, where they are not the table's own."""
        return None

    def check_target(self, table: Table, target: "pd.Series[Any]") -> None:
        """Raises if `target` is not on the scale that the model predicts."""

    def target_sources(self, table: Table) -> list[Hashable]:
        """Columns of the table that the target is computed from."""
        return [] if self.hidden is None else [self.hidden]

    def linear(
        self, table: Table, rows: Positions, response: Floats, training: Table | None
    ) -> Linear | None:
        """The model as a (generalised) linear one on these rows, where it is one."""
        return None

    def fit_copy(
        self, table: Table, target: "pd.Series[Any]", rows: Positions, weights: Floats | None = None
    ) -> "Model":
        """`target` and `weights` cover the whole table."""
        raise TypeError(
            f"{self.name} cannot be fitted again. That needs a scikit-learn estimator (a "
            "booster's wrapper will do), or an unpenalised OLS, WLS, GLM, Logit, Probit or "
            "Poisson fit."
        )

    def like(self, fitted: Any) -> "Model":
        """An adapter for a refitted copy."""
        other = type(self)(fitted)
        other.hidden = self.hidden
        return other

    def coefficients(self) -> pd.DataFrame | None:
        """`value` and, where the library has it, `standard_error`, for a linear model."""
        return None
