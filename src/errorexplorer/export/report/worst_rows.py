"""The worst rows, which a report holds only on request."""

import numpy as np

from errorexplorer.engine.aggregate.paging import page_of
from errorexplorer.export.report.contents import Order, SavedRows
from errorexplorer.record.record import Record
from errorexplorer.selection.subset import Subset, all_rows
from errorexplorer.ui.state.screen import RowSettings, Screen
from errorexplorer.ui.views.explore import rows as table
from errorexplorer.ui.views.explore.row_fields import RowField, all_fields

MOST_CELLS = 100_000


def check_row_count(record: Record, count: int) -> None:
    if count and count > (most := MOST_CELLS // len(all_fields(record))):
        raise ValueError(
            f"A report holds at most {MOST_CELLS:,} cells, which is {most:,} rows of this table. "
            "Pass fewer rows, and send to_frame() for the rest."
        )


def saved_rows(screen: Screen, count: int) -> SavedRows:
    record = screen.record
    fields = all_fields(screen.record)
    positions = page_of(all_rows(record), fields["loss"].values(), True, 0, count)
    mask = np.zeros(len(record), dtype=bool)
    mask[positions] = True
    worst = Subset(record, mask)
    line_of = {row: at for at, row in enumerate(positions.tolist())}

    def order(field: RowField) -> Order:
        first, second = (
            [line_of[row] for row in page_of(worst, field.values(), descends, 0, count).tolist()]
            for descends in (field.starts_high, not field.starts_high)
        )
        return {"first": first, "second": second, "starts_high": field.starts_high}

    return {
        "headings": table.headings_of(fields, RowSettings()),
        "rows": table.rows_at(screen, fields, positions),
        "orders": {key: order(field) for key, field in fields.items()},
        "per_page": table.PER_PAGE,
        "note": f"Of the {count:,} worst rows, those in the selection",
    }
