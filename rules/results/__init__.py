"""Reads per-test results from runners' output and reports, and compares two runs."""

from rules.results.model import Comparison, Results, Status, compare, family, own_name
from rules.results.reports import read_results

__all__ = ["Comparison", "Results", "Status", "compare", "family", "own_name", "read_results"]
