"""One record for each metric, and the rules that the code under test must keep.

Some distances take a square root, and a Fraction cannot hold a root exactly. So rows are compared
by a *key*: a Fraction that grows with the distance. The Euclidean key is the squared distance.

To add a metric to the oracle, add one record to METRICS.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from operator import mul, ne, sub
from typing import Any, Literal, NamedTuple

from .exact import Row

# For each precision: (the most relative error of one rounding, the smallest number above zero).
PRECISIONS = {
    "exact": (Fraction(0), Fraction(0)),
    "float64": (Fraction(1, 2**53), Fraction(1, 2**1074)),
    "float32": (Fraction(1, 2**24), Fraction(1, 2**149)),
}


class Metric(NamedTuple):
    """All that the oracle knows about a metric. Only the first three fields are required.

    Below, `a` and `b` are the numerators of two rows, and `over` is their common denominator.

    key        (a, b, over) -> the exact key.
    roundings  d -> how many times straightforward code rounds a distance over d columns.
    scan       (row, row) -> a quick estimate in floats, which is used to rule out far rows.
    power      The estimate, raised to this power, is close to the distance.
    length     row -> the row's distance from zero, in floats.
    size       (the longest row's length, the query's length) -> the size of the data.
    root       (key, context) -> the distance. It is None if the key is the distance itself.
    key_at     distance -> the key. This undoes `root`.
    terms      (distance, a, b, over) -> the size of the terms that are added up. It is needed only
               if terms can cancel, because the rounding error is then relative to the terms.
    underflow  The total that the products lose by underflow -> the error in the distance.
    sign       It is -1 if the largest value is the nearest. The oracle then uses the negative.
    sees       What matters about a row: its "values", its "direction", or the "equality" of values.
    """

    key: Callable[[list[int], list[int], int], Fraction]
    roundings: Callable[[int], float]
    scan: Callable[[Any, Any], float]
    power: int = 1
    length: Callable[[Row], float] = lambda row: math.hypot(*row)
    size: Callable[[float, float], float] = max
    root: Callable[[Fraction, Context], Decimal] | None = None
    key_at: Callable[[Fraction], Fraction] = lambda distance: distance
    terms: Callable[[Fraction, list[int], list[int], int], Fraction] | None = None
    underflow: Callable[[Fraction], Fraction] = lambda lost: Fraction(0)
    sign: int = 1
    sees: Literal["values", "direction", "equality"] = "values"

    def distance(self, key: Fraction, digits: int = 50) -> Fraction:
        """Return the distance that a key stands for. A root is correct to this many digits."""
        return Fraction(self.root(key, context_of(digits))) if self.root else key

    def texts(self, *keys: Fraction) -> list[str]:
        """Write the distances as floats or, if they would then look equal, with more digits."""
        distances = [self.sign * self.distance(key, 400) for key in keys]
        texts = [
            repr(float(x)) if x == 0 or 1e-300 < abs(x) < 1e300 else scientific(x, 17)
            for x in distances
        ]
        for digits in (20, 40, 80, 160, 320):
            if len(set(texts)) < len(set(keys)):
                texts = [scientific(x, digits) for x in distances]
        return texts


def context_of(digits: int) -> Context:
    """Return the settings for decimal arithmetic with this many digits and any exponent."""
    return Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)


def decimal(value: Fraction, context: Context) -> Decimal:
    """Round a Fraction to a Decimal."""
    return context.divide(value.numerator, value.denominator)


def scientific(value: Fraction, digits: int) -> str:
    """Write a number of any size with this many digits, as in 1.50e+400."""
    return f"{decimal(value, context_of(digits)):.{digits - 1}e}"


def dot(a: Iterable[Any], b: Iterable[Any]) -> Any:
    """Return the dot product of two rows, in the type of their values."""
    return sum(map(mul, a, b))


def squared_distance(a: list[int], b: list[int], over: int) -> Fraction:
    """Return the square of the Euclidean distance."""
    differences = list(map(sub, a, b))
    return Fraction(dot(differences, differences), over * over)


def cosine_key(a: list[int], b: list[int], over: int) -> Fraction:
    """Return -cos * |cos|, which grows with the angle and needs no root."""
    product = dot(a, b)
    return Fraction(-product * abs(product), dot(a, a) * dot(b, b))


def one_minus_cosine(key: Fraction, context: Context) -> Decimal:
    """Return the cosine distance that a key stands for."""
    one_plus = context.add(1, context.sqrt(decimal(abs(key), context)))
    # At small angles 1 - cos loses its digits, but (1 - cos**2) / (1 + cos) does not.
    return one_plus if key >= 0 else context.divide(decimal(1 + key, context), one_plus)


METRICS: dict[str, Metric] = {
    "euclidean": Metric(
        squared_distance,
        # The subtraction rounds once. Squaring doubles that error and rounds again, and the sum
        # rounds d - 1 times. The root halves all those errors, and rounds once more.
        roundings=lambda d: (d + 4) / 2,
        scan=math.dist,
        root=lambda key, context: context.sqrt(decimal(key, context)),
        key_at=lambda distance: distance * abs(distance),
        underflow=lambda lost: METRICS["euclidean"].distance(lost),
    ),
    "sqeuclidean": Metric(
        squared_distance,
        roundings=lambda d: d + 4,  # Twice the Euclidean count, because code may rank by the root.
        scan=math.dist,
        power=2,
        length=lambda row: dot(row, row),
        underflow=lambda lost: lost,
    ),
    "manhattan": Metric(
        lambda a, b, over: Fraction(sum(map(abs, map(sub, a, b))), over),
        roundings=lambda d: d,  # One subtraction and d - 1 additions.
        scan=lambda a, b: sum(map(abs, map(sub, a, b))),
        length=lambda row: sum(map(math.fabs, row)),
    ),
    "chebyshev": Metric(
        lambda a, b, over: Fraction(max(map(abs, map(sub, a, b))), over),
        roundings=lambda d: 1,  # One subtraction.
        scan=lambda a, b: max(map(abs, map(sub, a, b))),
        length=lambda row: max(map(math.fabs, row)),
    ),
    "hamming": Metric(
        lambda a, b, over: Fraction(sum(map(ne, a, b)), len(a)),
        roundings=lambda d: 2,  # Code may round 1 / d, and then the count times that.
        scan=lambda a, b: sum(map(ne, a, b)) / len(a),
        length=lambda row: 1,
        sees="equality",
    ),
    "cosine": Metric(
        cosine_key,
        # There are two usual formulas. 1 - a.b / (|a| |b|) rounds d times in the dot product,
        # d + 4 times in the lengths, and twice in the subtraction. Half the squared distance
        # between unit rows is off by 2 d + 8 roundings at a distance of 1, and by twice that at a
        # distance of 2. So d + 4 roundings of (distance + 2) cover both formulas.
        roundings=lambda d: d + 4,
        scan=math.dist,  # For the scan, every row is scaled to a length of sqrt(1 / 2).
        power=2,
        length=lambda row: 1,
        root=one_minus_cosine,
        key_at=lambda distance: (distance - 1) * abs(distance - 1),
        terms=lambda distance, a, b, over: distance + 2,
        sees="direction",
    ),
    "inner_product": Metric(
        lambda a, b, over: Fraction(-dot(a, b), over * over),
        roundings=lambda d: d,  # One product and d - 1 additions.
        scan=lambda a, b: -sum(map(mul, a, b)),
        size=mul,
        terms=lambda distance, a, b, over: Fraction(sum(map(abs, map(mul, a, b))), over * over),
        underflow=lambda lost: lost,
        sign=-1,
    ),
}


class Rules(NamedTuple):
    """What the code under test measures, and how closely its answers must match the truth."""

    metric: str = "euclidean"
    precision: str = "float64"
    tolerance: float | None = None
    ordered: bool = True
    approximate: bool = False

    def checked(self) -> Rules:
        """Refuse an unknown metric or precision, or a tolerance that is out of range."""
        for name, known in [("metric", list(METRICS)), ("precision", list(PRECISIONS))]:
            if getattr(self, name) not in known:
                raise ValueError(
                    f"{name} is {getattr(self, name)!r:.40}; use one of {', '.join(known)}"
                )
        share = 0 if self.tolerance is None else self.tolerance
        if not (hasattr(share, "__float__") and 0 <= share < 1):
            raise ValueError(f"tolerance is {share!r:.40}; give a number from 0 to under 1")
        return self._replace(tolerance=float(share))

    def relative_error(self, width: int) -> Fraction:
        """Return the most relative error that rounding can cause in a distance.

        If one rounding is off by at most u, then n roundings are off by at most n u / (1 - n u).
        """
        bound = Fraction(METRICS[self.metric].roundings(width)) * PRECISIONS[self.precision][0]
        return bound / (1 - bound)
