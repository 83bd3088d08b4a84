"""The "packed" algorithm: score hundreds of rows at once in the lanes of big integers.

With 16-bit lanes the values a, b, c make the integer a + b * 2**16 + c * 2**32. Adding two such
integers, or multiplying one by a small number, does so in every lane at the speed of C. Lanes may
go negative or overflow along the way: the arithmetic is linear, so the result is right whenever
each lane of the *result* fits.

A grid rounds rows to small integers, their codes, and each column of a block of rows is packed into
one integer. A query then costs about one big addition a column. The scores bound the distances from
below, so only the rows with the lowest scores need measuring. Every grid offers:

    encode(row)              the row's codes, and how far rounding moved it
    base(codes)              the part of a row's score that no query changes
    scorer(codes)            for a query: a function from a block to its rows' scores, one a lane
    cutoff(distance, error)  the highest score that a row within `distance` can have
"""

from __future__ import annotations

import math
import struct
from collections import defaultdict
from itertools import compress, filterfalse
from operator import mul, sub, xor

from ..core.metrics import chebyshev

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Union

    from ..core.metrics import Metric, Row
    from .tree import Part

    Grid = Union["BallGrid", "CubeGrid", "HashGrid"]
    Scorer = Callable[["Block"], int]

BYTES = range(256)
CROWD = 32  # With more lanes whose top byte is 0, sorting them by the next byte is quicker.
FEW_PRODUCTS = 16  # Up to so many columns, it is quickest to multiply each by its code.
FUZZ = 2.0**-20  # Of a grid step: more than all float rounding in `encode`, at any lane size.
LANE_COSTS = {"ball": 0.55, "diamond": 2.5, "cube": 2.7}  # nanoseconds a value
from_bytes = int.from_bytes
nearest_integer = float.__round__  # Twice as quick as `round`, which looks this method up.


def grid_for(sample: Sequence[Row], metric: Metric, fine: bool) -> Grid:
    """A `fine` grid's lanes are a byte wider: slower to add, but fewer rows are left to measure."""
    kind, size, most_columns = GRIDS[metric.grid]
    return kind(sample, size + (fine or len(sample[0]) > most_columns), metric)


class Block:
    """A leaf of rows, each in one lane. A lane holds a signed code plus `half`."""

    def __init__(self, part: Part, positions: range, grid: Grid) -> None:
        self.positions, self.indices, self.cutoff = positions, part.indices, grid.cutoff
        self.size = size = grid.lane_bytes
        self.bits, self.half = 8 * size, 1 << (8 * size - 1)
        self.ones = from_bytes((1).to_bytes(size, "little") * len(positions), "little")
        self.signs = self.ones * self.half  # The top bit of every lane.
        self.flip = 2 * self.signs - self.ones  # Every bit.
        self.error = 0.0  # The furthest that rounding moved a row.
        raw, layout = bytearray(), struct.Struct(f"<{len(part.rows[0]) + 1}i")
        for position in positions:
            codes, error = grid.encode(part.rows[position])
            if error > self.error:
                self.error = error
            raw += layout.pack(*codes, grid.base(codes))
        column, vectors = bytearray(len(positions) * size), []
        for start in range(0, layout.size, 4):
            for byte in range(size):
                column[byte::size] = raw[start + byte :: layout.size]
            vectors.append(from_bytes(column, "little") ^ self.signs)
        *self.columns, self.bases = vectors
        # A row found by its score costs as much as a few narrow rows in one long scan.
        self.budget = 32 + len(positions) * min(len(vectors), 128) // 512

    def near(self, score: Scorer, error: float, bound: list[float]) -> Iterator[int]:
        """Yield the positions of the rows that may be within the limit, about lowest score first.

        The caller keeps `bound` up to date: the limit, and the highest index that counts at it.
        """
        size, first, limit, error = self.size, self.positions.start, bound[0], error + self.error
        cutoff, seen, budget = self.cutoff(limit, error), [], self.budget
        if 2 * self.half < cutoff and limit < math.inf:  # A far query: no score can rule a row out.
            yield from self.positions
            return
        raw = score(self).to_bytes(len(self.positions) * size, "little")
        for digits, shift, wanted in passes(raw, size):
            for digit in wanted:
                least = digit << shift
                if least > cutoff:
                    return
                lane = digits.find(digit)
                while lane >= 0:
                    if from_bytes(raw[lane * size : lane * size + size], "little") <= cutoff:
                        if least == cutoff and self.indices[first + lane] > bound[1]:
                            return
                        seen.append(first + lane)
                        yield first + lane
                        if bound[0] != limit:
                            limit = bound[0]
                            cutoff = self.cutoff(limit, error)
                        elif limit < math.inf and (budget := budget - 1) < 0:  # Scan the rest.
                            yield from filterfalse(set(seen).__contains__, self.positions)
                            return
                    elif least > cutoff:
                        return
                    lane = digits.find(digit, lane + 1)

    def spread(self, values: Sequence[int]) -> Iterator[int]:
        """For each value, the column that holds only that value."""
        vectors = {value: (value + self.half) * self.ones for value in set(values)}
        return map(vectors.__getitem__, values)

    def positive_part(self, vector: int) -> int:
        """max(lane, 0) in every signed lane."""
        raised = vector + self.signs  # The top bit is now set in the lanes that were >= 0.
        keep = raised & self.signs
        return raised & (keep - (keep >> (self.bits - 1)))


