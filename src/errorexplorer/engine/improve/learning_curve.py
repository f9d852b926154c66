"""Training and validation loss by training size, beside a naive and a flexible yardstick."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer._utils.progress import Steps
from errorexplorer.engine.diagnostics.training_rows import in_sample
from errorexplorer.engine.explain.training import training_record
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.improve.coded_features import coded_features, learnable_columns
from errorexplorer.engine.improve.folds import owner_of_folds, splits
from errorexplorer.engine.improve.model_copies import (
    copier_for_other_rows,
    copier_for_training_rows,
    copier_of_folds,
)
from errorexplorer.engine.long_work import Work
from errorexplorer.engine.stats.verdict_thresholds import OVERFITTED, notable_for
from errorexplorer.record.record import Record
from errorexplorer.record.unchanged import unchanged_model

Diagnosis = Literal["high bias", "high variance", "good fit"]
SHARES = (0.1, 0.25, 0.5, 0.75, 1.0)
# As shares of the validation loss.
_WIDE_GAP = 0.2
_BEHIND = 0.05
_BEHIND_IN_DEVIANCE = 0.02
_STILL_FALLING = 0.04
_NO_BETTER = 0.02
# A copy that lies this close to the model, as a share of its errors, has the same curve.
_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """The loss on the rows fitted and on others, as the training set grows.

    Attributes
    ----------
    table : pandas.DataFrame
        For each size: the mean score over the folds, their lowest and highest, and the gap.
    diagnosis : {"high bias", "high variance", "good fit"}
    more_data_helps : bool
    naive, flexible : float
        The validation score of a constant, and of a flexible model of ours.
    evidence : str
        Why it came to that diagnosis.
    findings : list of Finding
        The same in plain sentences.

    Examples
    --------
    >>> from errorexplorer import examples
    >>> examples.houses().learning_curve().table["rows"].tolist()
    [160, 400, 800, 1200, 1600]
    """

    table: pd.DataFrame
    diagnosis: Diagnosis
    more_data_helps: bool
    naive: float
    flexible: float
    evidence: str
    findings: list[Finding]


def learning_curve(record: Record) -> Work[LearningCurve]:
    owner = owner_of_folds(record)
    return Work("Learning curve", owner, partial(_steps, owner))


def _steps(explored: Record) -> Steps[LearningCurve]:
    model = unchanged_model(explored)
    record = (
        training_record(explored) if explored.data.training and not explored.folds else explored
    )
    folds = splits(record)
    features = coded_features(record, learnable_columns(record))
    yield 0
    if explored.folds:
        copier = copier_of_folds(record)
    elif explored.data.training or in_sample(record):
        copier = copier_for_training_rows(record, _TOLERANCE, may_be_reordered=True)
    else:
        copier = copier_for_other_rows(record)
    largest = min(len(fit) for fit, _ in folds)
    sizes = np.unique(np.maximum(np.multiply(SHARES, largest).astype(int), 2))
    losses = np.full((2, len(sizes), len(folds)), np.nan)
    yardsticks = np.empty((2, len(folds)))
    for fold, (fit, judge) in enumerate(folds):
        for step, size in enumerate(sizes):
            yield (fold + step / (len(sizes) + 1)) / len(folds)
            rows = np.sort(fit[:size])
            try:
                copy = copier.fit(rows)
                losses[:, step, fold] = [
                    record.predicted_by(copy, part).errors.mean_score for part in (rows, judge)
                ]
            except (ValueError, np.linalg.LinAlgError) as error:
                # A small sample may lack a class or a level. The largest must work.
                if size == largest:
                    raise ValueError(f"A copy of {model.name} failed on a fold: {error}") from error
        yield (fold + len(sizes) / (len(sizes) + 1)) / len(folds)
        yardsticks[:, fold] = [
            record.with_predictions(prediction, judge).errors.mean_score
            for prediction in record.task.reference_predictions(features, fit[:largest], judge)
        ]
    whole = ~np.isnan(losses).any(axis=(0, 2))
    return _diagnose(
        record, sizes[whole], losses[0, whole], losses[1, whole], *yardsticks.mean(axis=1).tolist()
    )


def _diagnose(
    record: Record,
    sizes: Positions,
    train: Floats,
    validation: Floats,
    naive: float,
    flexible: float,
) -> LearningCurve:
    columns = {"rows": sizes}
    for name, losses in (("train", train), ("validation", validation)):
        columns |= {
            name: losses.mean(axis=1),
            f"{name}_low": losses.min(axis=1),
            f"{name}_high": losses.max(axis=1),
        }
    table = pd.DataFrame(columns).eval("gap = validation - train")
    assert isinstance(table, pd.DataFrame)
    fitted = float(train[-1].mean())
    final = float(validation[-1].mean())
    kind = record.errors.scores.kind
    fall = validation[int(np.abs(sizes - sizes[-1] / 4).argmin())] - validation[-1]
    helps = bool(
        fall.mean()
        > max(_STILL_FALLING * kind.degree * final, 2 * fall.std(ddof=1) / np.sqrt(len(fall)))
    )

    own = (
        f"{kind.mean_name} is {kind.describe(fitted)} on the rows fitted and "
        f"{kind.describe(final)} on others"
    )
    against = (
        f"a flexible model reaches {kind.describe(flexible)}, and a constant {kind.describe(naive)}"
    )
    # A squared error doubles every percentage, so each bar is raised to the loss's degree.
    behind = _BEHIND_IN_DEVIANCE if kind.is_mostly_chance else _BEHIND
    is_behind = final > (1 + behind) ** kind.degree * min(flexible, naive)
    diagnosis: Diagnosis = "good fit"
    advice = (
        "Further gains will take more rows or new features."
        if helps
        else "Further gains will take new features."
    )
    is_useless = final > (1 - notable_for(kind, _NO_BETTER)) * naive
    is_ensemble = record.model is not None and record.model.is_ensemble
    is_overfitted = final > OVERFITTED**kind.degree * fitted and not is_ensemble
    if is_overfitted or (
        (is_behind or is_useless) and fitted < (1 - _WIDE_GAP) ** kind.degree * final
    ):
        diagnosis = "high variance"
        advice = "Regularise the model, simplify it, or average several."
    elif is_behind or is_useless:
        diagnosis = "high bias"
        advice = "Give the model more freedom or better features."
    more = "More rows would help." if helps else "More rows would help little."
    evidence = f"{own}; {against}. {more}"
    finding = Finding(f"{diagnosis.capitalize()}: {evidence}", advice)
    return LearningCurve(table, diagnosis, helps, naive, flexible, evidence, [finding])
