"""Numbers and distances without rounding, and how far rounding could move them.

A number is held as a float where that loses nothing, otherwise as a Fraction. A root is seldom
rational, so rows are compared by a *key*: a Fraction that grows with the distance. It is the
distance itself for Manhattan and Chebyshev, its square for Euclidean, and -cos * |cos| for cosine.
"""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from operator import index, mul, sub
from typing import Any, Union

from ..textbook import check_number, check_row

Number = Union[float, Fraction]
Row = Sequence[Number]
Integers = tuple[list[int], int]  # A row as (numerators, their common denominator).

METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
UNIT_ROUNDOFF = {"exact": Fraction(0), "float64": Fraction(1, 2**53), "float32": Fraction(1, 2**24)}
MAX_EXPONENT = 10_000  # A short Decimal such as 1e999999999 would fill memory as a Fraction.


# Numbers


def exact_row(values: Sequence[Any], name: str, width: int) -> Row:
    """A copy of the row with no value rounded. A width of 0 allows any length."""
    if not values or width not in (0, len(values)):
        check_row([0] * len(values), name, width)  # Refuses it in the textbook's words.
    if {float, int}.issuperset(map(type, values)) and all(abs(x) < 2.0**53 for x in values):
        return tuple(map(float, values))
    numbers: list[Number] = []
    for value in values:
        try:
            numbers.append(exact_number(value))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}, column {len(numbers)}: {error}") from None
    return numbers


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


def to_float32(row: Row, name: str) -> list[float]:
    """The row with each value rounded to float32."""
    beyond = 2.0**128 - 2.0**103  # From here on, a value would round to infinity.
    for j, value in enumerate(row):
        if not -beyond < value < beyond or abs(float(value)) == beyond:
            raise ValueError(f"{name}, column {j}: the value overflows float32; rescale the data")
    return array("f", map(float, row)).tolist()


def as_integers(row: Any) -> tuple[list[int], int]:
    """The row's numerators over one denominator. Integers add far quicker than Fractions."""
    whole = list(map(math.trunc, row))
    if whole == list(row):
        return whole, 1
    ratios = [value.as_integer_ratio() for value in row]
    common = math.lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


# Distances


def key_of(metric: str, first: Integers, second: Integers) -> Fraction:
    """The key of the distance between two rows."""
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


def format_distances(metric: str, *keys: Fraction) -> list[str]:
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


# Rounding


class Tolerance:
    """How far rounding can move a distance that is worked out in the straightforward way.

    Each operation is off by a factor of at most 1 + u, where u is the format's unit roundoff, so n
    of them are off by at most n * u / (1 - n * u). Over d columns, added in any order, n is:

    Chebyshev  1, the subtraction.
    Manhattan  d: the subtraction and d - 1 additions.
    Euclidean  (d + 4) / 2. Squaring doubles the subtraction's 1 and adds 1, the sum adds d - 1,
               and the root halves all that and adds 1.
    cosine     1 - a.b / (|a| |b|) cancels, so its error does not shrink with the distance: d for
               the dot product, d + 4 for dividing by the lengths, and 2 for the subtraction. Half
               the squared distance between unit rows is off by 2 * d + 8 at a distance of 1, and
               twice that at 2. An absolute 2 * d + 8 plus a relative d + 4 covers both.

    Nothing is allowed for overflow, underflow or |a|**2 - 2 a.b + |b|**2: those are faults to find.
    """

    def __init__(self, metric: str, precision: str, width: int) -> None:
        roundings = {
            "chebyshev": Fraction(1),
            "manhattan": Fraction(width),
            "euclidean": Fraction(width + 4, 2),
            "cosine": Fraction(width + 4),
        }[metric]
        first_order = roundings * UNIT_ROUNDOFF[precision]
        self.metric = metric
        self.relative = first_order / (1 - first_order)
        self.absolute = 2 * self.relative if metric == "cosine" else Fraction(0)
        self._power = 2 if metric == "euclidean" else 1
        self._low = (1 - self.relative) ** self._power
        self._high = (1 + self.relative) ** self._power

    def bounds(self, key: Fraction) -> tuple[Fraction, Fraction]:
        """The least and the most that a row's computed distance (squared, if Euclidean) can be."""
        if not self.absolute:
            return key * self._low, key * self._high
        distance = Fraction(distance_of(self.metric, key))
        return distance * self._low - self.absolute, distance * self._high + self.absolute

    def separates(self, near: Fraction, far: Fraction) -> bool:
        """True if no rounding can make the key `far` seem as near as the key `near`."""
        return near < far and self.bounds(near)[1] < self.bounds(far)[0]

    def allows(self, key: Fraction, distance: Fraction) -> bool:
        """True if rounding can explain that a row with this key was reported at `distance`."""
        low, high = self.bounds(key)
        return low <= distance * abs(distance) ** (self._power - 1) <= high


def check_choices(metric: object, precision: object) -> None:
    if metric not in METRICS:
        raise ValueError(f"metric is {metric!r:.40}; use one of {', '.join(METRICS)}")
    if precision not in tuple(UNIT_ROUNDOFF):
        raise ValueError(f"precision is {precision!r:.40}; use one of {', '.join(UNIT_ROUNDOFF)}")
