"""All that decides what is shown."""
