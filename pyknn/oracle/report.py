"""What an audit returns, and the Python source that repeats a failure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ..text import printable

FEW = 5  # A list of up to this many items is short enough to print in full.
MAX_LITERAL = 3000  # The most characters that one list may take in a report.


@dataclass(frozen=True)
class Failure:
    """One fault that an audit found, with the smallest example of it. `str` gives a script.

    kind       One word for the kind of fault, such as "omitted", "label" or "raised".
    reason     A sentence that says what is wrong.
    script     The lines of Python that set up the example.
    answers    What the code under test returned for each query. It is empty after an exception.
    error      The exception, if the code raised one.
    calls      For a store, the calls as (method name, arguments). The last call fails.
    data, queries, k, labels
               For a search or a classifier, the arguments. A search has no labels.
    arrays     Which of "data" and "queries" were passed as NumPy arrays.
    query, answer, expected
               The query that fails, the answer to it, and a classifier's right labels.
    cause_key, cause, step
               The known mistake that explains the failure, in one word and in a sentence, and the
               textbook's variable that goes wrong. They are empty if no mistake explains it.
    """

    kind: str
    reason: str
    script: list[str] = field(default_factory=list)
    answers: list[Any] = field(default_factory=list)
    error: BaseException | None = None
    calls: Sequence[tuple[str, tuple[Any, ...]]] = ()
    data: list[list[Any]] = field(default_factory=list)
    queries: list[list[Any]] = field(default_factory=list)
    k: int = 0
    labels: list[Any] | None = None
    arrays: tuple[str, ...] = ()
    query: list[Any] = field(default_factory=list)
    answer: Any = None
    expected: list[Any] = field(default_factory=list)
    cause_key: str = ""
    cause: str = ""
    step: str = ""

    def __str__(self) -> str:
        see = f" See {self.step} in pyknn.explain." if self.labels else ""
        lines = [
            *self.script,
            f"# It returned {literal(self.answer if self.calls else self.answers):.200}"
            if self.answers
            else "",
            f"# Wrong: {self.reason}",
            f"# Cause: {self.cause}.{see}" if self.cause else "",
        ]
        return "\n".join(printable(line) for line in lines if line)


@dataclass(frozen=True)
class Report:
    """The result of an audit. It is true if there are no failures.

    cases     How many test cases were run.
    failures  One failure for each kind of fault that was found.
    covered   What the test cases covered. A fault that needs more than this goes unseen.
    recall    With approximate=True, the average share of the true neighbours that a search found.
    """

    cases: int
    failures: list[Failure]
    covered: str = ""
    recall: float | None = None

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        if self.failures:
            return "\n\n".join(["# The audit failed.", *map(str, self.failures)])
        recall = "" if self.recall is None else f", with a recall of {self.recall:.1%}"
        return f"The audit passed all {self.cases} cases{recall}.\n{self.covered}"

    def __repr__(self) -> str:
        """Return one line, because pytest shows only that when `assert audit(...)` fails."""
        parts = [part for x in self.failures[:1] for part in (*x.script, x.reason, x.cause) if part]
        return printable(f"<{'; '.join(parts or str(self).splitlines())}>")


def as_source(items: list[Any], text: str = "") -> str:
    """Return Python source for a list or, if that is too long to read, a note in quotes.

    The source is `text` if that is given, and otherwise the list's literal.
    """
    text = text or literal(items)
    shape = f" x {len(items[0]):,}" if items and isinstance(items[0], list) else ""
    note = f"'{len(items):,}{shape} values, which are in report.failures'"
    return text if len(text) <= MAX_LITERAL else note


def literal(items: object) -> str:
    """Return Python source for nested lists. A long run of equal items is written as a product.

    >>> literal([[0, 1]] * 64 + [[2, 3], [4, 5]])
    '[[0, 1]] * 64 + [[2, 3], [4, 5]]'
    """
    if not isinstance(items, list):
        return repr(items)
    runs = [list(run) for _, run in groupby(map(literal, items))]
    return join_runs([(run, f"[{run[0]}] * {len(run)}") for run in runs])


def join_runs(runs: list[tuple[list[str], str]]) -> str:
    """Return the source of a list that is made of runs of similar items.

    Each run is given in two ways: as the source of each of its items, and as one expression. The
    expression is used only if the run is long.
    """
    parts = []
    for is_long, group in groupby(runs, lambda run: len(run[0]) > FEW):
        if is_long:
            parts += [expression for _, expression in group]
        else:
            parts.append(f"[{', '.join(item for items, _ in group for item in items)}]")
    return " + ".join(parts) or "[]"
