"""The button that swaps a model's training errors for out-of-fold ones, and the one back."""

from dataclasses import replace

from errorexplorer.data.columns import Column
from errorexplorer.engine.cross_validation.records import cross_validation
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.selection.selection import Selection, everything
from errorexplorer.ui.components.controls import Control, button
from errorexplorer.ui.state.job import Job
from errorexplorer.ui.state.screen import Screen


def cross_validation_buttons(screen: Screen) -> list[Control]:
    record = screen.record
    if screen.is_shared or screen.is_first_paint:
        return []
    if screen.before_folds:
        return [button("cross_validate", "Back to training errors", _back)]
    if record.model and record.model.can_be_copied and is_flattered(record):
        return [button("cross_validate", "Cross-validate", _start, is_enabled=screen.job is None)]
    return []


def _start(screen: Screen) -> Screen:
    work = cross_validation(screen.record)
    return replace(screen, job=Job(work, then=_swap)) if work.result is None else _swap(screen)


def _swap(screen: Screen) -> Screen:
    out_of_fold = cross_validation(screen.record).result
    assert out_of_fold
    return replace(_carried_over(screen, Screen(everything(out_of_fold))), before_folds=screen)


def _back(screen: Screen) -> Screen:
    assert screen.before_folds
    return _carried_over(screen, screen.before_folds)


def _carried_over(shown: Screen, target: Screen) -> Screen:
    """The target's errors, with the added columns, threshold, selection and tabs now shown."""
    record = target.record
    data = shown.record.data
    known = shown.before_folds.record.data.added if shown.before_folds else ()
    for column in data.added:
        if column.cells is not None and not any(
            column.title == other.title and _is_copy(column, other, shown, target)
            for other in known
        ):
            cells = column.cells.set_axis(data.kept_positions).reindex(range(len(data.kept)))
            record = record.with_column(column.label, cells.set_axis(data.frame.index))
    record = record.with_threshold(shown.record.task.threshold)

    def moved(selection: Selection) -> Selection:
        clauses = [
            clause for clause in selection.stored if clause.get("column") != {"derived": "fold"}
        ]
        return Selection.from_stored(record, clauses)

    return replace(
        target,
        selection=moved(shown.selection),
        kept={name: moved(selection) for name, selection in shown.kept.items()},
        searched=None,
        outlines={},
        history=shown.history,
        page=shown.page,
        topic=shown.topic,
        panel=shown.panel,
        settings=shown.settings,
        job=None,
    )


def _is_copy(column: Column, original: Column, shown: Screen, target: Screen) -> bool:
    """Then the original stays, since it also covers the rows that no fold predicts."""
    assert column.cells is not None
    assert original.cells is not None
    own = original.cells[shown.record.data.kept[target.record.data.kept]]
    return bool(own.astype(object).equals(column.cells.astype(object)))
