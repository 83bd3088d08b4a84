"""The "packed" algorithm, which estimates the distances of thousands of rows in one step.

A Python loop is slow, but arithmetic on one very large integer runs at the speed of C. So we pack
a whole column into one integer, and give each row a few of its digits, called a lane. Here are
three rows in decimal, with three digits to a lane:

      003 001 002      column 0 of the three rows
    + 010 040 020      column 1 of the three rows
    = 013 041 022      one addition has added up all three rows

The real lanes are one to three bytes wide. A lane may go negative or overflow along the way. The
result is still right as long as each lane of the final result fits.

A lane can hold only a small integer. So a grid first rounds each value to a small integer, called
its code. From the codes, a query computes a score for each row of a block, with about one large
addition for each column. A score is a rough distance. Because we know how large the rounding
errors are, a score that is too high proves that its row is past the limit. Only the other rows
have to be measured.

`Grid` does the rounding, with one helper class for each kind of distance. Each has these methods:

    encode(point)            returns the point's codes, and how far the rounding has moved it
    base(codes)              returns the part of a row's score that is the same for every query
    scorer(codes, base)      returns a function that scores all rows of a block for this query
    cutoff(distance, error)  returns the highest score that a row within `distance` can have
"""

from __future__ import annotations

import math
import struct
from bisect import bisect
from collections import defaultdict
from itertools import compress, filterfalse
from operator import mul, sub, xor

from ..core.metrics import METRICS, chebyshev

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from ..core.metrics import Metric, Row
    from .tree import Limit, Segment

    Score = Callable[["Block"], int]  # Returns the scores of a block's rows, one in each lane.

BYTES = range(256)
CROWD = 32  # If more scores than this have a top byte of 0, they are sorted by the next byte.
FEW_PRODUCTS = 16  # With up to this many columns, it is quickest to multiply each by its code.
FUZZ = 2.0**-20  # This share of a grid step is more than all rounding of floats in `encode`.
LARGEST_CODE = 32749  # The largest prime number that fits a signed lane of two bytes.
from_bytes = int.from_bytes
nearest_integer = float.__round__  # This is twice as quick as `round`, which looks the method up.


class Grid:
    """The grid for a metric. It leaves the numbers to one of the kinds of grid below.

    Categories need no rounding. Each one-hot column that differs adds a fixed amount to the score.
    A `fine` grid has lanes that are one byte wider. They take longer to add, but the rounding
    errors are smaller, so fewer rows have to be measured.
    """

    def __init__(self, sample: Sequence[Row], metric: Metric, fine: bool) -> None:
        kind, lane_bytes, most_columns = GRIDS[metric.power]
        self.lane_bytes = lane_bytes + 1 if fine or len(sample[0]) > most_columns else lane_bytes
        self.numbers = len(sample[0]) - metric.categories
        if metric.categories:
            self.lane_bytes = max(self.lane_bytes, 2)
            sample = [point[: self.numbers] for point in sample]
        self.numeric = kind(sample, self.lane_bytes, metric)

    def encode(self, point: Row) -> tuple[list[int], int, float]:
        """Return (the codes of a point, the base of its score, its rounding error)."""
        codes, error = self.numeric.encode(point[: self.numbers])
        base = self.numeric.base(codes)
        for x in point[self.numbers :]:
            # An unknown category is negative. It gets a code that no known category has.
            codes.append(int(x) % LARGEST_CODE if x >= 0 else LARGEST_CODE)
        return codes, base, error

    def scorer_for(self, query: Row) -> tuple[Score, float]:
        """Return (the function that scores a block for this query, the query's rounding error)."""
        codes, base, error = self.encode(query)
        if len(codes) == self.numbers:
            return self.numeric.scorer(codes, base), error
        score_numbers = self.numeric.scorer(codes[: self.numbers], base)
        categories = codes[self.numbers :]

        def score_all(block: Block) -> int:
            # Another category differs in two one-hot columns, but an unknown category in only one.
            differing = 2 * block.count_unequal(self.numbers, categories)
            differing -= categories.count(LARGEST_CODE) * block.ones
            return score_numbers(block) + self.numeric.one_hot_score * differing

        return score_all, error


