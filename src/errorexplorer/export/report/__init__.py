"""The Explore page as one HTML file, with a frame computed ahead for each segment."""

from errorexplorer.export.report.file import save

__all__ = ["save"]
