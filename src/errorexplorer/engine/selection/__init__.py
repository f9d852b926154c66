"""One selection for every view: clauses joined by "and"."""

from errorexplorer.engine.selection.clause import Clause
from errorexplorer.engine.selection.selection import Selection, Within, everything

__all__ = ["Clause", "Selection", "Within", "everything"]
