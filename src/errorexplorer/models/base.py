"""What the door asks of any model. As it stands, it serves functions and objects with `predict`."""

import re
import sys
from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer.data.tables import Table
from errorexplorer.data.vectors import holds_fractions
from errorexplorer.models.linear import Linear
from errorexplorer.models.objective import Objective
from errorexplorer.models.training_traces.verdict import Seen

TaskName = Literal["regression", "classification"]
_ROWS_GLANCED_AT = 1_000
_ROWS_PROBED = 4


@dataclass(frozen=True)
class Prediction:
    values: Any
    """Numbers or labels; None where only probabilities or scores are known."""
    probabilities: Any = None
    scores: Any = None
    """A classifier's margins, which rank the rows but are no probabilities."""

    def of_rows(self, rows: Positions) -> "Prediction":
        """Of one that holds arrays."""
        parts = (self.values, self.probabilities, self.scores)
        return Prediction(*(None if part is None else part[rows] for part in parts))


@dataclass(frozen=True)
class FitKnowledge:
    """What a fit was told about each row of a table, which the user need not pass again."""

    frequencies: "pd.Series[Any] | None" = None
    """How many cases each row stands for."""
    precisions: Floats | None = None
    """Variance weights: each row's noise has a variance in proportion to their inverse."""
    clusters: "pd.Series[Any] | None" = None


@dataclass(frozen=True)
class CopyInputs:
    """What a copy is fitted on. All but `rows` cover the whole table."""

    table: Table
    target: "pd.Series[Any]"
    rows: Positions
    weights: Floats | None
    groups: "pd.Series[Any] | None"
    seed: int
    """For a model that has none."""
    replaces_seed: bool = False
    is_for_a_fold: bool = False
    """Then it need not be the same model, but must keep nothing that it learnt from other rows."""
    threads: int | None = None
    """The most that the copy may use, where others are fitted beside it."""

    @property
    def y(self) -> Array:
        cells = self.target.iloc[self.rows]
        # A gap among the other rows makes booleans and integers objects, which no library takes.
        return (
            cells.astype(object).infer_objects().to_numpy()
            if self.target.hasnans
            else cells.to_numpy()
        )


def comes_from(model: Any, package: str, name: str | None = None) -> bool:
    """Whether a class of `package` is among the model's, with no import of that package."""
    return any(
        parent.__module__.partition(".")[0] == package and name in (None, parent.__name__)
        for parent in type(model).__mro__
    )


def not_fitted(name: str) -> ValueError:
    return ValueError(
        f"{name} is not fitted. Call model.fit(X_train, y_train) first, or pass cv=5."
    )


