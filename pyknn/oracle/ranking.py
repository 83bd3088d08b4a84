"""Rows in exact order of distance, and every way to choose k of them when some are tied."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from heapq import nsmallest
from itertools import repeat
from operator import sub
from typing import Any

from .exact import Integers, Row, Tolerance, as_integers, key_of

APPROXIMATE_DISTANCE: dict[str, Callable[[Any, Any], float]] = {
    "euclidean": math.dist,
    "manhattan": lambda a, b: sum(map(abs, map(sub, a, b))),
    "chebyshev": lambda a, b: max(map(abs, map(sub, a, b))),
    "cosine": math.dist,  # Between unit rows, this is the chord: sqrt(2 * distance).
}


class Ranking:
    """Shortlists rows by a scan in floats, so that few need exact arithmetic.

    A row is left out only if its approximate distance exceeds the k-th by both margins. It is then
    farther than k rows, and tied with none of them. With d columns:

    - Tied distances differ by a factor of at most (1 + relative) / (1 - relative).
    - An approximate distance is off by a factor of under 1 + (d + 4) * 2**-52. The margin has four
      of these: one for each of the two rows, and two for its own rounding. 1e-300 covers underflow.
    - Tied cosine distances differ by about 2 * absolute more, so their chords by under
      3 * sqrt(absolute). Making rows unit length moves a chord by under (d + 4) * 2**-50.
    """

    def __init__(self, rows: list[Row], tolerance: Tolerance) -> None:
        self.rows, self.metric = rows, tolerance.metric
        self._integers: dict[int, Integers] = {}
        points = list(map(self._point, rows))
        self._points = points if all(points) else None
        error = (len(rows[0]) + 4) * 2.0**-50
        tie = float((1 + tolerance.relative) / (1 - tolerance.relative))
        chord_margin = 3 * math.sqrt(tolerance.absolute) + 4 * error
        self._relative_margin = tie * (1 + error)
        self._absolute_margin = chord_margin if self.metric == "cosine" else 1e-300

    def keys(self, query: Row, indices: list[int]) -> dict[int, Fraction]:
        """The exact key of each of these rows, by row index."""
        origin, known = as_integers(query), self._integers
        for i in indices:
            if i not in known:
                known[i] = as_integers(self.rows[i])
        return {i: key_of(self.metric, origin, known[i]) for i in indices}

    def shortlist(self, query: Row, k: int) -> tuple[list[int], bool]:
        """The k nearest rows, all that are tied with them and perhaps more; and whether the margin
        alone proves that these are just the k nearest, in order."""
        point = self._point(query)
        if not (self._points and point):
            return list(range(len(self.rows))), False
        distances = list(map(APPROXIMATE_DISTANCE[self.metric], repeat(point), self._points))
        nearest = nsmallest(k, distances)
        limits = [x * self._relative_margin + self._absolute_margin for x in nearest]
        found = [i for i, distance in enumerate(distances) if distance <= limits[-1]]
        is_proven = len(found) == k and all(x > limit for x, limit in zip(nearest[1:], limits))
        return sorted(found, key=distances.__getitem__), is_proven

    def ranked(self, query: Row, k: int) -> list[tuple[Fraction, int]]:
        """The shortlist as (key, row index), nearest first."""
        shortlist, _ = self.shortlist(query, k)
        return sorted((key, i) for i, key in self.keys(query, shortlist).items())

    def _point(self, row: Any) -> tuple[float, ...] | None:
        """The row as the scan sees it; None where floats would round it, overflow or underflow."""
        length = math.hypot(*row) if set(map(type, row)) == {float} else math.inf
        if self.metric == "cosine":
            return tuple(x / length for x in row) if 1e-150 < length < 1e150 else None
        return tuple(row) if length < 1e150 else None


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
