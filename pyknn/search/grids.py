"""Grids round rows to small integers, whose distances big integers can work out in bulk.

There is one grid for each kind of metric, and each offers the same five things:

    widest                   the largest distance that a score can vouch for
    encode(row)              the row's codes, and how far rounding moved it
    base(codes)              the part of a row's score that no query changes
    scorer(codes)            for a query: a function from a block to its rows' scores, one a lane
    cutoff(distance, error)  the highest score that a row within `distance` can have
"""

from __future__ import annotations

import math
from itertools import compress
from operator import mul, sub, xor

from ..metrics import chebyshev

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Union

    from ..metrics import Row
    from .lanes import Lanes
    from .measure import Measure

    Scorer = Callable[[Lanes, list[int], int], int]  # (layout, columns, bases) -> scores
    Grid = Union["BallGrid", "CubeGrid", "HashGrid"]

FUZZ = 2.0**-20  # Of a grid step: more than all float rounding in `encode`, at any lane size.
nearest_integer = float.__round__  # Twice as quick as `round`, which looks this method up.


class BallGrid:
    """For Euclidean distance. A score is half the squared distance between codes.

    Rows and queries outside a ball are pulled onto it, so outliers cannot coarsen the grid or
    overflow a lane. That never moves two points apart, because a ball is convex. Rounding then
    moves each by its error. So for the codes c and z of a row x and a query q,
    |c - z| <= scale * |x - q| + both errors.
    """

    def __init__(self, sample: Sequence[Row], lane_bytes: int, measure: Measure) -> None:
        self.centre = medians(sample)
        # Codes within r of zero score at most 2 * r**2 + 1; rounding adds to a row's radius.
        self.room = math.sqrt(2 ** (8 * lane_bytes - 1) - 2) - math.sqrt(len(self.centre)) / 2 - 1
        self.scale = pick_scale(self.room, [math.dist(row, self.centre) for row in sample], sample)
        self.widest = 2 * self.room / self.scale

    def encode(self, row: Row) -> tuple[list[int], float]:
        radius = math.dist(row, self.centre)
        if radius > 1e150:  # Too far to compute with; all of the ball is within `room` of zero.
            return [0] * len(row), self.room + FUZZ
        scale = self.scale if radius * self.scale <= self.room else self.room / radius
        point = [(x - middle) * scale for x, middle in zip(row, self.centre)]
        codes = list(map(nearest_integer, point))
        return codes, math.dist(point, codes) + FUZZ

    def base(self, codes: list[int]) -> int:
        return round(math.hypot(*codes) ** 2) // 2

    def scorer(self, codes: list[int]) -> Scorer:
        """|c - z|**2 / 2 = |c|**2 / 2 + |z|**2 / 2 - c.z; 1 makes up for halving in integers."""
        base, raised = self.base(codes) + 1, sum(codes) - 1
        subtract_dot = dot_subtracter(codes)

        def score(lanes: Lanes, columns: list[int], bases: int) -> int:
            return subtract_dot(bases + (base + raised * lanes.half) * lanes.ones, columns)

        return score

    def cutoff(self, distance: float, error: float) -> float:
        steps = distance * self.scale + error
        return steps * steps / 2 + 1


