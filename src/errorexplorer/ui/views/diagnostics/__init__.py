"""The views of the Diagnostics tab."""
