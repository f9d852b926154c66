"""The plots and topics of a model of counts, rates or costs."""

import math
from functools import partial

import numpy as np

from errorexplorer._utils import text
from errorexplorer.charts import classes, counts
from errorexplorer.charts.axis import FixedAxis
from errorexplorer.engine.aggregate.binned_errors import overall, shown_bias
from errorexplorer.engine.metrics.calibration import calibration_of
from errorexplorer.engine.metrics.curves import event_of
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.page import Page, Topic, page_verdict
from errorexplorer.ui.components.plot_kind import PlotKind
from errorexplorer.ui.components.view import PlotView, view
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.diagnostics import residual_plots
from errorexplorer.ui.views.diagnostics.residual_topics import check_topic

_SHARE = (-0.02, 1.02)
_BY_PREDICTION = FixedAxis("share of rows, lowest prediction first", _SHARE, is_share=True)
_OF_ACTUAL = FixedAxis("share of actual", _SHARE, is_share=True)


def _has_counts(screen: Screen) -> bool:
    return not screen.record.task.why_not_checked("zeros")


@depends_on("predictions")
def _rate_axes(record: Record) -> tuple[FixedAxis, FixedAxis, FixedAxis]:
    """The decile, the predicted rate and the observed one."""
    found = calibration_of(all_rows(record), event_of(record))
    top = 1.25 * float(np.nanmax([found.predicted, found.observed])) or 1
    span = -0.02 * top, top
    deciles = FixedAxis("decile of the prediction", (0.5, len(found.rows) + 0.5), is_whole=True)
    return deciles, FixedAxis("mean predicted", span), FixedAxis("mean actual", span)


@view(PlotView, "lift", family="counts")
def lift(screen: Screen) -> PlotKind:
    deciles, _, rates = _rate_axes(screen.record)
    return PlotKind(
        "Lift chart", deciles, rates, partial(counts.lift_chart, event=event_of(screen.record))
    )


@view(PlotView, "calibration", family="counts")
def calibration(screen: Screen) -> PlotKind:
    _, predicted, observed = _rate_axes(screen.record)
    return PlotKind(
        "Calibration",
        predicted,
        observed,
        partial(classes.calibration, event=event_of(screen.record)),
    )


@view(PlotView, "lorenz", family="counts")
def lorenz(screen: Screen) -> PlotKind:
    return PlotKind(
        "Lorenz curve",
        _BY_PREDICTION,
        _OF_ACTUAL,
        partial(counts.lorenz, event=event_of(screen.record)),
    )


@depends_on("predictions")
def _count_axes(record: Record) -> tuple[int, FixedAxis, FixedAxis]:
    assert record.task.poisson_counts
    most = int(np.clip(np.quantile(record.task.poisson_counts[0], 0.995), 3, counts.MOST_COUNTS))
    top = min(1.3 * float(np.max(counts.count_shares(all_rows(record), most))), 1.02) or 1
    return (
        most,
        FixedAxis("count", (-0.5, most + 0.5), is_whole=True),
        FixedAxis("share of rows", (0, top), is_share=True),
    )


@view(PlotView, "frequencies", family="counts", when=_has_counts)
def frequencies(screen: Screen) -> PlotKind:
    most, across, up = _count_axes(screen.record)
    return PlotKind("Each count's frequency", across, up, partial(counts.frequencies, most=most))


def _calibration(screen: Screen) -> Page:
    rows = screen.rows_for("calibration", "lift")
    bias = overall(rows, "bias")
    words = f"Actual over expected is {text.fixed(metric(rows, 'ratio'), 2)}"
    if not math.isnan(bias.low):
        low, high = (
            rows.task.describe_bias(max(shown_bias(rows, end), -1)) for end in (bias.low, bias.high)
        )
        words += f" ({low} to {high})"
    return Page(
        [lift, calibration],
        page_verdict(f"{words}.", "For a right model the two agree in every decile."),
    )


def _ranking(screen: Screen) -> Page:
    advice = "The further the curve sags, the better the model tells high rates from low ones."
    gini = text.fixed(metric(screen.selection.rows, "gini"), 3)
    return Page([lorenz, lift], page_verdict(f"The Gini is {gini}.", advice))


def _residuals(screen: Screen) -> Page:
    words = "Each residual is scaled by the spread that its prediction implies."
    advice = "For a right model they spread alike from low predictions to high."
    return Page([residual_plots.residuals, residual_plots.qq], page_verdict(words, advice))


COUNT_TOPICS = [
    Topic("calibration", "Calibration", _calibration, family="counts"),
    Topic("ranking", "Ranking", _ranking, family="counts"),
    Topic(
        "residuals",
        "Residuals",
        _residuals,
        family="counts",
        when=lambda screen: not _has_counts(screen),
    ),
    check_topic(
        "dispersion",
        "Dispersion",
        residual_plots.residuals,
        residual_plots.qq,
        family="counts",
        when=_has_counts,
    ),
    check_topic(
        "zeros", "Zeros", frequencies, residual_plots.histogram, family="counts", when=_has_counts
    ),
]
