"""XGBoost's Booster and its scikit-learn wrappers."""

import json
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats, as_dense
from errorexplorer.data.tables import Table
from errorexplorer.models.base import CopyInputs, Prediction, TaskName, for_both_classes
from errorexplorer.models.boosters.base import Unjudged, WrappedBooster, of_classes
from errorexplorer.models.objective import Objective, objective_named
from errorexplorer.models.training_traces.leaves import (
    Leaves,
    is_linear_in,
    seen_by_trees,
    trees_to_read,
)
from errorexplorer.models.training_traces.verdict import ALL_SEEN, NOT_SEEN, Seen

_UNJUDGED: dict[str, Unjudged] = {"rank": "ranking", "survival": "survival"}
_STARTS_AT_THE_MEAN = (
    "count:poisson",
    "reg:gamma",
    "reg:tweedie",
    "reg:logistic",
    "binary:logistic",
)
# Against the largest step in the first tree. Rounding leaves about 1e-8.
_NOTABLE_ROOT_STEP = 1e-3
_LINEAR_GRADIENTS = ("reg:squarederror", "binary:logistic", "multi:softprob")
_ROWS_FOR_SPREAD = 5_000


class XGBoost(WrappedBooster):
    library = "xgboost"
    wrapper = "XGBModel"
    offset_name = "a base_margin (or with a custom objective)"

    def _unwrapped(self) -> Any:
        return self.fitted.get_booster()

    @cached_property
    def _learner(self) -> Any:
        return json.loads(self._booster.save_config())["learner"]

    @property
    def objective_name(self) -> str:
        return str(self._learner["objective"]["name"])

    @property
    def objective(self) -> Objective | None:
        settings = self._learner["objective"]
        return objective_named(
            self.objective_name.partition(":")[2],
            power=settings.get("tweedie_regression_param", {}).get("tweedie_variance_power"),
            quantile=settings.get("quantile_loss_param", {}).get("quantile_alpha"),
        )

    @property
    def _unjudged(self) -> Unjudged | None:
        return _UNJUDGED.get(self.objective_name.partition(":")[0])

    def _lacks_its_start(self, target: "pd.Series[Any]") -> bool:
        """From the target's mean, the first root has no step to take. From an offset it has."""
        if not self._starts_at_the_mean:
            return False
        model = json.loads(self._booster[:1].save_raw("json"))["learner"]["gradient_booster"]
        steps = np.abs(model["model"]["trees"][0]["base_weights"])
        # The mean is stored in single precision.
        start = np.abs(json.loads(self._learner["learner_model_param"]["base_score"])).max()
        return bool(steps[0] > max(_NOTABLE_ROOT_STEP * steps.max(), 1e-5, 1e-6 * start))

    @property
    def _starts_at_the_mean(self) -> bool:
        """Whether it would without an offset, and its first tree saw every row."""
        import xgboost

        learner = self._learner
        trees = self._learner["gradient_booster"]
        # A model from a file has lost its metrics, and with them the settings that are read here.
        if int(xgboost.__version__.partition(".")[0]) < 3 or not learner.get("metrics"):
            return False
        if trees["name"] != "gbtree" or not self._booster.num_boosted_rounds():
            return False
        if self._is_wrapper and callable(self.fitted.objective):
            return False
        # A native booster with a custom objective reports squared error.
        is_squared = self._is_wrapper and self.objective_name == "reg:squarederror"
        return (
            (is_squared or self.objective_name in _STARTS_AT_THE_MEAN)
            and learner["learner_model_param"]["boost_from_average"] == "1"
            and float(trees["tree_train_param"]["subsample"]) == self._positive_weight == 1
        )

    @property
    def classes(self) -> list[Any] | None:
        if self._is_wrapper:
            return super().classes
        is_binary = self.objective_name.startswith("binary:")
        count = 2 if is_binary else int(self._learner["learner_model_param"]["num_class"])
        return list(range(count)) or None

    @property
    def task(self) -> TaskName:
        return "classification" if self.classes else "regression"

    @property
    def feature_names(self) -> Sequence[Any] | None:
        names: Sequence[Any] | None = self._booster.feature_names
        return names

    def built_in_importance(self, table: Table) -> Floats | None:
        is_linear = self._learner["gradient_booster"]["name"] == "gblinear"
        if self._is_wrapper and not is_linear:
            return super().built_in_importance(table)
        found = self._booster.get_score(importance_type="weight" if is_linear else "total_gain")
        names = self.feature_names or [f"f{at}" for at in range(self._booster.num_features())]
        sizes = np.array([np.abs(found.get(name, 0.0)).mean() for name in names])
        if not is_linear:
            return sizes
        some = self.features(table, np.arange(min(len(table), _ROWS_FOR_SPREAD)))
        return np.asarray(sizes * np.nanstd(as_dense(some, np.float64), axis=0))

    def _predict(self, features: Any) -> Prediction:
        from scipy.special import expit, softmax

        if self.classes and self.objective_name == "binary:hinge":
            return Prediction(
                None, scores=for_both_classes(self._output(features, as_margins=True), 0)
            )
        if self.classes and self.objective_name == "binary:logitraw":
            return of_classes(expit(self._output(features, as_margins=True)))
        if self._is_wrapper:
            return super()._predict(features)
        if self.objective_name == "multi:softmax":
            return of_classes(softmax(self._output(features, as_margins=True), axis=1))
        output = self._output(features, as_margins=False)
        return of_classes(output) if self.classes else Prediction(output)

    def _output(self, features: Any, *, as_margins: bool) -> Any:
        from xgboost import DMatrix, XGBModel

        if self._is_wrapper:
            return XGBModel.predict(self.fitted, features, output_margin=as_margins)
        features = np.asarray(features) if isinstance(features, list | tuple) else features
        # As the wrapper does: after early stopping, only the trees up to the best.
        return self._booster.predict(
            DMatrix(features, enable_categorical=True),
            output_margin=as_margins,
            iteration_range=(0, self._best_rounds),
        )

    def seen_in(self, features: Any, outcomes: Floats) -> Seen | None:
        """A leaf keeps its rows' summed hessian. In the first tree, that mostly counts them."""
        from xgboost import DMatrix

        settings = self._learner["gradient_booster"]
        if settings["name"] != "gbtree" or not self._booster.num_boosted_rounds():
            return None
        missing = self.fitted.missing if self._is_wrapper else None
        matrix = DMatrix(
            np.asarray(features) if isinstance(features, list | tuple) else features,
            missing=missing,
            enable_categorical=True,
        )
        leaves, values = self._leaves(0, matrix)
        hessians = leaves.counts
        outcomes = self._first_outcome(outcomes)
        training = settings["tree_train_param"]
        counts = hessians / self._first_hessian
        if self._positive_weight == 1 and np.allclose(counts, counts.round(), 1e-5, 0.01):
            is_plain = (
                not float(training["alpha"])
                and not float(training["max_delta_step"])
                and training["monotone_constraints"] == "()"
                and self.objective_name in _LINEAR_GRADIENTS
            )
            trees = [
                Leaves(
                    leaves.reached, counts.round(), [values * hessians, values] if is_plain else []
                )
            ]
            if self.objective_name == "reg:squarederror" and counts.sum() != len(outcomes):
                # Its later trees count their rows too.
                rounds = self._best_rounds or self._booster.num_boosted_rounds()
                later = trees_to_read(rounds, int(np.count_nonzero(counts)) // 2)[1:]
                trees += [self._leaves(at, matrix)[0] for at in later]
            return seen_by_trees(trees, outcomes, float(training["subsample"]))
        # With weights on the classes, or a Gamma or Tweedie, a row's hessian follows its outcome.
        is_leaf = hessians > 0
        if leaves.found[is_leaf].all() and is_linear_in(
            leaves.sums(outcomes), [hessians], leaves.found, outcomes
        ):
            return ALL_SEEN
        is_explained = (
            self.objective_name in ("reg:gamma", "reg:tweedie") or self._positive_weight != 1
        )
        is_testable = is_explained and float(training["subsample"]) == 1 and is_leaf.sum() > 3
        return NOT_SEEN if is_testable else None

    def _leaves(self, at: int, matrix: Any) -> tuple[Leaves, Floats]:
        """Of a round's first tree, with their hessians for counts, and their values."""
        alone = self._booster[at : at + 1]
        tree = json.loads(alone.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"][
            0
        ]
        is_leaf = np.array(tree["left_children"]) < 0
        reached = alone.predict(matrix, pred_leaf=True).reshape(matrix.num_row(), -1)[:, 0]
        hessians, values = (
            np.array(tree[name]) * is_leaf for name in ("sum_hessian", "split_conditions")
        )
        return Leaves(reached.astype(np.intp), hessians), values

    @property
    def _positive_weight(self) -> float:
        return float(
            self._learner["objective"].get("reg_loss_param", {}).get("scale_pos_weight", 1)
        )

    @property
    def _first_hessian(self) -> float:
        """Of an unweighted row, before the first tree."""
        starts = np.ravel(json.loads(self._learner["learner_model_param"]["base_score"]))
        start = float(starts[0])
        if self.objective_name.startswith("multi:"):
            chance = (
                1 / len(self.classes or ())
                if len(starts) == 1
                else np.exp(start) / np.exp(starts).sum()
            )
            return float(2 * chance * (1 - chance))
        if self.objective_name == "count:poisson":
            step = float(self._learner["objective"]["poisson_regression_param"]["max_delta_step"])
            return start * math.exp(step)
        return start * (1 - start) if self.objective_name.endswith(":logistic") else 1

    @property
    def _best_rounds(self) -> int:
        """0 with no early stopping."""
        return int(self._booster.attr("best_iteration") or -1) + 1

    @property
    def stopped_early(self) -> bool:
        return self._best_rounds > 0

    def unfitted(self, inputs: CopyInputs) -> Any:
        from xgboost.callback import EarlyStopping

        copy = self._clone(inputs)
        if self.stopped_early:
            others = [
                callback
                for callback in copy.callbacks or ()
                if not isinstance(callback, EarlyStopping)
            ]
            copy.set_params(
                n_estimators=self._best_rounds, early_stopping_rounds=None, callbacks=others or None
            )
        return copy
