"""Any chart of a screen, as a Plotly figure that stands alone."""

from errorexplorer.figures.choice import figure, names

__all__ = ["figure", "names"]
