"""What counts as evidence: tests, their criteria, and rows that are not independent."""
