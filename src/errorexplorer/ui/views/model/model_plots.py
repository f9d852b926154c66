"""The plots of the Model tab."""

from operator import attrgetter

import numpy as np

from errorexplorer._utils.results import remember
from errorexplorer.charts import palette
from errorexplorer.charts.axis import FixedAxis
from errorexplorer.charts.figure import band, dots, label, line, named
from errorexplorer.charts.layers import Drawing, Layers, Mark
from errorexplorer.charts.scatter import diagonal
from errorexplorer.data.columns import Column, numbers_column
from errorexplorer.data.values import Levels
from errorexplorer.engine.compare.other_model import OtherModel
from errorexplorer.engine.improve.learning_curve import LearningCurve, learning_curve
from errorexplorer.record.record import Record
from errorexplorer.tasks.losses import Loss
from errorexplorer.tasks.row_errors import Errors
from errorexplorer.ui.components.plot_kind import PlotKind
from errorexplorer.ui.components.view import PlotView, view
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.model.model_tables import curve_on, other_model_on


@remember()
def _versus_columns(record: Record, other_model: OtherModel) -> tuple[Column, Column]:
    def of(own: Errors, title: str) -> Column:
        if record.errors.loss_kind.is_rate:
            return Column(
                title,
                None,
                "outcome",
                lambda: Levels(own.loss.astype(np.int8), ["right", "wrong"]),
            )
        return numbers_column(f"{title}: {record.errors.loss_kind.name}", lambda: own.loss)

    return of(record.errors, "this"), of(other_model.beside(record).errors, "other")


@view(PlotView, "versus", when=attrgetter("other_model"))
def versus(screen: Screen) -> PlotKind:
    def overlay(layers: Layers) -> Drawing:
        if screen.record.errors.loss_kind.is_rate:
            return Drawing([], "Lower right: rows that the other mends")
        return Drawing([diagonal(layers.cloud)], "Below the line, the other model is better")

    return PlotKind("Row by row", *_versus_columns(screen.record, other_model_on(screen)), overlay)


@remember()
def _learning_axes(record: Record, curve: LearningCurve, kind: Loss) -> tuple[FixedAxis, FixedAxis]:
    top = max(curve.table[["train_high", "validation_high"]].max().max(), curve.flexible) or 1
    # A constant that is far worse would flatten the curves.
    top = max(top, curve.naive * (curve.naive < 1.6 * top))
    return (
        FixedAxis("training rows", (0, 1.04 * curve.table["rows"].max())),
        FixedAxis(kind.mean_name, (-0.1 * top, 1.12 * top), is_share=kind.is_share),
    )


# Its models are fitted and scored on all rows.
@view(
    PlotView,
    "learning",
    when=lambda screen: learning_curve(screen.record).result,
    follows_selection=False,
)
def learning(screen: Screen) -> PlotKind:
    curve = curve_on(screen)
    kind = screen.record.errors.scores.kind
    table = curve.table
    rows = curve.table["rows"].to_numpy(float)
    traces = []
    marks = []
    for name, colour, fill in (
        ("train", palette.ACCENT, palette.ACCENT_BAND),
        ("validation", palette.ERROR, palette.ERROR_BAND),
    ):
        mean, low, high = (table[name + end].to_numpy() for end in ("", "_low", "_high"))
        is_upper = name == "validation"
        traces += [
            band(rows, low, high, fill),
            named(name, line(rows, mean, colour, width=2)),
            dots(rows, mean, colour),
            label(rows[-1], high[-1], name)
            if is_upper
            else label(rows[-1], low[-1], name, "bottom left"),
        ]
        marks += [
            Mark(x, y, f"{x:,.0f} rows", [(name, kind.describe(y))])
            for x, y in zip(rows, mean, strict=True)
        ]
    across = np.array([0, rows[-1]])
    traces += [
        named("a flexible model", line(across, np.full(2, curve.flexible), dash="dot")),
        named("a constant", line(across, np.full(2, curve.naive), dash="dash")),
    ]
    caption = "Dotted: a flexible model. Dashed: a constant. Bands: the range of the folds"
    drawing = Drawing(traces, caption, marks)
    return PlotKind(
        "Learning curve", *_learning_axes(screen.record, curve, kind), lambda _: drawing
    )
