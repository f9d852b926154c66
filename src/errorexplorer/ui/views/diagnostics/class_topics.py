"""The Diagnostics tab of a classifier."""

import math

from errorexplorer._utils import text
from errorexplorer.engine.metrics.calibration import calibration_of
from errorexplorer.engine.metrics.costs import cheapest_threshold, costs_of, total_cost
from errorexplorer.engine.metrics.curves import no_probabilities
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.tasks.classification import classification_of, labels_of
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.components.page import Page, Topic, page_verdict
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.diagnostics import class_plots, class_tables
from errorexplorer.ui.views.diagnostics.class_plots import chosen_event

_COSTS = (0, 1e12, 0)


def _chooser(screen: Screen) -> list[Control]:
    if not (classes := classification_of(screen.record.task).choosable_classes):
        return []
    chosen = settings.chosen_class(screen)
    options = ["the predicted class", *(text.shorten(name, 60) for name in classes)]
    return [
        Control(
            "menu",
            "class",
            "Against the rest",
            0 if chosen is None else chosen + 1,
            options=options,
        )
    ]


def _calibration(screen: Screen) -> Page:
    rows = screen.rows_for("calibration")
    if rows.on_outcome:
        found = page_verdict(
            "These rows were chosen by their outcome, so their calibration has no meaning."
        )
    else:
        error = calibration_of(rows, chosen_event(screen)[0]).error
        found = page_verdict(
            f"Brier score {text.number(metric(rows, 'brier'))}; calibration error "
            f"{text.number(100 * error, 2)} points.",
            "The calibration error is the mean gap between predicted and observed. Chance alone "
            "leaves some.",
        )
    return Page([class_plots.calibration, class_plots.probabilities], found, _chooser(screen))


def _ranking(screen: Screen) -> Page:
    names = chosen_event(screen)[1]
    output = labels_of(screen.record.errors).ranked_by
    found = page_verdict(
        f"How well the {output} ranks {names[1]} above {names[0]}.",
        "No threshold changes these curves."
        + (" All rows are drawn in grey." if screen.selection.clauses else ""),
    )
    return Page([class_plots.roc, class_plots.precision_recall], found, _chooser(screen))


def _gains(screen: Screen) -> Page:
    name = chosen_event(screen)[1][1]
    found = page_verdict(
        f"How much of the class {name} lies in the rows that the model ranks first.",
        "The diagonal, and a lift of 1, is picking at random.",
    )
    return Page([class_plots.gains, class_plots.lift], found, _chooser(screen))


def _threshold(screen: Screen) -> Page:
    rows = screen.selection.rows
    costs = settings.costs(screen)
    cheapest = cheapest_threshold(rows, costs)
    is_known = not math.isnan(cheapest)
    words = "No rows are selected."
    if is_known:
        now, least = (text.number(total_cost(rows, costs, at)) for at in (None, cheapest))
        words = (
            f"The cheapest threshold on these rows is {text.exact(cheapest)}: their mistakes "
            f"would cost {least}, and now cost {now}."
        )
    controls = [
        button(
            "cheapest",
            "Use it",
            lambda screen: screen.with_threshold(cheapest),
            is_enabled=is_known,
        )
    ]
    advice = ""
    if not costs.are_by_row:
        first, second = float(costs.false_positive), float(costs.false_negative)
        if screen.record.task.has_probabilities:
            advice = (
                f"With exact probabilities it would be {text.number(first / (first + second), 2)}."
            )
        if not costs_of(rows.errors):
            controls[:0] = [
                Control("number", "cost_positive", "Cost of a false positive", first, _COSTS),
                Control("number", "cost_negative", "false negative", second, _COSTS),
            ]
    return Page([class_plots.cost, class_tables.matrix], page_verdict(words, advice), controls)


def _classes(screen: Screen) -> Page:
    record = screen.record
    lacking = "Calibration needs" if record.task.has_ranking else "Calibration and ROC need"
    reason = (
        ""
        if record.task.has_probabilities
        else f"{lacking} probabilities. {no_probabilities(record)}"
    )
    found = page_verdict("Precision and recall for each class.", reason)
    return Page([class_tables.classes, class_tables.matrix, class_tables.confused_pairs], found)


CLASS_TOPICS = [
    Topic("calibration", "Calibration", _calibration, when=class_plots.calibration.applies),
    Topic("ranking", "ROC and precision", _ranking, when=class_plots.roc.applies),
    Topic("gains", "Gains and lift", _gains, when=class_plots.gains.applies),
    Topic("threshold", "Threshold", _threshold, when=class_plots.cost.applies),
    Topic("classes", "Classes", _classes, family="classes"),
]
