"""Each plot, table and grid, and the tabs that show them."""
