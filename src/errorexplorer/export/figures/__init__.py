"""Any chart of a screen, as a Plotly figure that stands alone."""
