"""The tables of influence flags, tolerance bands, and a refit."""

from functools import partial
from operator import attrgetter, itemgetter
from typing import Any

from errorexplorer._utils import text
from errorexplorer.engine.diagnostics.influence.flags import Flag, flags
from errorexplorer.engine.diagnostics.training_rows import deletion_fit
from errorexplorer.engine.metrics.registry import headline_metrics, snap_to_zero
from errorexplorer.engine.metrics.tolerance import tolerance_bands
from errorexplorer.selection.row_set import store_rows
from errorexplorer.selection.stored import tagged_with
from errorexplorer.selection.subset import all_rows
from errorexplorer.tables.result_table import Field, ResultTable, records
from errorexplorer.ui.components.view import TableView, view
from errorexplorer.ui.state.screen import Screen

_MOST_COEFFICIENTS = 200


@view(TableView, "flags", title="Rules of thumb", when=lambda screen: deletion_fit(screen.record))
def flagged(screen: Screen) -> ResultTable[Flag]:
    labels = [clause.stored.get("label") for clause in screen.selection.clauses]
    chance = "How many a correct model would flag. For leverage, if the features were normal."
    fields = [
        Field("rule", "rule"),
        Field("rows", "rows", text.whole, read=lambda flag: flag.rows.sum()),
        Field("by_chance", "by chance", lambda due: text.fixed(due, 1 if due < 10 else 0), chance),
    ]
    return ResultTable(
        flags(screen.record),
        fields,
        name=attrgetter("name"),
        selection=lambda flag: lambda: [store_rows(screen.record, flag.rows, flag.rule)],
        is_current=lambda flag: flag.rule in labels,
    )


@view(TableView, "bands", title="Bands", family="amounts", adds_clause=True)
def bands(screen: Screen) -> ResultTable[Any]:
    own = [clause.stored for clause in screen.clauses_of("bands")]
    share = partial(text.percent, digits=3)
    fields = [
        Field("band", "error", order=itemgetter("place")),
        Field("rows", "rows", text.whole),
        Field("share", "share", share, meter="share", tone="accent"),
        Field("cumulative", "cumulative", share, "The share of rows in this band or a closer one."),
    ]
    return ResultTable(
        records(tolerance_bands(screen.rows_for("bands"))),
        fields,
        selection=lambda line: partial(list, line["selection"]),
        is_current=lambda line: tagged_with("bands", line["selection"]) == own,
    )


@view(TableView, "refit", title="Refit", when=lambda screen: screen.refit)
def refitted(screen: Screen) -> ResultTable[Any]:
    assert screen.refit
    without, refit = screen.refit
    lines = []
    if (terms := refit.coefficients) is not None:
        if len(terms) > _MOST_COEFFICIENTS:
            terms = terms.iloc[(-terms["change"].abs().fillna(0)).argsort()[:_MOST_COEFFICIENTS]]
        lines = [
            {**line, "key": f"coefficient {line['place']}", "section": "Coefficients"}
            for line in records(terms)
        ]
    section = f"On the {refit.metrics['before']['rows']:,.0f} rows kept"
    for found in headline_metrics(screen.record.errors):
        figures = refit.metrics.T[found.listed_as or found.key].map(
            partial(snap_to_zero, all_rows(screen.record), found.key)
        )
        lines.append(
            {
                **figures.to_dict(),
                "label": found.label,
                "key": found.key,
                "change": None,
                "section": section,
            }
        )

    def size(line: dict[str, Any]) -> float | None:
        return None if line["change"] is None else abs(line["change"]) / 2

    fields = [
        Field("label", "term" if terms is None else str(terms.index.name or "term")),
        Field("before", "before", partial(text.number, digits=4)),
        Field("after", "after", partial(text.number, digits=4)),
        Field(
            "change",
            "change",
            partial(text.fixed, decimals=2),
            "After minus before, in the original fit's standard errors.",
            order=size,
            meter=size,
        ),
    ]
    return ResultTable(
        lines,
        fields,
        name=itemgetter("key"),
        section=itemgetter("section"),
        message=" ".join(finding.text for finding in refit.findings) or None,
        caption=f"Without {without}",
    )
