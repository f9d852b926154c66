"""The selection as users store it. docs/selections.md is its manual; old ones must keep opening."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict, cast

from errorexplorer.data.columns import Reference
from errorexplorer.data.values import Level

Closed = Literal["left", "right", "both", "neither"]


class StoredRange(TypedDict, total=False):
    low: float | str | None
    high: float | str | None
    closed: Closed


class _Common(TypedDict, total=False):
    negate: bool
    view: str


class StoredColumnClause(_Common):
    column: Reference
    ranges: NotRequired[list[StoredRange]]
    levels: NotRequired[list[Level]]
    missing: NotRequired[bool]


class StoredPolygon(_Common):
    x: Reference
    y: Reference
    polygon: list[tuple[float, float]]


class StoredRows(_Common):
    fingerprint: str
    rows: NotRequired[list[int]]
    bitmap: NotRequired[str]
    label: NotRequired[str]
    outcome: NotRequired[bool]


StoredClause = StoredColumnClause | StoredPolygon | StoredRows
Clauses = Sequence[StoredClause]

WHOLE_BINS = "deciles"
"""The `view` of a clause that names whole bins of a column, as `by_feature` cuts it."""


def tagged_with(view: str, clauses: Clauses) -> list[StoredClause]:
    return [cast(StoredClause, {**clause, "view": view}) for clause in clauses]
