"""What the bars can show for a model, and how each measure is named and written."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binned_errors import Measure
from errorexplorer.engine.findings.summary import expected_meaning
from errorexplorer.engine.metrics.registry import metrics_of
from errorexplorer.tasks.row_errors import Errors


@dataclass(frozen=True)
class BarStyle:
    name: str
    meaning: str
    describe: Callable[[float], str]
    highlight: str
    """What a marked bar is."""
    is_share: bool = False
    origin: float = 0
    limits: tuple[float, float] = (-math.inf, math.inf)
    """Of a height, counted from the origin."""


def bar_styles(errors: Errors) -> dict[Measure, BarStyle]:
    """The first is shown first."""
    task = errors.task
    kind = errors.loss_kind
    meaning = (
        "The mean loss in each decile or level, most telling column first. The dark mark is "
        f"{expected_meaning(errors)}."
    )
    styles: dict[Measure, BarStyle] = {
        "loss": BarStyle(kind.mean_name, meaning, kind.describe, "above expected", kind.is_share)
    }
    if task.has_bias:
        origin = task.bias_origin
        bias = BarStyle(
            task.bias_name,
            task.bias_meaning,
            task.describe_bias,
            "biased",
            task.is_about_events,
            origin,
        )
        if task.leads_with_bias:
            styles = {
                "bias": replace(bias, limits=(-origin, 1 - origin if bias.is_share else math.inf)),
                **styles,
            }
        else:
            styles["bias"] = bias
    if interval := task.stated_interval:
        level = interval.level
        styles["coverage"] = BarStyle(
            "Coverage",
            f"The share of actual values inside the {interval.name}.",
            lambda gap: text.percent(round(level + gap, 12), 3),
            "too narrow",
            is_share=True,
            origin=level,
            limits=(-level, 1 - level),
        )
    if errors.baseline:
        skill = metrics_of(errors)["skill"]
        styles["skill"] = BarStyle(
            skill.label,
            skill.help,
            skill.describe,
            "loses to the baseline",
            is_share=True,
            limits=(-math.inf, 1),
        )
    return styles


def bar_style(errors: Errors, measure: Measure) -> BarStyle:
    return bar_styles(errors)[measure]
