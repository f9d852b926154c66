"""The Drivers, Contrast and Findings tables, and those of the worst groups and days."""

from functools import partial

from errorexplorer._utils import text
from errorexplorer.engine.aggregate.binning import bin_column
from errorexplorer.engine.breakdown.by_group import grouping_of, worst_groups
from errorexplorer.engine.explain.contrast import find_differences, worst_rows
from errorexplorer.engine.explain.drivers import Driver, find_drivers
from errorexplorer.engine.findings import find_findings
from errorexplorer.engine.findings.summary import bias_meaning, bias_name, expected_meaning
from errorexplorer.engine.privacy import is_shareable
from errorexplorer.engine.stats.significance import ALPHA
from errorexplorer.selection import everything
from errorexplorer.selection.subset import all_rows
from errorexplorer.ui.components.listing import Contents, Entry, Title, Value, words
from errorexplorer.ui.state import settings
from errorexplorer.ui.state.screen import Screen
from errorexplorer.ui.views.model.model_topics import finished_findings

_MOST_LINES = 40


def drivers(screen: Screen) -> Contents:
    found = find_drivers(all_rows(screen.record))
    strongest = max((each.explained for each in found), default=0) or 1

    def entry(driver: Driver) -> Entry:
        alike = [each.column.title for each in found if each.leader is driver.column][1:]
        share = max(driver.explained, 0)
        values = [
            words(driver.column.title, note=f"also {text.listing(alike)}" if alike else None),
            Value(text.percent(share), share, share / strongest if driver.confirmed else 0),
            words(driver.pattern.words if driver.pattern else ""),
            words(driver.cause or ""),
        ]
        if not driver.confirmed:
            return Entry(driver.column.title, values, section="No clear effect")
        return Entry(driver.column.title, values, lambda: driver.selection)

    leaders = sorted(
        (each for each in found if each.leader is each.column), key=lambda each: not each.confirmed
    )
    return Contents(
        [
            Title("feature", numeric=False),
            Title(
                "explains",
                "Its share of the variation in the loss, on rows held out.",
            ),
            Title("the error", numeric=False),
            Title("likely cause", numeric=False),
        ],
        list(map(entry, leaders[:_MOST_LINES])),
        None
        if any(each.confirmed for each in found)
        else "No feature explains the error beyond chance.",
        "On all rows" + ", beyond the prediction's level" * (not screen.record.errors.labels),
    )


def contrast(screen: Screen) -> Contents:
    record, is_brushed = screen.record, bool(screen.selection.clauses)
    selection = (
        screen.selection if is_brushed else worst_rows(record, settings.worst_percent(screen) / 100)
    )
    differences = find_differences(selection.rows)[:_MOST_LINES]
    name = "selected" if is_brushed else "worst"
    entries = []
    for each in sorted(differences, key=lambda each: not each.p_value < ALPHA):
        selected, rest = each.share(each.selected), each.share(each.rest)
        values = [
            words(each.column.title),
            Value(text.fixed(each.effect, 2), each.effect, each.effect, tone="accent"),
            words(each.rule(record)),
            Value(text.percent(selected), selected),
            Value(text.percent(rest), rest),
            Value(text.p_value(each.p_value), -each.p_value),
        ]
        clause = bin_column(each.column).clause(each.bins)
        section = None if each.p_value < ALPHA else "No clear difference"
        entries.append(Entry(each.column.title, values, partial(list, [clause]), section))
    message = (
        None
        if entries and entries[0].section is None
        else "No feature sets these rows apart beyond chance."
    )
    return Contents(
        [
            Title("feature", numeric=False),
            Title(
                "effect",
                "From 0 to 1: the share of these rows that would have to change bin to look like "
                "the rest.",
            ),
            Title("more often", numeric=False),
            Title(f"of {name}"),
            Title("of the rest"),
            Title("p", "Corrected for the number of features, by Holm's method."),
        ],
        entries,
        message if differences else "A contrast needs features, and rows on both sides.",
        f"{text.count(len(selection.rows), name + ' row')} against the rest",
    )


def findings(screen: Screen) -> Contents:
    found = [*finished_findings(screen), *find_findings(everything(screen.record))]
    if screen.is_shared:
        found = [each for each in found if is_shareable(screen.record, each)]
    stored = screen.selection.stored
    return Contents(
        entries=[
            Entry(
                each.text,
                [Value(each.text, note=each.advice)],
                partial(list, each.selection) if each.selection else None,
                is_current=bool(stored) and each.selection == stored,
            )
            for each in found
        ]
    )


def groups(screen: Screen, by: str) -> Contents:
    record, kind = screen.record, screen.record.errors.loss_kind
    if not (grouping := grouping_of(record, by)):
        return Contents()
    rows = screen.selection.without_views(by).rows
    table = worst_groups(rows, grouping, _MOST_LINES)
    own = [clause for clause in screen.selection.clauses if clause.view == by]
    largest = table["share_of_loss"].max()
    entries = [
        Entry(
            line["group"],
            [
                words(line["group"]),
                Value(f"{line['rows']:,}", line["rows"]),
                Value(kind.describe(line["loss"]), line["loss"]),
                Value(text.times(line["excess"]), line["excess"]),
                Value(
                    text.percent(line["share_of_loss"]),
                    line["share_of_loss"],
                    line["share_of_loss"] / (largest or 1),
                ),
                Value(record.errors.describe_bias(line["bias"]), line["bias"]),
            ],
            partial(grouping.selection, record, line["row"]),
            is_current=any(clause.mask[line["row"]] for clause in own),
        )
        for line in table.to_dict("records")
    ]
    titles = [
        Title(grouping.column.title, numeric=False),
        Title("rows"),
        Title(kind.mean_name),
        Title("vs expected", f"The mean loss over {expected_meaning(record.errors)}."),
        Title("share of error"),
        Title(bias_name(record.errors).lower(), bias_meaning(record.errors)),
    ]
    caption = "Most error beyond the expected first. Some must come first, so this is no test"
    return Contents(titles, entries, None if entries else "No rows are selected.", caption)
