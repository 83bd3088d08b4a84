"""Make the test cases for searches and classifiers. The cases come in families, small ones first.

Ties are built from integers and powers of two, so that they are exact in every number format. The
values stay in a range where their squares (for cosine, their fourth powers) neither overflow nor
underflow.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, cycle, product, starmap
from random import Random
from typing import Any, Literal

from .cases import Case, Matrix, as_lists
from .exact import as_integers, to_float32
from .judge import is_index
from .metrics import METRICS, PRECISIONS, Rules

Problem = tuple[Matrix, Matrix, int]  # (data, queries, k)

# Fast code often works in blocks whose size is a power of two: 3, 4, 5, 7, 8, 9 and so on to 1,025.
BLOCK_EDGES = [2**power + step for power in range(2, 11) for step in (-1, 0, 1)]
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
    """Makes seeded test cases within the given limits. FAMILIES says what each family holds."""

    def __init__(
        self, rules: Rules, max_rows: int | None = None, max_columns: int | None = None
    ) -> None:
        self.rules = rules.checked()
        self.max_rows = 10**9 if max_rows is None else check_count(max_rows, "the limit on rows")
        self.max_columns = (
            10**9 if max_columns is None else check_count(max_columns, "the limit on columns")
        )
        self.metric, self.is_float32 = METRICS[rules.metric], rules.precision == "float32"
        self.random = Random(0)
        self.large_offsets = (10_000, -(2**23)) if self.is_float32 else (1_700_000_000, -(2**52))

    def family(self, name: str) -> Iterator[Case]:
        """Yield the cases of one family, cut down to the limits."""
        self.random.seed(name)  # A family's cases must not depend on how far the others have run.
        for data, queries, k in FAMILIES[name](self):
            count = min(len(data), self.max_rows)
            rows = self.in_format(
                [row[: self.max_columns] for row in data[:count] + queries], count
            )
            yield Case(rows[:count], rows[count:], min(k, count), self.rules)

    def refusable(self) -> Iterator[Case]:
        """Yield cases that a search may refuse with an exception, but must not answer wrongly.

        Either k exceeds the number of rows, or a row is all zeros and the metric needs an angle.
        The other rows are then all positive, so they are nearer than zeros by any convention.
        """
        for case in self.family("basics"):
            yield replace(case, k=len(case.data) + 2)
            if (
                self.metric.sees == "direction"
                and case.k < len(case.data)
                and min(chain(*case.data, *case.queries)) > 0
            ):
                yield replace(case, data=[[0 * x for x in case.data[0]], *case.data[1:]])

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
        few = self.random.choices(range(self.random.choice((2, 2, 3, 5))), k=len(case.data))
        # With one voter and many classes, the other voters cannot hide a wrong neighbour.
        many = self.shuffled([i % 10 for i in range(len(case.data))])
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

    def problem(
        self,
        count: int,
        width: int,
        queries: int,
        k: int,
        low: int = -99,
        high: int = 99,
        scales: Sequence[float] = (1,),
        offsets: Sequence[float] = (0,),
    ) -> Problem:
        """Return `count` rows and some queries, made of random integers from `low` to `high`.

        Each column is multiplied by a scale, and then moved by an offset. If there are fewer scales
        or offsets than columns, they are used again from the start.
        """
        rows = [
            [x * scale + offset for x, scale, offset in zip(row, cycle(scales), cycle(offsets))]
            for row in self.grid(min(count, self.max_rows) + queries, width, low, high)
        ]
        return rows[:-queries], rows[-queries:], k

    # The parts that FAMILIES is made of

    def samples(self) -> Iterable[Problem]:
        """Yield small problems with few ties, on which known mistakes can be told apart."""
        for count, width, k in product((7, 9, 14), (2, 3, 7), (1, 2, 3, 5, 7)):
            data, queries, _ = self.problem(count, width, 3, k, -200, 200, scales=[1 / 64])
            yield data, [data[-1], *queries, [self.random.choice((-4, 4))] * width], k

    def duplicates(self, distinct: int, times: int, k: int) -> Problem:
        """Return rows that each occur several times. One query occurs twice too."""
        rows = self.grid(distinct, 2)
        return self.shuffled(rows * times), rows + self.grid(2, 2) * 2, k

    def lattice(self, width: int, k: int) -> Problem:
        """Return different rows of which many are exactly equally far from a query."""
        rows = as_lists(product((-2, 0, 2), repeat=width))
        return self.shuffled(rows), self.grid(5, width, -2, 2), k

    def scales(self) -> Iterable[Problem]:
        """Yield very small and very large values, also side by side."""
        is_cosine = self.metric.sees == "direction"
        widest = (54 if self.is_float32 else 500) // (2 if is_cosine else 1) - 4
        powers = [power for power in (4, 12, 20, 40, 80, 200) if power < widest] + [widest]
        for power, sign in product(powers, (-1, 1)):
            yield self.problem(10, 3, 4, 3, -60, 60, scales=[2.0 ** (sign * power)])
        for scale in (2.0**-12, 2.0**12):  # The columns have different scales.
            yield self.problem(24, 3, 6, 6, -2, 2, scales=[scale, 1, 1 / scale])
        for power in (-24, -widest * 3 // 2 if is_cosine else -widest):  # So do the rows.
            short = [[x * 2.0**power for x in row] for row in self.grid(6, 3, -5, 5)]
            yield self.shuffled(short + self.grid(6, 3)), self.grid(6, 3), 3

    def near_ties(self) -> Iterable[Problem]:
        """Yield rows whose distances differ by only a little more than rounding could explain.

        There are also cases with hundreds of such rows, because some code first makes a shortlist
        in a lower precision, and then ranks only that shortlist exactly.
        """
        roundoff = PRECISIONS[self.rules.precision][0] or Fraction(1, 2**120)
        for width, count in [(1, 6), (2, 6), (3, 6), (8, 6), (40, 6), (1, 30), (2, 300)]:
            error = self.rules.relative_error(width)
            base = [Fraction(self.random.randrange(64, 128), 64) for _ in range(width)]
            if self.metric.sees == "direction":  # Start at a right angle, and turn away slowly.
                query = [1] + [0] * (width - 1)
                step = (6 * error + 3 * roundoff) * math.ceil(math.hypot(*base[1:]))
                rows = [[-j * step, *self.shuffled(base[1:])] for j in range(count)]
            else:  # For a distance, the rows lie on both sides of zero, which is the query.
                query = [0 if self.metric.sign > 0 else 1] * width
                step, flip = 2 * error + 3 * roundoff, -self.metric.sign
                rows = [[x * (1 + j * step) * flip**j for x in base] for j in range(count)]
            for data, k in product((rows[::-1], rows, self.shuffled(rows)), (1, 6)):
                yield data, [query], k
        # These rows are so close to length 1 that code may skip normalising them.
        yield self.shuffled([[1 + j * 2.0**-20, j * 2.0**-11] for j in range(5)]), [[1, 0]], 2

    def around_data(self, data: Matrix) -> Problem:
        """Return the data with queries that are inside it, far outside it, at zero and on a row."""
        width = len(data[0])
        outside = self.grid(2, width, -9999, 9999)
        return data, [*self.grid(3, width), *outside, [0] * width, data[-1]], 3

    def embeddings(self) -> Iterable[Problem]:
        """Yield many wide rows, in clusters whose rows differ in a few or in all columns."""
        for count, width, k in [(3000, 384, 10), (5001, 130, 50), (1200, 800, 3)]:
            count, width = min(count, self.max_rows), min(width, self.max_columns)
            clusters = [self.cluster(count // 3 + 4, width, varied) for varied in (4, 24, width)]
            data = self.shuffled([row for rows in clusters for row in rows[3:]])
            queries = [row for rows in clusters for row in rows[:3]]
            yield data[:count], self.grid(3, width, -999, 999) + queries, k

    def twins(self, width: int) -> Problem:
        """Return rows that differ in only one column, which a faulty loop is likely to skip."""
        first, *others = self.grid(6, width, -9, 9)
        columns = sorted({0, width // 2, width - 2, width - 1})
        twins = [[*first[:j], first[j] + 20, *first[j + 1 :]] for j in columns]
        return self.shuffled([first, *twins, *others]), [first, *twins, *self.grid(1, width)], 3

    def edges(self, count: int) -> Problem:
        """Return queries next to the rows at the edges of blocks, and at zero, where padding is."""
        data = self.grid(min(count, self.max_rows), 2, -999, 999)
        inner = [count // 2, *BLOCK_EDGES] if count % 64 == 1 else [count // 2]
        rows = sorted({i for i in (0, *inner, count - 2, count - 1) if i < len(data)})
        return data, [*([data[i][0] + 1, data[i][1]] for i in rows), [0, 0]], 2

    def cluster(self, count: int, width: int, varied: int) -> Matrix:
        """Return rows around a random centre, which differ only in `varied` of their columns."""
        (centre,) = self.grid(1, width, -600, 600)
        columns = self.shuffled(list(range(width)))[:varied]
        noise = [dict(zip(columns, row)) for row in self.grid(count, len(columns), -399, 399)]
        return [[x + added.get(j, 0) for j, x in enumerate(centre)] for added in noise]


FAMILIES: dict[str, Callable[[Families], Iterable[Problem]]] = {
    # A few rows with no negative values. Code may store those in too small an integer type.
    "basics": lambda make: [
        *(
            make.problem(count, width, 6, k, low=1)
            for count, k in [(1, 1), (2, 1), (3, 2), (6, 1), (12, 3)]
            for width in (1, 2, 3)
        ),
        *(make.problem(20, 12, 4, 5, low=0, high=high) for high in (1, 255, 40_000)),
    ],
    "samples": Families.samples,
    # A few rows on a line, many of which are equally far from the query.
    "small_ties": lambda make: (
        (make.grid(count, 1, 1, 5), [[2], [3], [4]], k)
        for count, k in [(4, 3)] * 12 + [(7, 3), (7, 5)] * 4
    ),
    # A few large values that are close together.
    "timestamps": lambda make: (
        make.problem(4, 1, 6, 1, low=0, high=150, offsets=make.large_offsets) for _ in range(20)
    ),
    # Values of k from small to large, to which `won_by_one` gives a close vote.
    "close_votes": lambda make: (
        make.problem(k + make.random.randrange(k), 3, 1, k)
        for k in [*range(3, 14), *range(3, 32, 2), 51, 101, 257, 601] * 2
    ),
    # Negative values, and zeros with both signs.
    "signs": lambda make: [
        *(make.problem(10, width, 5, 4, -9, high) for width in (1, 2, 5) for high in (9, -1)),
        ([[1, 0.0], [-0.0, 2], [0.0, -0.0], [-3, 0.0]], [[-0.0, 0.0], [-2, -0.0]], 2),
    ],
    # Queries that are rows of the data: all the rows in order, or a few in random order.
    "matches": lambda make: (
        (data, queries, k)
        for data in (make.grid(9, width) for width in (1, 3, 20))
        for queries, k in product((data, make.shuffled(data)[:3]), (1, 3))
    ),
    "duplicates": lambda make: [
        *starmap(make.duplicates, [(1, 3, 2), (3, 2, 1), (3, 3, 4), (4, 40, 50)]),
        ([[3, 1]] * 2000 + [[8, 9]], [[7, 9], [3, 1]], 2),
    ],
    "ties": lambda make: starmap(make.lattice, product((1, 2, 3, 4), (1, 2, 5, 8))),
    # Values of k from 1 to the number of rows. In sorted rows, all neighbours are in one block.
    "every_k": lambda make: [
        *(
            make.problem(count, 2, 1 if count > 100 else 3, k)
            for count in (2, 3, 7, 40, 300)
            for k in sorted({1, count // 2, count - 1, count})
        ),
        make.problem(1100, 2, 1, 1100),
        *(([[i, 600] for i in range(600)], [[0, 600], [390, 600]], k) for k in (33, 300)),
    ],
    # Large values with small differences, which the formula a.a - 2 a.b + b.b loses.
    "offsets": lambda make: (
        problem
        for big in make.large_offsets
        for problem in [
            ([[big], [big + 3], [big + 9]], [[big + 8]], 1),
            # Some code uses another formula for many columns, or for many queries.
            make.problem(40, 2, 24, 3, -9, 9, offsets=[big]),
            make.problem(40, 16, 24, 3, -9, 9, offsets=[big] + [0] * 15),
            make.problem(40, 16, 24, 3, -9, 9, offsets=[big]),
            # These rows are far apart, so subtracting their mean does not make them small.
            ([[0], [big], [big + 3], [big + 9]], [[big + 8], [big + 1]], 2),
            ([[1], [4], [big * 256]], [[2], [3]], 2),
        ]
    ),
    "scales": Families.scales,
    "near_ties": Families.near_ties,
    "shapes": lambda make: map(
        make.around_data,
        [
            [[i, 2 * i + 50] for i in range(50)],  # Sorted rows.
            [[i, 2 * i + 50] for i in reversed(range(50))],
            [[7, x, 0] for (x,) in make.grid(30, 1)],  # Constant columns.
            [[x if x % 5 == 0 else 0 for x in row] for row in make.grid(30, 10)],  # Sparse rows.
            [*make.grid(30, 2), [90_000, -90_000]],  # An outlier.
            make.grid(6, 6),  # A square matrix, which can be transposed by mistake.
        ],
    ),
    # Enough rows and queries for a tree to prune wrongly, at distances below and above 1.
    "trees": lambda make: [
        *(
            make.problem(400, width, 40, k, -(10**9), 10**9, scales=[largest / 10**9])
            for width, largest, k in [
                (1, 1, 2),
                (2, 1, 1),
                (2, 999, 7),
                (3, 999, 1),
                (3, 1, 12),
                (8, 9, 4),
            ]
        ),
        # A query just beside the midpoint of two rows has two almost equally near rows.
        (
            [[i * 2**16] for i in range(128)],
            [[i * 2**16 + 2**15 + side] for i in range(128) for side in (-1, 1)],
            1,
        ),
    ],
    # Widths at the edges of blocks, and many rows that are like small pictures.
    "columns": lambda make: [
        *map(make.twins, [*BLOCK_EDGES, 6, 10, 12, 100, 300, 784]),
        make.problem(400, 140, 4, 3, low=0, high=16),
    ],
    # Numbers of rows at the edges of blocks.
    "rows": lambda make: map(
        make.edges, sorted([*BLOCK_EDGES, 100, 101, 1000, 1001, 2049, 4096, 4097])
    ),
    # Many queries in one call.
    "batches": lambda make: (make.problem(8, 2, queries, 2) for queries in (2, 33, 65, 257, 1025)),
    # A large offset again, for code that uses a quicker formula when its input is large.
    "large": lambda make: (
        make.problem(
            count, width, queries, 3, 0, high, offsets=[make.large_offsets[0]] + [0] * width
        )
        for count, width, queries, high in [
            (4097, 2, 4, 99),
            (16, 1025, 4, 3),
            (260, 70, 8, 3),
            (6, 128, 1025, 3),
        ]
    ),
    "embeddings": Families.embeddings,
    # More rows than 16 bits can count, and more columns than a large embedding has.
    "extremes": lambda make: [make.edges(66_000), make.twins(4100)],
}


def check_count(count: int, name: str) -> int:
    """Refuse a count that is not a positive integer."""
    if not (is_index(count) and count > 0):
        raise ValueError(f"{name} is {count!r:.40}; give an integer above 0")
    return count
