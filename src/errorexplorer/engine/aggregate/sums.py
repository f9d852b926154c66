"""Sums by bin over some rows. For a run of similar sets, by the rows that came and went."""

import weakref
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from errorexplorer._utils.arrays import Array, Floats, Mask, Positions
from errorexplorer._utils.parallel import in_blocks
from errorexplorer._utils.results import remember
from errorexplorer.engine.aggregate.joint_codes import WHOLE, JointCodes
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset, all_rows

# Fewer rows are summed afresh in a millisecond.
FEWEST_TO_ADJUST = 100_000
# A set of rows, and a few variants of it that each leave out a clause.
_TRAIL = 6
# A sum this far below what has passed through it has lost too many digits, and is taken afresh.
_CANCELLED = 1e-6
# Sums with nearly a bin for each row are as large as a column, and are not kept.
_ALWAYS_KEPT = 20_000
_ROWS_A_KEPT_BIN = 8


@dataclass(frozen=True, eq=False)
class Term:
    """`weight ** weighting * form(values - centre)`. Values cover the whole record."""

    values: Array | None = None
    form: Callable[[Array], Array] | None = None
    centre: float = 0
    weighting: int = 1

    def among(self, rows: Subset) -> Floats:
        """Without the weights."""
        values = rows.take(np.asarray(self.values)).astype(np.float64)
        return self.form(values - self.centre) if self.form else values


COUNT, WEIGHT, SQUARED_WEIGHT = Term(weighting=0), Term(), Term(weighting=2)


@dataclass(frozen=True)
class _Entry:
    totals: list[Array]
    turnover: list[Array] | None
    """The size of all that was added and taken off; None for a fresh sum."""
    sources: list[weakref.ref[Array]]
    """Keys hold the arrays' addresses, which are theirs only while they live."""

    @property
    def is_live(self) -> bool:
        return all(source() is not None for source in self.sources)


@dataclass(eq=False)
class _Ledger:
    mask: Mask
    entries: dict[Hashable, _Entry] = field(default_factory=dict)

    @cached_property
    def bits(self) -> Array:
        bits = np.packbits(self.mask)
        return np.pad(bits, (0, -len(bits) % 8)).view(np.uint64)

    def get(self, key: Hashable) -> _Entry | None:
        entry = self.entries.get(key)
        return entry if entry and entry.is_live else None


_Jobs = dict[Hashable, tuple[JointCodes, Term]]


