"""The Diagnostics tab of a regression: each check beside its plots, influence, and tolerance."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.sums import mean_of
from errorexplorer.engine.diagnostics.influence.table import caveat
from errorexplorer.engine.diagnostics.refit import refit_without
from errorexplorer.engine.diagnostics.training_rows import deletion_fit, in_sample
from errorexplorer.engine.metrics.tolerance import is_within
from errorexplorer.selection.subset import all_rows
from errorexplorer.tasks.task import Family
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.components.page import Page, Topic, page_verdict
from errorexplorer.ui.components.view import PlotView
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.diagnostics import fit_tables, residual_plots


def _check_page(name: str, plots: list[PlotView], screen: Screen) -> Page:
    check = settings.checks(screen)[name]
    outcome = check.outcome
    words = outcome.evidence
    if check.verdict != "not applicable":
        p_value = text.p_value(outcome.p_value, "= ")
        words += f" {outcome.test}: {text.number(outcome.statistic)}, p {p_value}."
    advice = "" if check.advice == outcome.evidence else check.advice
    if advice and screen.selection.clauses:
        advice += " Judged on all rows."
    return Page(plots, page_verdict(words, advice, check.verdict, is_alarm=check.is_alarm))


def check_topic(
    name: str,
    title: str,
    *plots: PlotView,
    family: Family = "amounts",
    when: Callable[[Screen], bool] = residual_plots.has_checks,
) -> Topic:
    def is_alarm(screen: Screen) -> bool:
        return settings.checks(screen)[name].is_alarm

    return Topic(
        name,
        title,
        partial(_check_page, name, list(plots)),
        is_alarm,
        family,
        when,
    )


def _influence(screen: Screen) -> Page:
    record = screen.record
    words = caveat(record) or "Rows far to the right, and far from 0, move the fit the most."
    advice = "The Rows table has each row's share of the error and its unusualness."
    if deletion_fit(record):
        advice = (
            "A correct model has flagged rows too. A refit shows whether they matter; it is no "
            "reason to drop them."
        )
    refit = button(
        "refit", "Refit without the selection", _refit, is_enabled=bool(screen.selection.clauses)
    )
    may_refit = record.model is not None and in_sample(record) is not False
    return Page(
        [residual_plots.leverage, fit_tables.flagged],
        page_verdict(words, advice),
        ([refit] if may_refit else []),
    )


def _refit(screen: Screen) -> Screen:
    return replace(
        screen, refit=(screen.selection.text, refit_without(screen.selection.rows)), panel="refit"
    )


def _tolerance(screen: Screen) -> Page:
    record = screen.record
    (relative, absolute) = settings.tolerance(screen)
    if relative is not None:
        limit = "±" + text.exact(round(100 * relative, 9)) + "%"
        slider = Control(
            "slider", "tolerance_percent", "Limit", 100 * relative, (0, 100, 0.5), limit
        )
    else:
        limit = "±" + text.exact(float(f"{absolute:.9g}"))
        usual = settings.usual_error(screen)
        slider = Control(
            "slider",
            "tolerance_absolute",
            "Limit",
            absolute or 0,
            (0, 5 * usual, usual / 50),
            limit,
        )
    within = is_within(record, relative, absolute)
    rows = screen.rows_for("bands", "tolerance")
    share = partial(text.percent, digits=3)
    words = (
        f"{share(mean_of(rows, within))} of {'the' if rows.mask is None else 'the selected'} "
        f"rows are within {limit}."
    )
    advice = (
        f"Of all rows: {share(mean_of(all_rows(record), within))}." if rows.mask is not None else ""
    )
    unit = Control(
        "switch", "tolerance_unit", "Unit", int(relative is None), options=("percent", "units")
    )
    return Page(
        [residual_plots.tolerance, fit_tables.bands],
        page_verdict(words, advice),
        [slider, unit],
    )


RESIDUAL_TOPICS = [
    check_topic(
        "linearity", "Linearity", residual_plots.actual_predicted, residual_plots.residuals
    ),
    check_topic(
        "linearity", "Linearity", residual_plots.residuals, residual_plots.qq, family="classes"
    ),
    check_topic(
        "constant_variance",
        "Variance",
        residual_plots.scale_location,
        residual_plots.residuals,
        family="means",
    ),
    check_topic(
        "normality", "Normality", residual_plots.histogram, residual_plots.qq, family="means"
    ),
    check_topic("independence", "Independence", residual_plots.order, residual_plots.over_time),
    Topic("influence", "Influence", _influence, when=residual_plots.leverage.applies),
    Topic("tolerance", "Tolerance", _tolerance, family="amounts"),
]
