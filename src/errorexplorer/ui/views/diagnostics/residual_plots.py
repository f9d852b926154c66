"""The plots of residuals: the main scatter, and those of the Diagnostics tab."""

from collections.abc import Callable

import numpy as np

from errorexplorer._utils.results import remember
from errorexplorer.charts import diagnostics
from errorexplorer.charts.axis import FixedAxis
from errorexplorer.charts.figure import Trace
from errorexplorer.charts.layers import Drawing, Layers
from errorexplorer.charts.scatter import diagonal, mean_traces, zero_line
from errorexplorer.data.columns import Column
from errorexplorer.engine.diagnostics.checks.verdicts import default_order
from errorexplorer.engine.diagnostics.influence.fit import deletion_fit
from errorexplorer.engine.diagnostics.influence.measures import classical
from errorexplorer.engine.diagnostics.influence.table import measures
from errorexplorer.engine.diagnostics.residuals import normal_quantiles, scaled_residual
from errorexplorer.engine.explain.ranking import plottable
from errorexplorer.selection.subset import all_rows
from errorexplorer.tasks.derived import numbers_column
from errorexplorer.ui.components.plot_kind import SCATTER, PlotKind
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen

_FREQUENCY = FixedAxis("rows", (0, 1.05), has_ticks=False)


def _with_mean(layers: Layers, guides: list[Trace]) -> Drawing:
    caption = "Line: binned mean" + " with its 95% interval" * (not layers.context.on_outcome)
    return Drawing(guides + mean_traces(layers.context, layers.cloud), caption)


def _around_zero(layers: Layers) -> Drawing:
    return _with_mean(layers, [zero_line(layers.cloud)])


def _any_axes(layers: Layers) -> Drawing:
    cloud, derived = layers.cloud, layers.everything.record.derived
    if cloud.y.column is derived["actual"]:
        return _with_mean(layers, [diagonal(cloud)] * (cloud.x.column is derived["predicted"]))
    if cloud.x.column is derived["actual"]:
        return Drawing(
            _around_zero(layers).traces,
            "Against the actual value, even a correct model's residuals slope upwards",
        )
    return _around_zero(layers)


def _scatter(screen: Screen) -> PlotKind:
    derived, features = screen.record.derived, plottable(screen.record)
    return PlotKind(
        "",
        derived["predicted"],
        derived["residual"],
        _any_axes,
        {
            "y": [
                derived[key] for key in ("residual", "absolute_error", "percent_error", "actual")
            ],
            "x": [derived["predicted"], derived["actual"], derived["row"], *features],
            "colour": [*features, derived["loss"], derived["actual"], derived["row"]],
        },
    )


def _actual_predicted(screen: Screen) -> PlotKind:
    derived = screen.record.derived
    return PlotKind("Actual against predicted", derived["predicted"], derived["actual"], _any_axes)


def _against_columns(screen: Screen) -> PlotKind:
    record = screen.record
    choices = [record.level, *plottable(record.origin)]
    check = settings.checks(screen)[
        "constant_variance" if screen.topic == "constant_variance" else "linearity"
    ]
    along = check.outcome.along
    x = along if along and check.is_alarm and along in choices else record.level
    return PlotKind("Residual", x, scaled_residual(record.origin), _around_zero, {"x": choices})


@remember()
def _root_size(residual: Column) -> Column:
    return numbers_column(f"√|{residual.title}|", lambda: np.sqrt(np.abs(residual.numbers.data)))


def _scale_location(screen: Screen) -> PlotKind:
    size = _root_size(scaled_residual(screen.record.origin))
    return PlotKind(
        "Scale-location", screen.record.level, size, lambda layers: _with_mean(layers, [])
    )


def _histogram(screen: Screen) -> PlotKind:
    return PlotKind(
        "Histogram", scaled_residual(screen.record.origin), _FREQUENCY, diagnostics.histogram
    )


@remember()
def _quantiles(residual: Column) -> Column:
    return numbers_column("normal quantile", lambda: normal_quantiles(residual.numbers.data))


def _quantile_plot(screen: Screen) -> PlotKind:
    residual = scaled_residual(screen.record.origin)
    return PlotKind("Q-Q plot", _quantiles(residual), residual, diagnostics.quantile_band)


def _in_order(screen: Screen) -> PlotKind:
    record = screen.record
    choices = list(
        dict.fromkeys(
            [
                default_order(all_rows(record)),
                record.derived["row"],
                *(each for each in plottable(record.origin) if not record.is_outcome(each)),
            ]
        )
    )
    return PlotKind(
        "Residual", choices[0], scaled_residual(record.origin), _around_zero, {"x": choices}
    )


def _over_time(screen: Screen) -> PlotKind:
    record = screen.record
    order = default_order(all_rows(record))
    return PlotKind("Actual and predicted", order, record.derived["actual"], diagnostics.over_time)


def _leverage(screen: Screen) -> PlotKind:
    record = screen.record.origin
    found = measures(record)
    if not (fit := deletion_fit(record)):
        x = found.get("extrapolation", found["unusualness"]).column
        y = found["prediction_z"].column if "prediction_z" in found else scaled_residual(record)
        return PlotKind(f"Residual against {x.title}", x, y, _around_zero)

    def contours(layers: Layers) -> Drawing:
        curves = diagnostics.cook_contours(
            layers.cloud, classical(fit).rows, classical(fit).parameters
        )
        return Drawing([zero_line(layers.cloud), *curves], "Curves: equal Cook's distance")

    return PlotKind(
        "Residual against leverage",
        found["leverage"].column,
        found["standardized"].column,
        contours,
    )


def _tolerance(screen: Screen) -> PlotKind:
    def overlay(layers: Layers) -> Drawing:
        limits = diagnostics.limits(layers.cloud, *settings.tolerance(screen))
        return Drawing(
            [*limits, zero_line(layers.cloud)],
            "Shaded: within the limit. Percentages swell where the actual is small",
        )

    derived = screen.record.derived
    return PlotKind(
        "Percentage error against actual", derived["actual"], derived["percent_error"], overlay
    )


FOR_ANY_MODEL: dict[str, Callable[[Screen], PlotKind]] = {
    "residuals": _against_columns,
    "qq": _quantile_plot,
    "leverage": _leverage,
}
KINDS = FOR_ANY_MODEL | {
    SCATTER: _scatter,
    "actual_predicted": _actual_predicted,
    "scale_location": _scale_location,
    "histogram": _histogram,
    "order": _in_order,
    "over_time": _over_time,
    "tolerance": _tolerance,
}
