"""Make a failing test case as small as it can be, so that a person can read it.

The minimiser tries a simpler case, and keeps that case if it still fails in the same way.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, Generic

from .outcomes import AnyCase, Outcome, Part, Subject
from .report import FEW

Edit = Callable[[list[Any], int, int], list[Any]]  # Gives what replaces items[start:end].

# How much work one pass over a list may take. Unlike a limit in seconds, a limit on the estimated
# work gives the same result on every machine.
BUDGET = 2_500_000
MAX_MISSES = 12  # After this many failed edits of one size, the next smaller size is tried.


class Minimiser(Generic[AnyCase]):
    """Holds the smallest failing case that is known so far, and its outcome."""

    def __init__(self, subject: Subject, case: AnyCase, outcome: Outcome) -> None:
        self.subject, self.case, self.outcome, self.spent = subject, case, outcome, 0

    def run(self) -> tuple[AnyCase, Outcome]:
        """Drop the items that the failure does not need. Then make long lists uniform."""
        before = None
        while self.case != before and self.spent <= 2 * BUDGET:
            before = self.case
            any(map(self.accept, self.case.shortcuts(self.outcome.position)))
            for number in range(len(self.case.parts())):
                self.sweep(self.case.parts()[number], lambda items, start, end: [])
        for number in range(len(self.case.values())):
            for edit in (repeat_commonest, repeat_next):
                items, _ = part = self.case.values()[number]
                if len(items) > FEW and self.case.cost() < BUDGET / 8:
                    self.sweep(part, edit)
        return self.case, self.outcome

    def sweep(self, part: Part[AnyCase], edit: Edit) -> None:
        """Try the edit on each half of a list, then on each quarter, and so on to single items."""
        items, rebuild = part
        size, limit = len(items), self.spent + BUDGET
        while size > 1:
            size, misses, previous = (size + 1) // 2, 0, None
            for end in range(len(items), 0, -size):
                if misses > MAX_MISSES or self.spent > limit:
                    break
                start = max(end - size, 0)
                edited = items[:start] + edit(items, start, end) + items[end:]
                if edited and edited != items:
                    # If the items are all equal, every edit gives the same list. Try it only once.
                    if edited != previous and self.accept(rebuild(edited)):
                        items = edited
                    else:
                        misses, previous = misses + 1, edited

    def accept(self, case: AnyCase) -> bool:
        """Keep this case if it fails in the same way as the current case. Say whether it does."""
        self.spent += case.cost()
        outcome = case.run(self.subject)
        # The kind may become more general, as when a search fails even without its filter.
        is_same = not outcome.verdict and outcome.kind == self.outcome.kind[: len(outcome.kind)]
        if is_same:
            self.case, self.outcome = case, outcome
        return is_same


def repeat_commonest(items: list[Any], start: int, end: int) -> list[Any]:
    """Return copies of the list's most common item."""
    return [Counter(items).most_common(1)[0][0]] * (end - start)


def repeat_next(items: list[Any], start: int, end: int) -> list[Any]:
    """Return copies of the item that follows items[start:end]."""
    return [items[min(end, len(items) - 1)]] * (end - start)
