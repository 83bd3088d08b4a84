"""The "kd_tree" algorithm: cut space into boxes, and skip the boxes that are too far away."""

from __future__ import annotations

from array import array
from math import dist
from operator import itemgetter

from .scan import Scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

    from ..metrics import Row
    from .measure import Measure
    from .shortlist import Shortlist

LEAF_ROWS = 16
TREE_METRICS = ("euclidean", "cosine", "manhattan", "chebyshev", "minkowski")
SAMPLE_ROWS = 8  # A small sample rarely holds an outlier, so it shows where the bulk is widest.


class KDTree:
    """Small boxes, each searched by a scan. Best where rows vary along few directions."""

    def __init__(self, rows: list[Row], indices: Sequence[int], measure: Measure) -> None:
        def make_leaf(box: list[int]) -> Scan | Copies:
            # The builder leaves a box this large only if all its rows are equal.
            if len(box) > LEAF_ROWS and not measure.keeps_all_ties:
                return Copies(rows[box[0]], box, measure)
            # Fresh copies lie side by side in memory, where a leaf is read twice as fast.
            for i in box:
                rows[i] = copy_of(rows[i])
            return Scan([rows[i] for i in box], box, measure)

        self.lows, self.highs = corners([rows[i] for i in indices])
        self.boxes = Boxes(rows, indices, measure, LEAF_ROWS, make_leaf)
        self.diagonal = dist(self.lows, self.highs)
        # Rows cost twice as much in leaves as in one long scan, so give up on a query that has
        # opened about a quarter of the leaves.
        self.patience = 16 + len(indices) // (3 * LEAF_ROWS)

    def search(self, query: Row, found: Shortlist) -> bool:
        patience, corner = self.patience, query
        # For a query far outside, the data's own box rules out most leaves.
        if dist(query, self.lows) > self.diagonal:
            corner = list(map(min, map(max, query, self.lows), self.highs))
        for leaf in self.boxes.near(query, corner, found):
            leaf.search(query, found)
            patience -= 1
            if not patience:
                return False
        return True


class Copies:
    """A leaf of equal rows. Ties go by index, so only the first k can be neighbours."""

    def __init__(self, row: Row, indices: list[int], measure: Measure) -> None:
        self.row = row
        self.indices = sorted(indices)
        self.rough = measure.rough

    def search(self, query: Row, found: Shortlist) -> None:
        indices = self.indices[: found.k or None]
        found.add([self.rough(query, self.row)] * len(indices), indices)


def corners(rows: list[Row]) -> Iterator[Row]:
    """The lowest and the highest corner of the box around the rows."""
    extremes = [
        [(min(column), max(column)) for column in zip(*rows[start : start + 256])]
        for start in range(0, len(rows), 256)  # So many stay in the processor's cache.
    ]
    return zip(*[(min(pairs)[0], max(map(itemgetter(1), pairs))) for pairs in zip(*extremes)])


def copy_of(row: Row) -> Row:
    return tuple(array("d", row)) if type(row) is tuple else row


class Boxes:
    """A binary tree. A fork is (column, top of the low side, bottom of the high side, low, high);
    a leaf is whatever `make_leaf` makes of its rows' indices."""

    def __init__(
        self,
        rows: Sequence[Row],
        indices: Sequence[int],
        measure: Measure,
        leaf_rows: int,
        make_leaf: Callable[[list[int]], Any],
    ) -> None:
        self.rough = measure.rough
        self.root = Builder(rows, indices, leaf_rows, make_leaf).grow(list(range(len(indices))))

    def near(self, query: Row, corner: Row, found: Shortlist) -> Iterator[Any]:
        """Yield the leaves that may hold a row within `found.limit`, the query's own first.

        `corner` is the point of a box that is nearest to the query. In every column it is at
        least as near as any row in the box, so no row's distance is smaller than the corner's;
        the limit's margin absorbs the rounding of this one comparison.
        """
        rough = self.rough
        node = self.root
        postponed = []
        while True:
            while type(node) is tuple:
                column, top, bottom, low, high = node
                x = query[column]
                if x - top < bottom - x:
                    postponed.append((bottom - x, high, corner, column, bottom))
                    node = low
                else:
                    postponed.append((x - top, low, corner, column, top))
                    node = high
            yield node
            while postponed:
                gap, node, corner, column, edge = postponed.pop()
                if gap <= found.limit:  # One column alone often rules a box out.
                    corner = list(corner)
                    corner[column] = edge
                    if rough(query, corner) <= found.limit:
                        break
            else:
                return


class Builder:
    """Grows the tree over positions 0..n-1, which stand for the rows that `indices` names."""

    def __init__(
        self,
        rows: Sequence[Row],
        indices: Sequence[int],
        leaf_rows: int,
        make_leaf: Callable[[list[int]], Any],
    ) -> None:
        self.rows = [rows[i] for i in indices]
        self.indices = indices
        self.leaf_rows = leaf_rows
        self.make_leaf = make_leaf
        self.columns: dict[int, array[float]] = {}

    def grow(self, box: list[int], sorted_by: int = -1) -> Any:
        column = self.widest(box, sorted_by) if len(box) > self.leaf_rows else None
        if column is None:
            return self.make_leaf([self.indices[i] for i in box])
        if column not in self.columns:
            self.columns[column] = array("d", map(itemgetter(column), self.rows))
        value = self.columns[column].__getitem__
        if column != sorted_by:
            box.sort(key=value)
        cut = cut_between_values(box, value)
        low, high = box[:cut], box[cut:]
        top, bottom = value(low[-1]), value(high[0])
        return column, top, bottom, self.grow(low, column), self.grow(high, column)

    def widest(self, box: list[int], sorted_by: int) -> int | None:
        """The column to cut, or None if all rows of the box are equal."""
        for step in (len(box) // SAMPLE_ROWS or 1, 1):
            spreads = [max(c) - min(c) for c in zip(*[self.rows[i] for i in box[::step]])]
            widest = max(spreads)
            if widest > 0:
                # Cutting the same column again saves a sort, the main cost of building.
                again = sorted_by >= 0 and spreads[sorted_by] * 2 > widest
                return sorted_by if again else spreads.index(widest)
        return None


def cut_between_values(box: list[int], value: Callable[[int], float]) -> int:
    """A place near the middle of a sorted box; between two different values if there is one.

    Each side keeps a sixteenth of the rows or more, so no data can make the tree deep.
    """
    middle = len(box) // 2
    median = value(box[middle])
    if value(box[middle - 1]) < median:
        return middle
    first = first_where(box, lambda i: value(i) >= median)
    beyond = first_where(box, lambda i: value(i) > median)
    cut = first if middle - first <= beyond - middle else beyond
    return cut if len(box) // 16 < cut < len(box) - len(box) // 16 else middle


def first_where(box: list[int], holds: Callable[[int], bool]) -> int:
    """Binary search; `bisect` takes no key before Python 3.10."""
    low, high = 0, len(box)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(box[middle]) else (middle + 1, high)
    return low
