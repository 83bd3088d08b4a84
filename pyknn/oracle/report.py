"""The audit: run the battery, shrink what fails, and say it in a form that pastes into a test."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from os.path import basename
from traceback import walk_tb
from typing import Any, NamedTuple

from ..text import printable
from .battery import STAGES, Battery, Case, Matrix
from .judge import VALID, Verdict, as_list

Search = Callable[[Any, Any, int], Any]  # (data, queries, k) -> a list of indices for each query
Edit = Callable[[list[Any], int, int], list[Any]]  # What to put in place of items[start:end].

BUDGET = 1_500_000  # Values handed to the function. Counting them, not seconds, is repeatable.
MAX_MISSES = 12  # Spans of one size that may be tried in vain.
FEW = 5  # Up to so many rows, columns or queries are short enough to print in full.


@dataclass(frozen=True)
class Failure:
    """search(data, queries, k) returned `answers`, which is wrong for `reason`."""

    data: Matrix
    queries: Matrix
    k: int
    answers: Matrix
    reason: str
    cause: str = ""  # Empty unless the cause has been shown.

    def __str__(self) -> str:
        lines = [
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
        return printable(f"<{call}: {first.reason}>")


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
    by_fault: dict[str, Outcome] = {}
    for stage in STAGES:
        for family in stage:
            for case in battery.family(family):
                count += 1
                outcome = attempt(search, case._replace(ordered=ordered))
                if not outcome.verdict:
                    # A row left out and a row out of order both show two rows wrongly ranked.
                    fault = outcome.verdict.fault
                    by_fault.setdefault("order" if fault == "omitted" else fault, outcome)
                    break  # The family's other cases would mostly repeat it.
        if by_fault:
            break
    return Report(count, [counterexample(search, first) for first in by_fault.values()])


def counterexample(search: Search, first: Outcome) -> Failure:
    """Shrink a failed case, and describe what is left."""
    shrunk = Shrinker(search, first).run()
    case, reason = shrunk.case, shrunk.verdict.reason
    if shrunk.answers and len(case.queries) > 1:
        reason = f"query {shrunk.query}: {reason}"
    return Failure(case.data, case.queries, case.k, shrunk.answers, reason)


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


class Outcome(NamedTuple):
    """What came of putting one case to a search."""

    case: Case
    verdict: Verdict
    answers: Matrix  # Empty if the function gave none.
    query: int = 0  # The one that the verdict is about.


def attempt(search: Search, case: Case) -> Outcome:
    """Run the function, on copies in case it changes them, and stop at its first wrong answer."""
    try:
        result = search(list(map(list, case.data)), list(map(list, case.queries)), case.k)
        result = list(result) if isinstance(result, Iterator) else result  # It runs only now.
    except (Exception, SystemExit) as error:
        raised = f"raised {type(error).__name__}"
        *_, (frame, line) = walk_tb(error.__traceback__)
        location = f"{basename(frame.f_code.co_filename)}, line {line}"
        return Outcome(case, Verdict(f"it {raised}: {error!s:.200} ({location})", raised), [])
    try:
        answers = [as_list(answer, "an answer") for answer in as_list(result, "the result")]
    except Exception as error:
        return Outcome(case, Verdict(f"{error!s:.200}", "shape"), [])
    if len(answers) != len(case.queries):
        reason = f"there are {len(answers)} answers for {len(case.queries)} queries"
        return Outcome(case, Verdict(reason, "shape"), [])
    for i, verdict in enumerate(case.verdicts(answers)):
        if not verdict:
            return Outcome(case, verdict, answers, i)
    return Outcome(case, VALID, answers)


# Shrinking


class Shrinker:
    """Cuts a failing case down for as long as it fails in the same way."""

    def __init__(self, search: Search, outcome: Outcome) -> None:
        self.search = search
        self.outcome = outcome
        self.budget = BUDGET

    def run(self) -> Outcome:
        self.remove_parts()
        self.make_uniform()
        return self.outcome

    def remove_parts(self) -> None:
        """Drop queries, rows and columns, and lower k, until none of these helps."""
        case = self.outcome.case
        self.accept(case._replace(queries=[case.queries[self.outcome.query]]))
        while True:
            case = self.outcome.case
            for axis in ("queries", "k", "data", "columns"):
                self.sweep(axis, drop)
            if self.outcome.case == case:
                return

    def make_uniform(self) -> None:
        """What needs many rows, columns or queries is short to write down if most are alike."""
        case, self.budget = self.outcome.case, BUDGET
        self.accept(case._replace(queries=[case.queries[self.outcome.query]] * len(case.queries)))
        for axis, edit in [
            ("columns", zeros),
            ("data", repeat_commonest),
            ("data", repeat_next),
            ("queries", repeat_commonest),
        ]:
            if length(case, axis) > FEW:
                self.budget = BUDGET
                self.sweep(axis, edit)

    def sweep(self, axis: str, edit: Edit) -> None:
        """Try the edit on halves, then quarters, and so on down to single items, last first."""
        size = length(self.outcome.case, axis)
        while size > 1:
            size, misses = (size + 1) // 2, 0
            for end in range(length(self.outcome.case, axis), 0, -size):
                edited = apply(edit, self.outcome.case, axis, max(end - size, 0), end)
                misses += edited != self.outcome.case and not self.accept(edited)
                if misses > MAX_MISSES:
                    break

    def accept(self, case: Case) -> bool:
        """Go on from this case if it has the same fault. Return whether it does."""
        if self.budget < 0 or not is_valid_input(case):
            return False
        self.budget -= (len(case.data) + len(case.queries) + 10 * case.k) * (len(case.data[0]) + 4)
        outcome = attempt(self.search, case)
        if outcome.verdict.fault == self.outcome.verdict.fault:
            self.outcome = outcome
        return self.outcome is outcome


def is_valid_input(case: Case) -> bool:
    """False if an edit has left nothing to search, or a row with no angle."""
    has_content = any if case.metric == "cosine" else len
    return bool(case.k > 0 and case.queries and all(map(has_content, case.data + case.queries)))


def length(case: Case, axis: str) -> int:
    sizes = {"data": len(case.data), "queries": len(case.queries), "columns": len(case.data[0])}
    return case.k if axis == "k" else sizes[axis]


def apply(edit: Edit, case: Case, axis: str, start: int, end: int) -> Case:
    """The case with one span of its "data", "queries" or "columns" edited, or "k" lowered by it."""

    def change(items: list[Any]) -> list[Any]:
        return items[:start] + edit(items, start, end) + items[end:]

    if axis == "k":
        return case._replace(k=case.k - (end - start))
    if axis == "queries":
        return case._replace(queries=change(case.queries))
    if axis == "data":
        data = change(case.data)
        return case._replace(data=data, k=min(case.k, len(data)))
    return case._replace(data=list(map(change, case.data)), queries=list(map(change, case.queries)))


def drop(items: list[Any], start: int, end: int) -> list[Any]:
    return []


def zeros(row: list[Any], start: int, end: int) -> list[Any]:
    return [type(row[0])(0)] * (end - start)


def repeat_commonest(rows: Matrix, start: int, end: int) -> Matrix:
    return [list(Counter(map(tuple, rows)).most_common(1)[0][0])] * (end - start)


def repeat_next(rows: Matrix, start: int, end: int) -> Matrix:
    return [rows[min(end, len(rows) - 1)]] * (end - start)
