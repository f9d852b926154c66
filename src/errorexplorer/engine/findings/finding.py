"""What every finding has, and the bar that it must clear."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps

from errorexplorer._utils.results import remember
from errorexplorer.selection.selection import Selection
from errorexplorer.selection.stored import StoredClause
from errorexplorer.tasks.task import Family


@dataclass(frozen=True)
class Finding:
    """A claim with its evidence, and a next step.

    Attributes
    ----------
    text, advice : str
    selection : list of dict
        The rows that it is about; `[]` for all.

    Examples
    --------
    >>> from errorexplorer import examples
    >>> finding = examples.houses().findings()[0]
    >>> finding.selection
    [{'column': 'district', 'levels': ['river']}]
    """

    text: str
    advice: str
    selection: list[StoredClause] = field(default_factory=list)
    quotes_cells: bool = field(default=False, repr=False)
    """Whether its text may quote a single row's cell, which keeps it out of a saved report."""
    headline: str | None = field(default=None, repr=False)
    """For a fault so plain that the header should lead with it."""

    def __str__(self) -> str:
        return f"{self.text} {self.advice}"


Finder = Callable[[Selection], Iterable[Finding]]


def finder(family: Family) -> Callable[[Finder], Callable[[Selection], list[Finding]]]:
    """Declares for which tasks a function's findings have meaning, and keeps them."""

    def decorate(find: Finder) -> Callable[[Selection], list[Finding]]:
        @remember()
        @wraps(find)
        def found(within: Selection) -> list[Finding]:
            return list(find(within)) if family in within.record.task.families else []

        return found

    return decorate
