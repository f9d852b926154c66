"""A model's predictions joined to their rows, from validated input."""
