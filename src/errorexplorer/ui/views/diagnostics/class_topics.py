"""The Diagnostics tab of a classifier."""

import math

from errorexplorer._utils import text
from errorexplorer.engine.diagnostics.influence.fit import fit_of
from errorexplorer.engine.metrics.curves import (
    calibration_of,
    cheapest_threshold,
    labels_of,
    no_probabilities,
)
from errorexplorer.engine.metrics.metric import metric
from errorexplorer.ui.components.cards import Card, Page, Topic, verdict
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.diagnostics.class_plots import chosen_event
from errorexplorer.ui.views.diagnostics.class_tables import matrix_card, threshold_controls
from errorexplorer.ui.views.diagnostics.residual_topics import check_topic, influence

_COSTS = (0, 1e12, 0)


def topics(screen: Screen) -> dict[str, Topic]:
    errors = screen.record.errors
    found: dict[str, Topic] = {}
    if errors.has_probabilities:
        found["calibration"] = Topic("Calibration", _calibration)
    if errors.has_ranking:
        found["ranking"] = Topic("ROC and precision", _ranking)
    if labels_of(errors).takes_threshold:
        found["threshold"] = Topic("Threshold", _threshold)
    found["classes"] = Topic("Classes", _classes)
    if fit_of(screen.record):
        found["linearity"] = check_topic(screen, "linearity", ("residuals", "qq"))
    if errors.has_bias:
        found["influence"] = Topic("Influence", influence)
    return found


def _chooser(screen: Screen) -> list[Control]:
    labels, chosen = labels_of(screen.record.errors), settings.chosen_class(screen)
    options = ["the predicted class", *(text.shorten(str(each), 60) for each in labels.classes)]
    menu = Control(
        "menu", "class", "Against the rest", 0 if chosen is None else chosen + 1, options=options
    )
    return [menu] * (labels.positive is None)


def _calibration(screen: Screen) -> Page:
    rows = screen.selection.without_views("calibration").rows
    if rows.on_outcome:
        found = verdict(
            "These rows were chosen by their outcome, so their calibration has no meaning."
        )
    else:
        error = calibration_of(rows, chosen_event(screen)[0]).error
        found = verdict(
            f"Brier score {text.number(metric(rows, 'brier'))}; calibration error "
            f"{text.number(100 * error, 2)} points.",
            "The calibration error is the mean gap between predicted and observed. Chance alone "
            "leaves some.",
        )
    return Page(
        [Card("plot", "calibration"), Card("plot", "probabilities")], found, _chooser(screen)
    )


def _ranking(screen: Screen) -> Page:
    names, output = chosen_event(screen)[1], labels_of(screen.record.errors).ranked_by
    found = verdict(
        f"How well the {output} ranks {names[1]} above {names[0]}.",
        "No threshold changes these curves."
        + " All rows are drawn in grey." * bool(screen.selection.clauses),
    )
    return Page([Card("plot", "roc"), Card("plot", "precision_recall")], found, _chooser(screen))


def _threshold(screen: Screen) -> Page:
    costs = settings.costs(screen)
    cheapest = cheapest_threshold(screen.selection.rows, *costs)
    is_known = not math.isnan(cheapest)
    words = (
        f"The cheapest threshold on these rows is {text.exact(cheapest)}."
        if is_known
        else "No rows are selected."
    )
    ideal = f"With exact probabilities it would be {text.number(costs[0] / sum(costs), 2)}."
    controls = [
        Control("number", "cost_positive", "Cost of a false positive", costs[0], _COSTS),
        Control("number", "cost_negative", "false negative", costs[1], _COSTS),
        button(
            "cheapest",
            "Use it",
            lambda screen: screen.with_threshold(cheapest),
            is_enabled=is_known,
        ),
    ]
    matrix = Card(
        "grid",
        "confusion",
        "Confusion matrix",
        threshold_controls(screen, cheapest if is_known else None),
    )
    return Page(
        [Card("plot", "cost"), matrix],
        verdict(words, ideal if screen.record.errors.has_probabilities else ""),
        controls,
    )


def _classes(screen: Screen) -> Page:
    record = screen.record
    lacking = "Calibration needs" if record.errors.has_ranking else "Calibration and ROC need"
    reason = (
        ""
        if record.errors.has_probabilities
        else f"{lacking} probabilities. {no_probabilities(record)}"
    )
    found = verdict("Precision and recall for each class.", reason)
    return Page([Card("listing", "classes", "Classes"), matrix_card(screen)], found)
