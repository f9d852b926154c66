"""The plots of residuals: the main scatter, and those of the Diagnostics tab."""

import numpy as np

from errorexplorer._utils import text
from errorexplorer.charts import diagnostics
from errorexplorer.charts.axis import FixedAxis
from errorexplorer.charts.figure import Trace
from errorexplorer.charts.layers import Drawing, Layers
from errorexplorer.charts.scatter import diagonal, mean_traces, zero_line
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.engine.aggregate.trend import QUANTILE_ROWS
from errorexplorer.engine.diagnostics.checks.verdicts import default_order
from errorexplorer.engine.diagnostics.influence.fit import fit_of
from errorexplorer.engine.diagnostics.influence.measures import classical
from errorexplorer.engine.diagnostics.influence.table import measures
from errorexplorer.engine.diagnostics.residuals import normal_quantiles, scaled_residual
from errorexplorer.engine.diagnostics.training_rows import deletion_fit
from errorexplorer.engine.explain.ranking import plottable
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.plot_kind import SCATTER, PlotKind
from errorexplorer.ui.components.view import PlotView, view
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen

_FREQUENCY = FixedAxis("rows", (0, 1.05), has_ticks=False)


def has_checks(screen: Screen) -> bool:
    return not screen.record.task.why_checks_need_a_fit or fit_of(screen.record) is not None


def _is_normal(screen: Screen) -> bool:
    """Whether a right model's residuals would be."""
    return has_checks(screen) and screen.record.task.scatter_quantile is None


def _with_mean(layers: Layers, guides: list[Trace]) -> Drawing:
    record = layers.everything.record
    share = record.task.scatter_quantile
    if share is not None:
        caption = f"Line: the {text.level(share)} quantile in bins, of up to {QUANTILE_ROWS:,} rows"
        return Drawing(guides + mean_traces(layers.context, layers.cloud, share), caption)
    caption = "Line: binned mean" + ("" if layers.context.on_outcome else " with its 95% interval")
    return Drawing(guides + mean_traces(layers.context, layers.cloud), caption)


def _around_zero(layers: Layers) -> Drawing:
    return _with_mean(layers, [zero_line(layers.cloud)])


def _any_axes(layers: Layers) -> Drawing:
    cloud = layers.cloud
    derived = layers.everything.record.derived
    if cloud.y.column is derived["actual"]:
        return _with_mean(
            layers, ([diagonal(cloud)] if cloud.x.column is derived["predicted"] else [])
        )
    if cloud.x.column is derived["actual"]:
        return Drawing(
            _around_zero(layers).traces,
            "Against the actual value, even a correct model's residuals slope upwards",
        )
    return _around_zero(layers)


@view(PlotView, SCATTER, family="amounts", is_shareable=True)
def scatter(screen: Screen) -> PlotKind:
    derived = screen.record.derived
    features = plottable(screen.record)
    upright = screen.record.task.scatter_key
    return PlotKind(
        "",
        derived["predicted"],
        derived[upright],
        _any_axes,
        {
            "y": [
                derived[key]
                for key in dict.fromkeys(
                    [upright, "residual", "absolute_error", "percent_error", "actual"]
                )
            ],
            "x": [derived["predicted"], derived["actual"], derived["row"], *features],
            "colour": [*features, derived["loss"], derived["actual"], derived["row"]],
        },
    )


@view(PlotView, "actual_predicted", family="amounts")
def actual_predicted(screen: Screen) -> PlotKind:
    derived = screen.record.derived
    return PlotKind("Actual against predicted", derived["predicted"], derived["actual"], _any_axes)


@view(PlotView, "residuals", when=has_checks)
def residuals(screen: Screen) -> PlotKind:
    record = screen.record
    choices = [record.level, *plottable(record)]
    check = settings.checks(screen)[
        "constant_variance" if screen.topic == "constant_variance" else "linearity"
    ]
    along = check.outcome.along
    x = along if along and check.is_alarm and along in choices else record.level
    return PlotKind("Residual", x, scaled_residual(record), _around_zero, {"x": choices})


@depends_on("predictions")
def _root_size(record: Record) -> Column:
    residual = scaled_residual(record)
    return numbers_column(f"√|{residual.title}|", lambda: np.sqrt(np.abs(residual.numbers.data)))


@view(PlotView, "scale_location", family="means")
def scale_location(screen: Screen) -> PlotKind:
    size = _root_size(screen.record)
    return PlotKind(
        "Scale-location", screen.record.level, size, lambda layers: _with_mean(layers, [])
    )


@view(PlotView, "histogram", family="amounts", when=_is_normal)
def histogram(screen: Screen) -> PlotKind:
    return PlotKind("Histogram", scaled_residual(screen.record), _FREQUENCY, diagnostics.histogram)


@depends_on("predictions")
def _quantiles(record: Record) -> Column:
    residual = scaled_residual(record)
    return numbers_column("normal quantile", lambda: normal_quantiles(residual.numbers.data))


@view(PlotView, "qq", when=_is_normal)
def qq(screen: Screen) -> PlotKind:
    residual = scaled_residual(screen.record)
    return PlotKind("Q-Q plot", _quantiles(screen.record), residual, diagnostics.quantile_band)


@view(PlotView, "order", family="amounts")
def order(screen: Screen) -> PlotKind:
    record = screen.record
    choices = list(
        dict.fromkeys(
            [
                default_order(all_rows(record)),
                record.derived["row"],
                *(column for column in plottable(record) if not record.is_outcome(column)),
            ]
        )
    )
    return PlotKind("Residual", choices[0], scaled_residual(record), _around_zero, {"x": choices})


@view(PlotView, "over_time", family="amounts")
def over_time(screen: Screen) -> PlotKind:
    record = screen.record
    return PlotKind(
        "Actual and predicted",
        default_order(all_rows(record)),
        record.derived["actual"],
        diagnostics.over_time,
    )


@view(PlotView, "leverage", when=lambda screen: screen.record.task.has_bias)
def leverage(screen: Screen) -> PlotKind:
    record = screen.record.unthresholded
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


@view(PlotView, "tolerance", family="amounts")
def tolerance(screen: Screen) -> PlotKind:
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
