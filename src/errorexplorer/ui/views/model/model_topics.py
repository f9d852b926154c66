"""The Model tab: each topic's verdict, and the button that starts its work."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from errorexplorer._utils import text
from errorexplorer.engine.compare.verdict import comparison_findings, overall_verdict
from errorexplorer.engine.explain.importance import (
    Shuffles,
    finished_importance,
    importance,
    shuffles,
)
from errorexplorer.engine.explain.shared_rows import shared_rows
from errorexplorer.engine.explain.shift import shift_findings
from errorexplorer.engine.explain.training import in_training, train_test_gap, why_no_training_loss
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.improve.headroom import has_headroom, headroom
from errorexplorer.engine.improve.learning_curve import LearningCurve, learning_curve
from errorexplorer.engine.long_work import Work
from errorexplorer.selection.selection import everything
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.controls import button
from errorexplorer.ui.components.page import Page, Topic, page_verdict
from errorexplorer.ui.state.job import Job
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.explore import deciles
from errorexplorer.ui.views.model import model_plots, model_tables

_BY_DESIGN = "That is usual for an ensemble. The learning curve shows whether it costs anything."
_NEEDS_MODEL = "Pass the model itself, as ErrorExplorer(model, X, y), in place of its predictions."


def finished_findings(screen: Screen) -> list[Finding]:
    """Those of the work that has been done, by a click or from Python."""
    record = screen.record
    findings = (
        comparison_findings(everything(record), screen.other_model) if screen.other_model else []
    )
    for result in (
        headroom(record).result,
        learning_curve(record).result,
        finished_importance(all_rows(record)),
    ):
        findings += result.findings if result else []
    return findings + (shift_findings(record) if record.data.training else [])


def _lacking(question: str, fix: str) -> Page:
    return Page([], page_verdict(question), placeholder=fix)


def _on_request(
    screen: Screen, work: Work[Any], question: str, cost: str, page: Callable[[Any], Page]
) -> Page:
    if work.result is not None:
        return page(work.result)
    start = button(
        "start", "Run", lambda screen: replace(screen, job=Job(work)), is_enabled=screen.job is None
    )
    return Page([], page_verdict(question), [start], placeholder=cost)


def _compare(screen: Screen) -> Page:
    if not screen.other_model:
        return _lacking(
            "Did a change help, and where?",
            "Call explorer.compare(other) with another model, or with its predictions.",
        )
    finding = overall_verdict(screen.selection.rows, screen.other_model)
    return Page(
        [model_plots.versus, model_tables.paired, deciles.deciles],
        page_verdict(finding.text, finding.advice),
    )


def _headroom(screen: Screen) -> Page:
    question = "Is there anything left to learn from these features?"
    if not has_headroom(screen.record):
        return _lacking(
            question, "This needs probabilities: a model with predict_proba, or y_proba=."
        )
    return _on_request(
        screen,
        headroom(screen.record),
        question,
        "Fits a boosted model of the residuals on five folds. Your model is not touched.",
        lambda found: Page(
            [model_tables.carriers],
            page_verdict(found.findings[0].text, found.findings[0].advice),
        ),
    )


def _training(screen: Screen) -> Page:
    record = screen.record
    selection = screen.selection
    if not record.data.training:
        return _lacking(
            "Are these rows rare in training, overfitted, or hard everywhere?",
            "Pass train=(X_train, y_train) to the explorer.",
        )
    repeats = int(shared_rows(record).sum())
    shared = f"Also in the training set: {text.count(repeats, 'row')}." if repeats else ""
    if reason := why_no_training_loss(record):
        found = page_verdict(reason, shared)
    elif (trained := in_training(selection)) is None:
        found = page_verdict(
            "This selection lists rows, or uses columns that the training set lacks. Click a bar "
            "or a segment instead.",
            shared,
        )
    else:
        own = train_test_gap(selection.rows, trained)
        kind = record.errors.loss_kind
        words = (
            f"{text.percent(own.share)} of these rows, and {text.percent(own.train_share)} of the "
            "training rows. "
            if selection.clauses
            else ""
        )
        if record.model:
            words += (
                f"{kind.mean_name} {kind.describe(own.loss)} here, and "
                f"{kind.describe(own.train_loss)} in training."
            )
        found = page_verdict(
            words or "The training loss needs the model itself.",
            f"{_BY_DESIGN} {shared}".strip() if own.verdict == "closer in training" else shared,
            own.verdict,
            is_alarm=own.verdict in ("rare in training", "overfitted"),
        )
    return Page([model_tables.shift, deciles.deciles], found)


def _learning(screen: Screen) -> Page:
    question = "Would more rows help, or a simpler or a freer model?"
    if not screen.record.model:
        return _lacking(question, _NEEDS_MODEL)
    rows = (
        "these rows"
        if screen.record.folds
        else "the training rows"
        if screen.record.data.training
        else "these rows (pass train= to use the training rows)"
    )

    def page(found: LearningCurve) -> Page:
        (finding,) = found.findings
        words = page_verdict(
            found.evidence,
            finding.advice,
            found.diagnosis,
            is_alarm=found.diagnosis != "good fit",
        )
        return Page([model_plots.learning, model_tables.sizes], words)

    return _on_request(
        screen,
        learning_curve(screen.record),
        question,
        f"Fits 25 copies of the model on {rows}.",
        page,
    )


def _importance(screen: Screen) -> Page:
    question = (
        "Which columns does the model lean on, and which that drive the error does it ignore?"
    )
    rows = screen.selection.rows
    if not screen.record.model:
        return _lacking(question, _NEEDS_MODEL)

    def page(shuffled: Shuffles) -> Page:
        found = importance(rows, shuffled)
        rises = found.table["permutation"]
        names = [str(name) for name in rises.index[rises > max(rises.max() / 3, 0)]]
        leans = f"The model leans most on {text.listing(names)}." if names else "No column matters."
        first = found.findings[0] if found.findings else Finding(leans, "")
        return Page([model_tables.importances], page_verdict(first.text, first.advice))

    which = "the selected rows" if screen.selection.clauses else "all rows"
    return _on_request(
        screen,
        shuffles(rows),
        question,
        f"Shuffles each column five times, and predicts {which} again.",
        page,
    )


MODEL_TOPICS = [
    Topic("compare", "Compare", _compare),
    Topic("headroom", "Headroom", _headroom),
    Topic("training", "Training set", _training),
    Topic("learning", "Learning curve", _learning),
    Topic("importance", "Importance", _importance),
]
