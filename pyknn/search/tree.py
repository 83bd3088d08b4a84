"""Growing a k-d tree: cut space into boxes, so that a search can skip those that are too far."""

from __future__ import annotations

from array import array
from math import dist, inf
from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ..core.metrics import Row


class Part:
    """A tree over some of an index's rows.

    A fork is (column, top of the low side, bottom of the high side, low side, high side). A leaf
    is a range of positions in `rows` and `indices`, or with a `grid` a block of such a range.
    """

    def __init__(self, width: int, grid: Any = None) -> None:
        self.root: Any = None
        self.grid = grid
        self.rows: list[Row] = []
        self.indices = array("q")
        self.start = 0  # The lowest index that it serves.
        # Of a mass of equal rows the tree holds the first few, and one that stands for the rest.
        self.copies: dict[int, list[int]] = {}  # From that one's index to theirs.
        # The box around the rows, if its diagonal is finite.
        self.lows = self.highs = (0.0,) * width
        self.diagonal = inf

    def add_leaf(self, rows: list[Row], indices: Sequence[int]) -> range:
        self.rows += [rows[i] for i in indices]
        self.indices.extend(indices)
        return range(len(self.rows) - len(indices), len(self.rows))

    def measure_box(self) -> None:
        lows, highs = [], []
        for start in range(0, len(self.rows), 256):  # So many stay in the processor's cache.
            columns = list(zip(*self.rows[start : start + 256]))
            lows.append(list(map(min, columns)))
            highs.append(list(map(max, columns)))
        self.lows, self.highs = tuple(map(min, zip(*lows))), tuple(map(max, zip(*highs)))
        self.diagonal = dist(self.lows, self.highs)


def grow_tree(
    rows: list[Row], indices: Sequence[int], leaf_rows: int, make_leaf: Callable[[list[int]], Any]
) -> Any:
    """The root of a tree over these rows. A leaf is what `make_leaf` makes of its indices."""
    chosen = [rows[i] for i in indices]
    columns: dict[int, array[float]] = {}

    def grow(box: list[int], sorted_by: int) -> Any:
        if len(box) <= leaf_rows:
            return make_leaf([indices[i] for i in box])
        column = widest_column(chosen, box)
        if column not in columns:
            columns[column] = array("d", map(itemgetter(column), chosen))
        value = columns[column].__getitem__
        if column != sorted_by:
            box.sort(key=value)
        cut = cut_between_values(box, value)
        low, high = box[:cut], box[cut:]
        return column, value(low[-1]), value(high[0]), grow(low, column), grow(high, column)

    root = grow(list(range(len(chosen))), -1)
    chosen.clear()  # `grow` refers to itself, so these would wait for the garbage collector.
    columns.clear()
    return root


def widest_column(rows: list[Row], box: list[int]) -> int:
    """The column in which a sample of the box's rows vary most.

    Pairing first with last favours the column that the box is sorted by, which saves a sort.
    """
    for step in (len(box) // min(6 + len(box) // 32, 64) or 1, 1):
        spreads = [dist(column, column[::-1]) for column in zip(*[rows[i] for i in box[::step]])]
        if any(spreads):
            break
    return spreads.index(max(spreads))


def cut_between_values(box: list[int], value: Callable[[int], float]) -> int:
    """An index near the middle of a sorted box; between two different values if there is one.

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
