"""scikit-learn's outlier detectors, as classifiers of the code −1 against 1."""

from typing import Any

import pandas as pd

from errorexplorer._utils import text
from errorexplorer.data.tables import Table
from errorexplorer.models.base import Prediction, TaskName
from errorexplorer.models.scikit import Estimator, estimator_type

_INLIER, _OUTLIER = 1, -1


class OutlierDetector(Estimator):
    @staticmethod
    def accepts(model: Any) -> bool:
        return Estimator.accepts(model) and estimator_type(model) == "outlier_detector"

    @property
    def task(self) -> TaskName:
        return "classification"

    @property
    def classes(self) -> list[Any]:
        return [_INLIER, _OUTLIER]

    def check_target(self, table: Table, target: "pd.Series[Any]") -> None:
        labels = target.dropna().unique().tolist()
        if not set(labels) <= {_INLIER, _OUTLIER}:
            raise ValueError(
                f"{self.name} predicts -1 for an outlier and 1 for any other row, but y holds "
                f"{text.listing([repr(label) for label in labels])}. Pass y in the same code: "
                "np.where(is_outlier, -1, 1)."
            )

    def _predict(self, features: Any) -> Prediction:
        output = super()._predict(features)
        # The library's scores are highest for inliers.
        return Prediction(output.values, scores=None if output.scores is None else -output.scores)
