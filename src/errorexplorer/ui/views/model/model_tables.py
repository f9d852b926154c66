"""The tables of the Model tab."""

import math
from collections.abc import Callable
from functools import partial

from errorexplorer._utils import text
from errorexplorer.engine.compare.comparison import OtherModel, find_changes
from errorexplorer.engine.compare.paired import paired_metrics
from errorexplorer.engine.explain.importance import MOST_ROWS, importance
from errorexplorer.engine.explain.shift import find_shifts
from errorexplorer.engine.findings.summary import kind_of, metric_names, snap_to_zero
from errorexplorer.engine.improve.headroom import headroom
from errorexplorer.engine.improve.learning_curve import LearningCurve, learning_curve
from errorexplorer.engine.privacy import is_private
from errorexplorer.engine.stats.significance import ALPHA
from errorexplorer.selection import everything
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.listing import Contents, Entry, Title, Value, words
from errorexplorer.ui.state.screen import Screen

_MOST_LINES = 60


def other_model_on(screen: Screen) -> OtherModel:
    if not screen.other_model:
        raise ValueError("There is no other model. Call compare() first.")
    return screen.other_model


def _ends(low: float, high: float, describe: Callable[[float], str]) -> str | None:
    return None if math.isnan(low) else f"{describe(low).removesuffix(' pt')} to {describe(high)}"


def paired(screen: Screen) -> Contents:
    rows = screen.selection.rows
    table = paired_metrics(rows, other_model_on(screen).beside(screen.record))
    entries = []
    for key, name in metric_names(screen.record.errors).items():
        this, other, difference, low, high = (
            snap_to_zero(rows, key, each) for each in table.T[key]
        )
        kind = kind_of(rows.errors, key)
        figures = [Value(kind.describe(each), each) for each in (this, other)]
        ends = _ends(low, high, kind.describe_change)
        entries.append(
            Entry(
                key,
                [
                    words(name),
                    *figures,
                    Value(kind.describe_change(difference), difference, note=ends),
                ],
            )
        )
    return Contents(
        [
            Title("metric", numeric=False),
            Title("this"),
            Title("other"),
            Title("difference", "Other minus this, with a paired 95% interval."),
        ],
        entries,
    )


def changes(screen: Screen) -> Contents:
    other_model, kind = other_model_on(screen), screen.record.errors.loss_kind
    found = find_changes(everything(screen.record), other_model)
    found = [each for each in found if not (screen.is_shared and is_private(each.selection))]
    entries = [
        Entry(
            each.rule,
            [
                words(each.rule),
                words(
                    each.kind, tone="alert" if each.confirmed and each.kind == "worse" else "badge"
                ),
                Value(f"{len(each.rows):,}", len(each.rows)),
                *(
                    Value(kind.describe(loss), loss)
                    for loss in (each.loss, each.loss + each.difference.value)
                ),
                Value(
                    kind.describe_change(each.difference.value),
                    each.difference.value,
                    note=_ends(each.difference.low, each.difference.high, kind.describe_change),
                ),
            ],
            partial(list, each.selection.stored),
            None if each.confirmed else "Unconfirmed leads: these may be chance",
            is_current=each.selection.stored == screen.selection.stored,
        )
        for each in found
    ]
    titles = [
        Title("segment", numeric=False),
        Title("other is", numeric=False),
        Title("rows"),
        Title("this"),
        Title("other"),
        Title("difference"),
    ]
    message = None if any(each.confirmed for each in found) else "No segment changes beyond chance."
    return Contents(titles, entries, message, f"{kind.mean_name}; other is {other_model.name}")


def carriers(screen: Screen) -> Contents:
    found = headroom(screen.record).result
    if found is None or found.low <= 0:
        return Contents(message="No feature carries more than chance would.")
    shares = found.features.clip(lower=0).iloc[:_MOST_LINES]
    entries = [
        Entry(
            str(name),
            [words(str(name)), Value(text.percent(share), share, share / (shares.max() or 1))],
        )
        for name, share in shares.items()
    ]
    return Contents(
        [
            Title("feature", numeric=False),
            Title(
                "share of the error",
                "What returns when the feature is shuffled. Features that interact each count it.",
            ),
        ],
        entries,
    )


