"""Breusch-Pagan, in Koenker's studentised form."""

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Numbers
from errorexplorer.engine.diagnostics.checks.result import CheckResult, not_applicable
from errorexplorer.engine.diagnostics.influence.factor import blocks, factorise
from errorexplorer.engine.diagnostics.influence.fit import fit_of
from errorexplorer.engine.diagnostics.residuals import pearson_residual
from errorexplorer.engine.stats.clusters import clusters_of
from errorexplorer.engine.stats.design_effect import DesignEffect
from errorexplorer.engine.stats.significance import chi_squared_tail
from errorexplorer.engine.stats.verdict_thresholds import NOTABLE_SPREAD_RATIO
from errorexplorer.models.linear import Design
from errorexplorer.selection.subset import Subset

_TEST = "Breusch-Pagan"
_MOST_COLUMNS = 50
_SAMPLE = 20_000


def constant_variance(rows: Subset) -> CheckResult:
    squares = rows.take(pearson_residual(rows.record)) ** 2
    design = _regressors(rows)
    factor = factorise(design)
    centred = squares - squares.mean()
    if (
        len(factor.kept) < 2
        or len(rows) <= len(factor.kept) + 1
        or centred.std() <= 1e-9 * squares.mean()
    ):
        return not_applicable(
            _TEST, "There is nothing that the spread could vary with, or too few rows."
        )
    loadings = np.sum(
        [centred[block] @ factor.rotated(design.dense(block)) for block in blocks(design)], axis=0
    )
    statistic = len(rows) * float(loadings @ loadings / (centred @ centred))

    fitted = np.concatenate(
        [factor.rotated(design.dense(block)) @ loadings for block in blocks(design)]
    )
    low, high = np.quantile(fitted, [0.2, 0.8])
    if low == high:
        low = high = (fitted.min() + fitted.max()) / 2
    with np.errstate(divide="ignore"):
        ratio = float(np.sqrt(squares[fitted >= high].mean() / squares[fitted <= low].mean()))
    inflation = 1.0
    if clusters_of(rows.record):
        inflation = DesignEffect(rows.record, rows.positions, centred).design_effect(
            (fitted > np.median(fitted)).view(np.uint8)
        )
    along = _likest_column(rows, fitted)
    name = "the prediction" if along.cells is None else along.title
    return CheckResult(
        _TEST,
        statistic,
        chi_squared_tail(statistic, len(factor.kept) - 1),
        ratio,
        ratio > NOTABLE_SPREAD_RATIO,
        f"The residuals spread {text.times(ratio)} as widely in the widest fifth of the rows as "
        f"in the narrowest, mostly along {name}.",
        (
            "Weight the rows, or model the log of the target."
            if rows.task.may_take_logs
            else "Weight the rows."
        )
        + (" Meanwhile, use robust (HC3) standard errors." if fit_of(rows.record) else ""),
        chi_squared_tail(statistic / inflation, len(factor.kept) - 1),
        along,
    )


def _regressors(rows: Subset) -> Design:
    """The unweighted design and a constant; for a model without one, its prediction."""
    if not (fit := fit_of(rows.record)):
        return Design(rows.take(rows.errors.predicted)[:, None], adds_constant=True)
    matrix = fit.linear.design.matrix
    return Design(matrix if rows.mask is None else matrix[rows.positions], adds_constant=True)


def _likest_column(rows: Subset, fitted: Floats) -> Column:
    every = slice(None, None, len(rows) // _SAMPLE + 1)
    at = rows.positions[every]
    centred = fitted[every] - fitted[every].mean()
    likeness = {}
    for column in (rows.record.level, *rows.record.explanatory[:_MOST_COLUMNS]):
        if isinstance(values := column.values, Numbers):
            likeness[column] = abs(float(centred @ values.standardised(at)))
    return max(
        likeness, key=lambda column: likeness[column] * (1 + 1e-6 * (column.cells is not None))
    )
