"""Numbers without rounding.

A number is kept as a float if a float holds it exactly. Any other number is kept as a Fraction.
"""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from operator import index
from typing import Any, Union

from ..errors import located
from ..textbook import check_number, check_row

Number = Union[float, Fraction]
Row = tuple[Number, ...]

MAX_EXPONENT = 10_000  # A short Decimal such as 1e999999999 would fill the memory as a Fraction.
# A number this large becomes infinity if it is rounded to float64 and then to float32.
FLOAT32_OVERFLOW = 2**128 - 2**103 - 2**74


def exact_row(values: Sequence[Any], name: str, width: int) -> Row:
    """Return a copy of the row in which no value is rounded. A width of 0 allows any length."""
    if not values or width not in (0, len(values)):
        check_row([0] * len(values), name, width)  # This raises the textbook's error.
    with suppress(OverflowError):
        # The usual row is quick to check: if its length is below 2**53, so is every value.
        if set(map(type, values)) <= {float, int} and math.hypot(*values) < 2.0**53:
            return tuple(map(float, values))
    numbers: list[Number] = []
    try:
        for value in values:
            numbers.append(exact_number(value))
    except (TypeError, ValueError) as error:
        raise located(error, name, column=len(numbers)) from None
    return tuple(numbers)


def exact_number(value: Any) -> Number:
    """Return a number of any type as a float or, if a float would round it, as a Fraction.

    >>> exact_number(3), exact_number(Decimal("0.1"))
    (3.0, Fraction(1, 10))
    """
    if isinstance(value, Decimal) and abs(value.adjusted()) > MAX_EXPONENT:
        raise ValueError(f"a Decimal's exponent must be within ±{MAX_EXPONENT:,}; rescale it")
    try:
        number = index(value) if hasattr(value, "__index__") else value
        ratio = Fraction(*number.as_integer_ratio())
    except (AttributeError, OverflowError, TypeError, ValueError):
        return check_number(value)  # This says what is wrong with text, NaN and infinity.
    return float(ratio) if abs(ratio) < 2**1023 and float(ratio) == ratio else ratio


def to_float32(row: Sequence[Any], name: str) -> Row:
    """Return the row with each value rounded to float32."""
    largest = max(row, key=abs)
    if abs(largest) >= FLOAT32_OVERFLOW:
        raise ValueError(
            f"{name}, column {row.index(largest)}: the value overflows float32; rescale the data"
        )
    return tuple(array("f", row))


def as_integers(row: Sequence[Number]) -> tuple[list[int], int]:
    """Return the row's numerators over one denominator. Integers add far faster than Fractions.

    >>> as_integers([0.5, 3.0])
    ([1, 6], 2)
    """
    ratios = [value.as_integer_ratio() for value in row]
    common = math.lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


def aligned(a: Sequence[Number], b: Sequence[Number]) -> tuple[list[int], list[int], int]:
    """Return the numerators of two rows over the same denominator, and that denominator."""
    numerators, denominator = as_integers([*a, *b])
    return numerators[: len(a)], numerators[len(a) :], denominator
