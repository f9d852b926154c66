"""Plain sentences about where the model fails: a claim, its evidence, and a next step."""

from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.findings.gather import find_findings

__all__ = ["Finding", "find_findings"]
