"""One case put to a user's function."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from os.path import basename
from traceback import walk_tb
from typing import Any, NamedTuple

from .judge import VALID, Oracle, Verdict, as_list

Table = list[list[Any]]
Search = Callable[[Any, Any, int], Any]  # (data, queries, k) -> a list of indices for each query


class Case(NamedTuple):
    data: Table
    queries: Table
    k: int
    metric: str
    precision: str
    ordered: bool = True

    def verdicts(self, answers: Table, distances: Table | None = None) -> Iterator[Verdict]:
        oracle = Oracle(self.data, metric=self.metric, precision=self.precision)
        for i, (query, answer) in enumerate(zip(self.queries, answers)):
            reported = None if distances is None else distances[i]
            yield oracle.check(query, self.k, answer, reported, ordered=self.ordered)


class Outcome(NamedTuple):
    case: Case
    verdict: Verdict
    answers: Table  # Empty if the function gave none.
    query: int = 0  # The one that the verdict is about.


def attempt(search: Search, case: Case) -> Outcome:
    """Run the function, on copies in case it changes them, and stop at its first wrong answer."""
    try:
        result = search(list(map(list, case.data)), list(map(list, case.queries)), case.k)
        result = list(result) if isinstance(result, Iterator) else result  # It runs only now.
    except (Exception, SystemExit) as error:
        raised = f"raised {type(error).__name__}"
        *_, (frame, line) = walk_tb(error.__traceback__)
        place = f"{basename(frame.f_code.co_filename)}, line {line}"
        return Outcome(case, Verdict(f"it {raised}: {error!s:.200} ({place})", raised), [])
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
