"""A model to cross-validate, which need not have been fitted."""

import copy
from typing import Any

from errorexplorer.models import adapt
from errorexplorer.models.base import CopyInputs, Model, TaskName, comes_from
from errorexplorer.models.cloning import is_fitted, unfitted_copy
from errorexplorer.models.scikit import estimator_type


class Unfitted(Model):
    """It predicts nothing. Its copies do."""

    @property
    def name(self) -> str:
        return type(getattr(self.fitted, "_final_estimator", self.fitted)).__name__

    @property
    def task(self) -> TaskName | None:
        if not comes_from(self.fitted, "sklearn", "BaseEstimator"):
            return "classification" if self.name.endswith("Classifier") else None
        return "classification" if estimator_type(self.fitted) == "classifier" else None

    @property
    def can_be_copied(self) -> bool:
        return True

    def fit_copy(self, inputs: CopyInputs) -> Model:
        with self.configured():
            estimator, options = unfitted_copy(self.fitted, inputs)
            estimator.fit(self.features(inputs.table, inputs.rows), inputs.y, **options)
            fitted = adapt(estimator)
        fitted.hidden = self.hidden
        return fitted


def adapt_for_copies(model: Any) -> Model:
    if isinstance(model, type):
        return adapt(model)
    if comes_from(model, "statsmodels", "Model"):
        # Its copies are made from a fit, which alone says how they are to be fitted.
        is_chatty = comes_from(model, "statsmodels", "DiscreteModel")
        return adapt(copy.copy(model).fit(**({"disp": 0} if is_chatty else {})))
    is_estimator = all(hasattr(model, name) for name in ("fit", "get_params"))
    if is_estimator and not (is_fitted(model) and adapt(model).can_be_copied):
        return Unfitted(model)
    return adapt(model)
