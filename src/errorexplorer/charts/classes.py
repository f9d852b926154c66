"""A classifier's curves, under the selection and with all rows behind."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer._utils.results import remember
from errorexplorer.charts import palette
from errorexplorer.charts.diagnostics import equal_bins, steps
from errorexplorer.charts.figure import Trace, dots, label, line, named
from errorexplorer.charts.layers import Drawing, Layers, Mark
from errorexplorer.charts.scatter import diagonal
from errorexplorer.engine.aggregate.sums import WEIGHT, sums_by
from errorexplorer.engine.metrics.auc import roc_area
from errorexplorer.engine.metrics.calibration import calibration_of
from errorexplorer.engine.metrics.costs import cost_curve
from errorexplorer.engine.metrics.curves import Curve, Event, curve_of
from errorexplorer.selection.subset import Subset
from errorexplorer.tasks.losses import Costs

_CURVE_POINTS = 80


def upright(x: float, layers: Layers, name: str, colour: str = palette.GUIDE) -> list[Trace]:
    foot, top = layers.cloud.viewport.y
    side = "right" if x < sum(layers.cloud.viewport.x) / 2 else "left"
    height = top if colour == palette.GUIDE else top - 0.08 * (top - foot)
    return [
        line(np.array([x, x]), np.array([foot, top]), colour, dash="dash"),
        label(x, height, name, f"bottom {side}"),
    ]


def calibration(layers: Layers, event: Event) -> Drawing:
    describe = partial(text.estimate, is_share=not layers.everything.task.is_amount)
    rows = layers.context
    overall = calibration_of(layers.everything, event)
    traces = [
        diagonal(layers.cloud),
        named("all rows", _joined(overall.predicted, overall.observed, palette.BEHIND)),
    ]
    if rows.on_outcome:
        return Drawing(
            traces, "All rows. Those selected were chosen by their outcome, so have none"
        )
    found = calibration_of(rows, event)
    gaps = np.full(len(found.rows), np.nan)
    across, up = (
        np.column_stack(ends).ravel()
        for ends in ((found.predicted, found.predicted, gaps), (found.low, found.high, gaps))
    )
    traces += [
        named("95% interval", line(across, up, palette.ACCENT)),
        named("selected", _joined(found.predicted, found.observed, palette.ACCENT)),
        dots(found.predicted, found.observed),
    ]
    marks = [
        Mark(
            found.predicted[at],
            found.observed[at],
            found.binning.bins[at].label,
            [
                ("Rows", f"{found.rows[at]:,}"),
                ("Predicted", describe(found.predicted[at])),
                ("Observed", describe(found.observed[at])),
                (
                    "95% interval",
                    f"{describe(found.low[at])} to {describe(found.high[at])}",
                ),
            ],
            partial(found.selection, rows.record, at),
        )
        for at in np.flatnonzero(found.weight).tolist()
    ]
    return Drawing(traces, "Bins of equal count with 95% intervals", marks)


def _joined(x: Floats, y: Floats, colour: str) -> Trace:
    known = ~np.isnan(y)
    return line(x[known], y[known], colour, width=2)


def histograms(layers: Layers, event: Event, names: tuple[str, str]) -> Drawing:
    """The event's rows above the line and the others below, each as shares of its own total."""
    edges, codes = equal_bins(layers.cloud, len(layers.everything), most=40)
    sided = codes + np.uint8(len(edges)) * event.happened
    totals, chosen = (
        sums_by(rows, sided, 2 * len(edges), WEIGHT).reshape(2, -1)[:, :-1]
        for rows in (layers.everything, layers.selected)
    )
    scale = np.array([[-1], [1]]) / np.maximum(totals.max(axis=1, keepdims=True), 1e-9)
    traces = [
        named("all rows", steps(edges, heights, palette.BEHIND)) for heights in totals * scale
    ]
    fills = palette.SECOND_FILL, palette.ACCENT_FILL
    traces += [
        named(name, steps(edges, heights, fill))
        for name, heights, fill in zip(names, chosen * scale, fills, strict=True)
    ]
    middle = sum(layers.cloud.viewport.x) / 2
    traces += [
        label(middle, 1.15, names[1], "bottom center"),
        label(middle, -1.15, names[0], "top center"),
    ]
    marks = [
        Mark(
            (edges[at] + edges[at + 1]) / 2,
            None,
            f"{text.number(edges[at])} to {text.number(edges[at + 1])}",
            [(names[side], f"{chosen[side, at]:,.0f}") for side in (1, 0)],
        )
        for at in range(len(edges) - 1)
    ]
    return Drawing(traces, "Each half has its own scale", marks)


