"""A frame for all rows, for the present selection, and for each line that a reader can click."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from errorexplorer.charts.axis import BandAxis
from errorexplorer.charts.bar_series import BarMeasure
from errorexplorer.engine.privacy import anonymous, singles_out
from errorexplorer.export.report.contents import Order, Report, SavedListing, SavedRows, SavedView
from errorexplorer.export.report.hover import hover_cards
from errorexplorer.export.report.worst_rows import saved_rows
from errorexplorer.selection import Selection, everything
from errorexplorer.ui.components.listing import Entry, listing, sorted_entries
from errorexplorer.ui.components.plot_kind import SCATTER
from errorexplorer.ui.paint import paint, tabs
from errorexplorer.ui.plots.shown_plot import has_scatter, resolve
from errorexplorer.ui.protocol.frames import Deciles
from errorexplorer.ui.state.screen import BarSettings, Screen, paged
from errorexplorer.ui.views import navigation
from errorexplorer.ui.views.explore import deciles
from errorexplorer.ui.views.panels import LISTINGS

_MOST_VIEWS, _MOST_CHART_PAGES = 40, 4


class _Builder:
    def __init__(self, shown: Screen, rows: int) -> None:
        record = self._record = shown.record
        # A new screen, since the user's choice of axes could put a feature's values in the file.
        kept = {name: anonymous(each) for name, each in shown.kept.items()}
        self.screen = Screen(
            everything(record), kept=kept, other_model=shown.other_model, is_shared=True
        )
        self.rows: SavedRows | None = saved_rows(self.screen, rows) if rows else None
        self._panels = ["segments", "findings", *["changes"] * bool(shown.other_model)]
        self.selections = [everything(record)]
        self.start = self._place_of(anonymous(shown.selection).stored)
        self._places = {
            panel: {
                entry.key: self._leads_to(entry) for entry in LISTINGS[panel](self.screen).entries
            }
            for panel in self._panels
        }

    def _place_of(self, clauses: list[Any]) -> int | None:
        selection = Selection.from_stored(self._record, clauses).untagged
        known = [each.stored for each in self.selections]
        if selection.stored in known:
            return known.index(selection.stored)
        if len(known) == _MOST_VIEWS or singles_out(selection):
            return None
        self.selections.append(selection)
        return len(known)

    def _leads_to(self, entry: Entry) -> int | None:
        return self._place_of(entry.selection()) if entry.selection else None

    def view(self, at: int) -> SavedView:
        screen = replace(self.screen, selection=self.selections[at])
        frame = paint(screen)[1]
        titles = {key: key.capitalize() for key in [*self._panels, *["rows"] * bool(self.rows)]}
        frame["pages"], frame["panels"], frame["deciles"] = [], tabs(titles), None
        for card in (*frame["cards"], frame["panel"]):
            card["controls"] = []
        cards = [card.view for card in navigation.page(screen).cards if card.kind == "listing"]
        frame["listings"] = {}
        # One chip: there is no frame for a part of the selection.
        frame["header"]["chips"] = [" and ".join(frame["header"]["chips"])] * bool(at)
        mask = screen.selection.rows.as_mask()
        lines = [bool(mask[row["position"]]) for row in self.rows["rows"]] if self.rows else []
        per_page = self.rows["per_page"] if self.rows else 1
        row_pages = paged(sum(lines), per_page, 0)[1]["pages"]
        return {
            "frame": frame,
            "deciles": {each: self._deciles(screen, each) for each in self._measures},
            "listings": {view: self._listing(screen, view, at) for view in (*self._panels, *cards)},
            "has_row": lines,
            "row_pagers": [paged(sum(lines), per_page, page)[1] for page in range(row_pages)],
        }

    @property
    def _measures(self) -> list[BarMeasure]:
        return ["loss", "bias"] if self._record.errors.has_bias else ["loss"]

    def _deciles(self, screen: Screen, measure: BarMeasure) -> list[Deciles]:
        found: list[Deciles] = []
        for page in range(_MOST_CHART_PAGES):
            settings, other = BarSettings(measure, page=page), deciles.beside(screen)
            shown = deciles.deciles(screen.selection, settings, other, screen.is_shared)
            measures = [each for each in shown["measures"] if each[0] in self._measures]
            found.append({**shown, "measures": measures})
            if page + 1 == shown["pager"]["pages"]:
                break
        return found

    def _listing(self, screen: Screen, view: str, at: int) -> SavedListing:
        contents = LISTINGS[view](screen)
        leads_to = [self._places.get(view, {}).get(entry.key) for entry in contents.entries]
        table = listing(contents, None)
        for line, place in zip(table["lines"], leads_to, strict=True):
            line["selects"], line["removable"] = place is not None, False
            line["current"] = bool(at) and place == at
        line_of = {id(entry): line for line, entry in enumerate(contents.entries)}

        def order(title: str, starts_high: bool) -> Order:
            first, second = (
                [line_of[id(entry)] for entry in sorted_entries(contents, (title, descends))]
                for descends in (starts_high, not starts_high)
            )
            return {"first": first, "second": second, "starts_high": starts_high}

        orders = {each.text: order(each.text, each.numeric) for each in contents.titles}
        return {"listing": table, "leads_to": leads_to, "orders": orders}


def report_of(shown: Screen, rows: int) -> Report:
    builder = _Builder(shown, rows)
    screen, backdrop = builder.screen, paint(builder.screen)[0]
    for plot in backdrop["plots"].values():
        plot["pickers"] = [
            {**each, "choices": [one for one in each["choices"] if one["column"] == each["chosen"]]}
            for each in plot["pickers"]
            if each["chosen"] is not None
        ]
    cloud = resolve(screen, SCATTER).cloud if has_scatter(screen) else None
    return {
        "backdrop": backdrop,
        "views": [builder.view(at) for at in range(len(builder.selections))],
        "start": builder.start or 0,
        "rows": builder.rows,
        "cards": hover_cards(screen.record, cloud) if cloud else [],
        "is_banded": [isinstance(each, BandAxis) for each in (cloud.x, cloud.y)] if cloud else [],
    }


def with_fewer_charts(report: Report) -> Iterator[Report]:
    """The report, and then again with one page of bar charts less, down to one."""
    for most in range(len(report["views"][0]["deciles"]["loss"]), 0, -1):
        for shown in (each for view in report["views"] for each in view["deciles"].values()):
            del shown[most:]
            for page in shown:
                page["pager"] = {**page["pager"], "pages": most}
        yield report
