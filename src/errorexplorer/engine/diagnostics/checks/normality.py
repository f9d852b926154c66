"""Shapiro-Wilk for the evidence; skewness and kurtosis for the size."""

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.data.values import Numbers
from errorexplorer.engine.diagnostics.checks.result import CheckResult
from errorexplorer.engine.diagnostics.residuals import pearson_residual
from errorexplorer.engine.stats.clusters import clusters_of
from errorexplorer.engine.stats.intraclass import correlation_within
from errorexplorer.engine.stats.verdict_thresholds import NOTABLE_KURTOSIS, NOTABLE_SKEW
from errorexplorer.selection.subset import Subset

# The p-value's approximation holds no further.
_SAMPLE = 5_000
_LEVELS = 20
_ROWS_A_LEVEL = 50


def shape_of(residual: Floats) -> tuple[float, float]:
    """Skewness and excess kurtosis."""
    scores = (residual - residual.mean()) / (residual.std() or 1)
    squares = scores * scores
    return float(squares @ scores) / len(scores), float(squares @ squares) / len(scores) - 3


def _is_sizeable(skewness: float, kurtosis: float) -> bool:
    return abs(skewness) > NOTABLE_SKEW or abs(kurtosis) > NOTABLE_KURTOSIS


def normality(rows: Subset) -> CheckResult:
    from scipy.stats import shapiro

    residual = pearson_residual(rows.record)
    at = rows.sample(_SAMPLE)
    statistic, p_value = map(float, shapiro(residual[at] / residual[at].std()))
    inflation = 1.0
    for clusters in clusters_of(rows.record):
        # Companions repeat one another's evidence: on the shape, by their correlation cubed.
        sizes = np.bincount(clusters.codes[at])
        alike = correlation_within(clusters.codes[at], residual[at] - residual[at].mean()) ** 3
        inflation = max(inflation, 1 + alike * (float(sizes @ sizes) / len(at) - 1))
    skewness, kurtosis = shape_of(rows.take(residual))
    sampled = f" The test used {_SAMPLE:,} random rows." if len(at) < len(rows) else ""
    is_skewed = abs(skewness) > NOTABLE_SKEW and kurtosis < 6 * skewness**2
    return CheckResult(
        "Shapiro-Wilk",
        statistic,
        p_value,
        max(skewness, kurtosis, key=abs),
        _is_sizeable(skewness, kurtosis),
        f"Skewness {text.fixed(skewness, 2)} and excess kurtosis {text.fixed(kurtosis, 2)}, where "
        f"a normal curve has 0 and 0.{sampled}",
        "Transform the target, for example by its log. Prediction intervals are off."
        if is_skewed and rows.task.may_take_logs
        else "Read the worst rows, and try a robust regression. Prediction intervals are off.",
        p_value ** (1 / inflation),
    )


def is_normal_at_each_level(rows: Subset) -> bool:
    """Whether the shape is only the mixture that a curve or a funnel leaves."""
    at = rows.sample(10 * _SAMPLE)
    residual = pearson_residual(rows.record)[at]
    record = rows.record
    parts = min(_LEVELS, len(at) // _ROWS_A_LEVEL)
    numeric = [column for column in record.explanatory if isinstance(column.values, Numbers)]
    for column in [record.level, *numeric[:_LEVELS]] if parts > 1 else []:
        levels = np.array_split(residual[np.argsort(column.numbers.data[at])], parts)
        if not _is_sizeable(
            *shape_of(
                np.concatenate(
                    [
                        (residuals - residuals.mean()) / (residuals.std() or 1)
                        for residuals in levels
                    ]
                )
            )
        ):
            return True
    return False
