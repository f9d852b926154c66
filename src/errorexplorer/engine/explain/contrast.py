"""What sets some rows apart from the rest, feature by feature."""

from dataclasses import dataclass, replace

import numpy as np

from errorexplorer._utils.arrays import Array, Floats
from errorexplorer._utils.quantiles import quantile
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import Binning, bin_column
from errorexplorer.engine.explain.explained_share import Score
from errorexplorer.engine.explain.ranking import why_no_chart
from errorexplorer.engine.stats.clusters import clusters_of
from errorexplorer.engine.stats.significance import chi_squared_tail, holm
from errorexplorer.record.record import Record
from errorexplorer.selection.column_clause import ColumnClause
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.subset import Subset, all_rows

_FEWEST_FOR_CHI_SQUARED = 5


@dataclass(frozen=True)
class Difference:
    column: Column
    effect: float
    p_value: float
    bins: set[int]
    """Where the selected rows gather most, against the rest."""
    selected: Floats
    rest: Floats
    """Each bin's share of the selected rows, and of the others."""

    def share(self, shares: Floats) -> float:
        return float(shares[sorted(self.bins)].sum())

    def rule(self, record: Record) -> str:
        return ColumnClause(record, bin_column(self.column).clause(self.bins)).text


@remember()
def worst_rows(record: Record, share: float) -> Selection:
    """Rows that tie at the cut are all in, unless that would be every row."""
    if not 0 < share < 1:
        raise ValueError(f"worst is {share!r}, but must be a share between 0 and 1, such as 0.1.")
    loss = record.errors.loss
    cut = quantile(loss, record.errors.weights, 1 - share)
    extent = {"low": cut, "closed": "both" if cut > loss.min() else "right"}
    return Selection.from_stored(record, [{"column": {"derived": "loss"}, "ranges": [extent]}])


@remember()
def _everything(record: Record) -> tuple[tuple[Binning, ...], BinnedStats]:
    binnings = tuple(
        bin_column(column) for column in record.explanatory if not why_no_chart(column)
    )
    return binnings, BinnedStats.of(all_rows(record), binnings)


@remember()
def find_differences(rows: Subset) -> list[Difference]:
    """Strongest first; empty where there are no rows on one side."""
    record = rows.record
    population = all_rows(rows.record)
    if not rows.weight or len(rows) == len(record) or population.weight - rows.weight <= 1e-9:
        return []
    binnings, everything = _everything(record)
    chosen = BinnedStats.of(rows, binnings)
    membership = Score(population, rows.as_mask().astype(float)) if clusters_of(record) else None
    found = []
    for binning, inside, total in zip(binnings, chosen.weight, everything.weight, strict=True):
        inflation = population.weighting_effect * (
            membership.design_effect(binning) if membership else 1
        )
        found.append(
            difference(binning, inside / inflation, np.maximum(total - inside, 0) / inflation)
        )
    adjusted = holm(np.array([difference.p_value for difference in found])).tolist()
    found = [replace(difference, p_value=p) for difference, p in zip(found, adjusted, strict=True)]
    return sorted(found, key=lambda difference: (-difference.effect, difference.p_value))


def difference(binning: Binning, inside: Floats, outside: Floats) -> Difference:
    selected, rest = inside / inside.sum(), outside / outside.sum()
    pooled = (inside + outside) / (inside.sum() + outside.sum())
    variance = pooled * (1 / inside.sum() + 1 / outside.sum())
    gap = selected - rest
    # Chance alone opens gaps, the more so the more bins, so each is reduced by its usual size.
    effect = float(np.sqrt(np.maximum(gap**2 - variance * (1 - pooled), 0)).sum() / 2)
    filled = pooled > 0
    smaller = min(inside, outside, key=np.sum)
    if smaller.sum() * pooled[filled].min() >= _FEWEST_FOR_CHI_SQUARED:
        p_value = chi_squared_tail(
            float((gap[filled] ** 2 / variance[filled]).sum()), filled.sum() - 1
        )
    else:
        p_value = _least_bin_tail(smaller[filled], pooled[filled])
    return Difference(
        binning.column, effect, p_value, _gathering(binning, gap[: len(binning)]), selected, rest
    )


def _least_bin_tail(counts: Array, shares: Floats) -> float:
    """For thin bins: the least binomial tail, by Bonferroni."""
    from scipy.special import betainc

    total = counts.sum()
    above = np.where(counts > 0, betainc(np.maximum(counts, 1e-9), total - counts + 1, shares), 1)
    below = np.where(
        counts < total, betainc(np.maximum(total - counts, 1e-9), counts + 1, 1 - shares), 1
    )
    return float(min(2 * len(counts) * min(above.min(), below.min()), 1))


def _gathering(binning: Binning, gap: Floats) -> set[int]:
    """The few levels, or the run of bins, that the selection fills most beyond the rest."""
    ordered = sum(bar.range is not None for bar in binning.bins)
    if not ordered:
        return {int(at) for at in np.argsort(-gap)[:3] if gap[at] >= gap.max() / 3} or {0}
    running = np.concatenate([[0], gap[:ordered].cumsum()])
    first, stop = np.unravel_index(
        np.triu(running - running[:, None] + 1, 1).argmax(), (ordered + 1,) * 2
    )
    if ordered < len(gap) and gap[-1] > running[stop] - running[first]:
        return {ordered}
    return set(range(first, stop))
