"""Put one case to the code under test, and cut a failing case down to what matters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from importlib import import_module
from os.path import basename
from traceback import walk_tb
from typing import Any, NamedTuple

from .battery import BOTH, NO_RETURN, Case, Matrix
from .exact import METRICS
from .judge import VALID, Verdict, as_list, is_index

Edit = Callable[[list[Any], int, int], list[Any]]  # What to put in place of items[start:end].

BUDGET = 2_500_000  # Values handed over in one sweep. Counting them, not seconds, is repeatable.
MAX_MISSES = 12  # Spans of one size that may be tried in vain.
FEW = 5  # Up to so many rows, columns or queries are short enough to print in full.


class Outcome(NamedTuple):
    """What came of putting one case to a function."""

    case: Case
    verdict: Verdict
    answers: list[Any]  # Empty if the function gave none.
    query: int = 0  # The one that the verdict is about.
    has_distances: bool = False
    error: BaseException | None = None

    @property
    def kind(self) -> str:
        """The fault. A row left out and a row out of order both show two rows wrongly ranked."""
        if self.error is not None:
            *_, (frame, line) = walk_tb(self.error.__traceback__)
            return f"{type(self.error).__name__} {frame.f_code.co_filename} {line}"
        return "order" if self.verdict.fault == "omitted" else self.verdict.fault


Trial = Callable[[Case], Outcome]


def attempt(function: Callable[..., Any], case: Case) -> Outcome:
    """Run a search or a classifier on a copy of the case, and stop at its first wrong answer."""

    def copy(name: str) -> Any:
        rows = getattr(case, name)
        return import_module("numpy").array(rows) if name in case.arrays else list(map(list, rows))

    (data, queries), labels = map(copy, BOTH), list(case.labels or ())
    try:
        if case.labels is None:
            result = function(data, queries, case.k)
            result = list(result) if isinstance(result, Iterator) else result  # It runs only now.
        else:
            result = [function(query, data, labels, case.k) for query in queries]
    except (Exception, SystemExit) as error:
        *_, (frame, line) = walk_tb(error.__traceback__)
        location, kind = f"{basename(frame.f_code.co_filename)}, line {line}", type(error).__name__
        verdict = Verdict(f"it raised {kind}: {error!s:.200} ({location})", "raised")
        return Outcome(case, verdict, [], error=error)
    given = {"data": data, "queries": queries, "labels": labels}
    for name, value in given.items():
        if not is_same(as_list(value, name), getattr(case, name) or []):
            return Outcome(case, Verdict(f"it changed the {name} that it was given", "changed"), [])
    try:
        answers, distances = (result, None) if labels else read_result(result, len(queries))
    except Exception as error:
        return Outcome(case, Verdict(f"{error!s:.200}", "shape"), [])
    query, verdict = next(case.faults(answers, distances), (0, VALID))
    return Outcome(case, verdict, answers, query, distances is not None)


def is_same(given: list[Any], original: list[Any]) -> bool:
    try:
        return given == original
    except ValueError:  # A row was replaced by an array.
        return False


def read_result(result: Any, count: int) -> tuple[Matrix, Matrix | None]:
    """A search's indices and any distances, which it may return as a pair in either order."""

    def table(part: Any) -> Matrix:
        answers = [as_list(answer, "an answer") for answer in as_list(part, "the result")]
        if len(answers) != count:
            raise ValueError(f"there are {len(answers)} answers for {count} queries")
        return answers

    def holds_indices(part: Any) -> bool:
        return all(map(is_index, as_list(part, "the result")))

    if result is None:
        raise ValueError(NO_RETURN)
    if not (isinstance(result, tuple) and len(result) == 2) or all(map(holds_indices, result)):
        return table(result), None
    first, second = map(table, result)
    return (second, first) if all(map(holds_indices, second)) else (first, second)


# Shrinking


