"""Test another kNN by exact arithmetic.

`Oracle` judges one answer. An audit makes its own test cases, and judges a whole search function,
classifier or vector store. Each module below imports only modules that are listed before it.

exact      numbers without rounding
metrics    one record for each metric, and the rules that the code under test must keep
ranking    finds the rows near a query, and gives each an interval of allowed distances
ties       every way to choose k rows, and to vote, when those intervals overlap
judge      `Oracle`, which judges one answer
report     `Report` and `Failure`, and the Python source of a failing test case
outcomes   the result of running a test case
cases      a test case for a search or a classifier
stores     a test case for a vector store, which is a history of calls
families   makes the test cases for searches and classifiers
histories  makes the test cases for stores
minimiser  makes a failing test case as small as it can
mistakes   finds the known mistake that explains a failure
audits     `audit`, `audit_classifier` and `audit_store`
casefiles  test cases and answers as JSON Lines, for a kNN in another language
"""

from .audits import audit, audit_classifier, audit_store
from .judge import Oracle, Verdict
from .report import Failure, Report

__all__ = ["Failure", "Oracle", "Report", "Verdict", "audit", "audit_classifier", "audit_store"]
