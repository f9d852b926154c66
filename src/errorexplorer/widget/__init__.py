"""ErrorExplorer: the only Python that knows anywidget."""
