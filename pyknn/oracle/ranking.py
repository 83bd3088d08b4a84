"""Rows in exact order of distance. Search only picks the rows that are worth measuring."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from ..metrics import unit
from ..search import Index, Measure
from .exact import Integers, key_of
from .tolerance import Tolerance
from .values import Row, are_floats, as_integers


class Ranking:
    def __init__(self, rows: list[Row], tolerance: Tolerance) -> None:
        self.rows = rows
        self.metric = tolerance.metric
        self._integers: dict[int, Integers] = {}
        points: list[Any] = list(map(self._point, rows))
        measure = widened_measure(tolerance, len(rows[0]))
        self._index = Index(points, measure) if all(points) else None

    def keys(self, query: Row, indices: list[int]) -> dict[int, Fraction]:
        origin, known = as_integers(query), self._integers
        for i in indices:
            if i not in known:
                known[i] = as_integers(self.rows[i])
        return {i: key_of(self.metric, origin, known[i]) for i in indices}

    def shortlist(self, query: Row, k: int) -> tuple[list[int], bool]:
        """The k nearest rows, all that are tied with them and perhaps more; and whether the margin
        alone proves that these are just the k nearest, in order."""
        point = self._point(query)
        if not (self._index and point):
            return list(range(len(self.rows))), False
        pairs = self._index.shortlist(point, k)
        return [i for _, i in pairs], len(pairs) == k and self._index.far_apart(pairs)

    def ranked(self, query: Row, k: int) -> list[tuple[Fraction, int]]:
        """The shortlist as (key, row index), nearest first."""
        shortlist, _ = self.shortlist(query, k)
        return sorted((key, i) for i, key in self.keys(query, shortlist).items())

    def _point(self, row: Any) -> tuple[float, ...] | None:
        """The row as search sees it; None where floats would round it, overflow or underflow."""
        length = math.hypot(*row) if are_floats(row) else math.inf
        if self.metric == "cosine":
            return tuple(unit(row, "row")) if 1e-150 < length < 1e150 else None
        return tuple(row) if length < 1e150 else None


def widened_measure(tolerance: Tolerance, width: int) -> Measure:
    """A measure under which a row that misses the shortlist is farther by more than the tolerance.

    Search's own margin already covers the gap between rough and true distances, once Chebyshev's
    subtraction is counted as inexact. Two tied distances differ by a further factor of at most
    (1 + relative) / (1 - relative).

    For cosine, search measures the chord sqrt(2 * distance). Each distance is allowed an error of
    at most 2 * absolute, so tied chords differ by at most sqrt(8 * absolute). Making the rows unit
    length moves a chord by less than 2**-50 for each column.
    """
    measure = Measure(tolerance.metric, 2, width)
    factor = float((1 + tolerance.relative) / (1 - tolerance.relative)) + 2.0**-50
    chord_slack = 3 * math.sqrt(tolerance.absolute) + (width + 4) * 2.0**-48
    measure.widen(factor, chord_slack if tolerance.metric == "cosine" else 0.0)
    return measure
