"""The error by one column, by two, and by group."""
