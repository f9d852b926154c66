"""Any chart of a screen, as a Plotly figure that stands alone."""

from errorexplorer.export.figures.named import figure, names

__all__ = ["figure", "names"]
