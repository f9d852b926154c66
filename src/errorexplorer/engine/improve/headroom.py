"""Is there anything left to learn from these features?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Positions
from errorexplorer._utils.progress import Steps
from errorexplorer.data.columns import feature_index
from errorexplorer.engine.aggregate.binned_errors import estimate
from errorexplorer.engine.diagnostics.training_rows import FLATTERED, is_flattered
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.findings.of_extremes import dominant_rows, largest_errors
from errorexplorer.engine.improve.coded_features import coded_features, learnable_columns
from errorexplorer.engine.improve.folds import owner_of_folds, splits
from errorexplorer.engine.long_work import Work
from errorexplorer.engine.stats.verdict_thresholds import NOTABLE_HEADROOM, notable_for
from errorexplorer.models.reference import Regressor
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.tasks.losses import SQUARED, loss_of_rows

_LITTLE = 0.1
_ROWS_PERMUTED = 2_000
_MOST_PERMUTED = 40


@dataclass(frozen=True, eq=False)
class Headroom:
    """What a model of the residuals could still remove.

    Attributes
    ----------
    estimate, low, high : float
        A share of the score, such as the squared error or the log loss, with its 95%
        interval.
    features : pandas.Series
        The share of the error that returns when each feature is shuffled, largest first.
    findings : list of Finding
        The same in plain sentences.

    Examples
    --------
    >>> from errorexplorer import examples
    >>> sorted(examples.houses().headroom().features.index)
    ['age', 'area']
    """

    estimate: float
    low: float
    high: float
    features: "pd.Series[float]"
    findings: list[Finding]


def headroom(record: Record) -> Work[Headroom]:
    owner = owner_of_folds(record)
    return Work("Headroom", owner, partial(_steps, owner))


def has_headroom(record: Record) -> bool:
    return record.task.is_amount or record.task.has_probabilities


def _steps(record: Record) -> Steps[Headroom]:
    errors = record.errors
    rng = np.random.default_rng(record.data.random_state)
    if not has_headroom(record):
        raise ValueError(
            "A classifier's headroom is what better probabilities would gain, and so needs them."
        )
    folds = splits(record)
    columns = learnable_columns(record)
    features = coded_features(record, [*columns, record.level])
    permuted = range(min(len(columns), _MOST_PERMUTED))
    removed = np.zeros(len(record))
    judged = np.zeros(len(record), dtype=bool)
    carried = np.zeros(len(permuted))
    problem = record.task.correction_problem(errors.weights)
    scores = errors.scores.values

    def scores_after(model: Regressor, at: Positions, matrix: Array) -> Floats:
        option = loss_of_rows(errors.score_option, at) or errors.score_option
        return record.task.corrected(at, model.predict(matrix), option).row_losses(option).values

    for at, (fit, judge) in enumerate(folds):
        yield at / len(folds)
        model = Regressor(features, problem, fit)
        removed[judge] = scores[judge] - scores_after(model, judge, features.matrix[judge])
        judged[judge] = True
        some = rng.permutation(judge)[:_ROWS_PERMUTED]
        matrix = features.matrix[some]
        weights = None if errors.weights is None else errors.weights[some] + 1e-12
        for column in permuted:
            yield (at + 0.5 + column / len(permuted) / 2) / len(folds)
            shuffled = matrix.copy()
            shuffled[:, column] = rng.permutation(matrix[:, column])
            returned = scores_after(model, some, shuffled) - scores[some] + removed[some]
            carried[column] += np.average(returned, weights=weights) / len(folds)
    rows = Subset(record, judged)
    total = rows.mean(rows.take(scores)) or np.inf
    share = rows.mean(rows.take(removed)) / total
    # The share's own error, by the delta method: its denominator is an estimate too.
    spread = estimate(rows, (removed - share * scores) / total)
    # Below 0 says only that our model of the residuals has fitted noise.
    figures = (
        float(np.clip(np.nan_to_num(share + margin), 0, 1))
        for margin in (0, spread.low, spread.high)
    )
    share, low, high = figures
    carriers = pd.Series(carried / total, feature_index(columns[: len(permuted)]), name="share")
    carriers = carriers.sort_values(ascending=False)
    return Headroom(share, low, high, carriers, [_finding(record, share, low, high, carriers)])


def _finding(
    record: Record, share: float, low: float, high: float, carriers: "pd.Series[float]"
) -> Finding:
    if is_flattered(record):
        return Finding(
            f"Cannot tell what is left to learn. {FLATTERED}",
            "Explore held-out rows, or pass cv=5.",
        )
    kind = record.errors.scores.kind
    error = kind.name
    if kind == SQUARED and (few := dominant_rows(all_rows(record))) is not None and low <= 0:
        return Finding(
            f"Cannot tell what is left to learn: most of the squared error is in "
            f"{text.count(len(few), 'row')} far from all the others.",
            "Mend or leave out what you find there, and ask again.",
            largest_errors(few),
        )
    if low <= 0 and high > notable_for(kind, _LITTLE):
        return Finding(
            f"Cannot tell what is left to learn: a model of the residuals removes "
            f"{text.percent(share)} of the {error}, but it may be up to {text.percent(high)}.",
            "More rows would settle it.",
        )
    if low <= 0 or share < notable_for(kind, NOTABLE_HEADROOM):
        return Finding(
            f"The rest looks like noise: a model of the residuals removes {text.percent(share)} "
            f"of the {error}, and at most {text.percent(high)}.",
            "Tuning will gain little. Look for new features.",
        )
    names = [str(name) for name in carriers.index[carriers >= max(carriers.max() / 10, share / 20)]]
    through = f", mostly through {text.listing(names)}" if names else ""
    return Finding(
        "There is more to learn from these features: a model of the residuals removes "
        f"{text.percent(share)} ({text.percent(low)} to {text.percent(high)}) of the "
        f"{error}{through}.",
        "Add curves and interactions for them, or try a more flexible model.",
    )
