"""Building an index, and choosing the algorithm for each of its segments.

The algorithm changes only the speed of a query, never its answer. "auto" chooses by counting the
work that each algorithm does on a sample. It never reads a clock, so it always chooses the same.
"""

from __future__ import annotations

import math
from array import array
from collections import Counter

from ..core.rows import WIDE
from .index import Index, one_leaf
from .packed import GRIDS, Block, Grid
from .tree import Segment, grow_tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from ..core.metrics import Metric, Row
    from ..core.rows import RowStore

    Algorithm = Literal["auto", "brute", "kd_tree", "packed", "ball_tree"]

# "ball_tree" is accepted because scikit-learn has it, and means the same as "auto".
ALGORITHMS = ("auto", "brute", "kd_tree", "packed", "ball_tree")
FEW_ROWS = 64  # With up to this many rows, it is quickest to measure them all.
FEW_COLUMNS = 4  # With up to this many columns, a k-d tree is always quickest.
FEW_DUPLICATES = 16  # How many duplicates of one row a tree stores.
LEAF_ROWS, SMALL_BLOCK, LARGE_BLOCK = 12, 1000, 8192  # The most rows in each kind of leaf.

# `cheapest` tries this many queries with this k, and estimates their cost in nanoseconds.
PROBES, PROBE_K = 8, 3
BUILT_IN_COST, PYTHON_COST = (40, 3), (200, 30)  # To measure a row: (for the call, for a column).
UNPACKING_COST = 10  # More for each column, if a point is an array and not a tuple.
TREE_ROW_COST = 130  # More for each row that a tree reaches.
BLOCK_ROW_COST = 400  # More for each row that a block yields.
BLOCK_QUERY_COST = 10_000  # To encode a query.
LANE_COST = 3  # To read one row's score.
VALUE_COSTS: dict[float | None, float] = {2: 0.55, 1: 2.5, math.inf: 2.7}  # To score one value.


def check_algorithm(algorithm: object, metric: Metric) -> None:
    """Refuse an unknown algorithm, or an algorithm that cannot serve the metric."""
    if algorithm not in ALGORITHMS:
        raise ValueError(f"algorithm is {algorithm!r}; use one of {', '.join(ALGORITHMS)}")
    # A box bounds a distance only if the distance grows with the difference in each column.
    can_serve = {"kd_tree": bool(metric.power), "packed": metric.power in GRIDS}
    if not can_serve.get(str(algorithm), True):
        raise ValueError(
            f"algorithm {algorithm!r} cannot serve the metric {metric.name}; use 'auto'"
        )


def build_index(
    metric: Metric, points: RowStore, count: int, algorithm: str, old: Index | None = None
) -> Index:
    """Return an index of the first `count` points. It reuses the segments of an `old` index.

    The new points become a new segment, together with any old segments that are not much larger.
    Each segment is then at least four times as large as the next. So there are only a few
    segments, and when rows are added one by one, each row is rebuilt only a few times.
    """
    segments, start = (old.segments[:], old.count) if old else ([], 0)
    while segments and start - segments[-1].start < 4 * (count - start):
        start = segments.pop().start
    segments.append(build_segment(metric, points.rows, range(start, count), algorithm))
    return Index(metric, points.rows, count, segments, points.all_integers)


def build_segment(metric: Metric, points: list[Row], run: range, algorithm: str) -> Segment:
    """Return the segment for a run of points."""
    indices, duplicates = find_duplicates(points, run) if len(run) > FEW_ROWS else (run, {})
    has_tree, has_grid = bool(metric.power), metric.power in GRIDS
    is_auto, is_small = algorithm in ("auto", "ball_tree"), len(indices) <= FEW_ROWS
    is_narrow = len(points[0]) <= FEW_COLUMNS and not metric.categories
    if algorithm == "brute" or (is_auto and (is_small or not (has_tree or has_grid))):
        segment = one_leaf(points, indices)
    elif has_tree and (algorithm == "kd_tree" or (is_auto and (is_narrow or not has_grid))):
        segment = kd_tree(metric, points, indices)
    elif is_small or not has_tree:
        segment = packed(metric, points, indices, False, LARGE_BLOCK)
    else:
        segment = cheapest(metric, points, indices, may_be_tree=is_auto)
    segment.start, segment.duplicates = run.start, duplicates
    return segment


