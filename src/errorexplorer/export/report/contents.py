"""What a report holds: all that the kernel would have answered."""

from typing import TypedDict

from errorexplorer.ui.protocol.frames import (
    Backdrop,
    Deciles,
    Frame,
    Heading,
    Listing,
    Pager,
    Row,
    RowCard,
)


class Order(TypedDict):
    """The lines' places after a first click on a heading, and after a second."""

    first: list[int]
    second: list[int]
    starts_high: bool


class SavedListing(TypedDict):
    listing: Listing
    leads_to: list[int | None]
    """For each line, the view that a click on it opens."""
    orders: dict[str, Order]


class SavedRows(TypedDict):
    headings: list[Heading]
    rows: list[Row]
    orders: dict[str, Order]
    per_page: int
    note: str


class SavedView(TypedDict):
    """The page under one selection."""

    frame: Frame
    deciles: dict[str, list[Deciles]]
    """The pages of each measure."""
    listings: dict[str, SavedListing]
    has_row: list[bool]
    """For each of the saved rows, whether it is selected."""
    row_pagers: list[Pager]


class Report(TypedDict):
    backdrop: Backdrop
    views: list[SavedView]
    """The first is of all rows."""
    start: int
    rows: SavedRows | None
    cards: list[RowCard]
    is_banded: list[bool]
    """Whether each of the scatter's axes has a band for each level."""
