"""Find where a model is wrong."""

from errorexplorer.analysis import Analysis
from errorexplorer.widget import ErrorExplorer

__all__ = ["Analysis", "ErrorExplorer"]
