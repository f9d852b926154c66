import numpy as np
import pytest

from errorexplorer.engine.aggregate.paging import page_of
from errorexplorer.selection.subset import Subset
from tests.tables import mixed_case


@pytest.mark.parametrize("rows", [40, 50_000])
def test_pages_equal_a_stable_pandas_sort(rows):
    analysis, plain = mixed_case(0, rows)
    record, mask = analysis._record, (plain["predicted"] > 8).to_numpy()
    for name in ("gaps", "infinite", "mostly zero", "uint8", "Int64", "object", "zoned"):
        for descending in (False, True):
            order = plain[name][mask].sort_values(ascending=not descending, kind="stable").index
            for start in (0, 10, len(order) // 2, int(0.85 * len(order)), len(order) - 4):
                values = record.columns.find(name).values
                page = page_of(Subset(record, mask), values, descending, start, start + 10)
                np.testing.assert_array_equal(page, order[start : start + 10], name)
