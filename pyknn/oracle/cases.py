"""A test case for a search or a classifier: how to run it, simplify it and print it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any

from .judge import Oracle, Verdict, as_list
from .metrics import METRICS, Rules
from .outcomes import Outcome, Part, Subject, holds_indices, kind_of_search, oracle_for, raised
from .report import as_source

Matrix = list[list[Any]]

NO_RETURN = "it returns None; is `return` missing?"


@dataclass(frozen=True)
class Case:
    """The arguments of a search or, if there are labels, of a classifier."""

    data: Matrix
    queries: Matrix
    k: int
    rules: Rules
    labels: list[Any] | None = None
    arrays: bool = False  # Whether the data and the queries are passed as NumPy arrays.

    @cached_property
    def zero_rows(self) -> list[int]:
        """The rows that have no distance, because the metric needs an angle and they are zero."""
        needs_angle = METRICS[self.rules.metric].sees == "direction"
        return [i for i, row in enumerate(self.data) if not any(row)] if needs_angle else []

    @cached_property
    def oracle(self) -> Oracle:
        """The oracle for this case's data, without any rows of zeros that have no distance."""
        ids = [i for i in range(len(self.data)) if i not in self.zero_rows]
        rows = [self.data[i] for i in ids]
        return oracle_for(rows, self.rules, labels=self.labels, ids=ids if self.zero_rows else None)

    def run(self, subject: Subject) -> Outcome:
        """Run a search or a classifier on a copy of the case, and stop at the first fault."""
        copy = import_module("numpy").array if self.arrays else as_lists
        data, queries, labels = copy(self.data), copy(self.queries), list(self.labels or ())
        try:
            if labels:
                result = [subject(query, data, labels, self.k) for query in queries]
            else:
                result = subject(data, queries, self.k)
                result = list(result) if isinstance(result, Iterator) else result  # Run it now.
        except (Exception, SystemExit) as error:
            may_refuse = self.zero_rows or self.k > len(self.data)
            return Outcome(Verdict()) if may_refuse else raised(error)
        for name, given in [("data", data), ("queries", queries), ("labels", labels)]:
            if not is_same(as_list(given, name), getattr(self, name) or []):
                reason = f"it changed the {name} that it was given"
                return Outcome(Verdict(reason, "changed"), ("changed",))
        try:
            answers, distances = (result, None) if labels else read_result(result, len(queries))
        except Exception as error:
            return Outcome(Verdict(f"{error!s:.200}", "shape"), ("shape",))
        recalls = []
        for position, verdict in enumerate(self.verdicts(answers, distances)):
            if not verdict:
                # A row that is left out and a row that is out of order both show a wrong ranking.
                kind = "order" if verdict.fault == "omitted" else verdict.fault
                return Outcome(verdict, (kind,), answers, position)
            recalls.append((kind_of_search(self.k, len(data)), verdict.recall))
        return Outcome(Verdict(), (), answers, 0, distances is not None, recalls)

    def verdicts(self, answers: list[Any], distances: Matrix | None) -> Iterator[Verdict]:
        """Yield a verdict on the answer to each query."""
        for i, (query, answer) in enumerate(zip(self.queries, answers)):
            if self.labels:
                yield check_label(answer, self.oracle.admissible_labels(query, self.k))
            elif any(row in answer[: len(self.data) - 1] for row in self.zero_rows):
                reason = "a row of zeros has no angle, but it comes before a row that is near"
                yield Verdict(reason, "zeros")
            else:
                yield self.oracle.check(
                    query,
                    self.k,
                    answer,
                    distances[i] if distances else None,
                    ordered=self.rules.ordered,
                    approximate=self.rules.approximate,
                )

    def sizes(self) -> dict[str, int]:
        """Return how large the case is."""
        return {
            "rows": len(self.data),
            "columns": len(self.data[0]),
            "values": len(self.data) * len(self.data[0]),
            "queries": len(self.queries),
            "neighbours": self.k,
        }

    def script(self) -> list[str]:
        """Return the lines of Python that define the arguments."""
        pattern = "array({})" if self.arrays else "{}"
        return [
            "from numpy import array" if self.arrays else "",
            f"data = {pattern.format(as_source(self.data))}",
            f"labels = {as_source(self.labels)}" if self.labels else "",
            f"queries = {pattern.format(as_source(self.queries))}",
            f"k = {self.k}",
        ]

    # What the minimiser may change

    def cost(self) -> int:
        """Estimate the work of one run, as a number of values."""
        return (len(self.data) + len(self.queries) // 2 + 10 * self.k) * (len(self.data[0]) + 8)

    def shortcuts(self, position: int) -> list[Case]:
        """Return the case with only the failing query: once, and then as often as before."""
        return [replace(self, queries=[self.queries[position]] * n) for n in (1, len(self.queries))]

    def parts(self) -> list[Part[Case]]:
        """Return the lists from which the minimiser may drop items."""
        rows: list[Any] = list(range(len(self.data)))
        return [
            (rows, lambda kept: self._with_rows(kept, self.k)),
            (list(range(self.k)), lambda kept: replace(self, k=len(kept))),
            (rows, lambda kept: self._with_rows(kept, self.k - len(rows) + len(kept))),
            (self.queries, lambda queries: replace(self, queries=queries)),
            (list(zip(*self.data, *self.queries)), self._with_columns),
        ]

    def values(self) -> list[Part[Case]]:
        """Return the lists in which the minimiser may make items equal."""
        return [
            (list(zip(*self.data, *self.queries)), self._with_columns),
            (list(map(tuple, self.data)), lambda rows: replace(self, data=as_lists(rows))),
            (list(map(tuple, self.queries)), lambda rows: replace(self, queries=as_lists(rows))),
        ]

    def _with_rows(self, kept: list[int], k: int) -> Case:
        """Return the case with only these rows. k exceeds the rows no more than it did before."""
        k = min(max(k, 1), len(kept) + max(self.k - len(self.data), 0))
        labels = self.labels and [self.labels[i] for i in kept]
        return replace(self, data=[self.data[i] for i in kept], labels=labels, k=k)

    def _with_columns(self, columns: list[Any]) -> Case:
        """Return the case with these columns, unless a row or a query would lose its angle."""
        rows = as_lists(zip(*columns))
        case = replace(self, data=rows[: len(self.data)], queries=rows[len(self.data) :])
        return case if replace(self, data=rows).zero_rows == self.zero_rows else self


def as_lists(rows: Iterable[Iterable[float]]) -> Matrix:
    """Return a copy of the rows, in which each row is a new list."""
    return list(map(list, rows))


def check_label(label: object, admissible: Iterable[object]) -> Verdict:
    """Judge a classifier's answer, given the set of labels that would be right."""
    with suppress(TypeError):  # A list or an array cannot be in a set, and is not a label.
        if label in admissible:
            return Verdict()
    reason = f"the label must be {' or '.join(sorted(map(repr, admissible))):.200}"
    return Verdict(NO_RETURN, "none") if label is None else Verdict(reason, "label")


def is_same(given: list[Any], original: list[Any]) -> bool:
    """Say whether an argument is still equal to the original."""
    with suppress(ValueError):  # A row that was replaced by an array cannot be compared.
        return given == original
    return False


def read_result(result: object, count: int) -> tuple[Matrix, Matrix | None]:
    """Return a search's indices and any distances. It may give both, as a tuple in either order."""
    if result is None:
        raise ValueError(NO_RETURN)
    if not (isinstance(result, tuple) and len(result) == 2) or all(map(holds_indices, result)):
        return read_table(result, count), None
    first, second = (read_table(part, count) for part in result)
    return (second, first) if all(map(holds_indices, second)) else (first, second)


def read_table(table: object, count: int) -> Matrix:
    """Return indices or distances as lists, of which there must be one for each query."""
    answers = [as_list(answer, "an answer") for answer in as_list(table, "the result")]
    if len(answers) != count:
        raise ValueError(f"there are {len(answers)} answers for {count} queries")
    return answers
