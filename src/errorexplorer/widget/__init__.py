"""ErrorExplorer: the only Python that knows anywidget."""

from errorexplorer.widget.explorer import ErrorExplorer

__all__ = ["ErrorExplorer"]
