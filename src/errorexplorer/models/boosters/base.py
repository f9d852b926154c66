"""What the three boosting libraries share, as native boosters and as wrappers."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer.data.tables import Table
from errorexplorer.models.base import (
    CopyInputs,
    Model,
    Prediction,
    comes_from,
    limit_threads,
    not_fitted,
)
from errorexplorer.models.training_traces.verdict import Seen

Unjudged = Literal["ranking", "survival"]
_WHY_UNJUDGED = {
    "ranking": "its scores only order the rows of a query, and are not on the scale of y",
    "survival": "it estimates a risk or a time that censored rows do not show",
}


class Booster(Model, ABC):
    checks_names = False
    offset_name: str
    """The library's word for a start that each row was given in training."""

    @property
    @abstractmethod
    def objective_name(self) -> str: ...

    @property
    @abstractmethod
    def _unjudged(self) -> Unjudged | None:
        """The kind of objective, if its output cannot be held against a target."""

    @abstractmethod
    def _lacks_its_start(self, target: "pd.Series[Any]") -> bool:
        """Whether the trees show that they were grown from an offset, which `predict` omits."""

    @abstractmethod
    def unfitted(self, inputs: CopyInputs) -> Any:
        """A copy to fit, of the size at which early stopping left the model."""

    @property
    @abstractmethod
    def stopped_early(self) -> bool: ...

    @property
    def is_ensemble(self) -> bool:
        return True

    @property
    def is_flexible(self) -> bool:
        return True

    def seen_among(self, table: Table, rows: Positions, outcomes: Floats) -> Seen | None:
        return self.seen_in(self.features(table, rows), outcomes)

    @abstractmethod
    def seen_in(self, features: Any, outcomes: Floats) -> Seen | None:
        """As `seen_among`, from the features as the booster takes them."""

    def _first_outcome(self, outcomes: Floats) -> Floats:
        """What the first tree was grown to predict: of several classes, the first."""
        return (outcomes == 0).astype(np.float64) if len(self.classes or ()) > 2 else outcomes

    @property
    def can_be_copied(self) -> bool:
        return hasattr(self.fitted, "fit")

    @property
    def fit_options(self) -> dict[str, Any]:
        """What the model was told in `fit`, and not in its parameters."""
        return {}

    def check_target(self, table: Table, target: "pd.Series[Any]") -> None:
        if kind := self._unjudged:
            raise ValueError(
                f"{self.name} has the {kind} objective {self.objective_name!r}: "
                f"{_WHY_UNJUDGED[kind]}. "
                "Turn its output into a prediction of y, and pass that to from_predictions."
            )
        if self._lacks_its_start(target):
            raise ValueError(
                f"{self.name} was trained from {self.offset_name}, which it does not store, so "
                "its predict leaves that out. Add it to the raw scores, apply the objective's "
                "inverse link, and pass the result to from_predictions."
            )

    def fit_copy(self, inputs: CopyInputs) -> Model:
        if not self.can_be_copied:
            return super().fit_copy(inputs)
        weights = None if inputs.weights is None else inputs.weights[inputs.rows]
        features = self.features(inputs.table, inputs.rows)
        copy = self.unfitted(inputs)
        limit_threads(copy, inputs.threads)
        with self.configured():
            copy.fit(features, inputs.y, sample_weight=weights, **self.fit_options)
        return self.like(copy)


class WrappedBooster(Booster):
    """Of a library that has a `Booster`, and scikit-learn wrappers that each hold one."""

    library: ClassVar[str]
    wrapper: ClassVar[str]
    """The class that the wrappers derive from."""

    def __init__(self, fitted: Any) -> None:
        super().__init__(fitted)
        self._is_wrapper = comes_from(fitted, self.library, self.wrapper)
        if self._is_wrapper and not fitted.__sklearn_is_fitted__():
            raise not_fitted(self.name)
        self._booster = self._unwrapped() if self._is_wrapper else fitted

    @classmethod
    def accepts(cls, model: Any) -> bool:
        return any(comes_from(model, cls.library, name) for name in ("Booster", cls.wrapper))

    @abstractmethod
    def _unwrapped(self) -> Any: ...

    def _clone(self, inputs: CopyInputs) -> Any:
        from sklearn.base import clone

        copy = clone(self.fitted)
        if inputs.replaces_seed:
            copy.set_params(random_state=inputs.seed)
        return copy


def as_probabilities(output: Array) -> Array:
    """From the last class's alone, or from one-against-rest ones, which do not add up to 1."""
    if output.ndim == 1:
        return np.column_stack([1 - output, output])
    return np.asarray(output / output.sum(axis=1, keepdims=True))


def of_classes(output: Array) -> Prediction:
    return Prediction(None, as_probabilities(output))
