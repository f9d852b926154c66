"""The Diagnostics tab of a regression: each check beside its plots, influence, and tolerance."""

from dataclasses import replace
from functools import partial

from errorexplorer._utils import text
from errorexplorer.engine.diagnostics.influence.fit import deletion_fit, in_sample
from errorexplorer.engine.diagnostics.influence.table import caveat
from errorexplorer.engine.diagnostics.refit import refit_without
from errorexplorer.engine.metrics.tolerance import is_within, share_of
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.cards import Card, Page, Topic, verdict
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen

_CHECKS = {
    "linearity": ("Linearity", ("actual_predicted", "residuals")),
    "constant_variance": ("Variance", ("scale_location", "residuals")),
    "normality": ("Normality", ("histogram", "qq")),
    "independence": ("Independence", ("order", "over_time")),
}


def check_topic(screen: Screen, name: str, views: tuple[str, ...] | None = None) -> Topic:
    check, (title, usual) = settings.checks(screen)[name], _CHECKS[name]
    outcome, words = check.outcome, check.outcome.evidence
    if check.verdict != "not applicable":
        words += (
            f" {outcome.test}: {text.number(outcome.statistic)}, p "
            f"{text.p_value(outcome.p_value, '= ')}."
        )
    advice = "" if check.advice == outcome.evidence else check.advice
    found = verdict(
        words,
        advice + " Judged on all rows." * bool(screen.selection.clauses and advice),
        check.verdict,
        is_alarm=check.is_alarm,
    )
    return Topic(
        title,
        lambda _: Page([Card("plot", view) for view in views or usual], found),
        check.is_alarm,
    )


def topics(screen: Screen) -> dict[str, Topic]:
    return {name: check_topic(screen, name) for name in _CHECKS} | {
        "influence": Topic("Influence", influence),
        "tolerance": Topic("Tolerance", _tolerance),
    }


def influence(screen: Screen) -> Page:
    record, cards = screen.record, [Card("plot", "leverage")]
    words = caveat(record) or "Rows far to the right, and far from 0, move the fit the most."
    advice = "The Rows table has each row's share of the error and its unusualness."
    if deletion_fit(record):
        cards.append(Card("listing", "flags", "Rules of thumb"))
        advice = (
            "A correct model has flagged rows too. A refit shows whether they matter; it is no "
            "reason to drop them."
        )
    refit = button(
        "refit", "Refit without the selection", _refit, is_enabled=bool(screen.selection.clauses)
    )
    may_refit = record.source.model is not None and in_sample(record.origin) is not False
    return Page(cards, verdict(words, advice), [refit] * may_refit)


def _refit(screen: Screen) -> Screen:
    return replace(
        screen, refit=(screen.selection.text, refit_without(screen.selection.rows)), panel="refit"
    )


def _tolerance(screen: Screen) -> Page:
    record, (relative, absolute) = screen.record, settings.tolerance(screen)
    if relative is not None:
        limit = "±" + text.exact(round(100 * relative, 9)) + "%"
        slider = Control(
            "slider", "tolerance_percent", "Limit", 100 * relative, (0, 100, 0.5), limit
        )
    else:
        limit, usual = "±" + text.exact(float(f"{absolute:.9g}")), settings.usual_error(screen)
        slider = Control(
            "slider",
            "tolerance_absolute",
            "Limit",
            absolute or 0,
            (0, 5 * usual, usual / 50),
            limit,
        )
    within = is_within(record, relative, absolute)
    rows = screen.selection.without_views("bands", "tolerance").rows
    share = partial(text.percent, digits=3)
    words = (
        f"{share(share_of(rows, within))} of {'the' if rows.mask is None else 'the selected'} "
        f"rows are within {limit}."
    )
    advice = f"Of all rows: {share(share_of(all_rows(record), within))}." * (rows.mask is not None)
    unit = Control(
        "switch", "tolerance_unit", "Unit", int(relative is None), options=("percent", "units")
    )
    return Page(
        [Card("plot", "tolerance"), Card("listing", "bands", "Bands")],
        verdict(words, advice),
        [slider, unit],
    )
