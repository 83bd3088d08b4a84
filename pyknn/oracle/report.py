"""The audits: run the battery, and say what fails in a form that pastes into a test."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, get_args

from ..text import printable
from .battery import BOTH, CLASSIFIER_STAGES, SAMPLES, STAGES, Battery, Case, Group, Matrix
from .exact import Rules
from .judge import Oracle
from .mistakes import CAUSES, find_cause
from .trial import FEW, Outcome, Shrinker, Trial, attempt

MAX_LITERAL = 3000  # characters


@dataclass(frozen=True)
class Failure:
    """On these arguments the function returned `answers`, which is wrong for `reason`."""

    data: Matrix
    queries: Matrix
    k: int
    answers: list[Any]
    reason: str
    kind: str
    query: list[Any]
    answer: Any
    expected: list[Any]
    error: BaseException | None
    cause_key: str  # Empty unless the cause has been shown.
    labels: list[Any] | None = None  # None for a search.
    arrays: tuple[str, ...] = ()  # Which of "data" and "queries" were passed as NumPy arrays.

    @property
    def cause(self) -> str:
        return CAUSES[self.cause_key].english if self.cause_key else ""

    @property
    def step(self) -> str:
        return CAUSES[self.cause_key].step if self.cause_key else ""

    def __str__(self) -> str:
        see = f" See {self.step} in pyknn.explain." if self.labels else ""
        lines = [
            self.arrays and "from numpy import array",
            f"data = {self._source('data', self.data)}",
            self.labels and f"labels = {as_source(self.labels)}",
            f"queries = {self._source('queries', self.queries)}",
            f"k = {self.k}",
            self.answers and f"# It returned {literal(self.answers):.200}",
            f"# Wrong: {self.reason}",
            self.cause and f"# Cause: {self.cause}.{see}",
        ]
        return "\n".join(map(printable, filter(None, lines)))

    def call(self) -> str:
        """The failing call, as source."""
        data, queries = self._source("data", self.data), self._source("queries", self.queries)
        if self.labels is None:
            return f"search({data}, {queries}, {self.k})"
        rest = f"{data}, {as_source(self.labels)}, {self.k}"
        if len(self.queries) > 1:
            return f"[classify0(inX, {rest}) for inX in {queries}]"
        return f"classify0({self._source('queries', self.queries[0])}, {rest})"

    def _source(self, name: str, items: list[Any]) -> str:
        return f"array({as_source(items)})" if name in self.arrays else as_source(items)


@dataclass(frozen=True)
class Report:
    """Truthy when there are no failures. `cases` is how many were run, and `covered` says what."""

    cases: int
    failures: list[Failure]
    covered: str = ""

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        if self:
            return f"The audit passed all {self.cases} cases.\n{self.covered}"
        return "\n\n".join(["# The audit failed.", *map(str, self.failures)])

    def __repr__(self) -> str:
        """One line, since that is what pytest shows of a failed `assert audit(...)`."""
        if self:
            return f"<{' '.join(str(self).splitlines())}>"
        first = self.failures[0]
        return printable(
            f"<{first.call()}: {'; '.join(filter(None, [first.reason, first.cause]))}>"
        )


def audit(
    search: Callable[[Any, Any, int], Any],
    *,
    metric: str = "euclidean",
    precision: str = "float64",
    ordered: bool = True,
    max_rows: int | None = None,
    max_columns: int | None = None,
    tolerance: float | None = None,
) -> Report:
    """Test search(data, queries, k), which returns a list of row indices for each query.

    It may return their distances too, as a pair of tables. No case exceeds the two limits.

    >>> report = audit(lambda data, queries, k: [range(k) for _ in queries])
    >>> bool(report), len(report.failures[0].data)
    (False, 2)
    """
    if not callable(search):
        raise TypeError("search must be a function: search(data, queries, k) -> lists of indices")
    battery = Battery(Rules(metric, precision, tolerance), max_rows, max_columns)

    def family(name: str) -> Iterable[Case]:
        return (case._replace(ordered=ordered) for case in battery.family(name))

    return run(partial(attempt, search), family, STAGES, family)


def audit_classifier(
    classify0: Callable[..., Any],
    *,
    arrays: bool = False,
    group: Group | None = None,
    max_rows: int | None = None,
    max_columns: int | None = None,
) -> Report:
    """Test classify0(inX, dataSet, labels, k). With arrays=True, the first two are NumPy arrays.

    >>> audit_classifier(lambda inX, dataSet, labels, k: labels[0]).failures[0].k
    1
    """
    if not callable(classify0):
        raise TypeError("classify0 must be a function: classify0(inX, dataSet, labels, k) -> label")

    if group not in (None, *get_args(Group)):
        raise ValueError(f"group is {group!r:.40}; use one of {', '.join(get_args(Group))}")
    battery = Battery(Rules(), max_rows, max_columns)

    def family(name: str, wanted: str | None = group) -> Iterable[Case]:
        cases = (case for its, case in battery.labelled(name) if wanted in (None, its))
        return (case._replace(arrays=BOTH if arrays else ()) for case in cases)

    return run(
        partial(attempt, classify0),
        family,
        CLASSIFIER_STAGES,
        lambda name: family(name, "ordinary"),
    )


def run(
    trial: Trial,
    family: Callable[[str], Iterable[Case]],
    stages: Iterable[Any],
    samples: Callable[[str], Iterable[Case]],
) -> Report:
    """Run the stages until one fails, and keep one counterexample for each kind of fault."""
    sizes = []
    by_fault: dict[str, Outcome] = {}
    for stage in stages:
        for name in stage:
            for case in family(name):
                outcome = trial(case)
                sizes.append((len(case.data), len(case.data[0]), case.k, len(case.queries)))
                if not outcome.verdict:
                    by_fault.setdefault(outcome.kind, outcome)
                    break  # The family's other cases would mostly repeat it.
        if by_fault:
            break
    shrunk = [Shrinker(trial, first).run() for first in by_fault.values()]
    failures = [counterexample(trial, last, map(samples, SAMPLES)) for last in shrunk]
    return Report(len(sizes), failures, "" if failures else coverage(outcome, sizes))


def counterexample(trial: Trial, outcome: Outcome, samples: Iterable[Iterable[Case]]) -> Failure:
    case, reason = outcome.case, outcome.verdict.reason
    if outcome.answers and len(case.queries) > 1:
        reason = f"query {outcome.query}, in a batch of {len(case.queries):,}: {reason}"
    query = case.queries[outcome.query]
    labels = Oracle(case.data, case.labels).admissible_labels(query, case.k) if case.labels else ()
    return Failure(
        case.data,
        case.queries,
        case.k,
        outcome.answers,
        reason,
        outcome.verdict.fault,
        query,
        outcome.answers[outcome.query] if outcome.answers else None,
        sorted(labels),
        outcome.error,
        find_cause(trial, outcome, samples),
        case.labels,
        case.arrays,
    )


def coverage(last: Outcome, sizes: list[tuple[int, int, int, int]]) -> str:
    """What a passed audit has shown, and so what it has not."""
    (metric, precision, tolerance), (rows, columns, k, batch) = (
        last.case.rules,
        map(max, zip(*sizes)),
    )
    long, wide, _, _ = max(sizes, key=lambda size: size[0] * size[1])
    checked = (
        "rows" + ", their order" * last.case.ordered + ", their distances" * last.has_distances
    )
    return (
        f"Checked: {'labels' if last.case.labels else checked}; by {metric} at {precision}"
        + f", with a tolerance of {tolerance}" * bool(tolerance)
        + f".\nUp to {rows:,} rows, {columns:,} columns ({long:,} x {wide:,} at once)"
        + f", {batch:,} queries a call" * (last.case.labels is None)
        + f" and k = {k:,}."
    )


def as_source(items: list[Any]) -> str:
    """Source for a list; or, if that is too long to read, an expression that stands for it."""
    text = literal(items)
    if len(text) <= MAX_LITERAL:
        return text
    shape = f" x {len(items[0]):,}" if isinstance(items[0], list) else ""
    return f"'{len(items):,}{shape} values, which are in report.failures'"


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
