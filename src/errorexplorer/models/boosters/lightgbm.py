"""LightGBM's Booster and its scikit-learn wrappers."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats
from errorexplorer.data.tables import Table
from errorexplorer.models.base import CopyInputs, Prediction, TaskName, comes_from, for_both_classes
from errorexplorer.models.boosters.base import (
    Unjudged,
    WrappedBooster,
    as_probabilities,
    of_classes,
)
from errorexplorer.models.objective import Objective, objective_named
from errorexplorer.models.training_traces.leaves import Leaves, seen_by_trees, trees_to_read
from errorexplorer.models.training_traces.verdict import Seen

_RANKING = ("lambdarank", "rank_xendcg")
_STARTS_AT_A_QUANTILE = ("regression_l1", "quantile", "mape")
_ROUNDS = re.compile(r"n_estimators|n_iter|max_iter|nrounds|num_(iteration|tree|(boost_)?round)s?")
_PATIENCE = re.compile(r"early_stopping(_rounds?)?|n_iter_no_change")
_LINEAR_GRADIENTS = ("regression", "binary", "multiclass", "poisson")
_BENDING = ("lambda_l1", "max_delta_step", "path_smooth", "linear_tree", "use_quantized_grad")
_TELLING_LEAVES = 15
# Of a row whose probability is a half, less rounding.
_EVEN_HESSIAN = 0.249


class LightGBM(WrappedBooster):
    library = "lightgbm"
    wrapper = "LGBMModel"
    offset_name = "an init_score"

    def _unwrapped(self) -> Any:
        return self.fitted.booster_

    @cached_property
    def _first_round(self) -> dict[str, str]:
        """The model's own text: its header, its first tree and its parameters."""
        return self._round(0)

    def _round(self, at: int) -> dict[str, str]:
        source = self._booster.model_to_string(num_iteration=1, start_iteration=at)
        fields = re.findall(r"^\[?(\w+)(?:=|: )(.*?)\]?$", source, re.MULTILINE)
        return dict(reversed(fields))

    @property
    def objective_name(self) -> str:
        return self._first_round["objective"].split()[0]

    @property
    def objective(self) -> Objective | None:
        fields = self._first_round
        return objective_named(
            self.objective_name,
            power=fields.get("tweedie_variance_power"),
            quantile=fields.get("alpha"),
        )

    @property
    def _unjudged(self) -> Unjudged | None:
        is_ranker = comes_from(self.fitted, "lightgbm", "LGBMRanker")
        return "ranking" if is_ranker or self.objective_name in _RANKING else None

    def _lacks_its_start(self, target: "pd.Series[Any]") -> bool:
        """LightGBM adds the target's average to the first tree, and then marks it as unshrunk.

        With an init_score it does neither. Nor does it where that average is exactly 0.
        """
        fields = self._first_round
        is_plain = fields.get("boosting") in ("gbdt", "goss") and self.objective_name != "custom"
        if not is_plain or fields.get("boost_from_average") != "1":
            return False
        if float(fields.get("shrinkage", 1)) == 1:
            return False
        if self.objective_name in _STARTS_AT_A_QUANTILE:
            numbers = pd.to_numeric(target, errors="coerce")
            return not numbers.min() <= 0 <= numbers.max()
        step, hessian, rows = (
            float(fields[f"internal_{name}"].split()[0]) for name in ("value", "weight", "count")
        )
        if self.objective_name in ("binary", "multiclassova"):
            return hessian / rows < _EVEN_HESSIAN
        return abs(step) > 1e-12

    @property
    def classes(self) -> list[Any] | None:
        if self._is_wrapper:
            return super().classes
        count = 2 if self.objective_name == "binary" else int(self._first_round["num_class"])
        return list(range(count)) if count > 1 else None

    @property
    def task(self) -> TaskName | None:
        if self.classes:
            return "classification"
        is_open = self.objective_name == "custom" or self.objective_name.startswith("cross_entropy")
        return None if is_open and not self._is_wrapper else "regression"

    @property
    def feature_names(self) -> Sequence[Any]:
        return list(self._booster.feature_name())

    def built_in_importance(self, table: Table) -> Floats | None:
        if self._is_wrapper:
            return super().built_in_importance(table)
        return np.asarray(self._booster.feature_importance("gain"), dtype=np.float64)

    def _predict(self, features: Any) -> Prediction:
        if self.objective_name == "custom" and self.classes:
            return Prediction(None, scores=for_both_classes(self._booster.predict(features), 0))
        if self.objective_name == "cross_entropy_lambda":
            # Its output is an intensity.
            chances = -np.expm1(-self._booster.predict(features))
            return of_classes(chances) if self.classes else Prediction(chances)
        if not self._is_wrapper:
            output = self._booster.predict(features)
            return of_classes(output) if self.classes else Prediction(output)
        found = super()._predict(features)
        if self.objective_name == "multiclassova":
            return Prediction(found.values, as_probabilities(found.probabilities))
        return found

    def seen_in(self, features: Any, outcomes: Floats) -> Seen | None:
        booster = self._booster
        fields = self._first_round
        rounds = booster.best_iteration if self.stopped_early else booster.current_iteration()
        is_bagged = int(fields.get("bagging_freq", 0)) > 0
        sampled = float(fields["bagging_fraction"]) if is_bagged else 1
        is_one_sided = "goss" in (fields.get("boosting"), fields.get("data_sample_strategy"))
        if is_bagged and {
            fields.get("pos_bagging_fraction"),
            fields.get("neg_bagging_fraction"),
        } != {"1"}:
            return None
        # The first round alone settles it, unless that saw a sample or has few leaves.
        is_settled = is_one_sided or (
            len(outcomes) == sum(map(int, fields["leaf_count"].split()))
            and int(fields["num_leaves"]) >= _TELLING_LEAVES
        )
        trees = []
        for at in [0] if is_settled else trees_to_read(rounds, int(fields["num_leaves"])):
            tree = self._round(at) if at else fields
            counts, values, hessians = (
                np.array(tree[f"leaf_{name}"].split(), dtype=np.float64)
                for name in ("count", "value", "weight")
            )
            reached = booster.predict(features, start_iteration=at, num_iteration=1, pred_leaf=True)
            terms = (
                [values * hessians, values, np.ones(len(values))]
                if at == 0 and self._is_plain_step(counts, hessians)
                else []
            )
            trees.append(Leaves(np.reshape(reached, (len(outcomes), -1))[:, 0], counts, terms))
        return seen_by_trees(trees, self._first_outcome(outcomes), sampled)

    def _is_plain_step(self, counts: Floats, hessians: Floats) -> bool:
        """Whether the first tree's values follow from its leaves' outcomes, with no weights."""
        fields = self._first_round
        is_bent = (
            any(float(fields.get(name, 0)) for name in _BENDING)
            or fields.get("monotone_constraints")
            or int(fields.get("num_cat", 0))
        )
        is_even = len(hessians) == len(counts) and np.allclose(
            hessians / hessians.sum(), counts / counts.sum(), 1e-5, 0
        )
        return bool(is_even and not is_bent and self.objective_name in _LINEAR_GRADIENTS)

    @property
    def stopped_early(self) -> bool:
        return bool(self._booster.best_iteration > 0)

    def unfitted(self, inputs: CopyInputs) -> Any:

        copy = self._clone(inputs)
        if self.stopped_early:
            names = copy.get_params()
            copy.set_params(
                **dict.fromkeys(filter(_ROUNDS.fullmatch, names), self._booster.best_iteration),
                **dict.fromkeys(filter(_PATIENCE.fullmatch, names), 0),
            )
        return copy

    @property
    def fit_options(self) -> dict[str, Any]:
        places = self._booster.params.get("categorical_column")
        return {"categorical_feature": list(places)} if places else {}