class Block:
    """A leaf whose rows are packed into lanes.

    columns  One large integer for each column. A lane holds the row's code plus `half`, so that
             it is never negative.
    bases    The same for the base of each row's score.
    ones     A large integer with 1 in every lane. Multiplying it by x puts x in every lane.
    signs    A large integer with only the top bit of every lane set.
    error    The largest rounding error of any row.
    """

    def __init__(self, segment: Segment, positions: range, grid: Grid) -> None:
        self.positions, self.indices, self.cutoff = positions, segment.indices, grid.numeric.cutoff
        self.lane_bytes = size = grid.lane_bytes
        self.bits, self.half = 8 * size, 1 << (8 * size - 1)
        self.ones = from_bytes((1).to_bytes(size, "little") * len(positions), "little")
        self.signs = self.ones * self.half
        self.all_bits = 2 * self.signs - self.ones
        self.error = 0.0
        # Write the codes row by row, at four bytes each. Then read them back column by column.
        by_rows, layout = bytearray(), struct.Struct(f"<{len(segment.points[0]) + 1}i")
        for position in positions:
            codes, base, error = grid.encode(segment.points[position])
            if error > self.error:
                self.error = error
            by_rows += layout.pack(*codes, base)
        column, columns = bytearray(len(positions) * size), []
        for start in range(0, layout.size, 4):
            for byte in range(size):
                column[byte::size] = by_rows[start + byte :: layout.size]
            columns.append(from_bytes(column, "little") ^ self.signs)
        *self.columns, self.bases = columns
        # Finding a row by its score costs as much as measuring a few narrow rows. So after this
        # many rows that did not lower the limit, `near` gives up on the scores and yields all
        # the remaining rows.
        self.patience = 32 + len(positions) * min(len(columns), 128) // 512

    def near(self, scorer: tuple[Score, float], limit: Limit) -> Iterator[int]:
        """Yield the position of each row that may be within the limit, about lowest score first.

        The caller lowers the limit as it measures these rows, so most rows are never yielded.
        """
        (score, query_error), size, first = scorer, self.lane_bytes, self.positions.start
        reach, error = limit.distance, query_error + self.error
        cutoff, yielded, patience = self.cutoff(reach, error), [], self.patience
        if 2 * self.half < cutoff and reach < math.inf:  # No score is high enough to rule out.
            yield from self.positions
            return
        scores = score(self).to_bytes(len(self.positions) * size, "little")
        for digits, shift, wanted in passes(scores, size):
            for digit in wanted:
                least = digit << shift  # No score that starts with this digit is lower than this.
                if least > cutoff:
                    return
                lane = digits.find(digit)
                while lane >= 0:
                    if from_bytes(scores[lane * size : lane * size + size], "little") <= cutoff:
                        if least == cutoff and self.indices[first + lane] > limit.last_index:
                            # The remaining rows can at best tie, and a higher index loses a tie.
                            return
                        yielded.append(first + lane)
                        yield first + lane
                        if limit.distance != reach:
                            reach = limit.distance
                            cutoff = self.cutoff(reach, error)
                        elif reach < math.inf and (patience := patience - 1) < 0:
                            yield from filterfalse(set(yielded).__contains__, self.positions)
                            return
                    elif least > cutoff:
                        return
                    lane = digits.find(digit, lane + 1)

    def repeated(self, codes: Sequence[int]) -> Iterator[int]:
        """For each code, yield a packed column that has this code in every lane."""
        columns = {code: (code + self.half) * self.ones for code in set(codes)}
        return map(columns.__getitem__, codes)

    def positive_part(self, lanes: int) -> int:
        """Return max(lane, 0) in every lane. The given lanes may be negative."""
        raised = lanes + self.signs  # Now the top bit is set in each lane that was 0 or more.
        top_bits = raised & self.signs
        return raised & (top_bits - (top_bits >> (self.bits - 1)))

    def count_unequal(self, start: int, codes: Sequence[int]) -> int:
        """In every lane, count the columns from `start` on that differ from these codes."""
        # XOR gives 0 for equal codes. Adding 0111...1 then sets a lane's top bit unless it was 0.
        almost_half = self.signs - self.ones
        differences = map(xor, self.columns[start:], self.repeated(codes))
        total: int = sum((difference + almost_half) & self.signs for difference in differences)
        return total >> (self.bits - 1)


