"""The audit: run the battery, shrink what fails, and say it in a form that pastes into a test."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ..text import printable
from .battery import STAGES, Battery
from .causes import likely_cause
from .shrink import FEW, Shrinker
from .trial import Outcome, Search, Table, attempt


@dataclass(frozen=True)
class Failure:
    """search(data, queries, k) returned `answers`, which is wrong for `reason`."""

    data: Table
    queries: Table
    k: int
    answers: Table
    reason: str
    cause: str

    def __str__(self) -> str:
        lines = [
            f"# Likely cause: {self.cause}.",
            f"data = {literal(self.data)}",
            f"queries = {literal(self.queries)}",
            f"k = {self.k}",
            *([f"# It returned {literal(self.answers):.200}"] if self.answers else []),
            f"# Wrong: {self.reason}",
        ]
        return "\n".join(map(printable, lines))


@dataclass(frozen=True)
class Report:
    """Truthy when there are no failures. `cases` is how many were run."""

    cases: int
    failures: list[Failure]

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        if self:
            return f"The audit passed all {self.cases} cases."
        return "\n\n".join(["# The audit failed.", *map(str, self.failures)])

    def __repr__(self) -> str:
        """One line, since that is what pytest shows of a failed `assert audit(...)`."""
        if self:
            return f"<{self}>"
        first = self.failures[0]
        call = f"search({literal(first.data)}, {literal(first.queries)}, {first.k})"
        return printable(f"<{call}: {first.reason}. Print the report for the causes.>")


def audit(
    search: Search, *, metric: str = "euclidean", precision: str = "float64", ordered: bool = True
) -> Report:
    """Test search(data, queries, k), which returns a list of row indices for each query.

    >>> report = audit(lambda data, queries, k: [range(k) for _ in queries])
    >>> bool(report), len(report.failures[0].data)
    (False, 2)
    """
    if not callable(search):
        raise TypeError("search must be a function: search(data, queries, k) -> lists of indices")
    battery, count = Battery(metric, precision), 0
    by_cause: dict[str, Failure] = {}
    for stage in STAGES:
        for family in stage:
            for case in battery.family(family):
                count += 1
                outcome = attempt(search, case._replace(ordered=ordered))
                if not outcome.verdict:
                    failure = investigate(search, outcome)
                    by_cause.setdefault(failure.cause, failure)
                    break  # The family's other cases would mostly repeat it.
        if by_cause:
            break
    return Report(count, list(by_cause.values()))


def investigate(search: Search, first: Outcome) -> Failure:
    shrunk = Shrinker(search, first).run()
    case, reason = shrunk.case, shrunk.verdict.reason
    if shrunk.answers and len(case.queries) > 1:
        reason = f"query {shrunk.query}: {reason}"
    cause = likely_cause(search, shrunk)
    return Failure(case.data, case.queries, case.k, shrunk.answers, reason, cause)


def literal(items: Any) -> str:
    """Python source for nested lists, with long runs written as products.

    >>> literal([[0, 1]] * 64 + [[2, 3], [4, 5]])
    '[[0, 1]] * 64 + [[2, 3], [4, 5]]'
    """
    if not isinstance(items, list):
        return repr(items)
    runs = [(text, len(list(run))) for text, run in groupby(map(literal, items))]
    parts = []
    for is_long, group in groupby(runs, lambda run: run[1] > FEW):
        if is_long:
            parts += [f"[{text}] * {count}" for text, count in group]
        else:
            parts.append(f"[{', '.join(text for text, count in group for _ in range(count))}]")
    return " + ".join(parts) or "[]"
