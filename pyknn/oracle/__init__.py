"""Judge another kNN by exact arithmetic: an answer with `Oracle`, a function with an audit."""

from .judge import Oracle, Verdict
from .report import Failure, Report, audit, audit_classifier

__all__ = ["Failure", "Oracle", "Report", "Verdict", "audit", "audit_classifier"]
