"""One selection for every view: clauses joined by "and"."""

from errorexplorer.selection.clause import Clause
from errorexplorer.selection.selection import Selection, Within, everything

__all__ = ["Clause", "Selection", "Within", "everything"]