@remember(last=2)
def thinned(rows: Subset, event: Event) -> tuple[Curve, Curve]:
    """The whole curve, and points spaced evenly along each of its axes."""
    curve = curve_of(rows, event)
    picks: list[Positions] = [np.arange(min(len(curve.thresholds), 10))]
    for counts in (
        (
            curve.true_positives,
            curve.true_positives + curve.false_positives
            if rows.task.has_rates
            else curve.false_positives,
        )
        if len(curve.thresholds)
        else ()
    ):
        reached = counts.searchsorted(
            np.linspace(0, counts[-1], _CURVE_POINTS).astype(counts.dtype)
        )
        picks += [reached, np.maximum(reached - 1, 0), np.array([len(counts) - 1])]
    at = np.unique(np.concatenate(picks))
    return curve, Curve(curve.thresholds[at], curve.true_positives[at], curve.false_positives[at])


def _curves(
    layers: Layers, event: Event, axes: Callable[[Subset, Curve], tuple[Floats, Floats]]
) -> tuple[list[Trace], list[Mark]]:
    behind, shown = (thinned(rows, event)[1] for rows in (layers.everything, layers.selected))
    x, y = axes(layers.selected, shown)
    figures = zip(
        x[-len(shown.thresholds) :],
        y[-len(shown.thresholds) :],
        shown.thresholds,
        shown.recall,
        shown.precision,
        shown.false_positive_rate,
        strict=False,
    )
    marks = [
        Mark(
            across,
            up,
            f"Threshold {text.number(threshold)}",
            [
                ("Recall", text.percent(recall, 3)),
                ("Precision", text.percent(precision, 3)),
                ("False positive rate", text.percent(alarms, 3)),
            ],
        )
        for across, up, threshold, recall, precision, alarms in figures
        if not math.isnan(across + up)
    ]
    return [
        named("all rows", line(*axes(layers.everything, behind), palette.BEHIND, width=3)),
        named("selected", line(x, y, palette.ACCENT, width=2)),
    ], marks


def _area(layers: Layers, name: str, area: Callable[[Subset], float]) -> str:
    own = area(layers.selected)
    overall = area(layers.everything)
    words = (
        f"{name} {'is undefined: it needs both classes' if math.isnan(own) else text.fixed(own, 3)}"
    )
    return words + (
        f" (all rows {text.fixed(overall, 3)})" if layers.selected.mask is not None else ""
    )


def roc(layers: Layers, event: Event) -> Drawing:
    traces, marks = _curves(
        layers,
        event,
        lambda _, curve: (np.r_[0, curve.false_positive_rate], np.r_[0, curve.recall]),
    )
    return Drawing(
        [diagonal(layers.cloud), *traces],
        _area(layers, "AUC", lambda rows: roc_area(rows, event)),
        marks,
    )


def precision_recall(layers: Layers, event: Event) -> Drawing:
    traces, marks = _curves(layers, event, lambda _, curve: (curve.recall, curve.precision))
    rate = layers.selected.mean(layers.selected.take(event.happened))
    guide = line(np.array([0.0, 1]), np.full(2, rate))
    return Drawing(
        [guide, *traces],
        _area(layers, "Average precision", lambda rows: thinned(rows, event)[0].average_precision),
        marks,
    )


def gains(layers: Layers, event: Event) -> Drawing:
    traces, marks = _curves(
        layers, event, lambda _, curve: (np.r_[0, curve.share_called], np.r_[0, curve.recall])
    )
    curve = thinned(layers.selected, event)[0]
    if not curve.true_positives[-1:].any():
        return Drawing([diagonal(layers.cloud), *traces], "These rows have no positives")
    found = np.interp(0.1, np.r_[0, curve.share_called], np.r_[0, curve.recall])
    return Drawing(
        [diagonal(layers.cloud), *traces],
        f"The top 10% of the rows hold {text.percent(found)} of the positives",
        marks,
    )


def lift(layers: Layers, event: Event) -> Drawing:
    traces, marks = _curves(layers, event, lambda _, curve: (curve.share_called, curve.lift))
    return Drawing(
        [line(np.array([0.0, 1]), np.ones(2)), *traces], "Precision over the base rate", marks
    )


def cost(
    layers: Layers, event: Event, costs: Costs, cheapest: float, threshold: float | None
) -> Drawing:
    """As a share of the dearer of two blanket answers: all positive, or all negative."""

    def axes(rows: Subset, thin: Curve) -> tuple[Floats, Floats]:
        whole = cost_curve(rows, costs)
        at = len(whole.thresholds) - 1 - whole.thresholds[::-1].searchsorted(thin.thresholds)
        missed, alarms = whole.true_positives[-1:].sum(), whole.false_positives[-1:].sum()
        spent = whole.false_positives[at] + missed - whole.true_positives[at]
        return thin.thresholds, spent / (max(missed, alarms) or np.nan)

    traces, marks = _curves(layers, event, axes)
    if not math.isnan(cheapest):
        traces += upright(cheapest, layers, "cheapest", palette.ERROR)
    if threshold is not None:
        traces += upright(threshold, layers, "threshold")
    return Drawing(
        traces, "100% is the dearer of calling all rows positive and calling none", marks
    )
