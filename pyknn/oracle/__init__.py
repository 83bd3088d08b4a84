"""Judge another kNN by exact arithmetic: an answer with `Oracle`, a function with `audit`."""

from .judge import Oracle, Verdict
from .report import Failure, Report, audit

__all__ = ["Failure", "Oracle", "Report", "Verdict", "audit"]
