"""Fits a copy of a model on each fold, on as many cores as there are and no more."""

import time
import warnings
from collections.abc import Generator, Iterator
from dataclasses import replace

from errorexplorer._utils.arrays import Positions
from errorexplorer._utils.progress import Steps
from errorexplorer.models.base import CopyInputs, Model, Prediction
from errorexplorer.models.cloning import parts_of
from errorexplorer.models.out_of_fold import Folds, OutOfFold
from errorexplorer.models.statsmodels_fit import StatsmodelsFit

# Their compiled code frees Python's lock and shares no random state, so threads will do.
_THREAD_SAFE = ("sklearn.ensemble._forest", "sklearn.tree", "lightgbm", "xgboost", "catboost")
# libsvm and liblinear have one random state for the whole process.
_NOT_THREAD_SAFE = ("sklearn.svm", "sklearn.linear_model")
# Quicker fits than this do not repay sending the table to other processes.
_SECONDS_WORTH_A_PROCESS = 0.1

CROSS_VALIDATING = "Cross-validating"

FoldFit = tuple[Model, Prediction]


def fit_folds(
    model: Model, inputs: CopyInputs, folds: Folds
) -> Steps[tuple[OutOfFold, Prediction]]:
    """The copies as one model, and its prediction for each row of the table."""
    if not model.can_be_copied:
        # It raises the reason.
        model.fit_copy(inputs)
    inputs = replace(inputs, is_for_a_fold=True)
    fits: list[FoldFit] = []
    yield 0
    # scikit-learn's own use of warning filters, from several threads, would leave some behind.
    with warnings.catch_warnings():
        for fit in _fits(model, inputs, folds):
            fits.append(fit)
            yield len(fits) / len(folds)
    copies = [copy for copy, _ in fits]
    # Only a statsmodels fit itself has every row's weights and clusters.
    template = model if isinstance(model, StatsmodelsFit) else copies[0]
    whole = OutOfFold(copies, template, inputs.table, folds)
    found = dict(enumerate(prediction for _, prediction in fits))
    return whole, whole.joined(found, dict(enumerate(folds.held_out)), folds.rows)


def _fits(model: Model, inputs: CopyInputs, folds: Folds) -> Iterator[FoldFit]:
    import joblib
    from sklearn.utils.parallel import Parallel, delayed

    cores = joblib.cpu_count()
    asked = joblib.parallel.get_active_backend()[1]
    workers = min(joblib.effective_n_jobs(asked or cores), len(folds))
    waiting = list(range(len(folds)))

    def arguments(fold: int) -> tuple[Model, CopyInputs, Positions, str]:
        return (
            model,
            replace(inputs, rows=folds.fitted_on[fold]),
            folds.held_out[fold],
            f"fold {fold + 1} of {len(folds)}",
        )

    modules = [type(part).__module__ for part in parts_of(model.fitted)]
    in_threads = any(name.startswith(_THREAD_SAFE) for name in modules) and not any(
        name.startswith(_NOT_THREAD_SAFE) for name in modules
    )
    if not in_threads:
        began = time.monotonic()
        yield _fit(*arguments(waiting.pop(0)))
        # A formula does not pickle. Its linear algebra uses every core anyway.
        if isinstance(model, StatsmodelsFit) or time.monotonic() - began < _SECONDS_WORTH_A_PROCESS:
            workers = 1
    if workers == 1:
        yield from (_fit(*arguments(fold)) for fold in waiting)
        return
    inputs = replace(inputs, threads=max(cores // workers, 1))
    parallel = Parallel(
        workers,
        prefer="threads" if in_threads else "processes",
        return_as="generator",
        batch_size=1,
        pre_dispatch="n_jobs",
    )
    results: Generator[FoldFit] = parallel(delayed(_fit)(*arguments(fold)) for fold in waiting)
    try:
        # Not `yield from`, which would close it before its warning of stopped folds is silenced.
        for fit in results:  # noqa: UP028
            yield fit
    finally:
        with warnings.catch_warnings(action="ignore"):
            results.close()


def _fit(model: Model, inputs: CopyInputs, held_out: Positions, which: str) -> FoldFit:
    try:
        copy = weighted_if_it_can(model, inputs)
        return copy, copy.predict(inputs.table, held_out)
    except Exception as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"A copy of {model.name} failed on {which}. {error}") from error


def weighted_if_it_can(model: Model, inputs: CopyInputs) -> Model:
    try:
        return model.fit_copy(inputs)
    except (TypeError, ValueError) as error:
        if inputs.weights is None or "sample_weight" not in str(error):
            raise
        return model.fit_copy(replace(inputs, weights=None))
