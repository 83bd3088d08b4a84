"""Make the test cases for searches and classifiers. The cases come in families, small ones first.

Ties are built from integers and powers of two, so that they are exact in every number format. The
values stay in a range where their squares (for cosine, their fourth powers) neither overflow nor
underflow.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, product
from random import Random
from typing import Any, Literal

from .cases import Case, Matrix
from .exact import as_integers, to_float32
from .judge import is_index
from .metrics import METRICS, PRECISIONS, Rules

Problems = Iterator[tuple[Matrix, Matrix, int]]  # Each problem is (data, queries, k).

BLOCKS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)  # Fast code often works in blocks of these sizes.
# An audit runs in stages, and ends with the first stage that fails. A simple fault would show again
# in every later family, and large cases are slow to minimise.
SIMPLE = ["basics", "samples"]
HARD = "signs matches duplicates ties every_k offsets scales near_ties shapes trees columns rows"
STAGES = (SIMPLE, [*HARD.split(), "batches"], ["large"], ["embeddings"], ["extremes"])
CLASSIFIER_STAGES = (SIMPLE, ["small_ties", "close_votes", *HARD.split()])
SAMPLES = ("samples", "small_ties", "timestamps")  # The families that tell known mistakes apart.
# A classifier's cases are divided into groups, so that a hard group can be judged on its own.
Group = Literal[
    "ordinary", "text_labels", "integer_labels", "large_offsets", "fine_precision", "k_equals_n"
]
GROUP_OF_FAMILY = {
    "offsets": "large_offsets",
    "scales": "fine_precision",
    "near_ties": "fine_precision",
}
# The labels of each kind can be sorted, because a rule for ties may sort them. Some labels are
# false, and some become equal if they are cut short or stored in one byte.
LABEL_NAMES: list[tuple[str, Sequence[object]]] = [
    ("text_labels", "ABCDE"),
    ("text_labels", ("no", "not", "No", "", "10")),
    ("integer_labels", (-1, 1, 300, 44, 10)),
]


class Families:
    """Makes seeded test cases within the given limits. Each family in STAGES is a method."""

    def __init__(
        self, rules: Rules, max_rows: int | None = None, max_columns: int | None = None
    ) -> None:
        self.rules = rules.checked()
        self.max_rows = checked_count(max_rows, "the limit on rows")
        self.max_columns = checked_count(max_columns, "the limit on columns")
        self.metric, self.is_float32 = METRICS[rules.metric], rules.precision == "float32"
        self.random = Random(0)
        self.large_offsets = (10_000, -(2**23)) if self.is_float32 else (1_700_000_000, -(2**52))

    def family(self, name: str) -> Iterator[Case]:
        """Yield the cases of one family, cut down to the limits."""
        self.random.seed(name)  # A family's cases must not depend on how far the others have run.
        for data, queries, k in getattr(self, name)():
            count = min(len(data), self.max_rows)
            rows = [row[: self.max_columns] for row in data[:count] + queries]
            rows = self.in_format(rows, count)
            yield Case(rows[:count], rows[count:], min(k, count), self.rules)

    def refusable(self) -> Iterator[Case]:
        """Yield cases that a search may refuse with an exception, but must not answer wrongly.

        Either k exceeds the number of rows, or a row is all zeros and the metric needs an angle.
        The other rows are then all positive, so they are nearer than zeros by any convention.
        """
        for case in self.family("basics"):
            yield replace(case, k=len(case.data) + 2)
            is_positive = min(chain(*case.data, *case.queries)) > 0
            if self.metric.sees == "direction" and is_positive and case.k < len(case.data):
                zeros = [0 * x for x in case.data[0]]
                yield replace(case, data=self.shuffled([zeros, *case.data[1:]]))

    def labelled(self, name: str) -> Iterator[tuple[str, Case]]:
        """Yield (group, case) for a classifier. It takes one query at a time, so it gets fewer."""
        for number, case in enumerate(self.family(name)):
            count = len(case.data)
            most = max(2, 8000 // (count * (len(case.data[0]) + 4)))
            case = replace(case, queries=case.queries[-most - 1 :])
            for k, classes in self.votes(name, case):
                used = sorted(set(classes))
                labels = list(map(used.index, classes))  # Number the labels from 0, with no gaps.
                group = "k_equals_n" if k == count else GROUP_OF_FAMILY.get(name, "ordinary")
                yield group, replace(case, k=k, labels=labels)
                if group == "ordinary" and name in (*SIMPLE, "close_votes") and len(used) <= 5:
                    group, names = LABEL_NAMES[number % len(LABEL_NAMES)]
                    yield group, replace(case, k=k, labels=[names[i] for i in labels])

    def votes(self, name: str, case: Case) -> list[tuple[int, list[int]]]:
        """Return one or two ways to label a case's rows, each as (k, a class for each row)."""
        if name == "close_votes":
            return [(case.k, self.won_by_one(case))]
        classes = range(self.random.choice((2, 2, 3, 5)))
        # With one voter and many classes, the other voters cannot hide a wrong neighbour.
        many = self.shuffled([i % 10 for i in range(len(case.data))])
        few = self.random.choices(classes, k=len(case.data))
        return [(1, many)] if case.k == 1 else [(case.k, few), (1, many)]

    def won_by_one(self, case: Case) -> list[int]:
        """Return classes for which the k-th row decides, and all farther rows back the loser."""
        winner, loser, *others = self.shuffled(list(range(5)))
        small = self.random.randrange(max(case.k // 5, 1))  # The winner need not have a majority.
        votes = others * small + [winner, loser] * ((case.k - 1 - 3 * small) // 2)
        votes += others[:1] * (case.k - 1 - len(votes))
        votes = self.random.choice([self.shuffled(votes), sorted(votes, key=lambda x: x == winner)])
        distances = [math.dist(row, case.queries[0]) for row in case.data]
        voters = dict(
            zip(sorted(range(len(distances)), key=distances.__getitem__), [*votes, winner])
        )
        return [voters.get(i, loser) for i in range(len(case.data))]

    def in_format(self, rows: Matrix, count: int) -> Matrix:
        """Give `count` rows of data, and the queries after them, values that suit the rules."""
        if self.metric.sees == "equality":  # Random values would differ in every column.
            rows = [[x.as_integer_ratio()[0] % 3 for x in row] for row in rows]
        if self.metric.sees == "direction":  # A row of zeros has no angle.
            nonzero = next(filter(any, rows), [1] * len(rows[0]))
            rows = [row if any(row) else nonzero for row in rows]
        if self.rules.tolerance:  # Formats such as float16 have a small range, so stay within ±1.
            largest = [max(map(abs, row)) for row in rows]
            if self.metric.sees != "direction":  # The rows share a scale, and so may the queries.
                shared = count if self.metric.sign < 0 else len(rows)
                largest[:shared] = [max(largest[:count])] * shared
            scales = [2.0 ** -math.frexp(value)[1] for value in largest]
            rows = [[min(max(x * scale, -1), 1) for x in row] for row, scale in zip(rows, scales)]
        elif self.rules.precision == "exact":  # Plain Python arithmetic is exact on integers.
            values, width = as_integers(list(chain(*rows)))[0], len(rows[0])
            return [values[i : i + width] for i in range(0, len(values), width)]
        return [list(to_float32(row, "") if self.is_float32 else map(float, row)) for row in rows]

    def grid(self, count: int, width: int, low: int = -99, high: int = 99) -> Matrix:
        """Return `count` rows of random integers."""
        return [self.random.choices(range(low, high + 1), k=width) for _ in range(count)]

    def shuffled(self, items: list[Any]) -> list[Any]:
        """Return a copy of the items in random order."""
        return self.random.sample(items, len(items))

    # The families

    def basics(self) -> Problems:
        """A few rows with no negative values."""
        for (count, k), width in product([(1, 1), (2, 1), (3, 2), (6, 1), (12, 3)], (1, 2, 3)):
            yield self.grid(count, width, 1), self.grid(6, width, 1), k
        for high in (1, 255, 40_000):  # Code may store these in an integer type that is too small.
            yield self.grid(20, 12, 0, high), self.grid(4, 12, 0, high), 5

    def samples(self) -> Problems:
        """Small cases with few ties, on which known mistakes are told apart."""
        for count, width, k in product((7, 9, 14), (2, 3, 7), (1, 2, 3, 5, 7)):
            rows = [[x / 64 for x in row] for row in self.grid(count + 3, width, -200, 200)]
            corner = [self.random.choice((-4, 4))] * width
            yield rows[:count], [*rows[count - 1 :], corner], k

    def small_ties(self) -> Problems:
        """A few rows on a line, many of which are equally far from the query."""
        for count, k in [(4, 3)] * 12 + [(7, 3), (7, 5)] * 4:
            yield self.grid(count, 1, 1, 5), [[2], [3], [4]], k

    def timestamps(self) -> Problems:
        """A few large values that are close together."""
        for _ in range(20):
            rows = [[x + self.large_offsets[0]] for (x,) in self.grid(10, 1, 0, 150)]
            yield rows[:4], rows[4:], 1

    def close_votes(self) -> Problems:
        """Values of k from small to large, which `won_by_one` gives a close vote."""
        for k in [*range(3, 14), *range(3, 32, 2), 51, 101, 257, 601] * 2:
            yield self.grid(k + self.random.randrange(k), 3), self.grid(1, 3), k

    def signs(self) -> Problems:
        """Negative values, and zeros with both signs."""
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
        """Rows that occur several times, and queries that do too."""
        for distinct, copies, k in [(1, 3, 2), (3, 2, 1), (3, 3, 4), (4, 40, 50)]:
            rows = self.grid(distinct, 2)
            yield self.shuffled(rows * copies), rows + self.grid(2, 2) * 2, k
        yield [[3, 1]] * 2000 + [[8, 9]], [[7, 9], [3, 1]], 2

    def ties(self) -> Problems:
        """Different rows that are exactly equally far from the query."""
        yield [[7], [3], [9], [1]], [[5]], 3
        for width, k in product((2, 3, 4), (1, 2, 5, 8)):
            lattice = [list(row) for row in product((-2, 0, 2), repeat=width)]
            yield self.shuffled(lattice), self.grid(5, width, -2, 2), k

    def every_k(self) -> Problems:
        """Values of k from 1 to the number of rows."""
        for count in (2, 3, 7, 40, 300, 1100):
            data, queries = self.grid(count, 2), self.grid(1 if count > 100 else 3, 2)
            for k in sorted({1, count // 2, count - 1, count} if count < 1000 else {count}):
                yield data, queries, k
        for k in (33, 300):  # The rows are sorted, so all neighbours crowd into one block.
            yield [[i, 600] for i in range(600)], [[0, 600], [390, 600]], k

    def offsets(self) -> Problems:
        """Large values with small differences. The formula a.a - 2 a.b + b.b loses those."""
        for offset in self.large_offsets:
            yield [[offset], [offset + 3], [offset + 9]], [[offset + 8]], 1
            # Move one column or all columns. Some code uses another formula for many queries.
            for width, moved in [(2, 2), (16, 1), (16, 16)]:
                rows = self.grid(64, width, -9, 9)
                rows = [[x + offset for x in row[:moved]] + row[moved:] for row in rows]
                yield rows[:40], rows[40:], 3
            # These rows are far apart, so subtracting their mean does not make them small.
            yield [[0], [offset], [offset + 3], [offset + 9]], [[offset + 8], [offset + 1]], 2
            yield [[1], [4], [offset * 256]], [[2], [3]], 2

    def scales(self) -> Problems:
        """Very small and very large values, also side by side."""
        widest = (54 if self.is_float32 else 500) // (1 + (self.metric.sees == "direction")) - 4
        powers = [power for power in (4, 12, 20, 40, 80, 200) if power < widest] + [widest]
        for power, sign in product(powers, (-1, 1)):
            rows = [[x * 2.0 ** (sign * power) for x in row] for row in self.grid(14, 3, -60, 60)]
            yield rows[:10], rows[10:], 3
        for powers_by_column in [(-12, 0, 12), (12, 0, -12)]:
            rows = [list(map(math.ldexp, row, powers_by_column)) for row in self.grid(30, 3, -2, 2)]
            yield rows[:24], rows[24:], 6
        for power in (-24, -widest * 3 // 2 if self.metric.sees == "direction" else -widest):
            short = [[x * 2.0**power for x in row] for row in self.grid(6, 3, -5, 5)]
            yield self.shuffled(short + self.grid(6, 3)), self.grid(6, 3), 3  # Beside long rows.

    def near_ties(self) -> Problems:
        """Rows whose distances differ by only a little more than rounding could explain.

        There are also cases with hundreds of such rows, because some code first makes a shortlist
        in a lower precision, and then ranks only that shortlist exactly.
        """
        for width, count in [(1, 6), (2, 6), (3, 6), (8, 6), (40, 6), (1, 30), (2, 300)]:
            roundoff = PRECISIONS[self.rules.precision][0] or Fraction(1, 2**120)
            terms = 3 if self.metric.sees == "direction" else 1
            gap = 2 * terms * self.rules.relative_error(width) + 3 * roundoff
            base = [Fraction(self.random.randrange(64, 128), 64) for _ in range(width)]
            if (
                self.metric.sees == "direction"
            ):  # Start at a right angle to the query, and turn away.
                query = [1] + [0] * (width - 1)
                step = gap * math.ceil(math.hypot(*base[1:]))
                rows = [[-j * step, *self.shuffled(base[1:])] for j in range(count)]
            else:
                flip = -self.metric.sign  # For a distance, the rows lie on both sides of zero.
                query = [int(flip > 0)] * width
                rows = [[x * (1 + j * gap) * flip**j for x in base] for j in range(count)]
            for data, k in product((rows[::-1], rows, self.shuffled(rows)), (1, 6)):
                yield data, [query], k
        almost_unit = [[1 + j * 2.0**-20, j * 2.0**-11] for j in range(5)]
        yield self.shuffled(almost_unit), [[1, 0]], 2

    def shapes(self) -> Problems:
        """Sorted rows, constant columns, sparse rows, an outlier, and a square matrix."""
        line = [[i, 2 * i + 50] for i in range(50)]
        sparse = [
            [x if self.random.random() < 0.2 else 0 for x in row] for row in self.grid(30, 10)
        ]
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
        """Enough rows and queries for a tree to prune wrongly, at distances below and above 1."""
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
        if self.metric.sees == "values":  # Queries near a midpoint have two almost equal answers.
            line = [[i * 2**16] for i in range(128)]
            yield line, [[x + 2**15 + step] for (x,) in line for step in (-1, 1)], 1

    def columns(self) -> Problems:
        """Widths at the edges of blocks, with twin rows that differ in only one column."""
        for width in [*around(BLOCKS), 6, 10, 12, 100, 300, 784]:
            data = self.grid(6, width, -9, 9)
            edges = sorted({0, width // 2, width - 2, width - 1})
            twins = [[*data[0][:j], data[0][j] + 20, *data[0][j + 1 :]] for j in edges]
            yield self.shuffled(data + twins), [data[0], *twins, *self.grid(1, width, -9, 9)], 3
        yield self.grid(400, 140, 0, 16), self.grid(4, 140, 0, 16), 3  # Like small pictures.

    def rows(self) -> Problems:
        """Queries next to the rows at the edges of blocks, and at zero, where padding would be."""
        for count in sorted([*around(BLOCKS), 100, 101, 1000, 1001, 2049, 4096, 4097]):
            data = self.grid(count, 2, -999, 999)
            edges = {0, count // 2, count - 2, count - 1, *(e for e in around(BLOCKS) if e < count)}
            beside = [[data[i][0] + 1, data[i][1]] for i in sorted(edges)]
            yield data, [*(beside if count % 64 == 1 else beside[:1] + beside[-3:]), [0, 0]], 2

    def batches(self) -> Problems:
        """Many queries in one call."""
        for count in (2, 33, 65, 257, 1025):
            yield self.grid(8, 2), self.grid(count, 2), 2

    def large(self) -> Problems:
        """Large offsets again, for code that uses a quicker formula when its input is large."""
        for count, width, asked in [(4097, 2, 4), (16, 1025, 4), (260, 70, 8), (6, 128, 1025)]:
            rows = self.grid(count + asked, width, 0, 99 if width == 2 else 3)
            rows = [[x + self.large_offsets[0], *rest] for x, *rest in rows]
            yield rows[:count], rows[count:], 3

    def embeddings(self) -> Problems:
        """Many rows of many columns, in clusters whose rows differ in a few or in all columns."""
        for count, width, k in [(3000, 384, 10), (5001, 130, 50), (1200, 800, 3)]:
            count, width = min(count, self.max_rows), min(width, self.max_columns)
            data: Matrix = []
            queries = self.grid(3, width, -999, 999)
            for varied in (min(4, width), min(24, width), width):
                (centre,) = self.grid(1, width, -600, 600)
                columns, rows = self.random.sample(range(width), varied), []
                for noise in self.grid(count // 3 + 4, varied, -399, 399):
                    rows.append(centre.copy())
                    for j, x in zip(columns, noise):
                        rows[-1][j] += x
                data, queries = data + rows[3:], queries + rows[:3]
            yield self.shuffled(data)[:count], queries, k

    def extremes(self) -> Problems:
        """More rows than 16 bits can count, and more columns than a large embedding has."""
        for count, width in [(66_000, 2), (8, 4100)]:
            data = self.grid(min(count, self.max_rows), width, -9999, 9999)
            data[0] = [*data[-1][:-1], data[-1][-1] + 1]
            yield data, [data[-1], data[len(data) // 2], *self.grid(2, width, -9999, 9999)], 3


def checked_count(count: int | None, name: str) -> int:
    """Refuse a count that is not a positive integer. None stands for no limit."""
    if not (count is None or (is_index(count) and count > 0)):
        raise ValueError(f"{name} is {count!r:.40}; give an integer above 0")
    return count or 10**9


def around(sizes: Sequence[int]) -> list[int]:
    """Return each size with the numbers just below and just above it."""
    return [size + step for size in sizes for step in (-1, 0, 1)]
