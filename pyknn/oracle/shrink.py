"""Cut a failing case down for as long as it fails in the same way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from .trial import Case, Outcome, Search, Table, attempt

BUDGET = 1_500_000  # Values handed to the function. Counting them, not seconds, is repeatable.
PATIENCE = 12  # Spans of one size that may be tried in vain.
FEW = 5

Edit = Callable[[Case, int, int], Case]  # Simplifies the items from a start to an end.


class Shrinker:
    def __init__(self, search: Search, outcome: Outcome) -> None:
        self.search = search
        self.outcome = outcome
        self.budget = BUDGET

    def run(self) -> Outcome:
        self.remove_parts()
        self.level_the_rest()
        return self.outcome

    def remove_parts(self) -> None:
        case = self.outcome.case
        self.accept(case._replace(queries=[case.queries[self.outcome.query]]))
        while True:
            case = self.outcome.case
            self.sweep(query_count, drop_queries)
            self.sweep(lambda case: case.k, lower_k)
            self.sweep(row_count, drop_rows)
            self.sweep(column_count, drop_columns)
            if self.outcome.case == case:
                return

    def level_the_rest(self) -> None:
        """What needs many rows, columns or queries is short to write down if most are alike."""
        case, self.budget = self.outcome.case, BUDGET
        self.accept(case._replace(queries=[case.queries[self.outcome.query]] * len(case.queries)))
        for length, edit in [
            (column_count, level_columns),
            (row_count, level_rows),
            (row_count, repeat_row),
            (query_count, level_queries),
        ]:
            if length(case) > FEW:
                self.budget = BUDGET
                self.sweep(length, edit)

    def sweep(self, length: Callable[[Case], int], edit: Edit) -> None:
        """Try the edit on halves, then quarters, and so on down to single items, last first."""
        size = length(self.outcome.case)
        while size > 1:
            size, misses = (size + 1) // 2, 0
            for end in range(length(self.outcome.case), 0, -size):
                edited = edit(self.outcome.case, max(end - size, 0), end)
                misses += edited != self.outcome.case and not self.accept(edited)
                if misses > PATIENCE:
                    break

    def accept(self, case: Case) -> bool:
        if self.budget < 0 or not is_sound(case):
            return False
        self.budget -= (len(case.data) + len(case.queries) + 10 * case.k) * (len(case.data[0]) + 4)
        outcome = attempt(self.search, case)
        if outcome.verdict.fault == self.outcome.verdict.fault:
            self.outcome = outcome
        return self.outcome is outcome


def row_count(case: Case) -> int:
    return len(case.data)


def column_count(case: Case) -> int:
    return len(case.data[0])


def query_count(case: Case) -> int:
    return len(case.queries)


def is_sound(case: Case) -> bool:
    has_content = any if case.metric == "cosine" else len
    return bool(case.k > 0 and case.queries and all(map(has_content, case.data + case.queries)))


def without(items: list[Any], start: int, end: int) -> list[Any]:
    return items[:start] + items[end:]


def filled(items: list[Any], start: int, end: int, filler: Any) -> list[Any]:
    return items[:start] + [filler] * (end - start) + items[end:]


def with_rows(case: Case, change: Callable[[list[Any]], list[Any]]) -> Case:
    data: Table = list(map(change, case.data))
    return case._replace(data=data, queries=list(map(change, case.queries)))


def drop_queries(case: Case, start: int, end: int) -> Case:
    return case._replace(queries=without(case.queries, start, end))


def lower_k(case: Case, start: int, end: int) -> Case:
    return case._replace(k=case.k - (end - start))


def drop_columns(case: Case, start: int, end: int) -> Case:
    return with_rows(case, lambda row: without(row, start, end))


def drop_rows(case: Case, start: int, end: int) -> Case:
    data = without(case.data, start, end)
    return case._replace(data=data, k=min(case.k, len(data)))


def level_rows(case: Case, start: int, end: int) -> Case:
    return case._replace(data=filled(case.data, start, end, commonest(case.data)))


def repeat_row(case: Case, start: int, end: int) -> Case:
    return case._replace(
        data=filled(case.data, start, end, case.data[min(end, len(case.data) - 1)])
    )


def level_columns(case: Case, start: int, end: int) -> Case:
    return with_rows(case, lambda row: filled(row, start, end, type(row[0])(0)))


def level_queries(case: Case, start: int, end: int) -> Case:
    return case._replace(queries=filled(case.queries, start, end, commonest(case.queries)))


def commonest(table: Table) -> list[Any]:
    return list(Counter(map(tuple, table)).most_common(1)[0][0])
