"""Do counts spread as a Poisson's do, and are as many of them 0?"""

import math

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Floats
from errorexplorer.engine.diagnostics.checks.result import CheckResult
from errorexplorer.engine.stats.verdict_thresholds import CLEAR_T, NOTABLE_DISPERSION, NOTABLE_ZEROS
from errorexplorer.selection.subset import Subset


def _counts(rows: Subset) -> tuple[Floats, Floats]:
    """The expected ones are scaled to the actual total, since a bias is a finding of its own."""
    assert rows.task.poisson_counts
    counts, expected = map(rows.take, rows.task.poisson_counts)
    return counts[expected > 0], expected[expected > 0] * (counts.sum() / expected.sum() or 1)


def _extra_variance(counts: Floats, expected: Floats) -> float:
    """In total, beyond the Poisson's."""
    return float(np.sum((counts - expected) ** 2 - counts))


def dispersion(rows: Subset) -> CheckResult:
    """Dean and Lawless's score test, with a tail as skewed as the statistic is."""
    from scipy.special import gammainc

    counts, expected = _counts(rows)
    extra = _extra_variance(counts, expected)
    variance = 2 * float(expected @ expected)
    statistic = extra / math.sqrt(variance)
    shape = 4 * variance**3 / float(np.sum(8 * expected**3 + 4 * expected**2)) ** 2
    below = float(gammainc(shape, max(shape + statistic * math.sqrt(shape), 0)))
    size = max(1 + extra / float(expected.sum()), 0)
    return CheckResult(
        "Dean-Lawless",
        statistic,
        2 * min(below, 1 - below),
        size,
        not 1 / NOTABLE_DISPERSION < size < NOTABLE_DISPERSION,
        f"The counts vary {text.times(size)} as much as Poisson counts would.",
        "The means may still be right, but Poisson standard errors and intervals are too narrow. "
        "Use a negative binomial, or robust errors."
        if size > 1
        else (
            "The counts are more regular than chance, or these are rows that the model has "
            "learnt by heart."
        ),
    )


def zeros(rows: Subset) -> CheckResult:
    counts, expected = _counts(rows)
    seen = int(np.count_nonzero(counts == 0))
    due, statistic = _against(seen, np.exp(-expected))
    gap = (seen - due) / len(counts)
    return CheckResult(
        "Count of zeros",
        statistic,
        math.erfc(abs(statistic) / math.sqrt(2)),
        gap,
        abs(gap) > NOTABLE_ZEROS,
        f"{text.percent(seen / len(counts))} of the counts are 0, where Poisson counts would "
        f"give {text.percent(due / len(counts))}.",
        "Model whether a row has any count apart from how many: a hurdle or zero-inflated model."
        if gap > 0
        else "Rows with no count may have been left out. If so, fit a truncated model.",
    )


def are_zeros_from_dispersion(rows: Subset) -> bool:
    """Whether a negative binomial of the same spread would have as many."""
    counts, expected = _counts(rows)
    alpha = _extra_variance(counts, expected) / float(expected @ expected)
    if alpha <= 0:
        return False
    seen = int(np.count_nonzero(counts == 0))
    due, statistic = _against(seen, np.exp(-np.log1p(alpha * expected) / alpha))
    return statistic < CLEAR_T or seen - due < NOTABLE_ZEROS * len(counts)


def _against(seen: int, chances: Floats) -> tuple[float, float]:
    """The expected count, and by how many standard errors `seen` departs from it, less a half."""
    due = float(chances.sum())
    gap = math.copysign(max(abs(seen - due) - 0.5, 0), seen - due)
    return due, gap / math.sqrt(max(float(chances @ (1 - chances)), 0.25))
