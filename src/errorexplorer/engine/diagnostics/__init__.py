"""The classical diagnostics of a fit: checks, influence and refits."""
