"""A frame for all rows, for the present selection, and for each line that a reader can click."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from errorexplorer.charts.axis import BandAxis
from errorexplorer.charts.bar_series import BarMeasure
from errorexplorer.charts.bar_styles import bar_styles
from errorexplorer.engine.privacy import anonymous, singles_out
from errorexplorer.export.report.contents import Order, Report, SavedListing, SavedRows, SavedView
from errorexplorer.export.report.hover import hover_cards
from errorexplorer.export.report.worst_rows import saved_rows
from errorexplorer.selection.selection import Selection, everything
from errorexplorer.selection.stored import Clauses
from errorexplorer.tables.result_table import ResultTable
from errorexplorer.ui.components.listing import line_order, listing
from errorexplorer.ui.components.view import TableView
from errorexplorer.ui.paint import paint, tabs
from errorexplorer.ui.plots.shown_plot import scatter_cloud
from errorexplorer.ui.protocol.frames import Deciles
from errorexplorer.ui.state.screen import BarSettings, Screen, paged
from errorexplorer.ui.views import navigation
from errorexplorer.ui.views.explore import deciles

_MOST_VIEWS = 40
_MOST_CHART_PAGES = 4


class _Builder:
    def __init__(self, shown: Screen, rows: int) -> None:
        record = self._record = shown.record
        # A new screen, since the user's choice of axes could put a feature's values in the file.
        kept = {name: anonymous(selection) for name, selection in shown.kept.items()}
        self.screen = Screen(
            everything(record), kept=kept, other_model=shown.other_model, audience="report"
        )
        self.rows: SavedRows | None = saved_rows(self.screen, rows) if rows else None
        self._panels = [
            shown
            for shown in navigation.panels(self.screen).values()
            if isinstance(shown, TableView)
        ]
        self.selections = [everything(record)]
        self.start = self._place_of(anonymous(shown.selection).stored)
        self._places = {panel: self._leads_to(panel.table(self.screen)) for panel in self._panels}

    def _place_of(self, clauses: Clauses) -> int | None:
        selection = Selection.from_stored(self._record, clauses).untagged
        known = [selection.stored for selection in self.selections]
        if selection.stored in known:
            return known.index(selection.stored)
        if len(known) == _MOST_VIEWS or singles_out(selection):
            return None
        self.selections.append(selection)
        return len(known)

    def _leads_to(self, table: ResultTable[Any]) -> dict[str, int | None]:
        selections = {table.name_of(item): table.selection(item) for item in table.items}
        return {name: self._place_of(clauses()) for name, clauses in selections.items() if clauses}

    def view(self, at: int) -> SavedView:
        screen = replace(self.screen, selection=self.selections[at])
        frame = paint(screen)[1]
        if self.rows:
            frame["panels"] += tabs({"rows": "Rows"})
        cards = [shown for shown in navigation.page(screen).views if isinstance(shown, TableView)]
        mask = screen.selection.rows.as_mask()
        lines = [bool(mask[row["position"]]) for row in self.rows["rows"]] if self.rows else []
        per_page = self.rows["per_page"] if self.rows else 1
        row_pages = paged(sum(lines), per_page, 0)[1]["pages"]
        return {
            "frame": frame,
            "deciles": {measure: self._deciles(screen, measure) for measure in self._measures},
            "listings": {
                shown.key: self._listing(screen, shown, at) for shown in (*self._panels, *cards)
            },
            "has_row": lines,
            "row_pagers": [paged(sum(lines), per_page, page)[1] for page in range(row_pages)],
        }

    @property
    def _measures(self) -> list[BarMeasure]:
        return list(bar_styles(self._record.errors))

    def _deciles(self, screen: Screen, measure: BarMeasure) -> list[Deciles]:
        found: list[Deciles] = []
        for page in range(_MOST_CHART_PAGES):
            shown = deciles.deciles.build(replace(screen, bars=BarSettings(measure, page=page)))
            measures = [offered for offered in shown["measures"] if offered[0] in self._measures]
            found.append({**shown, "measures": measures})
            if page + 1 == shown["pager"]["pages"]:
                break
        return found

    def _listing(self, screen: Screen, shown: TableView, at: int) -> SavedListing:
        table = shown.table(screen)
        leads_to = [self._places.get(shown, {}).get(table.name_of(item)) for item in table.items]
        saved = listing(table, None)
        for line, place in zip(saved["lines"], leads_to, strict=True):
            line.update(
                {
                    "selects": place is not None,
                    "removable": False,
                    "current": bool(at) and place == at,
                }
            )

        def order(title: str, starts_high: bool) -> Order:
            first, second = (
                line_order(table, (title, descends)) for descends in (starts_high, not starts_high)
            )
            return {"first": first, "second": second, "starts_high": starts_high}

        orders = {
            heading["key"]: order(heading["key"], heading["numeric"])
            for heading in saved["headings"]
        }
        return {"listing": saved, "leads_to": leads_to, "orders": orders}


def report_of(shown: Screen, rows: int) -> Report:
    builder = _Builder(shown, rows)
    screen = builder.screen
    backdrop = paint(builder.screen)[0]
    cloud = scatter_cloud(screen)
    return {
        "backdrop": backdrop,
        "views": [builder.view(at) for at in range(len(builder.selections))],
        "start": builder.start or 0,
        "rows": builder.rows,
        "cards": hover_cards(screen.record, cloud) if cloud else [],
        "is_banded": [isinstance(axis, BandAxis) for axis in (cloud.x, cloud.y)] if cloud else [],
    }


def with_fewer_charts(report: Report) -> Iterator[Report]:
    """The report, and then again with one page of bar charts less, down to one."""
    for most in range(len(report["views"][0]["deciles"]["loss"]), 0, -1):
        for shown in (pages for view in report["views"] for pages in view["deciles"].values()):
            del shown[most:]
            for page in shown:
                page["pager"] = {**page["pager"], "pages": most}
        yield report
