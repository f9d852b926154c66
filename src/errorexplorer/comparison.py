"""Comparison: what `compare` returns."""

import copy
from collections.abc import Hashable
from typing import Any

import pandas as pd

from errorexplorer.engine.aggregate.binned_stats import BinnedStats
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.breakdown.by_feature import by_feature
from errorexplorer.engine.compare.changes import find_changes
from errorexplorer.engine.compare.other_model import OtherModel, losses_against, scores_against
from errorexplorer.engine.compare.paired import paired_metrics
from errorexplorer.engine.compare.verdict import ComparisonVerdict, comparison_findings, verdict_on
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.selection.selection import Selection
from errorexplorer.tables.segments import change_table
from errorexplorer.tasks.score_pairs import ScorePair


class Comparison:
    """Two models on the same rows. Every difference is the other's figure minus this one's.

    Attributes
    ----------
    name : str
        The other model's.

    Examples
    --------
    >>> from errorexplorer import examples
    >>> analysis = examples.houses()
    >>> rows = analysis.rows()
    >>> mended = rows["predicted"] + 36 * (rows["district"] == "river")
    >>> analysis.compare(mended, name="Mended").name
    'Mended'
    """

    def __init__(self, within: Selection, other_model: OtherModel) -> None:
        self._record = within.record
        self._within = within
        self._other_model = other_model
        self.name = other_model.name

    @property
    def _scores(self) -> ScorePair:
        return scores_against(self._record, self._other_model)

    @property
    def _losses(self) -> ScorePair:
        return losses_against(self._record, self._other_model)

    @property
    def verdict(self) -> ComparisonVerdict:
        """What the other model is, by the scoring rule.

        Returns
        -------
        {"better", "worse", "same", "unclear"}
            "same" needs an interval that rules out any difference of some size.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> analysis = examples.houses()
        >>> rows = analysis.rows()
        >>> mended = rows["predicted"] + 36 * (rows["district"] == "river")
        >>> analysis.compare(mended).verdict
        'better'
        """
        return verdict_on(self._within.rows, self._other_model)

    @property
    def metrics(self) -> pd.DataFrame:
        """Both models' figures.

        Returns
        -------
        pandas.DataFrame
            By metric: `this`, `other`, and their `difference` with a paired 95% interval from
            `low` to `high`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> analysis = examples.houses()
        >>> rows = analysis.rows()
        >>> mended = rows["predicted"] + 36 * (rows["district"] == "river")
        >>> print(analysis.compare(mended).metrics["difference"]["mae"].round(1))
        -2.4
        """
        return paired_metrics(self._within.rows, self._other_model.beside(self._record)).copy()

    @property
    def segments(self) -> pd.DataFrame:
        """Rules for where the other model is better, and where it is worse.

        Returns
        -------
        pandas.DataFrame
            Each `rule` with its `rows`, both losses, their `difference` and its interval, and
            its `kind`, which follows `score` and `other_score`. Those that are not `confirmed`
            may be chance, and come last.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> analysis = examples.houses()
        >>> rows = analysis.rows()
        >>> mended = rows["predicted"] + 36 * (rows["district"] == "river")
        >>> analysis.compare(mended).segments[["rule", "kind"]].head(1)
                       rule    kind
        0  district = river  better
        """
        return change_table(
            find_changes(self._within, self._scores), self._scores, self._losses
        ).frame()

    @property
    def findings(self) -> list[Finding]:
        """The verdict, and the clearest changes, in plain sentences.

        Returns
        -------
        list of Finding

        Examples
        --------
        >>> from errorexplorer import examples
        >>> analysis = examples.houses()
        >>> rows = analysis.rows()
        >>> mended = rows["predicted"] + 36 * (rows["district"] == "river")
        >>> analysis.compare(mended).findings[0].text.partition(":")[0]
        'The other model is better'
        """
        return copy.deepcopy(comparison_findings(self._within, self._other_model))

    def by_feature(self, column: Hashable) -> pd.DataFrame:
        """Both models' loss in each decile or level of a column.

        Parameters
        ----------
        column : label
            As for `Analysis.by_feature`.

        Returns
        -------
        pandas.DataFrame
            Each `bin` with `loss`, `other_loss`, and their `difference` from `low` to `high`.

        Examples
        --------
        >>> from errorexplorer import examples
        >>> analysis = examples.houses()
        >>> rows = analysis.rows()
        >>> mended = rows["predicted"] + 36 * (rows["district"] == "river")
        >>> analysis.compare(mended).by_feature("district")["difference"].round().tolist()
        [0.0, 0.0, -23.0]
        """
        rows = self._within.rows
        found = self._record.columns.find(column)
        (change,) = BinnedStats.of(rows, [bin_column(found)]).means(self._losses.difference)
        table = by_feature(rows, found)
        (low, high) = change.interval()
        figures: dict[str, Any] = {
            "other_loss": table["loss"] + change.mean,
            "difference": change.mean,
            "low": low,
            "high": high,
        }
        return table[["bin", "rows", "loss"]].assign(**figures, selection=table["selection"])

    def __repr__(self) -> str:
        return "\n".join(finding.text for finding in self.findings)
