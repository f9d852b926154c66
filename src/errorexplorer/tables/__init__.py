"""Results as tables. Each is declared once, for its DataFrame and for the screen."""
