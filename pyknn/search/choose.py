"""The one place that picks an algorithm. It counts work on a sample and never reads a clock."""

from __future__ import annotations

import math

from .kdtree import TREE_METRICS, KDTree
from .packed import GRIDS, LARGE_BLOCK, SMALL_BLOCK, Packed
from .scan import Scan
from .shortlist import Shortlist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Union

    from ..metrics import Row
    from .measure import Measure

    Searcher = Union[Scan, KDTree, Packed]

ALGORITHMS = ("auto", "brute", "kd_tree", "packed")
FEW_ROWS = 64
FEW_COLUMNS = 4
PROBES, PROBE_K = 8, 3
LANE_COST = {"euclidean": 0.55, "cosine": 0.55, "manhattan": 2.5, "chebyshev": 2.7}  # ns a value


def check_algorithm(algorithm: object, measure: Measure) -> None:
    if algorithm not in ALGORITHMS:
        raise ValueError(f"algorithm is {algorithm!r}; use one of {', '.join(ALGORITHMS)}")
    served = {"kd_tree": TREE_METRICS, "packed": tuple(GRIDS)}.get(str(algorithm))
    if served and measure.name not in served:
        asked = f"minkowski with p={measure.p:g}" if measure.name == "minkowski" else measure.name
        raise ValueError(f"algorithm {algorithm!r} cannot serve the metric {asked}; use 'auto'")


def build(algorithm: str, rows: list[Row], indices: range, measure: Measure) -> Searcher:
    """Make the searcher for the rows that `indices` names."""
    if algorithm == "auto":
        algorithm = obvious_choice(len(indices), len(rows[0]), measure.name)
    if algorithm == "brute":
        return Scan([rows[i] for i in indices], indices, measure)
    if algorithm == "kd_tree":
        return KDTree(rows, indices, measure)
    if len(indices) <= FEW_ROWS or measure.name == "hamming":
        return Packed(rows, indices, measure)
    trial = Trial(rows, indices, measure)
    fine, packed_cost = trial.best_lanes()
    if algorithm == "auto" and trial.tree_cost(trial.in_tree) * trial.step**0.4 < packed_cost:
        tree = KDTree(rows, indices, measure)  # It may win; only the whole tree can tell.
        if trial.tree_cost(trial.spare_rows(tree)) < packed_cost:
            return tree
    boxes_help = sum(trial.in_tree) / PROBES < 0.6 * len(trial.sample)
    return Packed(rows, indices, measure, fine, SMALL_BLOCK if boxes_help else LARGE_BLOCK)


def obvious_choice(count: int, width: int, metric: str) -> str:
    """The algorithm, or "auto" if it takes a trial to tell."""
    if count <= FEW_ROWS or metric == "callable":
        return "brute"
    if metric not in TREE_METRICS:
        return "packed"
    return "kd_tree" if metric not in GRIDS or width <= FEW_COLUMNS else "auto"


class Trial:
    """Builds the algorithms on a sample, and counts the rows that they measure to answer a few
    probes. From that come rough costs of one query on all rows, in nanoseconds."""

    def __init__(self, rows: list[Row], indices: range, measure: Measure) -> None:
        count, width = len(indices), len(rows[0])
        self.measure = measure
        self.step = max(min(count // FEW_ROWS, 13), count // 4096, 2)
        self.sample, others = indices[:: self.step], indices[1 :: self.step]
        self.probes = [tuple(rows[i]) for i in others[:: len(others) // PROBES][:PROBES]]
        self.in_tree = self.spare_rows(KDTree(rows, self.sample, measure))
        self.in_packed = self.spare_rows(Packed(rows, self.sample, measure))
        self.row_cost = 40 + 3 * width if measure.rough is math.dist else 200 + 30 * width
        self.row_cost += 0 if type(rows[0]) is tuple else 10 * width
        self.lane_cost = 10_000 + count * (3 + width * LANE_COST[measure.name])

    def spare_rows(self, searcher: KDTree | Packed) -> list[int]:
        """For each probe, how many rows the searcher measured in vain."""
        counts = []
        for probe in self.probes:
            found = Shortlist(self.measure, PROBE_K, math.inf)
            finished = searcher.search(probe, found)
            # Where rough distances are exact, ties can be settled by index without measuring them.
            needed = PROBE_K if self.measure.is_exact else len(found.pairs())
            # A search that gave up would have gone on to measure some times as many.
            counts.append((found.offered - needed) * (1 if finished else 3))
        return counts

    def tree_cost(self, spare_rows: list[int]) -> float:
        return sum(spare_rows) / PROBES * (self.row_cost + 130)

    def best_lanes(self) -> tuple[bool, float]:
        """Whether fine lanes pay, and the cost with the better kind."""
        # On all rows the neighbours are nearer, so the same rounding error lets more rows in.
        growths = [spare * min(2 + spare / PROBE_K, self.step) for spare in self.in_packed]
        spare_cost = sum(growths) / PROBES * (self.row_cost + 300)
        coarse, fine = self.lane_cost + spare_cost, 1.5 * self.lane_cost + spare_cost / 10
        return fine < coarse, min(coarse, fine)
