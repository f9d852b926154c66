"""Folds that keep groups whole and run forward in time."""

import numpy as np

from errorexplorer._utils.arrays import Positions
from errorexplorer.engine.stats.clusters import clusters_of, moment_ranks
from errorexplorer.engine.stats.groups import groups_of
from errorexplorer.engine.stats.timeline import is_time_order, time_of, time_order
from errorexplorer.record.record import Record

FOLDS = 5
_FEWEST_ROWS = 30


def splits(record: Record) -> list[tuple[Positions, Positions]]:
    """Rows to fit on and rows to judge on. Those to fit on come in an order whose every start is a
    fair smaller sample: shuffled by whole groups or, in time, the latest first."""
    rng = np.random.default_rng(record.data.random_state)
    rows = len(record)
    together = [clusters for clusters in clusters_of(record) if not clusters.reach]
    groups = (
        min(together, key=lambda clusters: clusters.count).codes if together else np.arange(rows)
    )
    shuffled = rng.permutation(int(groups.max()) + 1)[groups]
    if own := _of_cross_validation(record):
        order = shuffled if (period := _periods(record)) is None else -period
        found = [(fit[np.argsort(order[fit], kind="stable")], judge) for fit, judge in own]
    elif (period := _periods(record)) is None:
        order = np.argsort(shuffled, kind="stable")
        found = [
            (order[shuffled[order] % FOLDS != fold], np.flatnonzero(shuffled % FOLDS == fold))
            for fold in range(FOLDS)
        ]
    else:
        order = np.argsort(-period, kind="stable")
        found = []
        stage = np.minimum(np.maximum(period * 2 * FOLDS // rows - FOLDS + 1, 0), FOLDS)
        for fold in range(FOLDS):
            is_held = shuffled % FOLDS == fold
            earlier = stage <= fold
            now = stage == fold + 1
            if together:
                earlier = earlier & ~is_held
                now = now & is_held
            found.append((order[earlier[order]], np.flatnonzero(now)))
    found = [(fit, judge) for fit, judge in found if len(fit) >= _FEWEST_ROWS / 2 and len(judge)]
    if len(found) < 2 or rows < _FEWEST_ROWS:
        raise ValueError(
            f"Folds need at least {_FEWEST_ROWS} rows, in several groups and at several times. "
            "Pass more rows or, if a date column is not their order, another time=."
        )
    return found


def _of_cross_validation(record: Record) -> list[tuple[Positions, Positions]]:
    """Its own folds, if it has a few. The first of forward ones is fitted on rows left out."""
    if not record.folds or not 3 <= len(record.folds) <= FOLDS:
        return []
    kept = record.data.kept
    places = np.cumsum(kept) - 1
    pairs = zip(record.folds.fitted_on, record.folds.held_out, strict=True)
    return [(places[fit[kept[fit]]], places[held[kept[held]]]) for fit, held in pairs]


def _periods(record: Record) -> Positions | None:
    """Each row's rank in time, equal within one moment. The later half is judged, in fifths."""
    ranks = np.arange(len(record))
    time = time_of(record)
    if time is None or not is_time_order(record) or (order := time_order(record)) is None:
        return ranks if any(clusters.reach for clusters in clusters_of(record)) else None
    firsts = moment_ranks(time, order)
    if np.count_nonzero(firsts == ranks) <= FOLDS and not record.data.declared_time:
        return None
    periods = np.empty_like(ranks)
    periods[order] = firsts
    return periods


def owner_of_folds(record: Record) -> Record:
    """Work that fits models outlasts an added column, unless that gives the groups or the time."""
    built = record.as_built
    is_same = groups_of(record) is groups_of(built) and time_of(record) is time_of(built)
    return built if is_same else record.unthresholded
