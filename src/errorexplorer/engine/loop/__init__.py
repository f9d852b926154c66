"""The loop of error analysis: compare two models, and say what to try next and when to stop."""
