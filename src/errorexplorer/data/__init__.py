"""The user's tables and columns, in whatever library and dtype they come."""
