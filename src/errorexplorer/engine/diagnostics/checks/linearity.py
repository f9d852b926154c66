"""Does the mean residual bend with the prediction, or with any numeric feature?"""

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats, Positions
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Numbers
from errorexplorer.engine.diagnostics.checks.result import CheckResult, not_applicable
from errorexplorer.engine.diagnostics.residuals import pearson_residual
from errorexplorer.engine.diagnostics.training_rows import training_fit
from errorexplorer.engine.stats.clusters import clusters_of
from errorexplorer.engine.stats.verdict_thresholds import CLEAR_CURVE_P, NOTABLE_CURVE_SHARE
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset

_TEST = "RESET test"
_SAMPLE = 50_000
_MOST_CELLS = 5_000_000
_MOST_COLUMNS = 100
_MOSTLY = 0.8
# Powers of a far-out value would make the test about that one row.
_REACH = 3


def linearity(rows: Subset) -> CheckResult:
    """Adds a square and a cube of each column in turn. Robust to unequal variance and to units."""
    record = rows.record
    fit = training_fit(rows.record)
    at = np.sort(
        rows.sample(min(_SAMPLE, _MOST_CELLS // (fit.linear.design.shape[1] if fit else 1)))
    )
    roots = np.ones(len(at))
    if fit:
        span = np.linalg.qr(fit.factor.rotated(fit.linear.design.weighted(at)))[0]
        roots = (
            roots if fit.linear.design.weights is None else np.sqrt(fit.linear.design.weights[at])
        )
    else:
        span = np.full((len(at), 1), len(at) ** -0.5)
    residual = pearson_residual(record)[at]
    residual = residual - span @ (residual @ span)

    numeric = [
        column
        for column in record.explanatory
        if column.role == "feature" and type(column.values) is Numbers
    ]
    leverage = (span**2).sum(axis=1)
    freedom = len(at) - span.shape[1]
    results = {}
    for column in [record.level, *numeric[:_MOST_COLUMNS]]:
        if (terms := _powers(column, at)) is not None:
            terms = terms * roots[:, None]
            new = _new_directions(terms - span @ (span.T @ terms), float(roots @ roots))
            if result := _wald_test(record, at, new, residual, leverage, freedom):
                results[column] = result
    if not results:
        return not_applicable(
            _TEST, "Neither the prediction nor a feature has values enough to show a curve."
        )
    clear = [column for column in results if results[column][1] * len(results) < CLEAR_CURVE_P]
    inputs = set(record.model_inputs)

    def weight(column: Column) -> float:
        """Of columns that do about as well, the model's own says most about what to change."""
        if column.cells is None:
            return _MOSTLY
        return 1 if column.label in inputs or not inputs else _MOSTLY

    largest = max(clear, key=lambda column: results[column][2] * weight(column), default=None)
    column = largest or min(results, key=lambda column: results[column][1])
    statistic, p_value, share = results[column]
    name = "the prediction" if column.cells is None else column.title
    sampled = f", on {len(at):,} random rows" if len(at) < len(rows) else ""
    straight = column.numbers.standardised(at) * roots
    straight -= span @ (straight @ span)
    is_straight = (straight @ residual) ** 2 > _MOSTLY * share * (residual @ residual) * max(
        straight @ straight, 1e-9 * roots @ roots
    )
    if column.cells is None:
        advice = (
            "Rescale the predictions."
            if is_straight
            else "Look for a missing term or interaction, or transform the target."
        )
    else:
        advice = (
            f"Add {name} to the model."
            if is_straight
            else f"Add {name}, with its square or a spline, to the model; or use trees."
        )
    return CheckResult(
        _TEST,
        statistic,
        min(p_value * len(results), 1),
        share,
        share > NOTABLE_CURVE_SHARE,
        f"A {'trend' if is_straight else 'curve'} in {name} accounts for {text.percent(share)} of "
        f"the residual variance{sampled}.",
        advice,
        along=column,
    )


def _powers(column: Column, at: Positions) -> Floats | None:
    linear = column.numbers.standardised(at)
    if len(np.unique(linear[:: len(at) // 1_000 + 1])) < 3:
        return None
    scores = linear.clip(-_REACH, _REACH)
    return np.column_stack([linear, scores * scores, scores * scores * scores])


def _new_directions(terms: Floats, scale: float) -> Floats:
    """Orthonormal, and without those that the design has already."""
    sizes, directions = np.linalg.eigh(terms.T @ terms)
    is_new = sizes > 1e-9 * scale
    return np.asarray(terms @ (directions[:, is_new] / np.sqrt(sizes[is_new])))


def _wald_test(
    record: Record, at: Positions, terms: Floats, residual: Floats, leverage: Floats, freedom: int
) -> tuple[float, float, float] | None:
    """F, its p-value and the share explained, by the most cautious of plain, HC3 and jackknife.

    The robust forms use the residuals that the terms leave, so a curve cannot hide itself.
    """
    from scipy.special import fdtrc

    count = terms.shape[1]
    if not count or (freedom := freedom - count) < 1:
        return None
    slopes = residual @ terms
    left = residual - terms @ slopes
    explained = float(slopes @ slopes)
    slack = np.maximum(1 - leverage - (terms**2).sum(axis=1), 1e-6)
    parts = terms * (left / slack)[:, None]
    floor = 1e-12 * explained + 1e-300

    def robust(moves: Floats) -> float:
        variance = moves.T @ moves + floor * np.eye(count)
        return float(slopes @ np.linalg.solve(variance, slopes) / count)

    # The robust form errs where the few far-out rows have small residuals; the plain one does not.
    forms = [
        (explained / count / (float(left @ left) / freedom + floor), freedom),
        (robust(parts), freedom),
    ]
    for clusters in clusters_of(record):
        moves = _without_each(
            np.unique(clusters.scales(at)[-1], return_inverse=True)[1], terms, left
        )
        spare = len(moves) - count
        forms.append((robust(moves) * spare / len(moves), spare) if spare > 0 else (0, 1))
    statistic, p_value = max(
        ((value, float(fdtrc(count, spare, value))) for value, spare in forms),
        key=lambda form: (form[1], -form[0]),
    )
    return statistic, p_value, explained / float(residual @ residual or 1)


def _without_each(clusters: Positions, terms: Floats, left: Floats) -> Floats:
    """How far the slopes move when each cluster is left out. The terms are orthonormal."""
    pulls = np.array([np.bincount(clusters, term * left) for term in terms.T]).T
    own = np.array([[np.bincount(clusters, one * other) for one in terms.T] for other in terms.T]).T
    rest = (1 + 1e-6) * np.eye(terms.shape[1]) - own
    return np.asarray(np.linalg.solve(rest, pulls[..., None])[..., 0], dtype=np.float64)
