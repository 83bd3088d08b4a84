"""Numbers and distances without rounding, and one record for each metric.

A number is held as a float where that loses nothing, otherwise as a Fraction. A root is seldom
rational, so rows are compared by a *key*: a Fraction that grows with the distance.
"""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from operator import index, mul, ne, sub
from typing import Any, NamedTuple, Union

from ..textbook import check_number, check_row

Number = Union[float, Fraction]
Row = tuple[Number, ...]
Integers = tuple[list[int], int]  # A row as (numerators, their common denominator).

MAX_EXPONENT = 10_000  # A short Decimal such as 1e999999999 would fill memory as a Fraction.
PRECISIONS = {  # (the unit roundoff, the smallest number above zero)
    "exact": (Fraction(0), Fraction(0)),
    "float64": (Fraction(1, 2**53), Fraction(1, 2**1074)),
    "float32": (Fraction(1, 2**24), Fraction(1, 2**149)),
}


# Numbers


def exact_row(values: Sequence[Any], name: str, width: int) -> Row:
    """A copy of the row with no value rounded. A width of 0 allows any length."""
    if not values or width not in (0, len(values)):
        check_row([0] * len(values), name, width)  # Refuses it in the textbook's words.
    kinds = set(map(type, values))
    with suppress(OverflowError):  # The norm is small only if every value is.
        if kinds <= {float, int} and math.hypot(*values) < 2.0**53:
            return tuple(map(float, values) if int in kinds else values)
    numbers: list[Number] = []
    for value in values:
        try:
            numbers.append(exact_number(value))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}, column {len(numbers)}: {error}") from None
    return tuple(numbers)


def exact_number(value: Any) -> Number:
    if isinstance(value, Decimal) and abs(value.adjusted()) > MAX_EXPONENT:
        raise ValueError(f"a Decimal's exponent must be within ±{MAX_EXPONENT:,}; rescale it")
    try:
        ratio = Fraction(
            *([index(value)] if hasattr(value, "__index__") else value.as_integer_ratio())
        )
    except (AttributeError, OverflowError, TypeError, ValueError):
        return check_number(value)  # It names what is wrong with text, NaN and infinity.
    return float(ratio) if abs(ratio) < 2**1023 and float(ratio) == ratio else ratio


def to_float32(row: Sequence[Number], name: str) -> Row:
    """The row with each value rounded to float32."""
    beyond = 2.0**128 - 2.0**103  # From here on, a value would round to infinity.
    for value in (min(row), max(row)):
        if not -beyond < value < beyond or abs(float(value)) == beyond:
            place = f"{name}, column {row.index(value)}"
            raise ValueError(f"{place}: the value overflows float32; rescale the data")
    return tuple(array("f", row))  # type: ignore[type-var]


def as_integers(row: Any) -> Integers:
    """The row's numerators over one denominator. Integers add far quicker than Fractions."""
    whole = list(map(math.trunc, row))
    if whole == list(row):
        return whole, 1
    ratios = [value.as_integer_ratio() for value in row]
    common = math.lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


