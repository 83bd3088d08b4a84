"""Every way to choose k neighbours when some distances are tied, without listing them all."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from .tolerance import Tolerance


def choices(
    ranked: list[tuple[Fraction, int]], k: int, tolerance: Tolerance
) -> Iterator[tuple[list[int], list[int]]]:
    """Yield (certain, optional) rows. Filling up the first from the second gives each valid set.

    Being tied is not transitive, so there may be several. A valid set holds all rows before the
    first that it omits, and beyond that only rows which are tied with the omitted one.
    """
    indices = [i for _, i in ranked]
    lows, highs = zip(*(tolerance.bounds(key) for key, _ in ranked))
    covered = k - 1
    for first_omitted in range(k):
        end = bisect_right(lows, highs[first_omitted])
        if end > covered:  # With the same end, more certain rows would give no new set.
            covered = end
            yield indices[:first_omitted], indices[first_omitted:end]


def possible_winners(certain: list[Any], optional: list[Any], k: int) -> set[Any]:
    """The labels that can have most votes, alone or tied, among k of these labels."""
    fixed, available = Counter(certain), Counter(certain + optional)
    # The fewest votes that the strongest label can be held to while k rows are still chosen.
    needed = max(fixed.values(), default=1)
    while sum(min(count, needed) for count in available.values()) < k:
        needed += 1
    free = k - len(certain)
    return {
        label for label, count in available.items() if min(count, fixed[label] + free) >= needed
    }


def most_shared(certain: list[int], optional: list[int], k: int, answer: set[int]) -> int:
    """The most rows that `answer` shares with one of these sets of k."""
    free = k - len(certain)
    return len(answer.intersection(certain)) + min(free, len(answer.intersection(optional)))
