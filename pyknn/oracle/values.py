"""Numbers as the oracle holds them: a float where that loses nothing, otherwise a Fraction."""

from __future__ import annotations

import math
import operator
from array import array
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Union

from ..inputs import PLAIN_ROWS, as_plain_row, is_clean
from ..textbook import check_number, check_row

Number = Union[float, Fraction]
Row = Sequence[Number]

MAX_EXPONENT = 10_000  # A short Decimal such as 1e999999999 would fill memory as a Fraction.


def exact_row(row: Any, name: str, width: int, names: list[Any] | None) -> Row:
    values = row if type(row) in PLAIN_ROWS else as_plain_row(row, name, names)
    if not values or width not in (0, len(values)):
        check_row([0] * len(values), name, width)  # Refuses it in the textbook's words.
    if is_clean(values):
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
            *([operator.index(value)] if hasattr(value, "__index__") else value.as_integer_ratio())
        )
    except (AttributeError, OverflowError, TypeError, ValueError):
        return check_number(value)  # It names what is wrong with text, NaN and infinity.
    return float(ratio) if abs(ratio) < 2**1023 and float(ratio) == ratio else ratio


def to_float32(row: Row, name: str) -> list[float]:
    beyond = 2.0**128 - 2.0**103  # From here on, a value would round to infinity.
    for j, value in enumerate(row):
        if not -beyond < value < beyond or abs(float(value)) == beyond:
            raise ValueError(f"{name}, column {j}: the value overflows float32; rescale the data")
    return array("f", map(float, row)).tolist()


def are_floats(row: Row) -> bool:
    return set(map(type, row)) == {float}


def as_integers(row: Any) -> tuple[list[int], int]:
    """The row's numerators over one denominator. Integers add far quicker than Fractions."""
    whole = list(map(math.trunc, row))
    if whole == list(row):
        return whole, 1
    ratios = [value.as_integer_ratio() for value in row]
    common = math.lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common
