"""Find where a model is wrong. Start with `ErrorExplorer(model, X, y)` in a notebook cell."""

from errorexplorer import examples
from errorexplorer.analysis import Analysis
from errorexplorer.comparison import Comparison
from errorexplorer.engine.diagnostics.refit import Refit
from errorexplorer.engine.explain.training import TrainTestGap
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.improve.headroom import Headroom
from errorexplorer.engine.improve.learning_curve import LearningCurve
from errorexplorer.widget.explorer import ErrorExplorer

__all__ = [
    "Analysis",
    "Comparison",
    "ErrorExplorer",
    "Finding",
    "Headroom",
    "LearningCurve",
    "Refit",
    "TrainTestGap",
    "examples",
]