def find_duplicates(points: list[Row], run: range) -> tuple[Sequence[int], dict[int, list[int]]]:
    """Return (the indices that a segment's tree stores, the segment's `duplicates`).

    Without this, a query near thousands of equal rows would have to measure them all.
    """
    # Comparing all rows would be slow. But equal rows have the same distance to any point. Other
    # rows almost never have the same distance to an irregular point, such as (sin 1, sin 2, ...).
    # So we look for distances that repeat in a sample.
    irregular = tuple(map(math.sin, range(1, len(points[0]) + 1)))
    sample = Counter([math.dist(irregular, points[i]) for i in scattered(run, len(run) // 8)])
    common = {distance for distance, count in sample.items() if count > FEW_DUPLICATES // 4}
    if not common:
        return run, {}
    groups: dict[tuple[float, ...], list[int]] = {}
    for i in run:
        if math.dist(irregular, points[i]) in common:
            groups.setdefault(tuple(points[i]), []).append(i)
    duplicates = {rest[0]: rest for group in groups.values() if (rest := group[FEW_DUPLICATES:])}
    left_out = {i for rest in duplicates.values() for i in rest[1:]}
    return [i for i in run if i not in left_out], duplicates


def scattered(items: Sequence[int], count: int) -> list[int]:
    """Return a sample of the items, taken in steps of the golden ratio.

    Taking every tenth item, for example, could miss a pattern that repeats every ten items.
    """
    golden = (1 + math.sqrt(5)) / 2
    return [items[int(j * golden * len(items)) % len(items)] for j in range(1, count + 1)]


def kd_tree(metric: Metric, points: list[Row], indices: Sequence[int]) -> Segment:
    """Return a k-d tree with small leaves. It splits on numbers, and never on categories."""

    def make_leaf(box: list[int]) -> range:
        if width < WIDE:
            # Replace each point in `points` with an equal copy. The copies of a leaf lie side by
            # side in memory, so a query reads them twice as fast.
            for i in box:
                points[i] = tuple(array("d", points[i]))
        return segment.add_leaf(points, box)

    width = len(points[0])
    segment = Segment(width)
    segment.root = grow_tree(points, indices, width - metric.categories, LEAF_ROWS, make_leaf)
    segment.measure_box()
    return segment


def packed(
    metric: Metric, points: list[Row], indices: Sequence[int], fine: bool, block_rows: int
) -> Segment:
    """Return a tree whose leaves are blocks of at most `block_rows` rows.

    Small blocks cost more for each row, but the tree above them can skip more rows.
    """

    def make_leaf(box: Sequence[int]) -> Block:
        return Block(segment, segment.add_leaf(points, sorted(box)), segment.grid)

    width, sample = len(points[0]), [points[i] for i in indices[:: len(indices) // 100 + 1]]
    segment = Segment(width, Grid(sample, metric, fine))
    leaf_rows = block_rows if metric.power else len(indices)
    segment.root = grow_tree(points, indices, width - metric.categories, leaf_rows, make_leaf)
    return segment


def cheapest(
    metric: Metric, points: list[Row], indices: Sequence[int], may_be_tree: bool
) -> Segment:
    """Return the kind of segment that should answer most quickly: a k-d tree, or blocks.

    The number of columns alone cannot tell, because a tree also does well on many columns if they
    vary together. So we build both kinds on a sample, run a few probe queries, and count the rows
    that were measured in vain. From those counts we estimate the cost of a query on all rows.

    The estimates are rules of thumb. A wrong estimate can cost time, but cannot change an answer.
    """
    count, width = len(indices), len(points[0])
    # The sample is every 13th row, but it has at least about 64 rows and at most about 4,096.
    step = max(min(count // FEW_ROWS, 13), count // 4096, 2)
    sample, others = indices[::step], indices[1::step]
    probes = [tuple(points[i]) for i in others[:: len(others) // PROBES][:PROBES]]
    call, column = BUILT_IN_COST if metric.approximate is math.dist else PYTHON_COST
    unpacking = 0 if type(points[indices[-1]]) is tuple else UNPACKING_COST
    row_cost = call + (column + unpacking) * width

    def wasted_in(segment: Segment) -> list[int]:
        return [wasted_rows(Index(metric, points, count, [segment]), probe) for probe in probes]

    in_tree = sum(wasted_in(kd_tree(metric, points, sample))) / PROBES
    # If the tree skips a good share of the sample, then a tree above small blocks will skip too.
    boxes_help = in_tree < 0.7 * len(sample)
    scored_rows = min(count / 2, in_tree * step + 8 * SMALL_BLOCK) if boxes_help else count
    scoring = BLOCK_QUERY_COST + scored_rows * (LANE_COST + width * VALUE_COSTS[metric.power])
    # Among all rows the neighbours are nearer than in the sample, so the same rounding error lets
    # more rows through. With very many columns, they are not much nearer.
    growth = step if width <= 100 else math.sqrt(step)
    in_blocks = wasted_in(packed(metric, points, sample, False, LARGE_BLOCK))
    let_through = sum(rows * min(2 + rows / PROBE_K, growth) for rows in in_blocks) / PROBES
    waste = let_through * (row_cost + BLOCK_ROW_COST)
    # A fine grid takes half as long again to score, and lets a tenth as many rows through.
    coarse, fine = scoring + waste, 1.5 * scoring + waste / 10
    tree_row_cost = row_cost + TREE_ROW_COST
    # A tree's work grows at least like rows ** 0.4. If it may still win, build it and count again.
    # Once it is built, it is kept unless it proves clearly slower.
    if may_be_tree and in_tree * tree_row_cost * step**0.4 < min(coarse, fine):
        tree = kd_tree(metric, points, indices)
        if sum(wasted_in(tree)) / PROBES * tree_row_cost < 2 * min(coarse, fine):
            return tree
    block_rows = SMALL_BLOCK if boxes_help else LARGE_BLOCK
    return packed(metric, points, indices, fine < coarse, block_rows)


def wasted_rows(index: Index, probe: Row) -> int:
    """Return how many rows a query measures although they are not part of its answer."""
    measured: list[int] = []

    def note(i: int) -> bool:
        measured.append(i)
        return True

    found = index.shortlist(probe, PROBE_K, keep=note)
    # If the approximate distance is exact, then rows that tie with the k-th need no measuring.
    return len(measured) - (len(found) if index.metric.roundoff else PROBE_K)
