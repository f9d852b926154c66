"""What leaves the notebook: figures, the report and the CSV download."""
