"""Building a part of an index. "auto" counts work on a sample, and never reads a clock."""

from __future__ import annotations

import math
from array import array
from collections import Counter

from .packed import LANE_COSTS, Block, grid_for
from .tree import Part, grow_tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..core.metrics import Metric, Row
    from .index import Index

ALGORITHMS = ("auto", "brute", "kd_tree", "packed", "ball_tree")
FEW_ROWS, FEW_COLUMNS, FEW_COPIES = 64, 4, 16
LEAF_ROWS, SMALL_BLOCK, LARGE_BLOCK = 12, 1000, 8192
WIDE = 32  # From so many columns on, rows are kept compact.
GOLDEN = (1 + math.sqrt(5)) / 2
PROBES, PROBE_K = 8, 3


def check_algorithm(algorithm: Any, metric: Metric) -> str:
    """Return the algorithm to use. scikit-learn's "ball_tree" stands for "auto"."""
    if algorithm not in ALGORITHMS:
        raise ValueError(f"algorithm is {algorithm!r}; use one of {', '.join(ALGORITHMS)}")
    if (algorithm == "kd_tree" and not metric.tree) or (algorithm == "packed" and not metric.grid):
        raise ValueError(
            f"algorithm {algorithm!r} cannot serve the metric {metric.name}; use 'auto'"
        )
    return "auto" if algorithm == "ball_tree" else str(algorithm)


def build(index: Index, run: range) -> Part:
    """The part for a run of the index's rows."""
    rows, metric, algorithm = index.rows, index.metric, index.algorithm
    indices, copies = without_copies(rows, run) if len(run) > FEW_ROWS else (run, {})
    is_small = len(indices) <= FEW_ROWS
    if algorithm == "auto" and (is_small or not (metric.tree or metric.grid)):
        algorithm = "brute"
    elif algorithm == "auto" and metric.tree and (not metric.grid or index.width <= FEW_COLUMNS):
        algorithm = "kd_tree"
    if algorithm == "brute":
        part = scan(index, indices)
    elif algorithm == "kd_tree":
        part = kd_tree(rows, indices)
    elif is_small or not metric.tree:
        part = packed(index, indices, False, LARGE_BLOCK)
    else:
        part = cheapest(index, indices)
    part.start, part.copies = run.start, copies
    return part


def without_copies(rows: list[Row], run: range) -> tuple[Sequence[int], dict[int, list[int]]]:
    """The indices that a part holds, and its `copies`."""
    # Equal rows are equally far from any point, and few others are from such an odd one.
    point = tuple(map(math.sin, range(1, len(rows[0]) + 1)))
    sample = Counter([math.dist(point, rows[i]) for i in scattered(run, len(run) // 8)])
    masses = {key for key, count in sample.items() if count > FEW_COPIES // 4}
    if not masses:
        return run, {}
    groups: dict[tuple[float, ...], list[int]] = {}
    for i in run:
        if math.dist(point, rows[i]) in masses:
            groups.setdefault(tuple(rows[i]), []).append(i)
    copies = {rest[0]: rest for group in groups.values() if (rest := group[FEW_COPIES:])}
    hidden = {i for rest in copies.values() for i in rest[1:]}
    return [i for i in run if i not in hidden], copies


def scattered(items: Sequence[int], count: int) -> list[int]:
    """A sample by the golden ratio, since a stride could miss what recurs at regular steps."""
    return [items[int(j * GOLDEN * len(items)) % len(items)] for j in range(1, count + 1)]


def scan(index: Index, indices: Sequence[int]) -> Part:
    part = Part(index.width)
    part.root = part.add_leaf(index.rows, indices)
    return part


def kd_tree(rows: list[Row], indices: Sequence[int]) -> Part:
    def make_leaf(box: list[int]) -> range:
        if len(rows[0]) < WIDE:
            for i in box:  # Equal copies that lie side by side in memory are read twice as fast.
                rows[i] = tuple(array("d", rows[i]))
        return part.add_leaf(rows, box)

    part = Part(len(rows[0]))
    part.root = grow_tree(rows, indices, LEAF_ROWS, make_leaf)
    part.measure_box()
    return part


def packed(index: Index, indices: Sequence[int], fine: bool, block_rows: int) -> Part:
    """Small blocks cost more for each row, but the tree above them can skip more."""

    def make_leaf(box: Sequence[int]) -> Block:
        return Block(part, part.add_leaf(rows, sorted(box)), part.grid)

    rows, metric = index.rows, index.metric
    sample = [rows[i] for i in indices[:: len(indices) // 100 + 1]]
    part = Part(index.width, grid_for(sample, metric, fine))
    part.root = grow_tree(rows, indices, block_rows if metric.tree else len(indices), make_leaf)
    return part


def cheapest(index: Index, indices: Sequence[int]) -> Part:
    """Build each kind of part on a sample, and count the rows that it measures in vain for a few
    probes. From that come estimates, in nanoseconds, of one query on all rows."""
    rows, count, width = index.rows, len(indices), index.width
    step = max(min(count // FEW_ROWS, 13), count // 4096, 2)
    sample, others = indices[::step], indices[1::step]
    probes = [tuple(rows[i]) for i in others[:: len(others) // PROBES][:PROBES]]

    def wasted_rows(part: Part) -> list[int]:
        counts: list[int] = []
        measured: list[int] = []
        note: Any = measured.append
        for probe in probes:
            measured.clear()
            found = index.of_part(part).shortlist(probe, PROBE_K, lambda i: not note(i))
            # Where approximate distances decide, ties are settled by index without measuring them.
            counts.append(len(measured) - (len(found) if index.metric.roundoff else PROBE_K))
        return counts

    row_cost = 40 + 3 * width if index.metric.approximate is math.dist else 200 + 30 * width
    row_cost += 0 if type(rows[indices[-1]]) is tuple else 10 * width
    in_tree = sum(wasted_rows(kd_tree(rows, sample))) / PROBES
    # On all rows the neighbours are nearer, so the same rounding error lets more rows in.
    # With many columns they are not much nearer.
    growth = step if width <= 100 else math.sqrt(step)
    in_blocks = wasted_rows(packed(index, sample, False, LARGE_BLOCK))
    waste = sum(n * min(2 + n / PROBE_K, growth) for n in in_blocks) / PROBES * (row_cost + 400)
    boxes_help = in_tree < 0.7 * len(sample)
    scored = min(count / 2, in_tree * step + 8 * SMALL_BLOCK) if boxes_help else count
    lanes = 10_000 + scored * (3 + width * LANE_COSTS[index.metric.grid])
    coarse, fine = lanes + waste, 1.5 * lanes + waste / 10
    tree_row_cost = row_cost + 130
    if index.algorithm == "auto" and in_tree * tree_row_cost * step**0.4 < min(coarse, fine):
        tree = kd_tree(rows, indices)  # It may win; only the whole tree can tell.
        if sum(wasted_rows(tree)) / PROBES * tree_row_cost < 2 * min(coarse, fine):
            return tree
    return packed(index, indices, fine < coarse, SMALL_BLOCK if boxes_help else LARGE_BLOCK)
