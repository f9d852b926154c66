"""The numbers: one file for each question. Nothing here knows a chart or a widget."""