def sums(rows: Subset, joints: Sequence[JointCodes], terms: Sequence[Term]) -> list[list[Array]]:
    """For each term, and each column of the packs, the sum in each bin. They must not be edited."""
    ledger = _ledger(rows)
    keys = [[_key(rows, joint, term) for joint in joints] for term in terms]
    found = {key: entry for own in keys for key in own if (entry := ledger.get(key))}
    jobs = {
        key: (joint, term)
        for own, term in zip(keys, terms, strict=True)
        for key, joint in zip(own, joints, strict=True)
        if key not in found
    }
    if jobs:
        found |= _adjusted(rows, jobs) or _fresh(rows, jobs)
        most = max(_ALWAYS_KEPT, len(rows.errors) // _ROWS_A_KEPT_BIN)
        ledger.entries = {
            key: entry
            for key, entry in (ledger.entries | found).items()
            if entry.is_live and len(entry.totals[0]) <= most
        }
    return [[totals for key in own for totals in found[key].totals] for own in keys]


def sums_by(rows: Subset, codes: Array, bins: int, term: Term = COUNT) -> Array:
    return sums(rows, [JointCodes.single(codes, bins)], [term])[0][0]


def mean_of(rows: Subset, values: Array, form: Callable[[Array], Array] | None = None) -> float:
    """Among `rows`, of values that cover the whole record."""
    ((total,),) = sums(rows, [WHOLE], [Term(values, form)])
    return float(total[0]) / rows.weight if rows.weight else np.nan


@remember()
def _ledger(rows: Subset) -> _Ledger:
    mask = np.broadcast_to(True, len(rows)) if rows.mask is None else rows.mask
    ledger = _Ledger(mask)
    if rows.is_incremental and len(rows) >= FEWEST_TO_ADJUST:
        _trail(rows.record).append(ledger)
    return ledger


@remember()
def _trail(record: Record) -> deque[_Ledger]:
    return deque(maxlen=_TRAIL)


def _key(rows: Subset, joint: JointCodes, term: Term) -> Hashable:
    weighting = term.weighting * (rows.errors.weights is not None)
    return id(joint.codes), joint.shape, id(term.values), term.form, term.centre, weighting


def _entry(
    job: tuple[JointCodes, Term], totals: list[Array], turnover: list[Array] | None
) -> _Entry:
    sources = [weakref.ref(array) for array in (job[0].codes, job[1].values) if array is not None]
    return _Entry(totals, turnover, sources)


def _fresh(rows: Subset, jobs: _Jobs) -> dict[Hashable, _Entry]:
    found = _add_up(rows, None if rows.mask is None else rows.positions, jobs)
    return {key: _entry(job, found[key], None) for key, job in jobs.items()}


def _adjusted(rows: Subset, jobs: _Jobs) -> dict[Hashable, _Entry] | None:
    """From the nearest rows that have these sums already; None where that is slower or inexact."""
    if not rows.is_incremental or len(rows) < FEWEST_TO_ADJUST:
        return None
    ledgers = (*_trail(rows.record), _ledger(all_rows(rows.record)))
    known = [ledger for ledger in ledgers if all(map(ledger.get, jobs))]
    nearest = min(known, key=partial(_distance, rows), default=None)
    # Scattered rows cost about twice as much to read.
    if nearest is None or 2 * _distance(rows, nearest) > len(rows):
        return None
    came, went = (_add_up(rows, at, jobs) for at in _changes(rows, nearest))
    found = {}
    for key, job in jobs.items():
        before = nearest.entries[key]
        steps = list(zip(before.totals, came[key], went[key], strict=True))
        totals = [old + more - less for old, more, less in steps]
        turnover = None
        if totals[0].dtype.kind == "f":
            zeros = list(map(np.zeros_like, totals))
            turnover = [
                np.abs(step).sum(axis=0) + earlier
                for step, earlier in zip(steps, before.turnover or zeros, strict=True)
            ]
            if not (np.abs(np.hstack(totals)) >= _CANCELLED * np.hstack(turnover)).all():
                return None
        found[key] = _entry(job, totals, turnover)
    return found


@remember(last=_TRAIL + 1)
def _distance(rows: Subset, other: _Ledger) -> int:
    return int(np.bitwise_count(_ledger(rows).bits ^ other.bits).sum())


@remember()
def _changes(rows: Subset, other: _Ledger) -> tuple[Positions, Positions]:
    mask = rows.as_mask()
    changed = np.flatnonzero(mask != other.mask)
    has_come = mask[changed]
    return changed[has_come], changed[~has_come]


def _add_up(rows: Subset, at: Positions | None, jobs: _Jobs) -> dict[Hashable, list[Array]]:
    """Over the rows `at`, or over all. Each block reads each array once, for every job."""
    weights = rows.errors.weights

    def of_block(block: slice) -> list[Array]:
        read: dict[tuple[int, type], Array] = {}

        def gather(array: Array, dtype: type[np.generic]) -> Array:
            if (key := (id(array), dtype)) not in read:
                # "clip" skips the bounds check, which is half of the cost.
                part = array[block] if at is None else array.take(at[block], mode="clip")
                read[key] = part.astype(dtype, copy=False)
            return read[key]

        def summands(term: Term) -> Floats | None:
            part = None if term.values is None else gather(term.values, np.float64)
            if part is not None and term.form:
                part = term.form(part - term.centre if term.centre else part)
            for _ in range(term.weighting * (weights is not None)):
                weight = gather(np.asarray(weights), np.float64)
                part = weight if part is None else part * weight
            return part

        parts = {term: summands(term) for term in {term for _, term in jobs.values()}}
        return [
            np.array([block.stop - block.start if (part := parts[term]) is None else part.sum()])
            if joint.codes is None
            else np.bincount(gather(joint.codes, np.intp), parts[term], joint.size)
            for joint, term in jobs.values()
        ]

    largest = max(joint.size for joint, _ in jobs.values())
    blocks = in_blocks(len(rows.errors) if at is None else len(at), of_block, least=4 * largest)
    return {
        key: joint.margins(sum(parts[1:], parts[0]))
        for (key, (joint, _)), parts in zip(jobs.items(), zip(*blocks, strict=True), strict=True)
    }
