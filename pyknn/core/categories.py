"""Measuring points that have categories.

The distance is defined by one-hot encoding: a categorical column becomes one column for each of
its categories, with a 1 in the column of the row's category and 0 in the others. A point does not
hold all those zeros. After its numbers, it holds only the position of each 1:

    row           one-hot row           point
    [7, "blue"]   [7, 1, 0, 0]          (7, 1)
    [5, "red"]    [5, 0, 0, 1]          (5, 3)
    [5, "pink"]   [5, 0, 0, 0]          (5, UNKNOWN)    No training row was pink.

So a categorical column costs one column, however many categories it has. Two different categories
differ in two one-hot columns, and an unknown category differs from a known category in one.
"""

from __future__ import annotations

import math
from copy import copy

from ..textbook import add_up
from .columns import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .metrics import Metric, Row


def with_categories(metric: Metric, numbers: int, categories: int, one_hot_width: int) -> Metric:
    """Return a metric for points that hold this many numbers and then this many categories."""
    mixed, prepare, power = copy(metric), metric.prepare, metric.power
    if power is None or prepare:
        # A callable may do anything with the zeros, and cosine rescales the ones. So these
        # metrics get the whole one-hot row.
        mixed.prepare = lambda point: (prepare or tuple)(one_hot(point, numbers, one_hot_width))
        return mixed

    category_columns = range(numbers, numbers + categories)
    counts = range(2 * categories + 1)
    mixed.categories = categories

    def count_differences(query: Row, point: Row) -> int:
        """Count the one-hot columns in which a query differs from a training point."""
        count = 0
        for j in category_columns:
            if query[j] == UNKNOWN:
                count += 1
            elif query[j] != point[j]:
                count += 2
        return count

    def by_counting(query: Row, point: Row) -> float:
        """Return the distance if it depends only on how many columns differ."""
        count = count_differences(query, point)
        for j in range(numbers):
            count += query[j] != point[j]
        return by_count[count]

    def by_one_more_column(query: Row, point: Row) -> float:
        """Return the approximate distance, with one extra column in place of all categories."""
        difference = differences[count_differences(query, point)]
        return metric.approximate((*query[:numbers], difference), (*point[:numbers], 0.0))

    def by_positions(query: Row, point: Row) -> float:
        """Return the reference distance."""
        return one_hot_distance(metric.distance, query, point, numbers, one_hot_width)

    if power == 0 or not numbers:
        if power == 0:
            by_count = [count / one_hot_width for count in range(numbers + len(counts))]
        else:
            by_count = [metric.distance([0.0] + [1.0] * n, [0.0] * (n + 1)) for n in counts]
        mixed.power, mixed.by_count, mixed.roundoff, mixed.underflow = 0, by_count, 0.0, 0.0
        mixed.distance = mixed.approximate = by_counting
        mixed.to_approximate = float
    elif power in (1, 2, math.inf):
        # If `count` columns each differ by 1, the distance is the same as if one column differed
        # by count ** (1 / power).
        differences = [count ** (1 / power) if count else 0.0 for count in counts]
        mixed.approximate = by_one_more_column
        mixed.distance = by_positions if metric.roundoff else by_one_more_column
    else:
        mixed.distance = mixed.approximate = by_positions
    mixed.roundoff *= 2  # Each category adds up to two terms to the sum.
    return mixed


# Exported models carry the functions below, so these must run on MicroPython.


def one_hot(point: Row, numbers: int, one_hot_width: int) -> list[float]:
    """Return a point as a one-hot row. The first `numbers` columns of the point are numbers.

    >>> one_hot((5.0, 3.0), 1, 4)
    [5.0, 0.0, 0.0, 1.0]
    """
    row = list(point[:numbers]) + [0.0] * (one_hot_width - numbers)
    for position in point[numbers:]:
        if position != UNKNOWN:
            row[int(position)] = 1.0
    return row


def one_hot_distance(
    distance: Callable[..., float], a: Row, b: Row, numbers: int, one_hot_width: int
) -> float:
    """Return the distance between the one-hot rows of two points, without making those rows.

    Only the numbers, and the one-hot columns that differ, are given to `distance`. Their terms
    are added in the order that the whole row would have, so that the last bit is the same.
    """
    differing = set(a[numbers:]) ^ set(b[numbers:])
    ones = sorted([int(position) for position in differing if position != UNKNOWN])
    positions = list(range(numbers)) + ones
    return distance(
        list(a[:numbers]) + [1.0] * len(ones),
        list(b[:numbers]) + [0.0] * len(ones),
        add=lambda terms: add_up_sparse(list(zip(positions, terms)), 0, one_hot_width),
    )


def add_up_sparse(terms: list[tuple[int, float]], start: int, count: int) -> float:
    """Like `textbook.add_up`, for the `count` columns from `start` on, when most terms are zero.

    `terms` holds (position, value) for the other terms. Adding a zero changes no bit of a sum.
    """
    if len(terms) <= 2:  # Two terms have the same sum in any order.
        return add_up([value for _, value in terms])
    if count > 128:
        half = count // 16 * 8
        low = [(position, value) for position, value in terms if position < start + half]
        high = terms[len(low) :]
        return add_up_sparse(low, start, half) + add_up_sparse(high, start + half, count - half)
    row = [0.0] * count
    for position, value in terms:
        row[position - start] = value
    return add_up(row)