class Shrinker:
    """Cuts a failing case down for as long as it fails in the same way."""

    def __init__(self, trial: Trial, outcome: Outcome) -> None:
        self.trial, self.outcome, self.spent = trial, outcome, 0

    def run(self) -> Outcome:
        """Drop what can go. What must stay long is then made uniform, to be short in print."""
        case = self.outcome.case
        query = case.queries[self.outcome.query]
        if not self.accept(case._replace(queries=[query])):
            self.accept(case._replace(queries=[query] * len(case.queries)))
        before = None
        while self.outcome.case != before and self.spent < 2 * BUDGET:
            before = self.outcome.case
            for axis in ("data", "k", "data and k", "data", "queries", "columns"):
                self.sweep(axis, drop)
        for axis, edit in [
            ("columns", zeros),
            ("data", repeat_commonest),
            ("data", repeat_next),
            ("queries", repeat_commonest),
        ]:
            if length(self.outcome.case, axis) > FEW and cost(self.outcome.case) < BUDGET / 8:
                self.sweep(axis, edit)
        return self.outcome

    def sweep(self, axis: str, edit: Edit) -> None:
        """Try the edit on halves, then quarters, and so on down to single items, last first."""
        size, limit = length(self.outcome.case, axis), self.spent + BUDGET
        while size > 1:
            size, misses, last = (size + 1) // 2, 0, None
            for end in range(length(self.outcome.case, axis), 0, -size):
                if misses > MAX_MISSES or self.spent > limit:
                    break
                edited = apply(edit, self.outcome.case, axis, max(end - size, 0), end)
                self.spent += cost(self.outcome.case) // 8  # An edit has its price, tried or not.
                if edited != self.outcome.case:  # Among like items, every span gives the same case.
                    misses += edited == last or not self.accept(edited)
                    last = edited

    def accept(self, case: Case) -> bool:
        """Go on from this case if it has the same fault. Return whether it does."""
        has_content = any if METRICS[case.rules.metric].sees == "direction" else len
        if not (case.k > 0 and case.queries and all(map(has_content, case.data + case.queries))):
            return False
        self.spent += cost(case)
        outcome = self.trial(case)
        if outcome.kind == self.outcome.kind:
            self.outcome = outcome
        return self.outcome is outcome


def cost(case: Case) -> int:
    return (len(case.data) + len(case.queries) // 2 + 10 * case.k) * (len(case.data[0]) + 8)


def length(case: Case, axis: str) -> int:
    sizes = {"k": case.k, "queries": len(case.queries), "columns": len(case.data[0])}
    return sizes.get(axis, len(case.data))


def apply(edit: Edit, case: Case, axis: str, start: int, end: int) -> Case:
    """The case with one span of its "data", "queries" or "columns" edited, or "k" lowered by it."""

    def change(items: list[Any]) -> list[Any]:
        return items[:start] + edit(items, start, end) + items[end:]

    if axis == "k":
        return case._replace(k=case.k - (end - start))
    if axis == "queries":
        return case._replace(queries=change(case.queries))
    if axis.startswith("data"):
        data, k = change(case.data), case.k - (end - start) * (axis == "data and k")
        labels = case.labels and (change(case.labels) if edit is drop else case.labels)
        return case._replace(data=data, labels=labels, k=min(k, len(data)))
    return case._replace(data=list(map(change, case.data)), queries=list(map(change, case.queries)))


def drop(items: list[Any], start: int, end: int) -> list[Any]:
    return []


def zeros(row: list[Any], start: int, end: int) -> list[Any]:
    return [type(row[0])(0)] * (end - start)


def repeat_commonest(rows: Matrix, start: int, end: int) -> Matrix:
    return [list(Counter(map(tuple, rows)).most_common(1)[0][0])] * (end - start)


def repeat_next(rows: Matrix, start: int, end: int) -> Matrix:
    return [rows[min(end, len(rows) - 1)]] * (end - start)
