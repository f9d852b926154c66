"""Bins, and the sums, means and intervals within them."""
