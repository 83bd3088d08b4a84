"""Distances without rounding.

A root is seldom rational, so rows are compared by a *key*: a Fraction that grows with the distance.
It is the distance itself for Manhattan and Chebyshev, its square for Euclidean, and
-cos * |cos| for cosine.
"""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from operator import mul, sub

METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")

Integers = tuple[list[int], int]  # A row as (numerators, their common denominator).


def key_of(metric: str, first: Integers, second: Integers) -> Fraction:
    (a, a_over), (b, b_over) = first, second
    if metric == "cosine":  # The denominators cancel.
        product = dot(a, b)
        return Fraction(-product * abs(product), dot(a, a) * dot(b, b))
    over = a_over
    if a_over != b_over:
        a, b, over = [x * b_over for x in a], [y * a_over for y in b], a_over * b_over
    gaps = list(map(sub, a, b))
    if metric == "euclidean":
        return Fraction(dot(gaps, gaps), over * over)
    sizes = map(abs, gaps)
    return Fraction(sum(sizes) if metric == "manhattan" else max(sizes), over)


def dot(a: list[int], b: list[int]) -> int:
    total: int = sum(map(mul, a, b))
    return total


def distance_of(metric: str, key: Fraction, digits: int = 50) -> Decimal:
    """The distance behind a key, to so many digits."""
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)

    def decimal(value: Fraction) -> Decimal:
        return context.divide(value.numerator, value.denominator)

    if metric != "cosine":
        return context.sqrt(decimal(key)) if metric == "euclidean" else decimal(key)
    one_plus = context.add(1, context.sqrt(decimal(abs(key))))
    # 1 - cos would cancel at small angles; (1 - cos**2) / (1 + cos) does not.
    return one_plus if key >= 0 else context.divide(decimal(1 + key), one_plus)


def written(metric: str, *keys: Fraction) -> list[str]:
    """The distances as text: as floats, unless it takes more digits to tell them apart."""
    distances = [distance_of(metric, key) for key in keys]
    texts = [
        repr(float(x)) if not x or 1e-300 < float(x) < 1e300 else f"{x:.16e}" for x in distances
    ]
    digits = 20
    while len(set(texts)) < len(set(keys)) and digits <= 400:
        distances = [distance_of(metric, key, digits) for key in keys]
        texts = [f"{x:.{digits - 1}e}" for x in distances]
        digits *= 2
    return texts