def shift(screen: Screen) -> Contents:
    entries = []
    for each in find_shifts(all_rows(screen.record.origin))[:_MOST_LINES]:
        outside, top = float(each.outside.mean()), max(each.here.max(), each.train.max())
        note = text.listing([text.shorten(str(level), 12) for level in each.unseen], 2) or None
        values = [
            words(each.column.title),
            Value(
                "", spark=[(shares / top).round(3).tolist() for shares in (each.train, each.here)]
            ),
            Value(
                text.fixed(each.distance, 2), each.distance, each.distance * (each.p_value < ALPHA)
            ),
            Value(text.percent(outside), outside, note=note),
        ]
        entries.append(Entry(each.column.title, values))
    titles = [
        Title("feature", numeric=False),
        Title(
            "training, here",
            "Each bin's share: training in grey, these rows in blue.",
            numeric=False,
        ),
        Title(
            "distance",
            "From 0 to 1: the share of these rows that would have to change bin to look like the "
            "training rows.",
        ),
        Title(
            "new",
            "The share of these rows with an unseen level, or a value outside the training range.",
        ),
    ]
    return Contents(titles, entries, None if entries else "The two tables share no column.")


def curve_on(screen: Screen) -> LearningCurve:
    if (found := learning_curve(screen.record).result) is None:
        raise ValueError("The learning curve has not been run.")
    return found


def sizes(screen: Screen) -> Contents:
    describe, names = screen.record.errors.loss_kind.describe, ("train", "validation", "gap")
    entries = [
        Entry(
            str(each["rows"]),
            [
                Value(f"{each['rows']:,}", each["rows"]),
                *(Value(describe(each[name]), each[name]) for name in names),
            ],
        )
        for each in curve_on(screen).table.to_dict("records")
    ]
    return Contents([Title(name) for name in ("rows", *names)], entries)


def importances(screen: Screen) -> Contents:
    rows, describe = screen.selection.rows, screen.record.errors.loss_kind.describe
    if (found := importance(rows).result) is None:
        return Contents()
    table = found.table.iloc[:_MOST_LINES]
    notes = [
        f"On {MOST_ROWS:,} random rows" * (len(rows) > MOST_ROWS),
        "This model has no built-in measure" * bool(table["built_in"].isna().all()),
    ]
    tops = table[["permutation", "built_in", "explains_error"]].max().replace(0, 1)
    entries = [
        Entry(
            str(name),
            [
                words(str(name)),
                Value(
                    describe(each["permutation"]),
                    each["permutation"],
                    each["permutation"] / tops["permutation"],
                    "accent",
                    f"± {describe(each['permutation_sd'])}",
                ),
                Value(
                    text.percent(each["built_in"]),
                    each["built_in"],
                    each["built_in"] / tops["built_in"],
                    "accent",
                ),
                Value(
                    text.percent(max(each["explains_error"], 0)),
                    each["explains_error"],
                    each["explains_error"] / tops["explains_error"],
                ),
                words(mark, tone="alert")
                if (mark := "lead" if each["lead"] else "ranks disagree" * each["disagrees"])
                else words(""),
            ],
        )
        for name, each in zip(table.index, table.to_dict("records"), strict=True)
    ]
    titles = [
        Title("feature", numeric=False),
        Title(
            "permutation",
            "The rise in the mean loss when the column is shuffled, ± its spread over five "
            "shuffles.",
        ),
        Title(
            "built-in",
            "The model's own measure, as a share: gain for trees, size of effect for linear "
            "models.",
        ),
        Title("explains error", "As in the Drivers table."),
        Title("note", "A lead drives the error, yet the model ignores it.", numeric=False),
    ]
    return Contents(titles, entries, caption=". ".join(filter(None, notes)))
