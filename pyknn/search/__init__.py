"""Exact search in two steps: an algorithm shortlists rows, then the deciding distance ranks them.

An algorithm is a class with `search(query, found) -> bool`. It offers `found` every row that may
lie within `found.limit`, or returns False to say that a plain scan would be quicker.
"""

from __future__ import annotations

from array import array
from math import inf

from ..textbook import check_distance
from .choose import build, check_algorithm
from .measure import Measure
from .scan import Scan
from .shortlist import Shortlist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ..metrics import Row
    from .choose import Searcher

    Pairs = list[tuple[float, int]]  # (distance, row index)

__all__ = ["Index", "Measure"]

WIDE = 32


def compact(row: Row) -> Row:
    """The form in which rows are kept: tuples are the quickest, arrays a quarter of the size."""
    return tuple(row) if len(row) < WIDE else array("d", row)


class Index:
    """Rows of floats that can be searched. Searching changes nothing, so threads may share it."""

    def __init__(self, rows: Iterable[Row], measure: Measure, algorithm: str = "auto") -> None:
        check_algorithm(algorithm, measure)
        self.measure = measure
        self.algorithm = algorithm
        self.rows: list[Row] = []
        self.parts: list[tuple[int, Searcher]] = []  # (first row, searcher), largest first
        self.extend(rows)

    def extend(self, rows: Iterable[Row]) -> None:
        """Add rows as a new part, merged with the parts before it that are not much larger.

        Parts shrink fourfold at least, so there are log n of them and a row is rebuilt
        O(log n) times in all.
        """
        added, parts = list(map(compact, rows)), self.parts[:]
        start = before = len(self.rows)
        end = before + len(added)
        while parts and start - parts[-1][0] < 4 * (end - start):
            start = parts.pop()[0]
        self.rows += added
        del added  # A k-d tree swaps the rows for copies; do not keep both alive.
        try:
            searcher = build(self.algorithm, self.rows, range(start, end), self.measure)
        except BaseException:  # Interrupted, or out of memory: leave the index as it was.
            del self.rows[before:]
            raise
        self.parts = [*parts, (start, searcher)]

    def shortlist(self, query: Row, k: int, skip: int = -1, limit: float = inf) -> Pairs:
        """(rough distance, index) of each row but `skip` that may be among the k nearest."""
        if k and skip >= 0:
            k += 1
        found = Shortlist(self.measure, k, limit)
        for _, searcher in self.parts:
            if not searcher.search(query, found):
                found = Shortlist(self.measure, k, limit)
                Scan(self.rows, range(len(self.rows)), self.measure).search(query, found)
                break
        return found.pairs() if skip < 0 else [pair for pair in found.pairs() if pair[1] != skip]

    def nearest(self, query: Row, k: int, skip: int = -1) -> Pairs:
        """(distance, index) of the k nearest rows, nearest first."""
        return self._checked(query, self._decide(query, self.shortlist(query, k, skip))[:k])

    def nearest_labels(self, query: Row, k: int, labels: list[Any], skip: int = -1) -> list[Any]:
        """The labels of `nearest`, found without the deciding distance where it cannot matter."""
        pairs = self.shortlist(query, k, skip)
        found = [labels[index] for _, index in pairs]
        if self._unspoilt(query, pairs) and (_all_same(found) or self.far_apart(pairs)):
            return found[:k]
        return [labels[i] for _, i in self._checked(query, self._decide(query, pairs)[:k])]

    def within(self, query: Row, radius: float, skip: int = -1) -> Pairs:
        """(distance, index) of the rows up to and including `radius`, nearest first."""
        measure = self.measure
        limit = measure.to_rough(radius) * measure.stretch + measure.slack
        pairs = self._decide(query, self.shortlist(query, 0, skip, limit))
        # An overflowed distance may hide a row that is inside, so it is kept and refused.
        return self._checked(query, [pair for pair in pairs if not radius < pair[0] < inf])

    def _unspoilt(self, query: Row, pairs: Pairs) -> bool:
        """True if the rough distances show that no deciding distance overflows or underflows."""
        slack = self.measure.slack
        return pairs[-1][0] < 1e150 and (
            pairs[0][0] > slack
            or all(rough > slack or tuple(self.rows[i]) == query for rough, i in pairs)
        )

    def far_apart(self, pairs: Pairs) -> bool:
        """True if the rough distances are in an order that the deciding ones must share."""
        stretch, slack = self.measure.stretch, self.measure.slack
        beyond = -1.0
        for rough, _ in pairs:
            if rough <= beyond:
                return False
            beyond = rough * stretch + slack
        return True

    def _decide(self, query: Row, shortlist: Pairs) -> Pairs:
        measure, rows = self.measure, self.rows
        if measure.rough is measure.distance:
            return shortlist
        pairs = []
        previous, distance = None, inf
        for _, index in shortlist:
            if rows[index] != previous:  # Duplicates come together; measure them once.
                previous = rows[index]
                distance = measure.distance(query, previous)
            pairs.append((distance, index))
        pairs.sort()
        return pairs

    def _checked(self, query: Row, pairs: Pairs) -> Pairs:
        least = self.measure.least
        for distance, index in pairs:
            if not least <= distance < inf:
                check_distance(distance, query, self.rows[index], index, least)
        return pairs


def _all_same(labels: list[Any]) -> bool:
    # Types count too: 1 and 1.0 vote together, but the nearer one is what comes back.
    return len(set(labels)) == 1 and len(set(map(type, labels))) == 1