def aligned(first: Integers, second: Integers) -> tuple[list[int], list[int], int]:
    """The numerators of two rows, and the one denominator that they are then over."""
    over = math.lcm(first[1], second[1])
    a, b = (row if d == over else list(map((over // d).__mul__, row)) for row, d in (first, second))
    return a, b, over


# Metrics


class Metric(NamedTuple):
    """All that the oracle knows about a metric. `a` and `b` are numerators, over `over`.

    key        (a, b, over) -> the exact key
    roundings  how often straightforward code rounds over d columns, added in any order
    scan       a quick distance in floats; to the power `power`, it is near the true one
    length     a row's size in floats; `size` joins the longest row's and the query's
    root       (key, context) -> the distance, if the key is not the distance; `key_at` undoes it
    terms      (distance, a, b, over) -> what the rounding error is relative to, if terms cancel
    underflow  the error in the distance, given what its products lose in all by underflow
    sign       -1 if the largest is nearest, so that the oracle works with its negative
    sees       what matters of a row: its "values", its "direction", or its values' "equality"
    """

    key: Callable[[list[int], list[int], int], Fraction]
    roundings: Callable[[int], float]
    scan: Callable[[Any, Any], float]
    power: int = 1
    length: Callable[[Any], float] = lambda row: math.hypot(*row)
    size: Callable[[float, float], float] = max
    root: Callable[[Fraction, Context], Decimal] | None = None
    key_at: Callable[[Fraction], Fraction] = lambda distance: distance
    terms: Callable[[Fraction, list[int], list[int], int], Fraction] | None = None
    underflow: Callable[[Fraction], Fraction] = lambda lost: Fraction(0)
    sign: int = 1
    sees: str = "values"

    def distance(self, key: Fraction, digits: int = 50) -> Fraction:
        """The distance behind a key; a root is taken to so many digits."""
        return Fraction(self.root(key, context_of(digits))) if self.root else key

    def texts(self, *keys: Fraction) -> list[str]:
        """The distances as text: as floats, unless it takes more digits to tell them apart."""

        def rounded(digits: int) -> list[Decimal]:
            distances = (self.sign * self.distance(key, digits) for key in keys)
            return [decimal(distance, context_of(digits)) for distance in distances]

        texts = [
            repr(float(x)) if not x or -300 < x.adjusted() < 300 else f"{x:.16e}"
            for x in rounded(50)
        ]
        for digits in (20, 40, 80, 160, 320):
            if len(set(texts)) < len(set(keys)):
                texts = [f"{x:.{digits - 1}e}" for x in rounded(digits)]
        return texts


def context_of(digits: int) -> Context:
    return Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)


def decimal(value: Fraction, context: Context) -> Decimal:
    return context.divide(value.numerator, value.denominator)


def dot(a: Any, b: Any) -> Any:
    return sum(map(mul, a, b))


def squared_gaps(a: list[int], b: list[int], over: int) -> Fraction:
    gaps = list(map(sub, a, b))
    return Fraction(dot(gaps, gaps), over * over)


def cosine_key(a: list[int], b: list[int], over: int) -> Fraction:
    """-cos * |cos|"""
    product = dot(a, b)
    return Fraction(-product * abs(product), dot(a, a) * dot(b, b))


def one_minus_cosine(key: Fraction, context: Context) -> Decimal:
    one_plus = context.add(1, context.sqrt(decimal(abs(key), context)))
    # 1 - cos would cancel at small angles; (1 - cos**2) / (1 + cos) does not.
    return one_plus if key >= 0 else context.divide(decimal(1 + key, context), one_plus)


METRICS: dict[str, Metric] = {
    "euclidean": Metric(
        squared_gaps,
        # Squaring doubles the subtraction's 1 and adds 1, the sum adds d - 1, and the root halves
        # all that and adds 1.
        roundings=lambda d: (d + 4) / 2,
        scan=math.dist,
        root=lambda key, context: context.sqrt(decimal(key, context)),
        key_at=lambda distance: distance * abs(distance),
        underflow=lambda lost: METRICS["euclidean"].distance(lost),
    ),
    "sqeuclidean": Metric(
        squared_gaps,
        roundings=lambda d: d + 4,  # Twice the Euclidean, since code may rank by the root.
        scan=math.dist,
        power=2,
        length=lambda row: dot(row, row),
        underflow=lambda lost: lost,
    ),
    "manhattan": Metric(
        lambda a, b, over: Fraction(sum(map(abs, map(sub, a, b))), over),
        roundings=lambda d: d,  # The subtraction and d - 1 additions.
        scan=lambda a, b: sum(map(abs, map(sub, a, b))),
        length=lambda row: sum(map(abs, row)),
    ),
    "chebyshev": Metric(
        lambda a, b, over: Fraction(max(map(abs, map(sub, a, b))), over),
        roundings=lambda d: 1,  # The subtraction.
        scan=lambda a, b: max(map(abs, map(sub, a, b))),
        length=lambda row: max(map(abs, row)),
    ),
    "hamming": Metric(
        lambda a, b, over: Fraction(sum(map(ne, a, b)), len(a)),
        roundings=lambda d: 2,  # 1 / d, and the count times that.
        scan=lambda a, b: sum(map(ne, a, b)) / len(a),
        length=lambda row: 1,
        sees="equality",
    ),
    "cosine": Metric(
        cosine_key,
        # 1 - a.b / (|a| |b|) cancels: d for the dot product, d + 4 for the lengths, and 2 for the
        # subtraction. Half the squared distance between unit rows is off by 2 d + 8 at a distance
        # of 1, and twice that at 2. d + 4 roundings of (distance + 2) cover both.
        roundings=lambda d: d + 4,
        scan=math.dist,  # Between rows of length sqrt(1 / 2).
        power=2,
        length=lambda row: 1,
        root=one_minus_cosine,
        key_at=lambda distance: (distance - 1) * abs(distance - 1),
        terms=lambda distance, a, b, over: distance + 2,
        sees="direction",
    ),
    "inner_product": Metric(
        lambda a, b, over: Fraction(-dot(a, b), over * over),
        roundings=lambda d: d,  # The product and d - 1 additions.
        scan=lambda a, b: -sum(map(mul, a, b)),
        size=mul,
        terms=lambda distance, a, b, over: Fraction(sum(map(abs, map(mul, a, b))), over * over),
        underflow=lambda lost: lost,
        sign=-1,
    ),
}


class Rules(NamedTuple):
    """What the code under test measures, and how closely."""

    metric: str = "euclidean"
    precision: str = "float64"
    tolerance: float | None = None

    def checked(self) -> Rules:
        for name, known in [("metric", list(METRICS)), ("precision", list(PRECISIONS))]:
            given = getattr(self, name)
            if given not in known:
                raise ValueError(f"{name} is {given!r:.40}; use one of {', '.join(known)}")
        share: Any = 0 if self.tolerance is None else self.tolerance
        if not (hasattr(share, "__float__") and 0 <= share < 1):
            raise ValueError(f"tolerance is {share!r:.40}; give a number from 0 to under 1")
        return self._replace(tolerance=float(share))

    def relative_error(self, width: int) -> Fraction:
        """n roundings, each by a factor of at most 1 + u, are off by at most n u / (1 - n u)."""
        bound = Fraction(METRICS[self.metric].roundings(width)) * PRECISIONS[self.precision][0]
        return bound / (1 - bound)