def passes(raw: bytes, size: int) -> list[tuple[bytes, int, range]]:
    """The passes of a radix sort that visit every lane once, lowest first.

    Each is (a digit for every lane, how far to shift a digit, the digits to look for).
    """
    tops, shift = raw[size - 1 :: size], 8 * size - 8
    if 0 not in tops or size == 1 or tops.count(0) <= CROWD:
        return [(tops, shift, BYTES)]
    # The next byte where the top one is 0, and 255 elsewhere. A real 255 counts as 254.
    nexts = from_bytes(raw[size - 2 :: size].replace(b"\xff", b"\xfe"), "little")
    nexts |= from_bytes(tops.translate(b"\0" + b"\xff" * 255), "little")
    return [(nexts.to_bytes(len(tops), "little"), shift - 8, BYTES[:-1]), (tops, shift, BYTES[1:])]


class BallGrid:
    """For Euclidean distance. A score is half the squared distance between codes.

    Rows and queries outside a ball are pulled onto it, so outliers cannot coarsen the grid or
    overflow a lane. That never moves two points apart, because a ball is convex. Rounding then
    moves each by its error. So for the codes c and z of a row x and a query q,
    |c - z| <= scale * |x - q| + both errors.
    """

    def __init__(self, sample: Sequence[Row], lane_bytes: int, metric: Metric) -> None:
        self.lane_bytes, self.centre = lane_bytes, medians(sample)
        self.half = 1 << (8 * lane_bytes - 1)
        # Codes within r of zero score at most 2 * r**2 + 1; rounding adds to a row's radius.
        self.room = math.sqrt(self.half - 2) - math.sqrt(len(self.centre)) / 2 - 1
        if len(self.centre) > 128:  # A still finer grid would only give a query more levels.
            self.room = min(self.room, 64 * math.sqrt(len(self.centre)))
        self.scale = pick_scale(self.room, [math.dist(row, self.centre) for row in sample], sample)
        levels = set(map(abs, self.encode(sample[0])[0]))
        self.multiplies = len(self.centre) <= max(FEW_PRODUCTS, 1.5 * len(levels))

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
        """|c - z|**2 / 2 = |c|**2 / 2 + |z|**2 / 2 - c.z; 1 makes up for halving in integers.

        Subtracting is slower than adding, so a column whose code is negative is flipped bit by
        bit, which turns a lane's half + c into half - c - 1.
        """
        start = self.base(codes) + 1 - self.half
        if self.multiplies:
            start, factors = start + sum(codes) * self.half, list(filter(None, codes))

            def by_products(block: Block) -> int:
                products = map(mul, factors, compress(block.columns, codes))
                return block.bases + start * block.ones - sum(products, next(products, 0))

            return by_products
        with_code = defaultdict(list)
        for j in compress(range(len(codes)), codes):
            with_code[codes[j]].append(j)
        sizes, levels = sorted(set(map(abs, with_code)), reverse=True), []
        for size, below in zip(sizes, [*sizes[1:], 0]):
            plus, minus = with_code[size], with_code[-size]
            levels.append((plus, minus, size - below))
            start += size * ((len(plus) + len(minus)) * self.half - len(minus))

        def by_running_sum(block: Block) -> int:
            # Counting down from the largest code, a column joins `running` at its own level, and
            # `running` counts once for each step down: one addition a column, and one a level.
            columns, running = block.columns, 0
            by_step: dict[int, int] = {}
            for plus, minus, step in levels:
                for j in plus:
                    running += columns[j]
                for j in minus:
                    running += columns[j] ^ block.flip
                by_step[step] = by_step[step] + running if step in by_step else running
            products = map(mul, by_step, by_step.values())
            return block.bases + start * block.ones - sum(products, next(products, 0))

        return by_running_sum

    def cutoff(self, distance: float, error: float) -> float:
        steps = distance * self.scale + error
        return steps * steps / 2 + 1