def passes(scores: bytes, size: int) -> list[tuple[bytes, int, range]]:
    """Plan a radix sort, which visits each score once and the lowest scores first.

    `scores` holds `size` bytes for each lane. A pass is (one digit for each lane, how many bits to
    shift a digit to get its least score, the digits to look for in turn). The digit is the score's
    top byte. If many top bytes are 0, an earlier pass sorts those lanes by their next byte.
    """
    tops, shift = scores[size - 1 :: size], 8 * size - 8
    if 0 not in tops or size == 1 or tops.count(0) <= CROWD:
        return [(tops, shift, BYTES)]
    # The digit 255 marks the lanes that belong to the later pass, so a real 255 becomes 254.
    nexts = from_bytes(scores[size - 2 :: size].replace(b"\xff", b"\xfe"), "little")
    nexts |= from_bytes(tops.translate(b"\0" + b"\xff" * 255), "little")
    return [(nexts.to_bytes(len(tops), "little"), shift - 8, BYTES[:-1]), (tops, shift, BYTES[1:])]


class EuclideanGrid:
    """The grid for Euclidean distance. A score is half the squared distance between the codes.

    A point is moved by the centre, multiplied by `scale`, and rounded. A point that would land
    more than `room` steps from the centre is first pulled in to that radius, so that an outlier
    cannot overflow a lane. Pulling in never moves two points apart, because a ball is convex. So
    the distance between the codes of a row and of a query is at most

        scale * (the distance between the row and the query) + both rounding errors.
    """

    def __init__(self, sample: Sequence[Row], lane_bytes: int, metric: Metric) -> None:
        self.centre, self.half = medians(sample), 1 << (8 * lane_bytes - 1)
        width = len(self.centre)
        # Two codes within r of zero score at most 2 * r**2 + 1, and rounding adds to the radius.
        # If there are categories, they get half of the lane.
        highest_square = self.half // 2 if metric.categories else self.half
        self.room = math.sqrt(highest_square - 2) - math.sqrt(width) / 2 - 1
        if width > 128:  # A still finer grid would only give `by_running_sum` more levels.
            self.room = min(self.room, 64 * math.sqrt(width))
        self.scale = pick_scale(self.room, [math.dist(row, self.centre) for row in sample], sample)
        if metric.categories:
            self.scale = min(self.scale, math.sqrt(self.half / metric.categories))
        self.one_hot_score = int(self.scale * self.scale / 2)
        levels = set(map(abs, self.encode(sample[0])[0]))
        self.multiplies = width <= max(FEW_PRODUCTS, 1.5 * len(levels))

    def encode(self, point: Row) -> tuple[list[int], float]:
        """Return (the codes of a point, its rounding error)."""
        radius = math.dist(point, self.centre)
        if radius > 1e150:  # This is too far to compute with, so allow for any place in the ball.
            return [0] * len(point), self.room + FUZZ
        scale = self.scale if radius * self.scale <= self.room else self.room / radius
        scaled = [(x - middle) * scale for x, middle in zip(point, self.centre)]
        codes = list(map(nearest_integer, scaled))
        return codes, math.dist(scaled, codes) + FUZZ

    def base(self, codes: list[int]) -> int:
        """Return half the squared length of the codes, rounded down."""
        return round(math.hypot(*codes) ** 2) // 2

    def scorer(self, codes: list[int], base: int) -> Score:
        """Return the scoring function for a query with these codes and this base.

        For a row's codes c and the query's codes z, |c - z|**2 / 2 = |c|**2 / 2 + |z|**2 / 2 - c.z.
        The first two terms are the two bases, so only the dot product c.z is left to compute.
        `constant` collects all terms that are the same for every row. It has an extra 1 because
        the bases were rounded down, and it takes out the `half` that each lane carries.
        """
        constant = base + 1 - self.half
        if self.multiplies:
            constant, factors = constant + sum(codes) * self.half, list(filter(None, codes))

            def by_products(block: Block) -> int:
                products = map(mul, factors, compress(block.columns, codes))
                return block.bases + constant * block.ones - sum(products, next(products, 0))

            return by_products

        # Adding is quicker than multiplying, and with many columns most of them share a code. So
        # 5 * a + 5 * b + 3 * c is computed as 2 * (a + b) + 3 * (a + b + c). The sum in brackets
        # is a running sum, which each column joins at the level of its own code.
        columns_with = defaultdict(list)
        for j in compress(range(len(codes)), codes):
            columns_with[codes[j]].append(j)
        sizes, levels = sorted(set(map(abs, columns_with)), reverse=True), []
        for size, next_size in zip(sizes, [*sizes[1:], 0]):
            positive, negative = columns_with[size], columns_with[-size]
            levels.append((positive, negative, size - next_size))
            constant += size * ((len(positive) + len(negative)) * self.half - len(negative))

        def by_running_sum(block: Block) -> int:
            columns, running = block.columns, 0
            by_step: dict[int, int] = {}  # Running sums that have the same factor are added first.
            for positive, negative, step in levels:
                for j in positive:
                    running += columns[j]
                for j in negative:
                    # Flipping every bit is quicker than subtracting. It turns a lane's half + c
                    # into half - c - 1, and `constant` makes up for that 1.
                    running += columns[j] ^ block.all_bits
                by_step[step] = by_step[step] + running if step in by_step else running
            products = map(mul, by_step, by_step.values())
            return block.bases + constant * block.ones - sum(products, next(products, 0))

        return by_running_sum

    def cutoff(self, distance: float, error: float) -> float:
        """Return the highest score that a row within this distance can have."""
        steps = distance * self.scale + error
        return steps * steps / 2 + 1


