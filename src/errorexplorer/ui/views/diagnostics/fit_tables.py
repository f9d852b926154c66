"""The tables of influence flags, tolerance bands, and a refit."""

from functools import partial
from typing import Any

from errorexplorer._utils import text
from errorexplorer.engine.diagnostics.influence.flags import Flag, flags
from errorexplorer.engine.findings.summary import metric_names, snap_to_zero
from errorexplorer.engine.metrics.tolerance import tolerance_bands
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.listing import Contents, Entry, Title, Value, words
from errorexplorer.ui.state.screen import Screen

_MOST_COEFFICIENTS = 200


def flagged(screen: Screen) -> Contents:
    record = screen.record
    labels = [clause.stored.get("label") for clause in screen.selection.clauses]

    def selection(flag: Flag) -> list[Any]:
        return [{**store_rows(record.origin, flag.rows), "label": flag.rule}]

    entries = [
        Entry(
            flag.name,
            [
                words(flag.rule),
                Value(f"{flag.rows.sum():,}", int(flag.rows.sum())),
                Value(text.fixed(flag.by_chance, int(flag.by_chance < 10)), flag.by_chance),
            ],
            partial(selection, flag),
            is_current=flag.rule in labels,
        )
        for flag in flags(record.origin)
    ]
    chance = "How many a correct model would flag. For leverage, if the features were normal."
    return Contents(
        [Title("rule", numeric=False), Title("rows"), Title("by chance", chance)], entries
    )


def bands(screen: Screen) -> Contents:
    table = tolerance_bands(screen.selection.without_views("bands").rows)
    own = [clause.stored for clause in screen.selection.clauses if clause.view == "bands"]
    entries = [
        Entry(
            line["band"],
            [
                Value(line["band"], at),
                Value(f"{line['rows']:,}", line["rows"]),
                Value(text.percent(line["share"], 3), line["share"], line["share"], "accent"),
                Value(text.percent(line["cumulative"], 3), line["cumulative"]),
            ],
            partial(list, line["selection"]),
            is_current={**line["selection"][0], "view": "bands"} in own,
        )
        for at, line in enumerate(table.to_dict("records"))
    ]
    return Contents(
        [Title("error", numeric=False), Title("rows"), Title("share"), Title("cumulative")], entries
    )


def refitted(screen: Screen) -> Contents:
    if screen.refit is None:
        return Contents()
    without, refit = screen.refit

    def figures(name: object, line: Any) -> list[Value]:
        return [
            words(str(name)),
            *(Value(text.number(line[key], 4), line[key]) for key in ("before", "after")),
        ]

    entries = []
    if (table := refit.coefficients) is not None:
        if len(table) > _MOST_COEFFICIENTS:
            table = table.iloc[(-table["change"].abs().fillna(0)).argsort()[:_MOST_COEFFICIENTS]]
        for at, (name, line) in enumerate(table.iterrows()):
            change = Value(
                text.fixed(line["change"], 2), abs(line["change"]), abs(line["change"]) / 2
            )
            entries.append(
                Entry(f"coefficient {at}", [*figures(name, line), change], section="Coefficients")
            )
    section = f"On the {refit.metrics['before']['rows']:,.0f} rows kept"
    for key, name in metric_names(screen.record.errors).items():
        line = refit.metrics.T[key].map(partial(snap_to_zero, all_rows(screen.record), key))
        entries.append(Entry(key, [*figures(name, line), Value("")], section=section))
    last = Title("change", "After minus before, in the original fit's standard errors.")
    return Contents(
        [
            Title(str((table is not None and table.index.name) or "term"), numeric=False),
            Title("before"),
            Title("after"),
            last,
        ],
        entries,
        " ".join(finding.text for finding in refit.findings) or None,
        caption=f"Without {without}",
    )
