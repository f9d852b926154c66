"""Findings on tables that were saved untidily, and so are read otherwise than meant."""

import math
import unicodedata
from collections.abc import Iterator

import numpy as np

from errorexplorer._utils import text
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column
from errorexplorer.data.values import Levels
from errorexplorer.engine.findings.finding import Finding, finder
from errorexplorer.record.record import Record
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.selection import Selection

_MOST_COLUMNS = 3
_MOST_LEVELS = 5_000
_FEWEST_TO_ADD_UP = 6


@remember()
def untidiness(column: Column) -> str | None:
    """What is odd about a column of text, to follow its name."""
    values = column.values
    if not isinstance(values, Levels):
        return None
    if values.remark or len(values.levels) > _MOST_LEVELS or column.is_identifier:
        return values.remark
    spellings: dict[str, object] = {}
    for level in (values.levels[code] for code in np.flatnonzero(values.counts)):
        if (other := spellings.setdefault(_plain(level), level)) is not level:
            return (
                f"has the levels {other!r} and {level!r}, which differ only in case, spaces or form"
            )
    return None


def _plain(level: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(level)).casefold().split()).rstrip(".")


@finder("amounts")
def total_row(within: Selection) -> Iterator[Finding]:
    record = within.record
    actual = record.errors.actual
    if len(actual) < _FEWEST_TO_ADD_UP:
        return
    # Only a target of one sign: among residuals, one row may well equal the others' sum.
    if (
        actual.min() >= 0
        and actual[:-1].max() < actual[-1]
        and math.isclose(actual[:-1].sum(), actual[-1], rel_tol=1e-4)
    ):
        last = np.arange(len(actual)) == len(actual) - 1
        yield Finding(
            "The last row's target is the sum of all the others, so it is a row of totals.",
            "Drop it from X and y: it counts in every figure here.",
            [store_rows(record, last, "the row of totals")],
        )


def untidy_columns(record: Record) -> Iterator[Finding]:
    odd = [(column, remark) for column in record.data.features if (remark := untidiness(column))]
    for column, remark in odd[:_MOST_COLUMNS]:
        yield Finding(
            f"{column.title} {text.shorten(remark, 200)}.",
            "Clean the column, for the model as well: it sees these cells as they are.",
            quotes_cells=True,
        )


def outcome_note(record: Record) -> str | None:
    """On the columns that were found to be made from the outcome; the user knows of the others."""
    by_source: dict[str, list[str]] = {}
    for column in record.data.sliceable:
        if not column.made_from and (source := record.made_from(column)):
            by_source.setdefault(source, []).append(text.shorten(column.title, 40))
    claims = [
        f"{text.listing(titles)} {'repeats' if len(titles) == 1 else 'repeat'} the {source}"
        for source, titles in by_source.items()
    ]
    if not claims:
        return None
    subject = "it is" if sum(map(len, by_source.values())) == 1 else "they are"
    return (
        f"{'; '.join(claims)} in some form, so {subject} charted but kept out of rules and advice"
    )


def outcome_columns(record: Record) -> Iterator[Finding]:
    if note := outcome_note(record):
        yield Finding(
            f"{note}.", "Such a column cannot explain an error, and no model should use it."
        )
