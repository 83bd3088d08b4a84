"""The k-d tree, which cuts space into boxes so that a search can skip the boxes that are too far.

An internal node splits its rows by the value in one column. It is a plain tuple, because tuples
are the quickest objects to unpack:

    (column, the highest value on the low side, the lowest value on the high side, low, high)

`low` and `high` are the two child nodes. Any node that is not a tuple is a leaf. The rows 1, 2, 3,
10, 11 and 12, with three rows to a leaf, make this tree:

>>> rows = [(1.0,), (2.0,), (3.0,), (10.0,), (11.0,), (12.0,)]
>>> grow_tree(rows, range(6), width=1, leaf_rows=3, make_leaf=list)
(0, 3.0, 10.0, [0, 1, 2], [3, 4, 5])
"""

from __future__ import annotations

from array import array
from math import dist, inf
from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

    from ..core.metrics import Distance, Row


class Limit:
    """How far away a row may be and still belong to the answer. A search lowers it as it goes.

    distance    No row with a larger approximate distance can belong to the answer.
    last_index  No row at exactly that distance can belong to the answer if its index is larger.
    """

    __slots__ = ("distance", "last_index")

    def __init__(self, distance: float) -> None:
        self.distance, self.last_index = distance, inf


class Segment:
    """One tree, which holds a run of consecutive rows of an index.

    points      The points, leaf after leaf. A leaf is a range of positions in this list.
    indices     For each position, the index of that row in the whole data.
    grid        None, or the grid of the "packed" algorithm. Each leaf is then a `packed.Block`.
    duplicates  When a row has many duplicates, the tree stores only the first few. One more entry
                represents all the others. This dict maps that entry's index to their indices.
    """

    def __init__(self, width: int, grid: Any = None) -> None:
        self.root: Any = None
        self.points: list[Row] = []
        self.indices = array("q")
        self.grid = grid
        self.duplicates: dict[int, list[int]] = {}
        self.start = 0  # The index of the first row of the run.
        # The bounding box of all points, and the length of its diagonal. See `measure_box`.
        self.lows = self.highs = (0.0,) * width
        self.diagonal = inf

    def add_leaf(self, points: list[Row], indices: Sequence[int]) -> range:
        """Add the points that have these indices, and return their positions."""
        self.points += [points[i] for i in indices]
        self.indices.extend(indices)
        return range(len(self.points) - len(indices), len(self.points))

    def measure_box(self) -> None:
        """Find the bounding box of all points. It speeds up queries that are far outside."""
        lows, highs = [], []
        for start in range(0, len(self.points), 256):  # A chunk fits the processor's cache.
            columns = list(zip(*self.points[start : start + 256]))
            lows.append(list(map(min, columns)))
            highs.append(list(map(max, columns)))
        self.lows, self.highs = tuple(map(min, zip(*lows))), tuple(map(max, zip(*highs)))
        self.diagonal = dist(self.lows, self.highs)

    def leaves_near(self, query: Row, approximate: Distance, limit: Limit) -> Iterator[Any]:
        """Yield each leaf whose box is within the limit, starting with the query's own leaf.

        The caller lowers the limit between leaves. To find the distance to a box, we measure the
        distance to its `corner`: the point of the box that is nearest to the query. In each
        column the corner is at least as near as any row in the box, so no row is nearer.
        """
        corner: Any = query
        if dist(query, self.lows) > self.diagonal:
            corner = list(map(min, map(max, query, self.lows), self.highs))
        node, postponed = self.root, []
        while True:
            # Go down to a leaf on the query's side. Postpone the other side of each node.
            reach = limit.distance
            while type(node) is tuple:
                column, low_top, high_bottom, low, high = node
                value = query[column]
                if value < high_bottom:
                    node = low
                    if (difference := high_bottom - value) <= reach:
                        postponed.append((difference, high, corner, column, high_bottom))
                else:
                    node = high
                    if (difference := value - low_top) <= reach:
                        postponed.append((difference, low, corner, column, low_top))
            yield node
            # Go back to the last postponed box that is still within the limit.
            reach = limit.distance
            while postponed:
                difference, node, corner, column, edge = postponed.pop()
                if difference <= reach:  # One column alone is often enough to rule a box out.
                    corner = [*corner]
                    corner[column] = edge
                    if approximate(query, corner) <= reach:
                        break
            else:
                return


def grow_tree(
    points: list[Row],
    indices: Sequence[int],
    width: int,
    leaf_rows: int,
    make_leaf: Callable[[list[int]], Any],
) -> Any:
    """Return the root of a tree over the points that have these indices.

    Only the first `width` columns are used for splitting. A box with at most `leaf_rows` rows
    becomes a leaf, which `make_leaf` makes from the indices of those rows.
    """
    chosen = [points[i] for i in indices]
    columns: dict[int, array[float]] = {}  # Sorting reads a column faster from an array.

    def grow(box: list[int], sorted_by: int) -> Any:
        """Return the node for a box, which is a list of positions in `chosen`."""
        if len(box) <= leaf_rows:
            return make_leaf([indices[i] for i in box])
        column = widest_column(chosen, box, width)
        if column not in columns:
            columns[column] = array("d", map(itemgetter(column), chosen))
        value = columns[column].__getitem__
        if column != sorted_by:
            box.sort(key=value)
        cut = cut_between_values(box, value)
        low, high = box[:cut], box[cut:]
        return column, value(low[-1]), value(high[0]), grow(low, column), grow(high, column)

    root = grow(list(range(len(chosen))), -1)
    # `grow` refers to itself, so without this its lists would wait for the garbage collector.
    chosen.clear()
    columns.clear()
    return root


def widest_column(points: list[Row], box: list[int], width: int) -> int:
    """Return the column, among the first `width`, in which a sample of the box varies most.

    A column's spread is its distance from the same column reversed. That favours the column that
    the box is already sorted by, which saves a sort.
    """
    sample_step = len(box) // min(6 + len(box) // 32, 64) or 1
    for step in (sample_step, 1):  # If the sample does not vary at all, look at every row.
        columns = zip(*[points[i] for i in box[::step]])
        spreads = [dist(column, column[::-1]) for column in columns][:width]
        if any(spreads):
            break
    return spreads.index(max(spreads))


def cut_between_values(box: list[int], value: Callable[[int], float]) -> int:
    """Return where to cut a sorted box: near its middle, and if possible between unequal values.

    Each side keeps at least a sixteenth of the rows, so no data can make the tree very deep.
    """
    middle = len(box) // 2
    median = value(box[middle])
    if value(box[middle - 1]) < median:
        return middle
    first_equal = first_where(box, lambda i: value(i) >= median)
    first_larger = first_where(box, lambda i: value(i) > median)
    cut = first_equal if middle - first_equal <= first_larger - middle else first_larger
    return cut if len(box) // 16 < cut < len(box) - len(box) // 16 else middle


def first_where(box: list[int], holds: Callable[[int], bool]) -> int:
    """Return the first position in the box at which `holds` is true, by binary search."""
    low, high = 0, len(box)  # The module `bisect` takes no key before Python 3.10.
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(box[middle]) else (middle + 1, high)
    return low
