"""LightGBM, XGBoost and CatBoost, whose output means what their objective says."""

from typing import Any

from errorexplorer.models.boosters.base import Booster
from errorexplorer.models.boosters.catboost import CatBoost
from errorexplorer.models.boosters.lightgbm import LightGBM
from errorexplorer.models.boosters.xgboost import XGBoost

__all__ = ["BOOSTERS", "Booster", "booster_of"]

BOOSTERS: tuple[type[Booster], ...] = (LightGBM, XGBoost, CatBoost)


def booster_of(fitted: Any) -> Booster | None:
    return next((family(fitted) for family in BOOSTERS if family.accepts(fitted)), None)
