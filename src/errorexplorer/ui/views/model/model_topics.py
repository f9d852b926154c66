"""The Model tab: each topic's verdict, and the button that starts its work."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from errorexplorer._utils import text
from errorexplorer.engine.compare import comparison
from errorexplorer.engine.explain.importance import importance
from errorexplorer.engine.explain.shift import shared_rows, shift_findings
from errorexplorer.engine.explain.training import in_training, train_test_gap, why_no_training_loss
from errorexplorer.engine.findings import Finding
from errorexplorer.engine.improve.headroom import headroom
from errorexplorer.engine.improve.learning_curve import learning_curve
from errorexplorer.engine.work import Work
from errorexplorer.selection import everything
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.cards import Card, Page, Topic, verdict
from errorexplorer.ui.components.controls import button
from errorexplorer.ui.state.job import Job
from errorexplorer.ui.state.screen import Screen

_BY_DESIGN = "That is usual for an ensemble. The learning curve shows whether it costs anything."
_NEEDS_MODEL = "Pass the model itself, as ErrorExplorer(model, X, y), in place of its predictions."


def topics(screen: Screen) -> dict[str, Topic]:
    return {
        "compare": Topic("Compare", _compare),
        "headroom": Topic("Headroom", _headroom),
        "training": Topic("Training set", _training),
        "learning": Topic("Learning curve", _learning),
        "importance": Topic("Importance", _importance),
    }


def finished_findings(screen: Screen) -> list[Finding]:
    """Those of the work that has been done, by a click or from Python."""
    record = screen.record
    findings = (
        comparison.comparison_findings(everything(record), screen.other_model)
        if screen.other_model
        else []
    )
    for work in (headroom(record), learning_curve(record), importance(all_rows(record))):
        findings += work.result.findings if work.result else []
    return findings + (shift_findings(record.origin) if record.source.training else [])


def _lacking(question: str, fix: str) -> Page:
    return Page([], verdict(question), placeholder=fix)


def _on_request(
    screen: Screen, work: Work[Any], question: str, cost: str, page: Callable[[Any], Page]
) -> Page:
    if work.result is not None:
        return page(work.result)
    start = button(
        "start", "Run", lambda screen: replace(screen, job=Job(work)), is_enabled=screen.job is None
    )
    return Page([], verdict(question), [start], placeholder=cost)


def _compare(screen: Screen) -> Page:
    if not screen.other_model:
        return _lacking(
            "Did a change help, and where?",
            "Call explorer.compare(other) with another model, or with its predictions.",
        )
    finding = comparison.verdict(screen.selection.rows, screen.other_model)
    cards = [
        Card("plot", "versus"),
        Card("listing", "paired", "Metrics"),
        Card("deciles", "deciles"),
    ]
    return Page(cards, verdict(finding.text, finding.advice))


def _headroom(screen: Screen) -> Page:
    question, errors = "Is there anything left to learn from these features?", screen.record.errors
    if errors.labels and not errors.has_probabilities:
        return _lacking(
            question, "This needs probabilities: a model with predict_proba, or y_proba=."
        )
    return _on_request(
        screen,
        headroom(screen.record),
        question,
        "Fits a boosted model of the residuals on five folds. Your model is not touched.",
        lambda found: Page(
            [Card("listing", "carriers", "Features that carry it")],
            verdict(found.findings[0].text, found.findings[0].advice),
        ),
    )


def _training(screen: Screen) -> Page:
    record, selection = screen.record, screen.selection
    if not record.source.training:
        return _lacking(
            "Are these rows rare in training, overfitted, or hard everywhere?",
            "Pass train=(X_train, y_train) to the explorer.",
        )
    repeats = int(shared_rows(record.origin).sum())
    shared = f"Also in the training set: {text.count(repeats, 'row')}." * bool(repeats)
    if reason := why_no_training_loss(record):
        found = verdict(reason, shared)
    elif (trained := in_training(selection)) is None:
        found = verdict(
            "This selection lists rows, or uses columns that the training set lacks. Click a bar "
            "or a segment instead.",
            shared,
        )
    else:
        own, kind = train_test_gap(selection.rows, trained), record.errors.loss_kind
        words = (
            f"{text.percent(own.share)} of these rows, and {text.percent(own.train_share)} of the "
            "training rows. " * bool(selection.clauses)
        )
        if record.source.model:
            words += (
                f"{kind.mean_name} {kind.describe(own.loss)} here, and "
                f"{kind.describe(own.train_loss)} in training."
            )
        found = verdict(
            words or "The training loss needs the model itself.",
            f"{_BY_DESIGN} {shared}".strip() if own.verdict == "closer in training" else shared,
            own.verdict,
            is_alarm=own.verdict in ("rare in training", "overfitted"),
        )
    return Page(
        [Card("listing", "shift", "These rows against training"), Card("deciles", "deciles")], found
    )


def _learning(screen: Screen) -> Page:
    question, source = "Would more rows help, or a simpler or a freer model?", screen.record.source
    if not source.model:
        return _lacking(question, _NEEDS_MODEL)
    rows = (
        "the training rows"
        if source.training
        else "these rows (pass train= to use the training rows)"
    )

    def page(found: Any) -> Page:
        (finding,) = found.findings
        words = verdict(
            found.evidence,
            finding.advice,
            found.diagnosis,
            is_alarm=found.diagnosis != "good fit",
        )
        return Page(
            [Card("plot", "learning"), Card("listing", "sizes", "Mean loss over the folds")], words
        )

    return _on_request(
        screen,
        learning_curve(screen.record),
        question,
        f"Fits 25 copies of the model on {rows}.",
        page,
    )


def _importance(screen: Screen) -> Page:
    question, rows = (
        "Which columns does the model lean on, and which that drive the error does it ignore?",
        screen.selection.rows,
    )
    if not screen.record.source.model:
        return _lacking(question, _NEEDS_MODEL)

    def page(found: Any) -> Page:
        rises = found.table["permutation"]
        names = [str(name) for name in rises.index[rises > max(rises.max() / 3, 0)]]
        leans = f"The model leans most on {text.listing(names)}." if names else "No column matters."
        first = found.findings[0] if found.findings else Finding(leans, "")
        return Page(
            [Card("listing", "importance", "Importance")], verdict(first.text, first.advice)
        )

    which = "the selected rows" if screen.selection.clauses else "all rows"
    return _on_request(
        screen,
        importance(rows),
        question,
        f"Shuffles each column five times, and predicts {which} again.",
        page,
    )
