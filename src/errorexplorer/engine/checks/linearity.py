"""Does the mean residual bend with the prediction, or with any numeric feature?"""

import numpy as np

from errorexplorer import text
from errorexplorer.arrays import Floats, Positions
from errorexplorer.engine.checks.result import Outcome, not_applicable
from errorexplorer.engine.influence.fit import training_fit
from errorexplorer.engine.residuals import pearson_residual
from errorexplorer.engine.significance import chi_squared_tail
from errorexplorer.engine.subset import Subset
from errorexplorer.engine.units import units_of
from errorexplorer.inputs.columns import Column
from errorexplorer.inputs.record import Record
from errorexplorer.inputs.values import Numbers

_TEST = "RESET score test"
_SAMPLE, _MOST_CELLS = 50_000, 5_000_000
_MOST_COLUMNS = 100
_NOTABLE_SHARE, _MOSTLY = 0.015, 0.8
# Powers of a far-out value would make the test about that one row.
_REACH = 3


def linearity(rows: Subset) -> Outcome:
    """Adds a square and a cube of each column in turn. Robust to unequal variance and to units."""
    record, fit = rows.record, training_fit(rows.record)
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
        each
        for each in record.explanatory
        if each.role == "feature" and type(each.values) is Numbers
    ]
    results = {}
    for column in [record.level, *numeric[:_MOST_COLUMNS]]:
        if (terms := _powers(column, at)) is not None:
            terms = terms * roots[:, None]
            if result := _score_test(
                record, at, terms - span @ (span.T @ terms), residual, float(roots @ roots)
            ):
                results[column] = result
    if not results:
        return not_applicable(
            _TEST, "Neither the prediction nor a feature has values enough to show a curve."
        )
    column = min(results, key=lambda each: (results[each][1], -results[each][0]))
    statistic, p_value, share = results[column]
    name = "the prediction" if column.cells is None else column.title
    sampled = f", on {len(at):,} random rows" * (len(at) < len(rows))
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
    return Outcome(
        _TEST,
        statistic,
        min(p_value * len(results), 1),
        share,
        share > _NOTABLE_SHARE,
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


def _score_test(
    record: Record, at: Positions, terms: Floats, residual: Floats, scale: float
) -> tuple[float, float, float] | None:
    """The statistic, its p-value and the share explained; None if the design has these terms."""
    sizes, directions = np.linalg.eigh(terms.T @ terms)
    is_new = sizes > 1e-9 * scale
    if not is_new.any():
        return None
    parts = terms @ (directions[:, is_new] / np.sqrt(sizes[is_new])) * residual[:, None]
    total = parts.sum(axis=0)
    groupings = [
        np.column_stack([np.bincount(units.scales(at)[-1], each) for each in parts.T])
        for units in units_of(record)
    ]
    statistic = min(
        float(total @ np.linalg.pinv(sums.T @ sums) @ total) for sums in [parts, *groupings]
    )
    share = float(total @ total / (residual @ residual or 1))
    # The robust form errs where the few far-out rows have small residuals; the plain one does not.
    statistic = min(statistic, share * len(at))
    return statistic, chi_squared_tail(statistic, len(total)), share
