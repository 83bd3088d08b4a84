"""Make a failing test case as small as it can be, so that a person can read it.

The minimiser tries a simpler case, and keeps that case if it still fails in the same way. It works
on both kinds of test case, `Case` and `History`, through these methods:

run        runs the code under test, and returns the outcome
cost       estimates the work of one run
shortcuts  gives whole simpler cases to try, the simplest first
parts      gives the lists from which items may be dropped, such as the rows or the calls
values     gives the lists whose items may be made equal, so that a long list has a short source
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from .cases import Case
from .outcomes import Outcome, Part, Subject
from .report import FEW
from .stores import History

AnyCase = TypeVar("AnyCase", Case, History)

# How much work one pass over a list may take. Unlike a limit in seconds, a limit on the estimated
# work gives the same result on every machine.
BUDGET = 2_500_000
MAX_MISSES = 12  # After this many failed edits of one size, the next smaller size is tried.


class Minimiser(Generic[AnyCase]):
    """Holds the smallest failing case that is known so far, and its outcome."""

    def __init__(self, subject: Subject, case: AnyCase, outcome: Outcome) -> None:
        self.case: AnyCase = case
        self.subject, self.outcome, self.spent = subject, outcome, 0

    def run(self) -> tuple[AnyCase, Outcome]:
        """Drop the items that the failure does not need. Then make long lists uniform."""
        before = None
        while self.case != before and self.spent <= 2 * BUDGET:
            before = self.case
            any(map(self.accept, self.case.shortcuts(self.outcome.position)))  # Stop at the first.
            for number in range(len(self.case.parts())):
                self.sweep(self.case.parts()[number], lambda items, end: [])
        for number in range(len(self.case.values())):
            items, rebuild = self.case.values()[number]
            if len(items) > FEW and self.case.cost() < BUDGET / 8:
                # Each span becomes copies of the item after it, or of the last item.
                self.sweep((items, rebuild), lambda items, end: items[end : end + 1] or items[-1:])
        return self.case, self.outcome

    def sweep(self, part: Part[AnyCase], edit: Callable[[list[Any], int], list[Any]]) -> None:
        """Edit each half of a list, then each quarter, and so on down to single items.

        `edit` is given the list and the end of a span. It returns what to put in place of each
        item of the span: a list of one item, or an empty list to drop the span.
        """
        items, rebuild = part
        size, limit = len(items), self.spent + BUDGET
        while size > 1:
            size = (size + 1) // 2
            misses: list[list[Any]] = []
            for end in range(len(items), 0, -size):
                if len(misses) > MAX_MISSES or self.spent > limit:
                    break
                edited = (
                    items[: max(end - size, 0)] + edit(items, end) * min(size, end) + items[end:]
                )
                # Among equal items, many spans give the same list. That list is run only once.
                if (
                    edited
                    and edited != items
                    and edited not in misses
                    and self.accept(rebuild(edited))
                ):
                    items = edited
                elif edited != items:
                    misses.append(edited)

    def accept(self, case: AnyCase) -> bool:
        """Keep this case if it fails in the same way as the current case. Say whether it does."""
        self.spent += case.cost()
        outcome = case.run(self.subject)
        # The kind may become more general, as when a search fails even without its filter.
        if not outcome.verdict and outcome.kind == self.outcome.kind[: len(outcome.kind)]:
            self.case, self.outcome = case, outcome
        return self.outcome is outcome
