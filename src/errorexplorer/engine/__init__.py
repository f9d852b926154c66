"""Statistics and findings: a folder for each question. Nothing here knows the screen."""
