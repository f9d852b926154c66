"""Reads a model's raw output, and refuses one that is plainly in another code or scale."""