def dot_subtracter(codes: list[int]) -> Callable[[int, list[int]], int]:
    """A function for start - sum(codes[j] * columns[j]), in as few big operations as it can."""
    sizes = list(map(abs, codes))
    distinct = set(sizes)
    unit, top = math.gcd(*distinct), max(distinct)
    if top >= unit * len(codes):  # Too few columns share a code for the running sum to pay.
        factors = [-code for code in codes if code]
        return lambda start, columns: sum(map(mul, factors, compress(columns, codes)), start)
    order = sorted(compress(range(len(codes)), codes), key=sizes.__getitem__, reverse=True)

    def subtract(start: int, columns: list[int]) -> int:
        # Counting down from the largest code, a column joins `running` at its own code and is
        # counted at each level from there on: one addition a column, and one a level.
        total, running, level = 0, 0, top
        for j in order:
            while sizes[j] < level:
                total += running
                level -= unit
            running = running + columns[j] if codes[j] > 0 else running - columns[j]
        total += running if level == unit else running * (level // unit)
        return start - (total if unit == 1 else total * unit)

    return subtract


class CubeGrid:
    """For Manhattan and Chebyshev distance. A score is that distance between codes.

    Values are clipped to a cube, which widens no column's gap, and then rounded. So
    score <= scale * distance + both errors.
    """

    def __init__(self, sample: Sequence[Row], lane_bytes: int, measure: Measure) -> None:
        self.centre = medians(sample)
        self.rough = measure.rough
        self.adds_up = measure.name == "manhattan"
        # The gap between two codes must fit a signed lane, and a row's total an unsigned one.
        shares = max(2, len(self.centre)) if self.adds_up else 2
        self.room = float((2 ** (8 * lane_bytes - 1) - 1) // shares)
        self.scale = pick_scale(self.room, [chebyshev(row, self.centre) for row in sample], sample)
        self.widest = 2 * self.room / self.scale * (len(self.centre) if self.adds_up else 1)
        self.whole = not self.adds_up and self.scale >= 1 and are_whole(sample)

    def encode(self, row: Row) -> tuple[list[int], float]:
        scale, room = self.scale, self.room
        point = [(x - middle) * scale for x, middle in zip(row, self.centre)]
        if max(point) > room or min(point) < -room:
            point = [min(max(x, -room), room) for x in point]
        codes = list(map(nearest_integer, point))
        # Whole numbers land exactly. With no error at all, the search can settle ties by index.
        exact = self.whole and are_whole([row])
        return codes, 0.0 if exact else self.rough(point, codes) + FUZZ

    def base(self, codes: list[int]) -> int:
        return sum(codes) if self.adds_up else 0

    def scorer(self, codes: list[int]) -> Scorer:
        """Both rest on |gap| = 2 * max(gap, 0) - gap."""

        def total(lanes: Lanes, columns: list[int], bases: int) -> int:
            above = sum(map(lanes.positive_part, gaps(lanes, columns)))
            return 2 * above - bases + (sum(codes) + lanes.half) * lanes.ones

        def largest(lanes: Lanes, columns: list[int], bases: int) -> int:
            most = 0
            for gap in gaps(lanes, columns):
                most += lanes.positive_part(2 * lanes.positive_part(gap) - gap - most)
            return most

        def gaps(lanes: Lanes, columns: list[int]) -> Iterator[int]:
            return map(sub, columns, lanes.spread(codes))

        return total if self.adds_up else largest

    def cutoff(self, distance: float, error: float) -> float:
        return distance * self.scale + error


class HashGrid:
    """For Hamming distance. A score counts differing hashes, and those need differing values."""

    def __init__(self, sample: Sequence[Row], lane_bytes: int, measure: Measure) -> None:
        self.width = len(sample[0])
        self.widest = 1.0

    def encode(self, row: Row) -> tuple[list[int], float]:
        return [hash(x) % 32749 for x in row], 0.0  # The largest prime that fits a signed lane.

    def base(self, codes: list[int]) -> int:
        return 0

    def scorer(self, codes: list[int]) -> Scorer:
        def count(lanes: Lanes, columns: list[int], bases: int) -> int:
            # Adding 0111...1 carries into a lane's top bit unless the lane is zero.
            almost = lanes.signs - lanes.ones
            flags = (
                (diff + almost) & lanes.signs for diff in map(xor, columns, lanes.spread(codes))
            )
            total: int = sum(flags)
            return total >> (lanes.bits - 1)

        return count

    def cutoff(self, distance: float, error: float) -> float:
        return math.floor(min(distance, 1.0) * self.width + FUZZ)


def medians(sample: Sequence[Row]) -> tuple[float, ...]:
    """A centre that outliers cannot drag, and that turns most values of sparse data into 0."""
    return tuple(sorted(column)[len(sample) // 2] for column in zip(*sample))


def pick_scale(room: float, radii: list[float], sample: Sequence[Row]) -> float:
    """Grid steps per unit, such that all rows but the outliers lie within `room` steps."""
    radii = sorted(radii)
    reach = min(1.05 * radii[-1], 1.5 * radii[len(radii) * 19 // 20]) or radii[-1] or 1.0
    scale = room / min(max(reach, 1e-140), 1e140)
    if scale >= 1 and are_whole(sample):
        return math.ldexp(0.5, math.frexp(scale)[1])  # A power of two, so no value needs rounding.
    return scale


def are_whole(rows: Sequence[Row]) -> bool:
    return all(all(map(float.is_integer, row)) for row in rows)