class CubeGrid:
    """For Manhattan ("diamond") and Chebyshev distance. A score is that distance between codes.

    Values are clipped to a cube, which widens no column's gap, and then rounded. So
    score <= scale * distance + both errors.
    """

    def __init__(self, sample: Sequence[Row], lane_bytes: int, metric: Metric) -> None:
        self.lane_bytes, self.centre = lane_bytes, medians(sample)
        self.distance = metric.approximate
        self.adds_up = metric.grid == "diamond"
        # The gap between two codes must fit a signed lane, and a row's total an unsigned one.
        shares = max(2, len(self.centre)) if self.adds_up else 2
        self.room = float((2 ** (8 * lane_bytes - 1) - 1) // shares)
        self.scale = pick_scale(self.room, [chebyshev(row, self.centre) for row in sample], sample)
        self.whole = not self.adds_up and self.scale >= 1 and are_whole(sample)

    def encode(self, row: Row) -> tuple[list[int], float]:
        scale, room = self.scale, self.room
        point = [(x - middle) * scale for x, middle in zip(row, self.centre)]
        if max(point) > room or min(point) < -room:
            point = [min(max(x, -room), room) for x in point]
        codes = list(map(nearest_integer, point))
        # Whole numbers land exactly. With no error at all, the search can settle ties by index.
        exact = self.whole and are_whole([row])
        return codes, 0.0 if exact else self.distance(point, codes) + FUZZ

    def base(self, codes: list[int]) -> int:
        return sum(codes) if self.adds_up else 0

    def scorer(self, codes: list[int]) -> Scorer:
        """Both rest on |gap| = 2 * max(gap, 0) - gap."""

        def total(block: Block) -> int:
            above = sum(map(block.positive_part, map(sub, block.columns, block.spread(codes))))
            return 2 * above - block.bases + (sum(codes) + block.half) * block.ones

        def largest(block: Block) -> int:
            most = 0
            for gap in map(sub, block.columns, block.spread(codes)):
                most += block.positive_part(2 * block.positive_part(gap) - gap - most)
            return most

        return total if self.adds_up else largest

    def cutoff(self, distance: float, error: float) -> float:
        return distance * self.scale + error


class HashGrid:
    """For Hamming distance. A score counts differing hashes, and those need differing values."""

    def __init__(self, sample: Sequence[Row], lane_bytes: int, metric: Metric) -> None:
        self.lane_bytes, self.width = lane_bytes, len(sample[0])

    def encode(self, row: Row) -> tuple[list[int], float]:
        return [hash(x) % 32749 for x in row], 0.0  # The largest prime that fits a signed lane.

    def base(self, codes: list[int]) -> int:
        return 0

    def scorer(self, codes: list[int]) -> Scorer:
        def count(block: Block) -> int:
            # Adding 0111...1 carries into a lane's top bit unless the lane is zero.
            almost, gaps = block.signs - block.ones, map(xor, block.columns, block.spread(codes))
            total: int = sum((gap + almost) & block.signs for gap in gaps)
            return total >> (block.bits - 1)

        return count

    def cutoff(self, distance: float, error: float) -> float:
        return math.floor(min(distance, 1.0) * self.width + FUZZ)


# name: (the grid, bytes in a coarse lane, the most columns that leave such a lane enough room)
GRIDS: dict[str, tuple[type[Grid], int, float]] = {
    "ball": (BallGrid, 2, 4096),
    "diamond": (CubeGrid, 2, 1024),
    "cube": (CubeGrid, 1, math.inf),
    "hash": (HashGrid, 2, 65535),
}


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
