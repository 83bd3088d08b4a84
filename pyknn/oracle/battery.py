"""The cases that the audit and `pyknn cases` put to a kNN, family by family, small ones first.

Ties are built from integers and powers of two, so they are exact in every format. Values stay where
squares (fourth powers, for cosine) neither overflow nor underflow.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, product
from random import Random
from typing import Any, NamedTuple

from .exact import UNIT_ROUNDOFF, Tolerance, as_integers, check_choices, to_float32
from .judge import Oracle, Verdict

Matrix = list[list[Any]]
Problems = Iterator[tuple[Matrix, Matrix, int]]  # (data, queries, k)

BLOCKS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
# An audit ends with the first stage that fails: a plain fault would show in every later family, and
# the large cases shrink badly.
STAGES = (
    ["basics"],
    "signs matches duplicates ties every_k offsets scales near_ties".split()
    + "shapes trees columns rows batches".split(),
    ["large"],
)


class Case(NamedTuple):
    """The arguments of one call of a search, and the rules by which to judge its answers."""

    data: Matrix
    queries: Matrix
    k: int
    metric: str
    precision: str
    ordered: bool = True

    def verdicts(self, answers: Matrix, distances: Matrix | None = None) -> Iterator[Verdict]:
        """Judge the answer to each query in turn."""
        oracle = Oracle(self.data, metric=self.metric, precision=self.precision)
        for i, (query, answer) in enumerate(zip(self.queries, answers)):
            reported = None if distances is None else distances[i]
            yield oracle.check(query, self.k, answer, reported, ordered=self.ordered)


class Battery:
    """Seeded cases for one metric and precision. Each family in STAGES is a method."""

    def __init__(self, metric: str, precision: str) -> None:
        check_choices(metric, precision)
        self.metric, self.precision = metric, precision
        self.random = Random(0)
        self.large_offsets = (
            (10_000, -(2**23)) if precision == "float32" else (1_700_000_000, -(2**52))
        )

    def family(self, name: str) -> Iterator[Case]:
        self.random.seed(name)  # A family's cases must not depend on how far the others have run.
        for data, queries, k in getattr(self, name)():
            rows = self.in_format(data + queries)
            yield Case(rows[: len(data)], rows[len(data) :], k, self.metric, self.precision)

    def in_format(self, rows: Matrix) -> Matrix:
        """The rows as numbers that this precision holds exactly."""
        if self.metric == "cosine":  # A row of zeros has no angle.
            nonzero = next(filter(any, rows), [1] * len(rows[0]))
            rows = [row if any(row) else nonzero for row in rows]
        if self.precision == "exact":  # Integers, for which plain Python arithmetic is exact.
            values, width = as_integers(list(chain(*rows)))[0], len(rows[0])
            return [values[i : i + width] for i in range(0, len(values), width)]
        if self.precision == "float32":
            return [to_float32(row, "row") for row in rows]
        return [list(map(float, row)) for row in rows]

    def grid(self, count: int, width: int, low: int = -99, high: int = 99) -> Matrix:
        """`count` rows of random integers."""
        return [self.random.choices(range(low, high + 1), k=width) for _ in range(count)]

    def shuffled(self, items: list[Any]) -> list[Any]:
        return self.random.sample(items, len(items))

    # The families

    def basics(self) -> Problems:
        for (count, k), width in product([(1, 1), (2, 1), (3, 2), (6, 1), (12, 3)], (1, 2, 3)):
            yield self.grid(count, width, 1), self.grid(6, width, 1), k
        for high in (1, 255, 40_000):  # Whole numbers that tempt a narrow integer type.
            yield self.grid(20, 12, 0, high), self.grid(4, 12, 0, high), 5

    def signs(self) -> Problems:
        for width, high in product((1, 2, 5), (9, -1)):
            yield self.grid(10, width, -9, high), self.grid(5, width, -9, 9), 4
        yield [[1, 0.0], [-0.0, 2], [0.0, -0.0], [-3, 0.0]], [[-0.0, 0.0], [-2, -0.0]], 2

    def matches(self) -> Problems:
        """Queries that are rows of the data."""
        for width, k in product((1, 3, 20), (1, 3)):
            data = self.grid(9, width)
            yield data, data, k
            yield data, self.shuffled(data)[:3], k

    def duplicates(self) -> Problems:
        for distinct, copies, k in [(1, 3, 2), (3, 2, 1), (3, 3, 4), (4, 40, 50)]:
            rows = self.grid(distinct, 2)
            yield self.shuffled(rows * copies), rows + self.grid(2, 2) * 2, k
        yield [[3, 1]] * 2000 + [[8, 9]], [[7, 9], [3, 1]], 2

    def ties(self) -> Problems:
        yield [[7], [3], [9], [1]], [[5]], 3
        for width, k in product((2, 3, 4), (1, 2, 5, 8)):
            lattice = [list(row) for row in product((-2, 0, 2), repeat=width)]
            yield self.shuffled(lattice), self.grid(5, width, -2, 2), k

    def every_k(self) -> Problems:
        for count in (2, 3, 7, 40, 300, 1100):
            data, queries = self.grid(count, 2), self.grid(1 if count > 100 else 3, 2)
            for k in sorted({1, count // 2, count - 1, count} if count < 1000 else {count}):
                yield data, queries, k
        for k in (33, 300):  # The rows are sorted, so all neighbours crowd into one block.
            yield [[i, 600] for i in range(600)], [[0, 600], [390, 600]], k

    def offsets(self) -> Problems:
        """Values that are large beside their differences, which a.a - 2 a.b + b.b loses."""
        for offset in self.large_offsets:
            yield [[offset], [offset + 3], [offset + 9]], [[offset + 8]], 1
            # One column like a timestamp, or all of them. Some code changes formula for a batch.
            for width, moved in [(2, 2), (16, 1), (16, 16)]:
                rows = self.grid(64, width, -9, 9)
                rows = [[x + offset for x in row[:moved]] + row[moved:] for row in rows]
                yield rows[:40], rows[40:], 3
            # No one centre suits both ends of these, so subtracting the mean is no cure.
            yield [[0], [offset], [offset + 3], [offset + 9]], [[offset + 8], [offset + 1]], 2
            yield [[1], [4], [offset * 256]], [[2], [3]], 2

    def scales(self) -> Problems:
        widest = (54 if self.precision == "float32" else 500) // (1 + (self.metric == "cosine")) - 4
        powers = [power for power in (4, 12, 20, 40, 80, 200) if power < widest] + [widest]
        for power, sign in product(powers, (-1, 1)):
            rows = [[x * 2.0 ** (sign * power) for x in row] for row in self.grid(14, 3, -60, 60)]
            yield rows[:10], rows[10:], 3
        for powers_by_column in [(-12, 0, 12), (12, 0, -12)]:
            rows = [list(map(math.ldexp, row, powers_by_column)) for row in self.grid(30, 3, -2, 2)]
            yield rows[:24], rows[24:], 6

    def near_ties(self) -> Problems:
        """Rows whose distances step up by a little more than the tolerance."""
        for width in (1, 2, 3, 8, 40):
            tolerance = Tolerance(self.metric, self.precision, width)
            roundoff = UNIT_ROUNDOFF[self.precision] or Fraction(1, 2**120)
            gap = 2 * (tolerance.relative + tolerance.absolute) + 3 * roundoff
            base = [Fraction(self.random.randrange(64, 128), 64) for _ in range(width)]
            if self.metric == "cosine":  # At right angles to the query, then leaning away from it.
                query = [1] + [0] * (width - 1)
                step = gap * math.ceil(math.hypot(*base[1:]))
                rows = [[-j * step, *self.shuffled(base[1:])] for j in range(6)]
            else:
                query = [0] * width
                rows = [[x * (1 + j * gap) * (-1) ** j for x in base] for j in range(6)]
            for data, k in product((rows[::-1], rows, self.shuffled(rows)), (1, 6)):
                yield data, [query], k
        almost_unit = [[1 + j * 2.0**-20, j * 2.0**-11] for j in range(5)]
        yield self.shuffled(almost_unit), [[1, 0]], 2

    def shapes(self) -> Problems:
        """Sorted rows, constant columns, sparse rows, an outlier, and a square matrix."""
        line = [[i, 2 * i + 50] for i in range(50)]
        sparse = [[x * (self.random.random() < 0.2) for x in row] for row in self.grid(30, 10)]
        for data in (
            line,
            line[::-1],
            [[7, x, 0] for (x,) in self.grid(30, 1)],
            sparse,
            [*self.grid(30, 2), [90_000, -90_000]],
            self.grid(6, 6),
        ):
            width = len(data[0])
            outside = self.grid(2, width, -9999, 9999)
            yield data, [*self.grid(3, width), *outside, [0] * width, data[-1]], 3

    def trees(self) -> Problems:
        """Enough rows and queries for pruning to go wrong, at distances on both sides of 1."""
        for width, size, k in [
            (1, 1, 2),
            (2, 1, 1),
            (2, 999, 7),
            (3, 999, 1),
            (3, 1, 12),
            (8, 9, 4),
        ]:
            rows = [[self.random.uniform(-size, size) for _ in range(width)] for _ in range(440)]
            yield rows[:400], rows[400:], k
        if self.metric != "cosine":  # Just off every midpoint, where approximate search gives up.
            line = [[i * 2**16] for i in range(128)]
            yield line, [[x + 2**15 + step] for (x,) in line for step in (-1, 1)], 1

    def columns(self) -> Problems:
        """Besides random rows, twins that differ only in one column at the edge of a block."""
        for width in [*around(BLOCKS), 6, 10, 12, 100, 300, 784]:
            data = self.grid(6, width, -9, 9)
            edges = sorted({0, width // 2, width - 2, width - 1})
            twins = [[*data[0][:j], data[0][j] + 20, *data[0][j + 1 :]] for j in edges]
            yield self.shuffled(data + twins), [data[0], *twins, *self.grid(1, width, -9, 9)], 3

    def rows(self) -> Problems:
        """Queries beside the rows at the edges of blocks, and at zero, where padding would be."""
        for count in sorted([*around(BLOCKS), 100, 101, 1000, 1001, 2049, 4096, 4097]):
            data = self.grid(count, 2, -999, 999)
            edges = {0, count // 2, count - 2, count - 1, *(e for e in around(BLOCKS) if e < count)}
            beside = [[data[i][0] + 1, data[i][1]] for i in sorted(edges)]
            yield data, [*(beside if count % 64 == 1 else beside[:1] + beside[-3:]), [0, 0]], 2

    def batches(self) -> Problems:
        for count in (2, 33, 65, 257, 1025):
            yield self.grid(8, 2), self.grid(count, 2), 2

    def large(self) -> Problems:
        """Offsets once more, for code that turns to a quicker formula when its input is large."""
        for count, width, asked in [(4097, 2, 4), (16, 1025, 4), (260, 70, 8), (6, 128, 1025)]:
            rows = self.grid(count + asked, width, 0, 99 if width == 2 else 3)
            rows = [[x + self.large_offsets[0], *rest] for x, *rest in rows]
            yield rows[:count], rows[count:], 3


def around(sizes: tuple[int, ...]) -> list[int]:
    return [size + step for size in sizes for step in (-1, 0, 1)]
