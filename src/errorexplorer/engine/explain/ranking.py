"""Which columns get a bar chart, and which of them tell the most."""

from collections.abc import Iterable
from dataclasses import dataclass

from errorexplorer._utils.parallel import parallel_map
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.engine.aggregate.binning import DECILES, MOST_BARS, bin_column
from errorexplorer.engine.explain.explained_share import (
    Explained,
    Score,
    excess_score,
    loss_score,
    signed_score,
    spread_score,
)
from errorexplorer.record.record import Record, depends_on
from errorexplorer.selection.subset import Subset, all_rows

_MOST_BIASED = 3
_MASKING_BIAS = 0.05
_ROWS_A_FINE_BIN = 100
_MOST_FINE_BINS = 40


@dataclass(frozen=True)
class Ranking:
    columns: tuple[Column, ...]
    skipped: tuple[tuple[Column, str], ...]
    """Columns with no chart, and why."""


@remember()
def explanations(rows: Subset) -> dict[Column, Explained]:
    """What each feature explains of the loss beyond the prediction's level, strongest first."""
    if not rows.weight:
        return {}
    charted = set(plottable(rows.record))
    binnings = {
        column: bin_column(column) for column in rows.record.explanatory if column in charted
    }

    def explained(score: Score, columns: Iterable[Column]) -> dict[Column, Explained]:
        wanted = {column: binnings[column] for column in columns}
        return dict(zip(wanted, score.explained_by_each([*wanted.values()]), strict=True))

    found = explained(excess_score(rows), binnings)
    strongest = sorted(found, key=lambda column: -found[column].share)[:_MOST_BIASED]
    biases = (
        {}
        if rows.task.is_about_events or rows.task.leads_with_bias
        else explained(signed_score(rows), strongest)
    )
    if biased := [
        column for column, explained in biases.items() if explained.share > _MASKING_BIAS
    ]:
        # A large bias along one column hides how the spread varies with the others.
        fine = min(max(len(rows) // _ROWS_A_FINE_BIN, DECILES), _MOST_FINE_BINS)
        spread = spread_score(rows, [bin_column(column, MOST_BARS, fine) for column in biased])
        for column, own in explained(spread, (c for c in found if c not in biased)).items():
            found[column] = max(found[column], own, key=lambda explained: explained.share)
    return dict(sorted(found.items(), key=lambda item: -item[1].share))


@depends_on("columns")
def rank_columns(record: Record) -> Ranking:
    """The drivers' order, with the prediction placed by how much of the loss it explains."""
    rows = all_rows(record)
    predicted = record.level
    reasons = {column: why_no_chart(column) for column in (predicted, *record.data.sliceable)}
    shares = {column: explained.share for column, explained in explanations(rows).items()}
    if record.task.leads_with_bias:
        columns = [*shares] if reasons[predicted] else [*shares, predicted]
        biases = signed_score(rows).explained_by_each(list(map(bin_column, columns)))
        shares = {column: bias.share for column, bias in zip(columns, biases, strict=True)}
    elif not reasons[predicted]:
        shares[predicted] = loss_score(rows).explained_by(bin_column(predicted)).share
    charted = [column for column, reason in reasons.items() if not reason]
    # The target and the groups say nothing new, so they come last.
    charted.sort(key=lambda column: -shares.get(column, -float("inf")))
    return Ranking(
        tuple(charted), tuple((column, reason) for column, reason in reasons.items() if reason)
    )


@depends_on("columns")
def plottable(record: Record) -> list[Column]:
    """The features that have a chart. Each is read and binned here, for the first time."""
    reasons = parallel_map(why_no_chart, record.data.sliceable, len(record))
    return [
        column for column, reason in zip(record.data.sliceable, reasons, strict=True) if not reason
    ]


def why_no_chart(column: Column) -> str | None:
    if column.is_identifier:
        return "is different in nearly every row"
    bins = bin_column(column).bins
    if len(bins) == 1:
        return "is missing in every row" if bins[0].is_missing else "is the same in every row"
    return None
