"""Find the rows near a query, and give each row an interval of allowed distances.

Exact arithmetic is slow. So a scan in floats first rules out the rows that are clearly too far, and
only the remaining rows, the shortlist, are measured exactly.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import lru_cache
from heapq import nsmallest
from itertools import repeat
from operator import lt
from typing import NamedTuple

from .exact import Row, aligned
from .metrics import METRICS, PRECISIONS, Rules

TINY = Fraction(1, 10**9)  # In terms larger than this, underflow matters far less than rounding.


class Distance(NamedTuple):
    """A row's exact distance from a query, and how far the code under test may be off."""

    key: Fraction
    value: Fraction
    terms: Fraction  # The size that rounding errors are relative to.
    error: Fraction  # The most error that is allowed.
    low: Fraction  # The key of value - error.
    high: Fraction  # The key of value + error.


class Ranking:
    """The rows of one data set, ready to be scanned and measured."""

    def __init__(self, rows: list[Row], width: int, rules: Rules) -> None:
        self.rows, self.metric = rows, METRICS[rules.metric]
        self._relative, self._tolerance = rules.relative_error(width), rules.tolerance or 0
        self._underflow = self.metric.underflow(width * PRECISIONS[rules.precision][1])
        self._cached_distance = lru_cache(1000)(self._distance)  # Duplicates are measured once.
        self._points = list(map(self._point, rows))
        self._can_scan = all(self._points)
        self._longest = max(map(self.metric.length, rows), default=0) if self._can_scan else 0
        self._slack = float(3 * (self._relative + (width + 4) * 2.0**-50) / (1 - self._relative))

    def measure(
        self, query: Row, indices: Iterable[int], tolerant: bool = True
    ) -> dict[int, Distance]:
        """Return the distance of each of these rows. With tolerant=False only rounding counts."""
        extra = self._tolerance * self._size(query) if self._tolerance and tolerant else 0
        return {i: self._cached_distance(query, self.rows[i], extra) for i in indices}

    def shortlist(
        self, query: Row, allowed: Collection[int], k: int, radius: float = 0, tolerant: bool = True
    ) -> tuple[list[int], bool]:
        """Return the allowed rows that may be among the k nearest, or for k = 0 within the radius.

        The second result is True if the scan alone proves that these rows are just the k nearest,
        in their right order. An answer that equals them then needs no exact arithmetic.

        A row is ruled out only if its estimate exceeds the k-th estimate by a margin. The margin
        covers the errors of both rows, in the code under test and in the scan. The scan's error is
        below (d + 4) * 2**-50 of the terms, and terms that cancel are at most the distance plus
        twice the size of the data. The 1e-300 covers underflow in the scan.

        A tolerance is the same for all rows. So a caller who wants only the nearest row that an
        answer omits can give tolerant=False.
        """
        point, metric = self._point(query), self.metric
        if not (self._can_scan and point and allowed):
            return list(allowed), False
        estimates = list(map(metric.scan, repeat(point), map(self._points.__getitem__, allowed)))
        share = (3 * self._tolerance if tolerant else 0) + (2 * self._slack if metric.terms else 0)
        margin = share * self._size(query) + 3 * float(self._underflow) + 1e-300

        def limit_after(distance: float) -> float:
            """Return the estimate beyond which a row is surely farther than this distance."""
            reach = distance + abs(distance) * self._slack + margin
            return reach if metric.power == 1 else math.sqrt(max(reach, 0))

        nearest = nsmallest(k, estimates)
        limits = [limit_after(x**metric.power) for x in nearest] or [limit_after(radius)]
        last = limits[-1]
        found = sorted([(x, i) for i, x in zip(allowed, estimates) if x <= last])
        is_proven = len(found) == k and all(map(lt, limits, nearest[1:]))
        return [i for _, i in found], is_proven

    def _distance(self, query: Row, row: Row, extra: float) -> Distance:
        """Measure one row exactly. `extra` is the error that the tolerance allows."""
        metric, pair = self.metric, aligned(query, row)
        key = metric.key(*pair)
        value = metric.distance(key)
        terms = metric.terms(value, *pair) if metric.terms else value
        error = (
            self._relative * terms + Fraction(extra) + (self._underflow if 0 < terms < TINY else 0)
        )
        bounds = map(metric.key_at, (value - error, value + error)) if error else (key, key)
        return Distance(key, value, terms, error, *bounds)

    def _size(self, query: Row) -> float:
        """Return the size of the data, of which a tolerance is a share."""
        return self.metric.size(self._longest, self.metric.length(query))

    def _point(self, row: Row) -> Row | None:
        """Return the row for the scan, or None if floats would round, overflow or underflow."""
        length = math.hypot(*row) if set(map(type, row)) == {float} else math.inf
        if self.metric.sees != "direction" and length < 1e150:
            return row
        if 1e-150 < length < 1e150:
            return tuple([x * (math.sqrt(0.5) / length) for x in row])
        if self._tolerance:
            raise ValueError("a tolerance needs values that float64 holds well; rescale the data")
        return None
