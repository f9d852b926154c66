"""Finds readable rules for the rows where the model fails. docs/methods.md gives the method."""
