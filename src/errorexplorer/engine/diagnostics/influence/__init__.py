"""How much each row moves a fit, and what can honestly be said where that has no meaning."""
