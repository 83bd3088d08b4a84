"""The rows that may still be neighbours: what every search algorithm fills."""

from __future__ import annotations

from heapq import nsmallest
from math import inf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .measure import Measure


class Shortlist:
    """Takes rough distances in batches, and keeps `limit` up to date.

    A row whose rough distance exceeds `limit` cannot be a neighbour: it lies outside the
    radius, or k rows are nearer by more than the measure's margin. Algorithms skip such rows.
    """

    __slots__ = ("_batches", "_best", "_measure", "k", "limit", "offered")

    def __init__(self, measure: Measure, k: int, limit: float) -> None:
        """With k = 0 the limit stays as given, which makes a radius search."""
        self.k = k
        self.limit = limit
        self.offered = 0
        self._measure = measure
        self._best: list[float] = []
        self._batches: list[tuple[list[float], Sequence[int]]] = []

    def add(self, distances: list[float], indices: Sequence[int]) -> None:
        self.offered += len(distances)
        k, best = self.k, self._best
        if best and min(distances) > self.limit:
            return
        self._batches.append((distances, indices))
        if k:
            best += distances if len(distances) <= 16 * k else nsmallest(k, distances)
            if len(best) >= k:
                best.sort()
                del best[k:]
                limit = best[-1] * self._measure.stretch + self._measure.slack
                if limit < self.limit:
                    self.limit = limit

    def pairs(self) -> list[tuple[float, int]]:
        """(rough distance, row index) of the rows within the limit, nearest first."""
        limit = self.limit
        pairs = [
            (distance, index)
            for distances, indices in self._batches
            for distance, index in zip(distances, indices)
            if distance <= limit
        ]
        pairs.sort()
        return pairs

    def last_index(self) -> float:
        """Rows at exactly `limit` can be neighbours only up to this index."""
        if self._measure.is_exact and 0 < self.k == len(self._best):
            return self.pairs()[self.k - 1][1]
        return inf