class Model:
    checks_names = True
    """Whether the library itself refuses a table that lacks one of its columns."""

    def __init__(self, fitted: Any) -> None:
        self.fitted = fitted
        self.hidden: tuple[Hashable, ...] = ()
        """The columns of X that give the target, which the model must not see."""
        scikit = sys.modules.get("sklearn")
        self._configuration = scikit.get_config() if scikit else None

    def __reduce__(self) -> tuple[Any, ...]:
        """An adapter is made again from its model: patsy's design, for one, does not pickle."""
        state = {"hidden": self.hidden, "_configuration": self._configuration}
        return type(self), (self.fitted,), state

    @staticmethod
    def accepts(model: Any) -> bool:
        return callable(model) or any(
            callable(getattr(model, name, None)) for name in ("predict", "predict_proba")
        )

    def configured(self) -> AbstractContextManager[object]:
        """scikit-learn's settings belong to a thread, and the browser is answered on another."""
        if self._configuration is None:
            return nullcontext()
        from sklearn import config_context

        context: AbstractContextManager[object] = config_context(**self._configuration)
        return context

    @property
    def name(self) -> str:
        return str(getattr(self.fitted, "__name__", type(self.fitted).__name__)).strip("<>")

    @property
    def classes(self) -> list[Any] | None:
        classes = getattr(self.fitted, "classes_", None)
        return None if classes is None or not len(classes) else list(classes)

    @property
    def task(self) -> TaskName | None:
        """None where only the predictions can tell."""
        return "classification" if self.classes else None

    @property
    def predicts_classes(self) -> bool:
        return self.task == "classification"

    @property
    def objective(self) -> Objective | None:
        """Of a regressor; None where it does not say."""
        return None

    @property
    def feature_names(self) -> Sequence[Any] | None:
        return getattr(self.fitted, "feature_names_in_", None)

    def predict(self, table: Table, rows: Positions | None = None) -> Prediction:
        features = self.features(table, rows)
        index = features.index if isinstance(features, pd.DataFrame | pd.Series) else None
        try:
            with self.configured():
                output = self._predict(features)
                return output if index is None else self._in_row_order(output, index, table)
        except Exception as error:
            if type(error).__name__ == "NotFittedError":
                raise not_fitted(self.name) from error
            raise ValueError(
                f"{self.name} could not predict on X. Pass X as the model takes it, and any other "
                f"columns as extra=. It raised {type(error).__name__}: {error}"
            ) from error

    def _predict(self, features: Any) -> Prediction:
        fitted = self.fitted
        task = self.task
        if not hasattr(fitted, "predict") and hasattr(fitted, "predict_proba"):
            return Prediction(None, for_both_classes(fitted.predict_proba(features), 1))
        has_probabilities = task != "regression" and hasattr(fitted, "predict_proba")
        has_scores = task == "classification" and self._gives_scores
        if not (has_probabilities or has_scores):
            return Prediction(getattr(fitted, "predict", fitted)(features))
        # Labels come from `predict`, which need not pick the most probable class.
        values = fitted.predict(features.copy() if hasattr(features, "copy") else features)
        if not has_probabilities:
            return Prediction(
                values, scores=for_both_classes(fitted.decision_function(features), 0)
            )
        if task is None and holds_fractions(pd.Series(np.ravel(values[:_ROWS_GLANCED_AT]))):
            # Some libraries give their regressors a predict_proba too.
            return Prediction(values)
        return Prediction(values, for_both_classes(fitted.predict_proba(features), 1))

    @property
    def _gives_scores(self) -> bool:
        return hasattr(self.fitted, "decision_function")

    def _in_row_order(self, output: Prediction, index: pd.Index, table: Table) -> Prediction:
        """An index in another order is either a fresh one, or the rows' own labels, reordered."""

        def in_order(name: str) -> Any:
            part = getattr(output, name)
            if not isinstance(part, pd.Series | pd.DataFrame) or len(part) != len(index):
                return part
            if part.index.equals(index):
                return part
            is_reordered = index.is_unique and bool(index.isin(part.index).all())
            if is_reordered and self._keeps_labels(table, name):
                return part.loc[index]
            return part.set_axis(index)

        return Prediction(*map(in_order, ("values", "probabilities", "scores")))

    def _keeps_labels(self, table: Table, name: str) -> bool:
        """Tried on a few rows whose labels no fresh index would have."""
        labels = table.frame.index
        rows = np.flatnonzero(~labels.isin(range(_ROWS_PROBED)))[:_ROWS_PROBED]
        if not len(rows):
            return False
        output = getattr(self._predict(self.features(table, rows)), name)
        return bool(labels[rows].isin(output.index).all())

    def features(self, table: Table, rows: Positions | None = None) -> Any:
        """The model's own columns in its own order, where it knows them."""
        return table.for_model(rows, self._own_columns(table) if table.has_names else None)

    def _own_columns(self, table: Table) -> list[Hashable] | None:
        labels: list[Hashable] = list(table.frame.columns)
        columns = [label for label in labels if label not in self.hidden]
        if (names := self.feature_names) is not None:
            spellings = _by_spelling(labels)
            absent = [str(name) for name in names if str(name) not in spellings]
            if not absent:
                columns = [spellings[str(name)] for name in names]
            elif not (self.checks_names or _are_made_up(names)):
                raise ValueError(
                    f"{self.name} was fitted on columns that X lacks: {text.listing(absent)}. "
                    "Give X the training table's column names."
                )
        return None if columns == labels else columns

    def used_columns(self, table: Table) -> list[int]:
        """The places of the columns that the model is given, in its order."""
        own = self._own_columns(table) if table.has_names else None
        labels: list[Hashable] = list(table.frame.columns)
        return list(range(len(labels))) if own is None else [labels.index(column) for column in own]

    def known_inputs(self, table: Table) -> list[Hashable]:
        """The columns that the model says it was fitted on."""
        spellings = _by_spelling(list(table.frame.columns))
        names = () if self.feature_names is None else map(str, self.feature_names)
        return [spellings[name] for name in names if name in spellings]

    def built_in_importance(self, table: Table) -> Floats | None:
        """For each column of `transformed` or, where that is None, of `used_columns`."""
        used = [table.frame.columns[at] for at in self.used_columns(table)]
        return importances_of(self.fitted, used)

    def transformed(self, table: Table) -> Array | None:
        """The columns that the last step sees, where they are not the table's own."""
        return None

    def check_target(self, table: Table, target: "pd.Series[Any]") -> None:
        """Raises if `target` is not what the model's output can be held against."""

    def target_sources(self, table: Table) -> list[Hashable]:
        """Columns of the table that the target is computed from."""
        return list(self.hidden)

    def knowledge(self, table: Table) -> FitKnowledge:
        return FitKnowledge()

    @property
    def is_seeded(self) -> bool:
        """Whether a fit on the same rows, in the same order, gives the same model."""
        return True

    @property
    def is_ensemble(self) -> bool:
        """Such a model fits its training rows closely by design, which need cost it nothing."""
        return False

    @property
    def is_flexible(self) -> bool:
        """Whether its errors on its training rows may be much smaller than on others."""
        return not hasattr(self.fitted, "coef_")

    def seen_among(self, table: Table, rows: Positions, outcomes: Floats) -> Seen | None:
        """None where it keeps no trace of its training rows.

        `outcomes` are those rows' numbers, or the places of their labels among `classes`.
        """
        return None

    @property
    def members(self) -> "Sequence[Model]":
        """The fitted models that predict for it."""
        return [self]

    @property
    def on_training_rows(self) -> "Model":
        """What predicts the rows of its training set."""
        return self

    @property
    def may_be_linear(self) -> bool:
        return False

    def linear(
        self, table: Table, rows: Positions, response: Floats, training: Table | None
    ) -> Linear | None:
        """The model as a (generalised) linear one on these rows, where it is one."""
        return None

    def fit_copy(self, inputs: CopyInputs) -> "Model":
        raise TypeError(
            f"{self.name} cannot be fitted again. That needs a scikit-learn estimator (a "
            "booster's wrapper will do), or an unpenalised OLS, WLS, GLS, GLM, Logit, Probit, "
            "Poisson, NegativeBinomial or QuantReg fit."
        )

    @property
    def can_be_copied(self) -> bool:
        return False

    def like(self, fitted: Any) -> "Model":
        """An adapter for a refitted copy."""
        other = type(self)(fitted)
        other.hidden = self.hidden
        other._configuration = self._configuration
        return other

    def coefficients(self) -> pd.DataFrame | None:
        """`value` and, where the library has it, `standard_error`, for a linear model."""
        return None


