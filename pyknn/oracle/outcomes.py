"""The result of running a test case, and the helpers that both kinds of test case use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from os.path import basename
from traceback import extract_tb
from typing import Any, NamedTuple, TypeVar

from .judge import Oracle, Verdict, as_list, is_index
from .metrics import Rules

Subject = Callable[..., Any]  # The code under test: a search, a classifier or a store's class.
T = TypeVar("T")
# One list in a test case, such as its rows, and a function that makes the case with another list.
Part = tuple[list[Any], Callable[[list[Any]], T]]


class Outcome(NamedTuple):
    """The result of running one test case.

    verdict        The first fault, or a true verdict if there is none.
    kind           Failures of the same kind are taken to show the same bug. Later words of the
                   kind narrow it down, as in ("search", "<").
    answers        What the code returned for each query. It is empty if there is no answer.
    position       The number of the query, or of the store's call, that the verdict is about.
    has_distances  Whether the code returned distances too.
    recalls        For each search, (the kind of search, its recall).
    error          The exception, if the code raised one.
    """

    verdict: Verdict
    kind: tuple[str, ...] = ()
    answers: Sequence[Any] = ()
    position: int = 0
    has_distances: bool = False
    recalls: Sequence[tuple[str, float]] = ()
    error: BaseException | None = None


def oracle_for(rows: Sequence[Sequence[float]], rules: Rules, **options: Any) -> Oracle:
    """Return the oracle that judges by these rules. The options are its labels or its ids."""
    return Oracle(
        rows, metric=rules.metric, precision=rules.precision, tolerance=rules.tolerance, **options
    )


def raised(error: BaseException, position: int = 0, *details: str) -> Outcome:
    """Return the outcome for an exception. Its type, its line and the details make up its kind."""
    frame, name = extract_tb(error.__traceback__)[-1], type(error).__name__
    place = f"{basename(frame.filename)}, line {frame.lineno}"
    verdict = Verdict(f"it raised {name}: {error!s:.200} ({place})", "raised")
    return Outcome(verdict, (name, place, *details), position=position, error=error)


def kind_of_search(k: int, rows: int, operator: str = "") -> str:
    """Describe a search. Each kind of search must reach a minimum recall on its own.

    Among few rows even guessing has a high recall, which could hide a search that finds nothing.
    """
    searches = f"searches filtered with {operator}" if operator else "searches"
    return f"{searches} among {'many' if rows >= 10 * k else 'few'} rows"


def holds_indices(items: object) -> bool:
    """Say whether the items are all integers, and so may be indices or ids."""
    return all(map(is_index, as_list(items, "the result")))
