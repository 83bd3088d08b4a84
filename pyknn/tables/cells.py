"""What one cell holds: a number, a mark for a missing one, or text."""

from __future__ import annotations

import math
import unicodedata

from ..errors import InputError
from ..textbook import check_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Place = dict[str, Any]  # As an InputError takes it.

MISSING = frozenset(("", "?", "na", "n/a", "#n/a", "nan", "null", "none"))
SIGNS = "-+\u2212"
NOT_DIGITS = str.maketrans("", "", SIGNS + ".,eE")


def is_number(cell: str) -> bool:
    """Digits with a point or a comma, a sign and an exponent; `float` also takes nan and 1_000."""
    if cell.replace(".", "", 1).isdecimal():
        return True
    if not cell.translate(NOT_DIGITS).isdecimal():
        return False
    try:
        unchecked_number(cell)
    except ValueError:
        return False
    return "," not in cell or cell.partition(",")[2][:1].isdecimal()


def in_python_spelling(cell: str) -> str:
    return cell.replace(",", ".").replace("\u2212", "-")


def unchecked_number(cell: str) -> float:
    """`to_number` without its refusals, for judging a layout."""
    return float(in_python_spelling(cell))


def counts_up(numbers: list[float]) -> bool:
    """True for a run such as 4, 5, 6: row numbers, column numbers or ids."""
    return len(numbers) > 2 and all(b - a == 1 for a, b in zip(numbers, numbers[1:]))


def pieces(text: str) -> list[str]:
    """The cells that the text would have under any of the usual delimiters."""
    return text.translate(str.maketrans(",;|", "   ")).split()


def may_be_thousands(cell: str, mark: str) -> bool:
    """True for a number like 1,234 or 1.234, whose mark need not be a decimal one."""
    whole, _, rest = cell.lstrip(SIGNS).partition(mark)
    return 0 < len(whole) <= 3 == len(rest) and whole[0] != "0" and rest.isdecimal()


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_text(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell))


def to_number(cell: str) -> float:
    """The value of a cell that `is_number`."""
    plain = in_python_spelling(cell)
    number = float(plain)
    if math.isinf(number):
        raise ValueError("the number is too large for a 64-bit float; rescale the column")
    return check_number(int(plain)) if plain.lstrip("+-").isdecimal() else number


def plain_numbers(cells: list[str]) -> list[float] | None:
    """The quick way through for a row with nothing odd in it; None for any other."""
    try:
        numbers = list(map(float, cells))
    except ValueError:
        return None
    # `float` also takes 1_000, nan and inf, and rounds long integers.
    return numbers if math.hypot(*numbers) < 9e15 and "_" not in "".join(cells) else None


def nfc(cell: str) -> str:
    """One spelling for accents, which some systems store as separate characters."""
    return unicodedata.normalize("NFC", cell)


def quote(cell: str) -> str:
    """The cell for a message: in quotes, and cut short if it is long."""
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")


class DecimalMarks:
    """Watches a file's numbers, so that a thousands separator never passes for a decimal mark."""

    def __init__(self, delimiter: str) -> None:
        self.comma_is_sure = delimiter == ";"
        self.comma: tuple[str, Place] | None = None  # The first number with a comma.
        self.point = False
        # Where commas are decimal, as they may be between semicolons, 1.234 can be a thousand.
        self.point_is_sure = delimiter != ";"
        self.pointed: dict[int, tuple[str, Place]] = {}  # Each column's first with a point.
        self.whole: set[int] = set()  # The columns that have a number without one.

    def see_point(self, cell: str, column: int, place: Place) -> None:
        if "." in cell:
            self.pointed.setdefault(column, (cell, place))
            self.point_is_sure = self.point_is_sure or not may_be_thousands(cell, ".")
        else:
            self.whole.add(column)

    def see_comma(self, cell: str, place: Place) -> None:
        self.comma = self.comma or (cell, place)
        self.comma_is_sure = self.comma_is_sure or not may_be_thousands(cell, ",")

    def check(self) -> None:
        """Refuse the file if its marks can be read in two ways."""
        if self.comma and self.point:
            raise unclear_mark("has a comma, but other numbers have a point", *self.comma)
        if self.comma and not self.comma_is_sure:
            raise unclear_mark("may have a decimal or a thousands comma", *self.comma)
        for column, first in self.pointed.items():
            if column in self.whole and not self.point_is_sure:
                raise unclear_mark("may have a decimal or a thousands point", *first)


def unclear_mark(fault: str, cell: str, place: Place) -> InputError:
    remedy = "save the file with one decimal mark and no thousands separators"
    return InputError(f"{quote(cell)} {fault}; {remedy}", **place)
