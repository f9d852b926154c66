"""The plots of a classifier that gives probabilities or scores."""

from functools import partial

from errorexplorer._utils.results import remember
from errorexplorer.charts import classes
from errorexplorer.charts.axis import FixedAxis
from errorexplorer.charts.layers import Drawing, Layers
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.explain.ranking import plottable
from errorexplorer.engine.metrics.costs import cheapest_threshold
from errorexplorer.engine.metrics.curves import Event, class_event, event_of
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import all_rows
from errorexplorer.tasks.classification import classification_of, labels_of
from errorexplorer.ui.components.plot_kind import SCATTER, PlotKind
from errorexplorer.ui.components.view import PlotView, view
from errorexplorer.ui.protocol.requests import Channel
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen


def _share_axis(title: str) -> FixedAxis:
    return FixedAxis(title, (-0.02, 1.02), is_share=True)


_OBSERVED, _RECALL, _PRECISION = map(_share_axis, ("observed", "recall", "precision"))
_ALARMS = _share_axis("false positive rate")
_COST = _share_axis("cost")
_CALLED = _share_axis("share of rows, most likely first")
_MOST_LIFT = 50
_THRESHOLD = FixedAxis("threshold", (-0.02, 1.02))
_BOTH_WAYS = FixedAxis("rows", (-1.15, 1.15), has_ticks=False)


def chosen_event(screen: Screen) -> tuple[Event, tuple[str, str]]:
    """The event, and names for the rows without it and with it."""
    task = classification_of(screen.record.task)
    if (code := settings.chosen_class(screen)) is None:
        return event_of(screen.record), task.event_names
    return class_event(screen.record, code), ("the rest", task.labels.name(code))


def _subject(screen: Screen) -> str:
    if settings.chosen_class(screen) is None:
        return classification_of(screen.record.task).event_subject
    return f"Class {chosen_event(screen)[1][1]} against the rest"


_ranked_plot = partial(
    view, PlotView, family="classes", when=lambda screen: screen.record.task.has_ranking
)


@_ranked_plot(SCATTER, is_shareable=True)
def scatter(screen: Screen) -> PlotKind:
    record = screen.record
    derived = record.derived
    features = plottable(record)
    threshold = labels_of(record.errors).threshold
    x = derived.get("probability_actual", record.level)

    def overlay(layers: Layers) -> Drawing:
        is_shown = threshold is not None and layers.cloud.x.column is record.level
        return Drawing(classes.upright(threshold or 0, layers, "threshold") if is_shown else [], "")

    choices: dict[Channel, list[Column]] = {
        "y": [derived["actual"], derived["predicted"], record.level],
        "x": list(dict.fromkeys([x, record.level, derived["row"], *features])),
        "colour": [derived["result"], derived["predicted"], derived["actual"], *features],
    }
    return PlotKind("", x, derived["actual"], overlay, choices, derived["result"])


@_ranked_plot("calibration", when=lambda screen: screen.record.task.has_probabilities)
def calibration(screen: Screen) -> PlotKind:
    event = chosen_event(screen)[0]
    overlay = partial(classes.calibration, event=event)
    return PlotKind("Calibration", event.column, _OBSERVED, overlay, subject=_subject(screen))


@_ranked_plot("probabilities", when=lambda screen: screen.record.task.has_probabilities)
def probabilities(screen: Screen) -> PlotKind:
    event, names = chosen_event(screen)
    overlay = partial(classes.histograms, event=event, names=names)
    return PlotKind(
        "Probability by class", event.column, _BOTH_WAYS, overlay, subject=_subject(screen)
    )


@_ranked_plot("roc")
def roc(screen: Screen) -> PlotKind:
    overlay = partial(classes.roc, event=chosen_event(screen)[0])
    return PlotKind("ROC curve", _ALARMS, _RECALL, overlay, subject=_subject(screen))


@_ranked_plot("precision_recall")
def precision_recall(screen: Screen) -> PlotKind:
    overlay = partial(classes.precision_recall, event=chosen_event(screen)[0])
    return PlotKind(
        "Precision against recall", _RECALL, _PRECISION, overlay, subject=_subject(screen)
    )


@_ranked_plot("gains")
def gains(screen: Screen) -> PlotKind:
    overlay = partial(classes.gains, event=chosen_event(screen)[0])
    return PlotKind("Gains", _CALLED, _RECALL, overlay, subject=_subject(screen))


@remember()
def _lift_axis(event: Event, base_rate: float) -> FixedAxis:
    top = min(1.05 / (base_rate or 1), _MOST_LIFT)
    return FixedAxis("lift", (0, top))


@_ranked_plot("lift")
def lift(screen: Screen) -> PlotKind:
    event = chosen_event(screen)[0]
    axis = _lift_axis(event, mean_of(all_rows(screen.record), event.happened))
    return PlotKind(
        "Lift", _CALLED, axis, partial(classes.lift, event=event), subject=_subject(screen)
    )


@depends_on("predictions")
def _score_axis(record: Record) -> FixedAxis:
    low, high = record.level.numbers.extent
    margin = (high - low) / 50 or 1
    return FixedAxis("threshold", (low - margin, high + margin))


@_ranked_plot("cost", when=lambda screen: screen.record.task.takes_threshold)
def cost(screen: Screen) -> PlotKind:
    costs = settings.costs(screen)
    threshold = labels_of(screen.record.errors).threshold

    def overlay(layers: Layers) -> Drawing:
        return classes.cost(
            layers,
            event_of(screen.record),
            costs,
            cheapest_threshold(layers.selected, costs),
            threshold,
        )

    prices = "Each row has its own costs"
    if not costs.are_by_row:
        prices = (
            f"A false positive costs {costs.false_positive:g}, and a false negative "
            f"{costs.false_negative:g}"
        )
    axis = _THRESHOLD if screen.record.task.has_probabilities else _score_axis(screen.record)
    return PlotKind(
        "Cost by threshold", axis, _COST, overlay, subject=f"{_subject(screen)}. {prices}"
    )