class DifferenceGrid:
    """The grid for Manhattan and Chebyshev distance. A score is that distance between the codes.

    A value is moved by the centre, multiplied by `scale`, clipped to `room` steps, and rounded.
    Clipping never makes a difference larger, so a score is at most

        scale * (the distance between the row and the query) + both rounding errors.
    """

    def __init__(self, sample: Sequence[Row], lane_bytes: int, metric: Metric) -> None:
        self.centre, half = medians(sample), 1 << (8 * lane_bytes - 1)
        self.is_manhattan = metric.power == 1
        self.distance = METRICS["manhattan" if self.is_manhattan else "chebyshev"].approximate
        # The difference of two codes must fit a signed lane, and a row's total an unsigned lane.
        # If there are categories, they get half of the lane.
        shares = max(2, len(self.centre)) if self.is_manhattan else 2
        self.room = float((half - 1) // (2 * shares if metric.categories else shares))
        self.scale = pick_scale(self.room, [chebyshev(row, self.centre) for row in sample], sample)
        if metric.categories and self.is_manhattan:
            self.scale = min(self.scale, half / (2 * metric.categories))
        self.one_hot_score = int(self.scale) if self.is_manhattan else 0
        self.is_exact = not self.is_manhattan and self.scale >= 1 and are_whole(sample)

    def encode(self, point: Row) -> tuple[list[int], float]:
        """Return (the codes of a point, its rounding error)."""
        scale, room = self.scale, self.room
        scaled = [(x - middle) * scale for x, middle in zip(point, self.centre)]
        if max(scaled) > room or min(scaled) < -room:
            scaled = [min(max(x, -room), room) for x in scaled]
        codes = list(map(nearest_integer, scaled))
        # Whole numbers land exactly on the grid. With no error, a search can settle ties by index.
        is_exact = self.is_exact and are_whole([point])
        return codes, 0.0 if is_exact else self.distance(scaled, codes) + FUZZ

    def base(self, codes: list[int]) -> int:
        """Return the sum of the codes, which the Manhattan score needs."""
        return sum(codes) if self.is_manhattan else 0

    def scorer(self, codes: list[int], base: int) -> Score:
        """Return the scoring function for a query. It uses abs(x) = 2 * max(x, 0) - x."""

        def total(block: Block) -> int:
            above = sum(map(block.positive_part, map(sub, block.columns, block.repeated(codes))))
            return 2 * above - block.bases + (base + block.half) * block.ones

        def largest(block: Block) -> int:
            most = 0
            for difference in map(sub, block.columns, block.repeated(codes)):
                most += block.positive_part(2 * block.positive_part(difference) - difference - most)
            return most

        return total if self.is_manhattan else largest

    def cutoff(self, distance: float, error: float) -> float:
        """Return the highest score that a row within this distance can have."""
        return distance * self.scale + error


class HammingGrid:
    """The grid for distances that count the columns that differ.

    A code is the hash of a value, and a score counts the codes that differ. Different codes always
    come from different values, so a score is never more than the true count.
    """

    one_hot_score = 1

    def __init__(self, sample: Sequence[Row], lane_bytes: int, metric: Metric) -> None:
        width = len(sample[0])
        self.by_count = metric.by_count or [count / width for count in range(width + 1)]

    def encode(self, point: Row) -> tuple[list[int], float]:
        """Return (the codes of a point, its rounding error)."""
        return [hash(x) % LARGEST_CODE for x in point], 0.0

    def base(self, codes: list[int]) -> int:
        """Return 0, because every part of this score depends on the query."""
        return 0

    def scorer(self, codes: list[int], base: int) -> Score:
        """Return the scoring function for a query."""
        return lambda block: block.count_unequal(0, codes)

    def cutoff(self, distance: float, error: float) -> float:
        """Return the highest score that a row within this distance can have."""
        return bisect(self.by_count, distance) - 1


# For each `Metric.power` that has a grid: (the kind of grid, the bytes in a lane unless the grid
# is fine, the most columns for which such a lane has enough room).
GRIDS: dict[float | None, tuple[type[EuclideanGrid | DifferenceGrid | HammingGrid], int, float]] = {
    2: (EuclideanGrid, 2, 4096),
    1: (DifferenceGrid, 2, 1024),
    math.inf: (DifferenceGrid, 1, math.inf),
    0: (HammingGrid, 2, 32767),
}


def medians(sample: Sequence[Row]) -> tuple[float, ...]:
    """Return each column's median. Outliers cannot move it, and for sparse data it is 0."""
    return tuple(sorted(column)[len(sample) // 2] for column in zip(*sample))


def pick_scale(room: float, radii: list[float], sample: Sequence[Row]) -> float:
    """Return the grid steps per unit at which all rows but the outliers are within `room` steps.

    `radii` holds the distance of each row of the sample from the centre.
    """
    radii = sorted(radii)
    reach = min(1.05 * radii[-1], 1.5 * radii[len(radii) * 19 // 20]) or radii[-1] or 1.0
    scale = room / min(max(reach, 1e-140), 1e140)
    if scale >= 1 and are_whole(sample):
        return math.ldexp(0.5, math.frexp(scale)[1])  # With a power of two, nothing is rounded.
    return scale


def are_whole(points: Sequence[Row]) -> bool:
    """Return True if the points hold only whole numbers."""
    return all(all(map(float.is_integer, point)) for point in points)
