"""Reads and checks what the user passed, before any model is asked to fit or predict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict, cast

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.data import groups_and_time
from errorexplorer.data.groups_and_time import Marker
from errorexplorer.data.tables import Table, as_extra, check_width
from errorexplorer.data.vectors import as_cells, as_numbers
from errorexplorer.models.base import FitKnowledge, Model, TaskName
from errorexplorer.models.objective import Objective
from errorexplorer.record.yardsticks import read_interval, read_level, read_loss, read_metrics
from errorexplorer.tasks.detect_objective import stated_objective
from errorexplorer.tasks.interval import Interval
from errorexplorer.tasks.losses import GivenLoss, LossOption


class Options(TypedDict, total=False):
    task: TaskName | None
    loss: GivenLoss | None
    quantile: float | None
    interval: tuple[Any, Any, float] | None
    baseline: Any
    metrics: Mapping[str, Callable[..., float]] | None
    sample_weight: Any
    pos_label: Any
    extra: Any
    groups: Any
    time: Any
    train: tuple[Any, Any] | None
    in_sample: bool | None
    random_state: int


def options_among(arguments: Mapping[str, Any]) -> Options:
    """Picks them from a constructor's `locals()`."""
    return cast(Options, {name: arguments[name] for name in Options.__annotations__})


def is_name(given: object) -> bool:
    return isinstance(given, str | int)


def target_of(table: Table, given: Any, name: str) -> "pd.Series[Any]":
    """One value for each row, or the name of a column of the table."""
    if is_name(given):
        if list(table.frame.columns).count(given) != 1:
            columns = text.listing(list(map(str, table.frame.columns)), 8)
            raise ValueError(
                f"{name} is {given!r}, which does not name one column of X ({columns}). "
                "Pass a column's name, or one value for each row."
            )
        given = table.frame[given]
    return as_cells(given, name, table.frame.index)


def _numbers(table: Table, extra: pd.DataFrame, given: Any, name: str) -> Floats:
    """One for each row, or the name of a column of X or of extra."""
    if is_name(given) and given in extra.columns:
        given = extra[given]
    return np.array(as_numbers(target_of(table, given, name), name, len(table)))


def _weights(given: Any, table: Table) -> Floats | None:
    if given is None:
        return None
    return as_numbers(target_of(table, given, "sample_weight"), "sample_weight", len(table))


def _check_options(options: Options) -> None:
    if not isinstance(options.get("in_sample"), bool | np.bool_ | None):
        raise TypeError(f"in_sample is {options['in_sample']!r}. Use True, False or None.")
    seed: object = options.get("random_state", 0)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"random_state is {seed!r}, but must be a whole number of 0 or more.")


@dataclass(frozen=True, eq=False)
class GivenInputs:
    target: "pd.Series[Any]"
    extra: pd.DataFrame
    weights: Floats | None
    groups: Marker
    time: Marker
    known: FitKnowledge
    loss: LossOption | None
    power: float | None
    quantile: float | None
    interval: Interval | None
    own_metrics: dict[str, Callable[..., float]]

    def objective(self, own: Objective | None) -> Objective | None:
        return stated_objective(self.loss, self.quantile, self.power, own)


def read_inputs(model: Model | None, table: Table, y: Any, options: Options) -> GivenInputs:
    _check_options(options)
    if len(table) == 0:
        raise ValueError("X has no rows. Check the filter or split that made it.")
    target = target_of(table, y, "y")
    extra = as_extra(options.get("extra"), table.frame.index)
    check_width(table.frame.shape[1] + extra.shape[1], "X with extra")
    weights = _weights(options.get("sample_weight"), table)
    groups, time = (
        groups_and_time.find(options.get(name), name, table.frame, extra)
        for name in ("groups", "time")
    )
    known = FitKnowledge()
    if model:
        model.hidden = (y,) if is_name(y) else model.hidden
        model.check_target(table, target)
        known = model.knowledge(table)
    numbers = partial(_numbers, table, extra)
    loss, power = read_loss(options.get("loss"), numbers)
    return GivenInputs(
        target,
        extra,
        weights,
        known.clusters if groups is None else groups,
        time,
        known,
        loss,
        power,
        None if options.get("quantile") is None else read_level(options["quantile"], "quantile"),
        read_interval(options.get("interval"), numbers),
        read_metrics(options.get("metrics")),
    )
