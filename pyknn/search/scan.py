"""The "brute" algorithm: measure every row. It is also the leaf of the k-d tree."""

from __future__ import annotations

from itertools import repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..metrics import Row
    from .measure import Measure
    from .shortlist import Shortlist


class Scan:
    __slots__ = ("indices", "rough", "rows")

    def __init__(self, rows: Sequence[Row], indices: Sequence[int], measure: Measure) -> None:
        """`rows` are just the rows to measure, and `indices` their numbers."""
        self.rows = rows
        self.indices = indices
        self.rough = measure.rough

    def search(self, query: Row, found: Shortlist) -> bool:
        found.add(list(map(self.rough, repeat(query), self.rows)), self.indices)
        return True