def importances_of(fitted: Any, columns: Sequence[Hashable] | None) -> Floats | None:
    """By name where they have names, and then in the order of `columns`."""
    importances = getattr(fitted, "feature_importances_", None)
    if not isinstance(importances, Mapping | pd.Series):
        is_vector = importances is not None and np.ndim(importances) == 1
        return np.asarray(importances, dtype=np.float64) if is_vector else None
    named = pd.Series(importances, dtype=np.float64)
    if isinstance(named.index, pd.RangeIndex):
        return np.asarray(named, dtype=np.float64)
    spellings = _by_spelling(list(columns or ()))
    if not all(str(name) in spellings for name in named.index):
        return None
    by_column = {spellings[str(name)]: value for name, value in named.items()}
    return np.array([by_column.get(column, 0.0) for column in columns or ()])


def _by_spelling(labels: list[Hashable]) -> dict[str, Hashable]:
    """LightGBM writes a space as an underscore."""
    rewritten = {str(label).replace(" ", "_"): label for label in labels}
    return rewritten | {str(label): label for label in labels}


def _are_made_up(names: Sequence[Any]) -> bool:
    """Whether they are the names that a booster invents when it is fitted on an array."""
    return all(re.fullmatch(rf"(Column_)?{at}", str(name)) for at, name in enumerate(names))


def for_both_classes(output: Any, total: float) -> Any:
    """A model's single column is its last class's, whichever class the user calls positive."""
    if np.ndim(output) != 1:
        return output
    if isinstance(output, pd.Series):
        return pd.DataFrame({0: total - output, 1: output})
    return np.column_stack([total - np.asarray(output), output])


def limit_threads(estimator: Any, threads: int | None) -> None:
    if threads is None or not hasattr(estimator, "get_params") or isinstance(estimator, type):
        return
    if comes_from(estimator, "catboost"):
        estimator.set_params(thread_count=threads)
    elif "n_jobs" in (settings := estimator.get_params(deep=False)):
        # The boosters take None for every core, and scikit-learn for one.
        is_booster = comes_from(estimator, "lightgbm") or comes_from(estimator, "xgboost")
        if settings["n_jobs"] != 1 and (is_booster or settings["n_jobs"] is not None):
            estimator.set_params(n_jobs=threads)
