"""Permutation importance on the raw columns, beside the model's built-in importance."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from errorexplorer._utils import text
from errorexplorer._utils.arrays import Array, Floats, Mask
from errorexplorer._utils.progress import Steps
from errorexplorer._utils.results import remember
from errorexplorer.data.columns import Column, feature_index
from errorexplorer.data.tables import Table
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.engine.explain.drivers import find_drivers
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.long_work import Work
from errorexplorer.engine.stats.verdict_thresholds import notable_for
from errorexplorer.models import Model
from errorexplorer.record.record import Record
from errorexplorer.record.unchanged import unchanged_model
from errorexplorer.selection.subset import Subset

REPEATS = 5
MOST_SHUFFLED = 50_000
_RANKS_APART = 3
# As a share of the loss: shuffling a column that the model ignores adds less than this.
_IGNORED = 0.005
_ROWS_TRACED = 300
_MOST_MEMBERS = 10


@dataclass(frozen=True, eq=False)
class Importance:
    table: pd.DataFrame
    findings: list[Finding]


@dataclass(frozen=True, eq=False)
class Shuffles:
    """The slow part, which no added column changes. It has a line for each column of X."""

    loss: float
    rises: Floats
    built_in: Floats


def shuffles(rows: Subset) -> Work[Shuffles]:
    record = rows.record
    chosen = None if rows.mask is None else hashlib.sha256(np.packbits(rows.mask).data).digest()
    key = chosen, record.as_scored.task.threshold
    return Work("Importance", record.as_built, partial(_steps, record, rows.mask), key)


def _own_columns(record: Record) -> list[Column]:
    return [column for column in record.data.features if column.role == "feature"]


def _steps(record: Record, mask: Mask | None) -> Steps[Shuffles]:
    rows = Subset(record, mask)
    rng = np.random.default_rng(record.data.random_state)
    model = unchanged_model(record)
    columns = _own_columns(record)
    if not columns or len(rows) < 2:
        raise ValueError(
            "Importance needs two rows or more, and a table with columns: X is sparse, or the "
            "selection too small."
        )
    at = np.sort(rows.sample(MOST_SHUFFLED))
    table = record.data.table.take(record.data.kept_positions[at])

    def loss(changed: Table) -> float:
        return record.with_predictions(model.predict(changed), at, model).errors.mean_score

    base = loss(table)
    used = model.used_columns(table)
    rises = np.zeros((len(columns), REPEATS))
    for done, place in enumerate(used):
        for repeat in range(REPEATS):
            yield (done + repeat / REPEATS) / len(used)
            rises[place, repeat] = loss(table.shuffled(place, rng.permutation(len(at)))) - base

    built_in = [_built_in(member, table, used, rng) for member in model.members[:_MOST_MEMBERS]]
    return Shuffles(base, rises, np.mean(built_in, axis=0))


def finished_importance(rows: Subset) -> Importance | None:
    shuffled = shuffles(rows).result
    return importance(rows, shuffled) if shuffled else None


@remember()
def importance(rows: Subset, shuffled: Shuffles) -> Importance:
    columns = _own_columns(rows.record)
    rises = shuffled.rises
    ignored = notable_for(rows.errors.scores.kind, _IGNORED) * shuffled.loss
    drivers = {
        part: driver
        for driver in find_drivers(rows)
        for part in driver.column.parts or [driver.column]
    }
    found = pd.DataFrame(
        {
            "permutation": rises.mean(axis=1),
            "permutation_sd": rises.std(axis=1),
            "built_in": shuffled.built_in,
            "explains_error": [
                drivers[column].explained if column in drivers else np.nan for column in columns
            ],
            "lead": [
                column in drivers and drivers[column].confirmed and not drivers[column].column.parts
                for column in columns
            ]
            & (rises.mean(axis=1) < ignored),
        },
        feature_index(columns),
    )
    ranks = found[["permutation", "built_in"]].rank(ascending=False)
    # Among columns that matter to neither measure, ranks are noise.
    matters = (found["permutation"] > ignored) | (found["built_in"] > 1 / len(found))
    found.insert(
        3, "disagrees", ((ranks["permutation"] - ranks["built_in"]).abs() > _RANKS_APART) & matters
    )
    unseen = [
        column.title
        for column, driver in drivers.items()
        if column.role == "extra" and driver.confirmed
    ]
    found = found.iloc[np.argsort(-found["permutation"].to_numpy(), kind="stable")]
    return Importance(found, [] if is_flattered(rows.record) else _findings(found, unseen))


def _built_in(model: Model, table: Table, used: list[int], rng: np.random.Generator) -> Floats:
    """As shares. A transformed column's importance goes to the raw ones that it changes with."""
    shares = np.zeros(table.frame.shape[1])
    if (own := model.built_in_importance(table)) is None:
        return shares + np.nan
    some = table.take(rng.permutation(len(table))[:_ROWS_TRACED])
    design = model.transformed(some)
    if design is None:
        shares[used] = own if len(own) == len(used) else np.nan
    elif len(own) != design.shape[1]:
        shares[used] = np.nan
    else:
        turn = np.roll(np.arange(len(some)), 1)
        moves = np.array(
            [_differs(design, model.transformed(some.shuffled(place, turn))) for place in used]
        )
        shares[used] = moves / np.maximum(moves.sum(axis=0), 1) @ own
    return np.asarray(shares / (shares.sum() or np.nan))


def _differs(first: Array, second: Any) -> Array:
    return np.asarray(((first != second) & ~(pd.isna(first) & pd.isna(second))).any(axis=0))


def _findings(table: pd.DataFrame, unseen: list[str]) -> list[Finding]:
    findings = []
    if leads := [*map(str, table.index[table["lead"]]), *unseen]:
        findings.append(
            Finding(
                f"The error varies with {text.listing(leads)}, which the model all but ignores.",
                "That is a lead: give the model a way to use it, or let its intervals depend on "
                "it.",
            )
        )
    if (table["disagrees"]).any():
        names = text.listing([str(name) for name in table.index[table["disagrees"]]])
        findings.append(
            Finding(
                f"The built-in importance ranks {names} more than three places from where "
                "shuffling does.",
                "Trust the shuffle for these rows. Built-in measures favour columns with many "
                "values.",
            )
        )
    return findings
