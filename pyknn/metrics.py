"""The distances that decide which rows are neighbours.

Each function takes two rows of floats and gives the bits that NumPy gives for the formula in
its docstring. Exported models carry these functions, so they must run on MicroPython.
"""

from __future__ import annotations

import math

from .textbook import add_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Row = Sequence[float]


def sum_of_squares(a: Row, b: Row) -> float:
    return add_up([(x - y) * (x - y) for x, y in zip(a, b)])


def euclidean(a: Row, b: Row) -> float:
    """sqrt(((a - b) ** 2).sum())"""
    return math.sqrt(sum_of_squares(a, b))


def manhattan(a: Row, b: Row) -> float:
    """abs(a - b).sum()"""
    return add_up([abs(x - y) for x, y in zip(a, b)])


def chebyshev(a: Row, b: Row) -> float:
    """abs(a - b).max()"""
    return max([abs(x - y) for x, y in zip(a, b)])


def hamming(a: Row, b: Row) -> float:
    """(a != b).mean()"""
    return len([x for x, y in zip(a, b) if x != y]) / len(a)


def minkowski(a: Row, b: Row, p: float) -> float:
    """(abs(a - b) ** p).sum() ** (1 / p), to within the platform's `pow`"""
    try:
        return math.pow(add_up([math.pow(abs(x - y), p) for x, y in zip(a, b)]), 1 / p)
    except OverflowError:
        return float("inf")


def cosine(a: Row, b: Row) -> float:
    """((a - b) ** 2).sum() / 2 for unit rows: 1 - cos(angle), but never negative"""
    return sum_of_squares(a, b) / 2


def unit(row: Row, name: str) -> list[float]:
    """row / sqrt((row ** 2).sum())"""
    check_angle(row, name)
    squares = add_up([x * x for x in row])
    if math.isinf(squares) or squares < math.ldexp(1.0, -1022):
        raise ValueError(f"{name}: its length overflows or underflows a 64-bit float; rescale it")
    length = math.sqrt(squares)
    return [x / length for x in row]


def check_angle(row: Sequence[object], name: str) -> None:
    if not any(row):
        raise ValueError(f"{name} is all zeros and has no angle; drop it or use another metric")
